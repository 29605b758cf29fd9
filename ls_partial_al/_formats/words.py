"""Makes a text and its tokens, for formats that give only the words."""

from collections.abc import Sequence

from ls_partial_al._data.sentence import Extent


def aligned(words: Sequence[str], text: str) -> tuple[Extent, ...] | None:
    """Where the words stand in the text, or None if it holds more than them and white space."""
    tokens: list[Extent] = []
    end = 0
    for word in words:
        start = text.find(word, end)
        if start < 0 or text[end:start].strip():
            return None
        end = start + len(word)
        tokens.append((start, end))
    return None if text[end:].strip() else tuple(tokens)


def joined(
    words: Sequence[str], space_after: Sequence[bool] | None = None
) -> tuple[str, tuple[Extent, ...]]:
    """A text made of the words, with a space between each two unless told, and its tokens."""
    text = ""
    tokens: list[Extent] = []
    for index, word in enumerate(words):
        if index and (space_after is None or space_after[index - 1]):
            text += " "
        tokens.append((len(text), len(text) + len(word)))
        text += word
    return text, tuple(tokens)


def text_and_tokens(
    words: Sequence[str], text: str | None, space_after: Sequence[bool] | None = None
) -> tuple[str, tuple[Extent, ...]]:
    """The given text if the words align with it, and otherwise one made of the words."""
    if text is not None and (tokens := aligned(words, text)) is not None:
        return text, tokens
    return joined(words, space_after)
