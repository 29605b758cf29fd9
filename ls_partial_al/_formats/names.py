"""Ids that must not repeat."""

from collections import Counter
from collections.abc import Iterable


class UniqueNames:
    def __init__(self, taken: Iterable[str | None] = ()) -> None:
        self._taken = set(taken)
        self._repeats = Counter[str]()

    def claim(self, wanted: str) -> str:
        """The name itself if it is free, and otherwise with -2, -3 and so on."""
        name = wanted
        while name in self._taken:
            self._repeats[wanted] += 1
            name = f"{wanted}-{self._repeats[wanted] + 1}"
        self._taken.add(name)
        return name
