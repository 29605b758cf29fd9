"""Reads the folder of a target storage, where each annotation or task is a file of its own."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from ls_partial_al._data.sentence import Sentence
from ls_partial_al._formats.io.files import TextFile
from ls_partial_al._formats.json_records import records
from ls_partial_al._formats.label_studio.reading import is_stored_annotation, read_rows
from ls_partial_al._formats.reading import Reading

_NAME = re.compile(r"\d+(?:\.json)?")


def is_named_like_stored(path: Path) -> bool:
    """Whether the file is named by an id alone, as a storage's files are."""
    return bool(_NAME.fullmatch(path.name))


def read_storage(files: Sequence[TextFile], folder: Path, reading: Reading) -> Iterator[Sentence]:
    """Reads the files as one export, so that a task's annotations meet."""
    ordered = sorted(files, key=_order)
    whole = replace(files[0], path=folder)
    rows = lambda: (record for file in ordered for record in records(file))  # noqa: E731
    return read_rows(rows, whole, replace(reading, folder=None))


def _order(file: TextFile) -> tuple[Path, int, int]:
    """By folder, then by task, then by the file's own number."""
    first, number = next(records(file), None), int(file.path.stem)
    task = first.value["task"].get("id") if first and is_stored_annotation(first.value) else None
    return file.path.parent, task if isinstance(task, int) else number, number
