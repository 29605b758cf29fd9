"""Precision, recall and F1, micro-averaged, for anything that can be counted."""

from collections import Counter
from collections.abc import Hashable, Iterable
from typing import Any

from ls_partial_al._data.sentence import Extent, Sentence

# A label, and whatever else has to match.
Item = tuple[str, Hashable]


class Tally:
    """Counts gold, predicted and correct items by label."""

    def __init__(self) -> None:
        self._wanted: Counter[str] = Counter()
        self._found: Counter[str] = Counter()
        self._right: Counter[str] = Counter()

    def add(self, gold: Iterable[Item], predicted: Iterable[Item]) -> None:
        """Counts one sentence's items. A repeated one counts once."""
        wanted, found = set(gold), set(predicted)
        self._wanted.update(label for label, _ in wanted)
        self._found.update(label for label, _ in found)
        self._right.update(label for label, _ in wanted & found)

    def overall(self) -> dict[str, float]:
        """Precision, recall and F1 from 0 to 100, and the three counts."""
        return _measures(self._right.total(), self._found.total(), self._wanted.total())

    def headline(self) -> dict[str, Any]:
        """The overall measures with F1 as `score`, and each label's under `labels`."""
        labels = {
            label: _measures(self._right[label], self._found[label], self._wanted[label])
            for label in sorted(self._wanted | self._found)
        }
        return {"score": self.overall()["f1"], **self.overall(), "labels": labels}


def ink(sentence: Sentence, extent: Extent) -> Extent:
    """Offsets that skip white space, which formats do not all keep."""
    start, end = (len("".join(sentence.text[:offset].split())) for offset in extent)
    return start, end


def _measures(right: int, found: int, wanted: int) -> dict[str, float]:
    return {
        "precision": 100 * right / found if found else 0.0,
        "recall": 100 * right / wanted if wanted else 0.0,
        "f1": 200 * right / (found + wanted) if right else 0.0,
        "gold": wanted,
        "predicted": found,
        "correct": right,
    }
