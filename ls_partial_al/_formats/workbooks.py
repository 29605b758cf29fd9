"""Reads an Excel workbook with openpyxl. Each sheet is then read as any other table."""

import csv
import datetime
import io
import tempfile
import warnings
import zipfile
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from ls_partial_al._data.sentence import Sentence
from ls_partial_al._errors import UserError
from ls_partial_al._formats import tables
from ls_partial_al._formats.fields import UnclearTextError
from ls_partial_al._formats.io.files import TextFile, count_line_ends
from ls_partial_al._formats.io.limits import check_unpacked
from ls_partial_al._formats.io.sources import byte_chunks, name_of, rereadable, stem_of
from ls_partial_al._formats.reading import Reading


@dataclass(frozen=True)
class Sheet(TextFile):
    """A sheet that is stored as CSV. Messages name its rows, which may each take several lines."""

    title: str = ""
    first_lines: Sequence[int] = ()
    separators: str = ","

    @cached_property
    def name(self) -> str:
        """The workbook and the sheet."""
        return self.title

    def place(self, line_number: int) -> str:
        """The sheet and the row that holds this line."""
        return f"{self.name}, row {bisect_right(self.first_lines, line_number)}"


def is_workbook(path: Path) -> bool:
    """Whether the file is a zip archive with a workbook's main part."""
    if not next(byte_chunks(path, rereadable(path)), b"").startswith(b"PK\x03\x04"):
        return False
    try:
        return "xl/workbook.xml" in zipfile.ZipFile(_content(path)).namelist()
    except (zipfile.BadZipFile, NotImplementedError, ValueError):
        return ".xlsx" in map(str.lower, path.suffixes)


def read(path: Path, reading: Reading) -> Iterator[Sentence]:
    """Reads each sheet that has texts or tokens. It is an error if none has."""
    unclear: list[tuple[Sheet, UserError]] = []
    is_read = False
    for sheet in sheets(path):
        try:
            sentences = tables.read(sheet, reading)
        except UnclearTextError as error:
            unclear.append((sheet, error))
        else:
            is_read = True
            yield from sentences
    if unclear and not is_read:
        raise unclear[0][1]
    for sheet, _ in unclear:
        reading.remarks.leave_out("sheets with no clear text column", sheet.name)


def sheets(path: Path) -> Iterator[Sheet]:
    """The sheets that are neither hidden nor empty. Each lasts until the next is asked for."""
    with _explained(path):
        book = _opened(path)
        shown = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
    with tempfile.TemporaryDirectory() as folder:
        stored = Path(folder, "sheet.csv")
        for number, sheet in enumerate(shown, 1):
            with _explained(path):
                # Some programs note a wrong size, which would cut the rows short.
                sheet.reset_dimensions()
                first_lines = _store(sheet.iter_rows(values_only=True), stored)
            if first_lines:
                # Rows with no id are named after this, so each sheet needs its own.
                own = path if number == 1 else path.with_name(f"{stem_of(path)}-sheet{number}.xlsx")
                title = f"{name_of(path)}, sheet {sheet.title!r}"
                yield Sheet(own, "utf-8", stored, title=title, first_lines=first_lines)


def _content(path: Path) -> io.BytesIO:
    return io.BytesIO(b"".join(byte_chunks(path, rereadable(path))))


def _opened(path: Path) -> Any:
    import openpyxl

    content = _content(path)
    unpacked = sum(member.file_size for member in zipfile.ZipFile(content).infolist())
    check_unpacked(unpacked, len(content.getvalue()), name_of(path))
    return openpyxl.load_workbook(content, read_only=True, data_only=True)


@contextmanager
def _explained(path: Path) -> Iterator[None]:
    try:
        # It warns of styles and extensions, none of which is read here.
        with warnings.catch_warnings(action="ignore"):
            yield
    except UserError:
        raise
    except Exception:  # openpyxl raises all kinds on a damaged file.
        cause = "this is not an xlsx workbook that can be opened."
        raise UserError(cause, "Save it again as .xlsx, or as CSV.", place=name_of(path)) from None


def _store(rows: Iterable[Sequence[object]], path: Path) -> list[int]:
    """Writes the rows as CSV, all equally wide. Returns the line on which each begins, if any."""
    table = [list(map(_text, row)) for row in rows]
    for cells in table:
        while cells and not cells[-1].strip():
            cells.pop()
    width = max(map(len, table), default=0)
    first_lines, line = [], 1
    with path.open("w", encoding="utf-8", errors="replace", newline="") as file:
        writer = csv.writer(file, quoting=csv.QUOTE_ALL)
        for cells in table if width else ():
            first_lines.append(line)
            writer.writerow(cells and cells + [""] * (width - len(cells)))
            line += 1 + sum(map(count_line_ends, cells))
    return first_lines


def _text(value: object) -> str:
    """A cell's value as it would be typed."""
    from openpyxl.utils.escape import unescape

    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    if isinstance(value, datetime.datetime) and value.time() == datetime.time():
        return value.date().isoformat()
    if isinstance(value, bool):
        return str(value).upper()
    return "" if value is None else str(unescape(str(value))).replace("\0", " ")
