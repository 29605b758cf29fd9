"""Words to sub-words, each word once however many models read it."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import chain
from pathlib import Path

from ls_partial_al._encoders.pretrained import load_tokenizer

# The tail of a URL or a hash tells nothing, and would crowd its neighbours out of the window.
_MAX_PIECES_A_WORD = 24
# A stream of text never runs out of new words.
_MAX_WORDS_REMEMBERED = 200_000


class Pieces:
    """An encoder's tokenizer, with a cache of each word's sub-words."""

    def __init__(self, name: str) -> None:
        self.tokenizer = load_tokenizer(name)
        self.pad_id: int = self.tokenizer.pad_token_id or 0
        encoded = self.tokenizer("a", return_special_tokens_mask=True)
        plain = [n for n, special in enumerate(encoded["special_tokens_mask"]) if not special]
        self.opening: list[int] = encoded["input_ids"][: plain[0]]
        self.closing: list[int] = encoded["input_ids"][plain[-1] + 1 :]
        self._known: dict[str, list[int]] = {}

    def split(self, sentences: Sequence[Sequence[str]], most: int) -> list[list[list[int]]]:
        """Splits each word into 1 to `most` sub-words: ids by [sentence][word][sub-word]."""
        if len(self._known) > _MAX_WORDS_REMEMBERED:
            self._known = {}
        known = self._known
        if new := list({word for words in sentences for word in words if word not in known}):
            encoded = self.tokenizer(
                [[word] for word in new],
                is_split_into_words=True,
                add_special_tokens=False,
                split_special_tokens=True,
            )["input_ids"]
            # Some tokenizers drop a word whole, such as a lone zero-width space.
            nothing = [self.tokenizer.unk_token_id or 0]
            for word, ids in zip(new, encoded, strict=True):
                known[word] = ids[:_MAX_PIECES_A_WORD] or nothing
        if most >= _MAX_PIECES_A_WORD:
            return [[known[word] for word in words] for words in sentences]
        return [[known[word][:most] for word in words] for words in sentences]

    def wrap(self, words: Sequence[Sequence[int]]) -> list[int]:
        """Joins the words' sub-words into one sequence, between the special tokens."""
        return [*self.opening, *chain.from_iterable(words), *self.closing]


def pieces_of(name: str) -> Pieces:
    """An encoder's `Pieces`, kept from round to round unless a folder's files have changed."""
    files = sorted(Path(name).iterdir()) if Path(name).is_dir() else []
    return _kept(name, tuple(file.lstat().st_mtime_ns for file in files))


# The pretrained encoder's, and that of a stored model.
@lru_cache(maxsize=2)
def _kept(name: str, _stamps: tuple[int, ...]) -> Pieces:
    return Pieces(name)
