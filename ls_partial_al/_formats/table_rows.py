"""Finds a table's delimiter and header, and goes through its rows."""

import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import islice
from typing import NamedTuple

from ls_partial_al._errors import UserError
from ls_partial_al._formats import fields
from ls_partial_al._formats.conll_layout import TAG_NAME, WORD_NAME, has_tag_column
from ls_partial_al._formats.io.files import TextFile
from ls_partial_al._formats.io.limits import RECORD_CHARACTERS, too_long
from ls_partial_al._formats.tags import parse_tag

# The column that marks a table as ours, so that the guards against formulas are taken off again.
VERSION_COLUMN = "format_version"
# For a table of one column, whose commas belong to its text.
_NO_DELIMITER = "\0"
_SAMPLE_ROWS = 60
_MOST_TITLE_ROWS = 20
_LONGEST_NAME = 60


class Row(NamedTuple):
    """A row's cells, and the line on which it begins."""

    line_number: int
    cells: list[str]


@dataclass(frozen=True)
class Table:
    """A file, with how its cells are separated and what its columns are called."""

    file: TextFile
    delimiter: str
    names: list[str]
    # 0 if there is no header.
    header_line: int
    has_quotes: bool = True
    # Whether a space follows each delimiter.
    is_spaced: bool = False

    @property
    def is_ours(self) -> bool:
        """Whether we wrote it."""
        return any(name.lower() == VERSION_COLUMN for name in self.names)

    def rows(self) -> Iterator[Row]:
        """The rows below the header, each with a cell for each name."""
        width = len(self.names)
        for number, cells in _rows(self):
            if number <= self.header_line or [cell.strip() for cell in cells] == self.names:
                continue
            if any(cell.strip() for cell in cells[width:]):
                raise UserError(
                    f"the row has {len(cells)} cells, but the table has {width} columns.",
                    f"Put double quotes around a text that holds {self.delimiter!r}.",
                    place=self.file.place(number),
                )
            yield Row(number, [*cells, *[""] * (width - len(cells))][:width])

    def column(self, name: re.Pattern[str]) -> int | None:
        """The position of the first column whose name matches."""
        return _position(self.names, name)


def _position(names: Sequence[str], name: re.Pattern[str]) -> int | None:
    return next((n for n, each in enumerate(names) if name.fullmatch(fields.plain(each))), None)


def _rows(table: Table, strict: bool = True) -> Iterator[Row]:
    file = table.file
    csv.field_size_limit(max(csv.field_size_limit(), RECORD_CHARACTERS))
    reader = csv.reader(
        file.lines_with_ends(),
        delimiter=table.delimiter,
        quoting=csv.QUOTE_MINIMAL if table.has_quotes else csv.QUOTE_NONE,
        skipinitialspace=table.is_spaced,
        strict=strict,
    )
    number = 1
    try:
        for cells in reader:
            yield Row(number, cells)
            number = reader.line_num + 1
    except csv.Error as error:
        if "field limit" in str(error):
            raise too_long("row", file.place(number)) from None
        raise UserError(
            "a cell in this row begins with a double quote, but does not end with one.",
            'Put the whole cell in double quotes, and write "" for each one inside it.',
            place=file.place(number),
        ) from None


def find_table(file: TextFile, text_field: str | None) -> Table:
    """Works out a file's delimiter, header and quoting from its first rows."""
    samples = _samples(file)
    is_numbered = text_field is not None and text_field.isdecimal()
    table = _with_header(file, samples, text_field) if not is_numbered else None
    if table is None:
        delimiter = max(samples, key=lambda each: _evenness(samples[each]))
        rows = samples[delimiter]
        width = _usual_width(rows)
        if not (is_numbered or _ends_in_tags(rows) or has_tag_column([r.cells for r in rows])):
            even = (row for row in rows if len(row.cells) == width)
            header = max(even, key=lambda row: sum(map(bool, row.cells)), default=Row(1, []))
            raise fields.unclear_text(header.cells, text_field, file.place(header.line_number))
        table = Table(file, delimiter, [str(n + 1) for n in range(width)], 0)
    if len(table.names) == 1:
        table = replace(table, delimiter=_NO_DELIMITER)
    # Tables with tabs are often written with no regard for quotes.
    if table.delimiter in ("\t", _NO_DELIMITER) and not _quotes_are_sound(table):
        table = replace(table, has_quotes=False)
    return table


