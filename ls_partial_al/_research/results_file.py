"""Reads and writes `results.jsonl`, in which `simulate` and `study espa` keep a result a line."""

import json
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

from ls_partial_al._errors import UserError
from ls_partial_al._formats.io.output import write_lines
from ls_partial_al._stored import check_format

FORMAT_VERSION = 1
NAME_ANOTHER_FOLDER = "Name another --out, or delete that folder."
Row = dict[str, Any]


def read_rows(path: Path, command: str, fits: Callable[[Row], bool]) -> Iterator[tuple[str, Row]]:
    """The place and content of each row, if the file exists. `fits` knows the command's rows."""
    for number, line in enumerate(path.read_bytes().splitlines() if path.exists() else [], 1):
        place = f"{path}, line {number}"
        try:
            row = json.loads(line)
        except ValueError:
            row = None
        if isinstance(row, dict):
            check_format(row.pop("format_version", 0), FORMAT_VERSION, "this result", place)
        if isinstance(row, dict) and fits(row):
            yield place, row
        elif line.strip():
            raise UserError(f"this is no result of `{command}`.", NAME_ANOTHER_FOLDER, place=place)


def write_rows(path: Path, rows: Iterable[Row]) -> None:
    """Replaces the file with these rows, each stamped with the format's version."""
    path.parent.mkdir(parents=True, exist_ok=True)
    write_lines((json.dumps(row | {"format_version": FORMAT_VERSION}) for row in rows), path)
