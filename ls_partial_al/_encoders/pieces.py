"""Sentences to sub-words, each once however many models read it."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from functools import lru_cache
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from ls_partial_al._data.sentence import Extent, Sentence
from ls_partial_al._encoders.pretrained import load_tokenizer

# The tail of a URL or a hash tells nothing, and would crowd its neighbours out of the window.
_MAX_PIECES_A_WORD = 24
# A stream of text never runs out of new words and sentences.
_MAX_WORDS_REMEMBERED, _MAX_SENTENCES_REMEMBERED = 200_000, 20_000
# How SentencePiece and byte-level BPE spell a space.
_SPACES = "▁", "Ġ"


class Split(NamedTuple):
    """A sentence's sub-words."""

    # Their ids, in a run for each word that begins any.
    runs: list[tuple[int, ...]]
    # For each word, the sub-word whose vector it takes: the run, and the place in it.
    places: list[tuple[int, int]]


class Pieces:
    """An encoder's tokenizer, with a cache of its results."""

    def __init__(self, name: str) -> None:
        self.tokenizer = tokenizer = load_tokenizer(name)
        self.pad_id: int = tokenizer.pad_token_id or 0
        encoded = tokenizer("a", return_special_tokens_mask=True)
        plain = [n for n, special in enumerate(encoded["special_tokens_mask"]) if not special]
        self.opening: list[int] = encoded["input_ids"][: plain[0]]
        self.closing: list[int] = encoded["input_ids"][plain[-1] + 1 :]
        self._spaces = set(tokenizer.convert_tokens_to_ids(_SPACES)) - {tokenizer.unk_token_id}
        # For what a tokenizer drops whole, such as a lone zero-width space.
        self._nothing: tuple[int, ...] = (tokenizer.unk_token_id or 0,)
        self._words: dict[str, tuple[int, ...]] = {}
        self._sentences: dict[tuple[str, tuple[Extent, ...]], Split] = {}

    def split(self, sentences: Sequence[Sentence], in_context: bool, most: int) -> list[Split]:
        """Splits sentences whole, or else word by word. No run is longer than `most`."""
        # Only the tokenizers of the `tokenizers` library give offsets.
        if in_context and self.tokenizer.is_fast:
            splits = self._in_context(sentences)
        else:
            by_word = self.by_word([sentence.words for sentence in sentences])
            splits = [Split(runs, [(n, 0) for n in range(len(runs))]) for runs in by_word]
        return splits if most >= _MAX_PIECES_A_WORD else [_cut(split, most) for split in splits]

    def by_word(self, sentences: Sequence[Sequence[str]]) -> list[list[tuple[int, ...]]]:
        """Splits each word as if it stood alone: ids by [sentence][word][sub-word]."""
        if len(self._words) > _MAX_WORDS_REMEMBERED:
            self._words = {}
        known = self._words
        if new := list({word for words in sentences for word in words if word not in known}):
            encoded = self.tokenizer(
                [[word] for word in new],
                is_split_into_words=True,
                add_special_tokens=False,
                split_special_tokens=True,
            )["input_ids"]
            for word, ids in zip(new, encoded, strict=True):
                known[word] = tuple(ids[:_MAX_PIECES_A_WORD]) or self._nothing
        return [[known[word] for word in words] for words in sentences]

    def wrap(self, runs: Sequence[Sequence[int]]) -> list[int]:
        """Joins runs of sub-words into one sequence, between the special tokens."""
        return [*self.opening, *chain.from_iterable(runs), *self.closing]

    def rules(self, most: int) -> dict[str, object]:
        """What another program needs, besides the tokenizer, to split as `split` does."""
        return {
            "opening_ids": self.opening,
            "closing_ids": self.closing,
            "space_ids": sorted(self._spaces - {None}),
            "unknown_id": self._nothing[0],
            "sub_words_a_word": min(most, _MAX_PIECES_A_WORD),
        }

    def _in_context(self, sentences: Sequence[Sentence]) -> list[Split]:
        if len(self._sentences) > _MAX_SENTENCES_REMEMBERED:
            self._sentences = {}
        known = self._sentences
        if new := {
            key: _spaced(*key) for s in sentences if (key := (s.text, s.tokens)) not in known
        }:
            encoded = self.tokenizer(
                [text for text, _ in new.values()],
                add_special_tokens=False,
                split_special_tokens=True,
                return_offsets_mapping=True,
            )
            for (key, (_, words)), ids, offsets in zip(
                new.items(), encoded["input_ids"], encoded["offset_mapping"], strict=True
            ):
                known[key] = _cut(self._aligned(words, ids, offsets), _MAX_PIECES_A_WORD)
        return [known[sentence.text, sentence.tokens] for sentence in sentences]

    def _aligned(self, words: list[Extent], ids: list[int], offsets: list[Extent]) -> Split:
        """Gives each word the first sub-word that begins in it, or else the last one before."""
        if not ids:
            return Split([self._nothing], [(0, 0)] * len(words))
        ends = [end for _, end in words]
        owners = [min(bisect_right(ends, start), len(words) - 1) for start, _ in offsets]
        runs: list[tuple[int, ...]] = []
        places = []
        for word in range(len(words)):
            if own := tuple(ids[bisect_left(owners, word) : bisect_right(owners, word)]):
                first = next((n for n, piece in enumerate(own) if piece not in self._spaces), 0)
                places.append((len(runs), first))
                runs.append(own)
            else:
                places.append((len(runs) - 1, len(runs[-1]) - 1) if runs else (0, 0))
        return Split(runs, places)


def _spaced(text: str, tokens: Sequence[Extent]) -> tuple[str, list[Extent]]:
    """The text with one space for each gap, such as a line break, and its words' extents there."""
    plain, extents = "", []
    for n, (start, end) in enumerate(tokens):
        plain += " " if n and start > tokens[n - 1][1] else ""
        extents.append((len(plain), len(plain) + end - start))
        plain += text[start:end]
    return plain, extents


def _cut(split: Split, most: int) -> Split:
    places = [(run, min(place, most - 1)) for run, place in split.places]
    return Split([run[:most] for run in split.runs], places)


def pieces_of(name: str) -> Pieces:
    """An encoder's `Pieces`, kept from round to round unless a folder's files have changed."""
    files = sorted(Path(name).iterdir()) if Path(name).is_dir() else []
    return _kept(name, tuple(file.lstat().st_mtime_ns for file in files))


# The pretrained encoder's, and that of a stored model.
@lru_cache(maxsize=2)
def _kept(name: str, _stamps: tuple[int, ...]) -> Pieces:
    return Pieces(name)
