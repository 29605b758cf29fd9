"""What the user asked of a read, and what there is to tell them after it."""

import os
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from ls_partial_al._errors import log
from ls_partial_al._formats.io.sources import stem_of


class Remarks:
    """What a reader left out or had to decide, counted so that the user is told once."""

    def __init__(self) -> None:
        self._counts = Counter[str]()
        self._first_places: dict[str, str] = {}
        # Whole rows, tasks and files that gave no sentence.
        self.left_out = 0

    def add(self, remark: str, place: str) -> None:
        """Counts one case."""
        self._counts[remark] += 1
        self._first_places.setdefault(remark, place)

    def leave_out(self, what: str, place: str) -> None:
        """Counts a row, task or file that gave no sentence."""
        self.left_out += 1
        self.add(f"{what} left out", place)

    def warn(self, path: Path | str) -> None:
        """Logs one warning about the input, with each remark's count and first place."""
        counts = []
        for remark, count in self._counts.items():
            first = self._first_places[remark].removeprefix(f"{path}, ")
            where = "" if first == str(path) else f" (first in {first})"
            counts.append(f"{remark}: {count:,}{where}")
        if counts:
            log.warning("%s: %s.", path, "; ".join(counts))


@dataclass(frozen=True)
class Reading:
    """The options of one read, and what it has found so far."""

    format: str | None = None
    encoding: str | None = None
    split: str | None = None
    # Whether texts are to be split into sentences. None leaves it to the format.
    documents: bool | None = None
    text_field: str | None = None
    remarks: Remarks = field(default_factory=Remarks)
    # Whose rules split them.
    language: str = ""
    # What the numbers stand for, in a file whose tags are numbers.
    tag_names: Sequence[str] = ()
    # The folder that was named, while its files are read.
    folder: Path | None = None
    # What the brat reader has found out so far.
    folders_with_links: dict[Path, bool] = field(default_factory=dict)

    def document_name(self, path: Path) -> str:
        """A name for a document with no id: its file's, from the named folder on."""
        between = path.relative_to(self.folder).parts[:-1] if self.folder else ()
        name = "/".join([*between, stem_of(path)])
        return os.fsencode(name).decode(errors="replace")

    def splits(self, by_default: bool) -> bool:
        """Whether texts are split into sentences, given what the format would do."""
        return by_default if self.documents is None else self.documents