def _samples(file: TextFile) -> dict[str, list[Row]]:
    return {delimiter: _sample(Table(file, delimiter, [], 0)) for delimiter in file.separators}


def _sample(table: Table) -> list[Row]:
    sample: list[Row] = []
    with suppress(UserError):
        sample.extend(islice((r for r in _rows(table, strict=False) if any(r.cells)), _SAMPLE_ROWS))
    return sample


def _with_header(
    file: TextFile, samples: dict[str, list[Row]], text_field: str | None
) -> Table | None:
    """The table under the first of the widest rows that name a text. Rows above it are a title."""
    tables = []
    for delimiter, rows in samples.items():
        for line, cells in _first_headers(rows, text_field):
            is_spaced = len(cells) > 1 and all(cell.startswith(" ") for cell in cells[1:])
            names = [cell.strip() for cell in cells]
            tables.append(Table(file, delimiter, names, line, is_spaced=is_spaced))
    # Under a header of one cell, a row with a comma is text and no wider header.
    top = min((table.header_line for table in tables), default=0)
    fitting = (
        table
        for table in tables
        if table.header_line == top or _is_even_below(samples[table.delimiter], table.header_line)
    )
    return max(fitting, key=_rank, default=None)


def _rank(table: Table) -> tuple[int, int, bool, str]:
    return sum(map(bool, table.names)), -table.header_line, table.delimiter == ",", table.delimiter


def _first_headers(rows: Sequence[Row], text_field: str | None) -> Iterator[Row]:
    """The first rows that may be the header. One of one cell may be a title, so more follow."""
    widest_above = 0
    for row in rows[:_MOST_TITLE_ROWS]:
        width = sum(bool(cell.strip()) for cell in row.cells)
        # Below a row as wide as itself, "comment" or "text" is more likely a value than a name.
        may_be_data = widest_above >= max(width, 2) and not (
            text_field or fields.id_field(row.cells)
        )
        if not may_be_data and _is_header(row.cells, text_field):
            yield row
            if width > 1:
                return
        widest_above = max(widest_above, width)


def _is_header(cells: Sequence[str], text_field: str | None) -> bool:
    names = [cell.strip() for cell in cells]
    if VERSION_COLUMN in map(str.lower, names):
        return True
    if text_field is None and names and parse_tag(names[-1]) and not fields.id_field(names):
        return False
    if text_field is None and any(len(name) > _LONGEST_NAME and " " in name for name in names):
        names = [name for name in names if fields.plain(name) == "text"]
    has_tokens = None not in (_position(names, WORD_NAME), _position(names, TAG_NAME))
    return has_tokens or bool(fields.text_fields(names, text_field))


def _is_even_below(rows: Sequence[Row], line: int) -> bool:
    header, *below = [row for row in rows if row.line_number >= line] or [Row(line, [])]
    even = sum(len(row.cells) == len(header.cells) for row in below)
    return bool(below) and 5 * even >= 4 * len(below)


def _usual_width(rows: Sequence[Row]) -> int:
    widths = [len(row.cells) for row in rows]
    return max(sorted(widths, reverse=True), key=widths.count, default=1)


def _evenness(rows: Sequence[Row]) -> tuple[float, int]:
    width = _usual_width(rows)
    return (sum(len(row.cells) == width for row in rows) / len(rows) if width > 1 else 0), width


def _ends_in_tags(rows: Sequence[Row]) -> bool:
    return are_tags(row.cells[-1] if len(row.cells) > 1 else "" for row in rows)


def are_tags(cells: Iterable[str]) -> bool:
    """Whether most of the cells are tags, such as O or B-PER."""
    found = [parse_tag(cell.strip()) is not None for cell in cells]
    return 2 * sum(found) > len(found)


def _quotes_are_sound(table: Table) -> bool:
    try:
        for row in _rows(table):
            # Two stray quotes would make one cell of all the rows between them.
            if any("\t" in cell and "\n" in cell for cell in row.cells):
                return table.is_ours
    except UserError:
        return False
    return True


def looks_like_a_table(file: TextFile, text_field: str | None) -> bool:
    """Whether a header that names a text or words stands above rows as wide as itself."""
    table = _with_header(file, _samples(file), text_field)
    if not table or sum(map(bool, table.names)) < 2:
        return False
    # Prose has a space after its commas.
    is_prose = table.is_spaced and not fields.id_field(table.names)
    return not is_prose and _is_even_below(_sample(table), table.header_line)
