"""Gold structures as flat arrays, and what the study may know of a task."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Protocol, Self
from zlib import crc32

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from ls_partial_al._structures.base import Decodable
from ls_partial_al._tasks.base import Allowed

BUCKETS = 2**18
UNKNOWN = -1
# [part]: each part's value, which among answers may be UNKNOWN.
Values = NDArray[np.intp]
Indices = NDArray[np.intp]


def hashed(parts: Iterable[Sequence[str]]) -> NDArray[np.int32]:
    """Hashes each part's features, which come in a fixed order, into [part, template]."""
    return np.array(
        [[crc32(f"{n} {text}".encode()) % BUCKETS for n, text in enumerate(p)] for p in parts],
        dtype=np.int32,
    )


@dataclass(frozen=True)
class Examples:
    """The parts of many structures, end to end."""

    features: NDArray[np.int32]  # [part, template]
    gold: Values
    sizes: Indices  # [structure], each at least 1
    # [structure]: its place among those that the problem made.
    numbers: Indices

    @classmethod
    def of(cls, features: Iterable[Sequence[str]], gold: Sequence[Sequence[int]]) -> Self:
        """Makes examples from each part's features and each structure's values."""
        sizes = np.array([len(values) for values in gold], dtype=np.intp)
        flat = np.array([value for values in gold for value in values], dtype=np.intp)
        return cls(hashed(features), flat, sizes, np.arange(len(gold)))

    @cached_property
    def starts(self) -> Indices:
        """The position of each structure's first part."""
        return np.cumsum(self.sizes) - self.sizes

    @cached_property
    def owners(self) -> Indices:
        """The structure that each part is in."""
        return np.repeat(np.arange(len(self.sizes)), self.sizes)

    def parts_of(self, structures: Indices) -> Indices:
        """The positions of the parts of these structures."""
        sizes = self.sizes[structures]
        shifts = self.starts[structures] - (np.cumsum(sizes) - sizes)
        parts: Indices = np.arange(sizes.sum()) + np.repeat(shifts, sizes)
        return parts

    def take(self, structures: Indices) -> "Examples":
        """The examples of these structures, in this order."""
        parts = self.parts_of(structures)
        return Examples(
            self.features[parts], self.gold[parts], self.sizes[structures], self.numbers[structures]
        )

    def padded_places(self) -> Tensor:
        """A mask [structure, part] that is false on padding."""
        return torch.from_numpy(np.arange(self.sizes.max()) < self.sizes[:, None])


class Problem(Protocol):
    """A task of the study: its data, its constraints and its score."""

    name: str
    # For people: what a part is, and what the score is.
    parts_name: str
    score_name: str
    # How many values a model can give. A label that only the test set has is numbered past them.
    values: int
    train: Examples
    test: Examples

    def structure(self, examples: Examples, scores: Tensor) -> Decodable:
        """The structures to decode, from scores [structure, part, value]."""

    def possible(self, examples: Examples, answers: Values) -> Allowed:
        """A mask [part, value] of the values that some valid structure with these answers has."""

    def count_broken(self, examples: Examples, values: Values) -> int:
        """Counts the structures that are not valid. This shares no code with inference."""

    def score(self, examples: Examples, values: Values) -> float:
        """Scores the values against gold, from 0 to 100."""


def agreeing(answers: Values, values: int) -> Allowed:
    """A mask [part, value] of what the answers allow, each on its own."""
    allowed: Allowed = (answers[:, None] == np.arange(values)) | (answers[:, None] == UNKNOWN)
    return allowed


def f1(right: int, predicted: int, gold: int) -> float:
    """F1 from 0 to 100, from the three counts."""
    return float(200 * right / (predicted + gold)) if right else 0.0


def numbered(train: Iterable[str], test: Iterable[str]) -> tuple[dict[str, int], int]:
    """A number for each label, the training set's first; and how many those are."""
    learnt = sorted(set(train))
    return {x: n for n, x in enumerate([*learnt, *sorted({*test} - {*learnt})])}, len(learnt)
