"""Gives out ids that must not repeat."""

from collections import Counter
from collections.abc import Iterable
from functools import partial

from ls_partial_al._formats.io.scratch import Tally


class UniqueNames:
    """The names that are taken. `on_disk` is for those of a whole file, however large."""

    def __init__(self, taken: Iterable[str | None] = (), on_disk: bool = False) -> None:
        self._count = Tally().add if on_disk else partial(_count_in, Counter[str]())
        for name in (name for name in taken if name is not None):
            self._count(name)

    def claim(self, wanted: str) -> str:
        """Takes the name itself if it is free, and otherwise one with -2, -3 and so on."""
        name = wanted
        while self._count(name) > 1:
            repeats = self._count(f"\0{wanted}")
            name = f"{wanted}-{repeats + 1}"
        return name


def _count_in(counts: Counter[str], name: str) -> int:
    counts[name] += 1
    return counts[name]
