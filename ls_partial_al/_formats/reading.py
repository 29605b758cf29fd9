"""What the user asked of a read, and what there is to tell them after it."""

from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

from ls_partial_al._errors import log


class Remarks:
    """What a reader left out or had to decide, counted so that the user is told once."""

    def __init__(self) -> None:
        self._counts = Counter[str]()
        self._first_places: dict[str, str] = {}
        # Whole rows, tasks and files that gave no sentence.
        self.left_out = 0

    def add(self, remark: str, place: str) -> None:
        self._counts[remark] += 1
        self._first_places.setdefault(remark, place)

    def leave_out(self, what: str, place: str) -> None:
        self.left_out += 1
        self.add(f"{what} left out", place)

    def warn(self, path: Path | str) -> None:
        counts = [
            f"{remark}: {count:,} (first in {self._first_places[remark].removeprefix(f'{path}, ')})"
            for remark, count in self._counts.items()
        ]
        if counts:
            log.warning("%s: %s.", path, "; ".join(counts))


@dataclass(frozen=True)
class Reading:
    format: str | None = None
    encoding: str | None = None
    split: str | None = None
    # Whether texts are to be split into sentences. None leaves it to the format.
    documents: bool | None = None
    text_field: str | None = None
    remarks: Remarks = field(default_factory=Remarks)

    def splits(self, by_default: bool) -> bool:
        return by_default if self.documents is None else self.documents
