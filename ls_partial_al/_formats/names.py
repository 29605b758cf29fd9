"""Ids that must not repeat."""

from collections import Counter
from collections.abc import Iterable

from ls_partial_al._formats.io.scratch import Tally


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


class UniqueNamesOnDisk:
    """The same, for the names of a whole file."""

    def __init__(self, taken: Iterable[str | None] = ()) -> None:
        self._tally = Tally()
        for name in taken:
            if name is not None:
                self._tally.add(name)

    def claim(self, wanted: str) -> str:
        name = wanted
        while self._tally.add(name) > 1:
            repeats = self._tally.add(f"\0{wanted}")
            name = f"{wanted}-{repeats + 1}"
        return name
