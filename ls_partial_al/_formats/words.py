"""Makes a text and its tokens, for formats that give only the words."""

from collections.abc import Sequence
from itertools import pairwise

import regex

from ls_partial_al._data.sentence import Extent
from ls_partial_al._data.tokenizer import is_spacing

# Chinese and Japanese, with their punctuation.
_UNSPACED = regex.compile(
    r"[\p{Han}\p{Hiragana}\p{Katakana}\u3001-\u303f\u30fb\u30fc\uff01-\uff65]"
)


def aligned(words: Sequence[str], text: str) -> tuple[Extent, ...] | None:
    """Where the words stand in the text, or None if it holds more than them and spacing."""
    tokens: list[Extent] = []
    end = 0
    for word in words:
        start = text.find(word, end)
        if start < 0 or not is_spacing(text[end:start]):
            return None
        end = start + len(word)
        tokens.append((start, end))
    return tuple(tokens) if is_spacing(text[end:]) else None


def joined(
    words: Sequence[str], space_after: Sequence[bool] | None = None
) -> tuple[str, tuple[Extent, ...]]:
    """A text made of the words, and its tokens. Unless told, it is spaced as its script is."""
    space_after = _usual_spaces(words) if space_after is None else space_after
    text = ""
    tokens: list[Extent] = []
    for index, word in enumerate(words):
        if index and space_after[index - 1]:
            text += " "
        tokens.append((len(text), len(text) + len(word)))
        text += word
    return text, tuple(tokens)


def _usual_spaces(words: Sequence[str]) -> list[bool]:
    """Whether a space follows each word. In Chinese and Japanese, only between foreign ones."""
    if "".join(words).isascii():
        return [True] * len(words)
    is_unspaced = [bool(_UNSPACED.search(word)) for word in words]
    # Such corpora spell numbers and Latin names character by character too.
    if any(is_unspaced) and all(len(word) == 1 for word in words):
        return [False] * len(words)
    is_own_script = 2 * sum(is_unspaced) >= len(words)
    return [not (any(two) if is_own_script else all(two)) for two in pairwise(is_unspaced)]


def text_and_tokens(
    words: Sequence[str], text: str | None, space_after: Sequence[bool] | None = None
) -> tuple[str, tuple[Extent, ...]]:
    """The given text if the words align with it, and otherwise one made of the words."""
    if text is not None and (tokens := aligned(words, text)) is not None:
        return text, tokens
    return joined(words, space_after)
