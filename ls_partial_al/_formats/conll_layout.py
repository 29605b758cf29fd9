"""Brings the many layouts of a token a line into one: the word first, and its tags last."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice, pairwise, takewhile
from typing import NamedTuple

from ls_partial_al._errors import UserError
from ls_partial_al._formats.fields import plain
from ls_partial_al._formats.io.files import TextFile
from ls_partial_al._formats.tags import parse_tag

DOCSTART = "-DOCSTART-"
WORD_NAME = re.compile("words?|tokens?|form")
TAG_NAME = re.compile("(?:ner?|bio|iob2?|entity)?(?:tags?|labels?)|ner?|bio|iob2?|entity")
CONLLU_WORD = re.compile(r"\d+(?:[-.]\d+)?(?:\t[^\t]*){5}\t(?:\d+|_)\t")

_SAMPLE_ROWS = 2000
_MOST_TITLE_ROWS = 20
_KEY_AND_VALUE = re.compile(r"#+ *\w[\w. ]{0,40}=[^\t]*")
# Data frames and spreadsheets write 12 as 12.0 or 1.2E+01.
_NUMBER = re.compile(r"\d{1,9}(?:\.0+|(?:\.\d+)?E\+0\d)?")
# CoNLL-U's line for a word that the next lines take apart.
_RANGE = re.compile(r"[0-9]{1,9}-[0-9]{1,9}")


class Row(NamedTuple):
    """A line and its cells. One with no cells, which is blank or a comment, ends a sentence."""

    line_number: int
    line: str
    cells: list[str]


# Goes through a file's rows anew at each call.
Rows = Callable[[], Iterable[Row]]


def split_cells(line: str) -> list[str]:
    """Splits a line at tabs, or else at plain spaces: a no-break space may be part of a word."""
    line = line.rstrip(" \t")
    if "\t" in line:
        return [cell.strip(" ") for cell in line.split("\t")]
    cells = line.split(" ")
    return [cell for cell in cells if cell] if "" in cells else cells


def without_gaps(cells: list[str]) -> list[str]:
    """The cells without the empty ones: runs of tabs may only line the columns up."""
    return [cells[0], *filter(None, cells[1:])] if "" in cells else cells


def rows_of(file: TextFile) -> Iterator[Row]:
    """A row for each line, or for each word if a line holds a whole tagged sentence."""
    sample = file.beginning[:_SAMPLE_ROWS]
    mark = inline_mark(sample)
    has_runs = end_in_tag_runs(sample)
    for number, line in enumerate(file.lines(), 1):
        if has_runs:
            words, _, tags = line.partition("\t")
            yield from word_by_word(words, tags, number, file)
            continue
        if not mark:
            yield Row(number, line, split_cells(line) if line.strip() else [])
            continue
        separator, count = mark
        for item in line.split():
            yield Row(number, item, item.rsplit(separator, count))
        yield Row(number, "", [])


def are_tag_runs(cells: Sequence[str]) -> bool:
    """Whether most cells hold the tags of a whole sentence, with spaces between."""
    runs = (cell.split(" ") for cell in cells if "\t" not in cell)
    return 2 * sum(len(run) > 1 and all(map(_is_known, run)) for run in runs) > len(cells)


def end_in_tag_runs(lines: Sequence[str]) -> bool:
    """Whether most lines are a sentence, a tab, and all its tags."""
    return are_tag_runs([line.rstrip().partition("\t")[2] for line in lines[:100]])


def word_by_word(words: str, tags: str, line_number: int, file: TextFile) -> Iterator[Row]:
    """The rows of a sentence whose words and tags each stand in one cell."""
    if len(words.split()) != len(tags.split()):
        cause = f"this sentence has {len(words.split())} words, but {len(tags.split())} tags."
        remedy = "Give each word one tag, with spaces between the words and between the tags."
        raise UserError(cause, remedy, place=file.place(line_number))
    for word, tag in zip(words.split(), tags.split(), strict=True):
        yield Row(line_number, f"{word} {tag}", [word, tag])
    yield Row(line_number, "", [])


def inline_mark(lines: Sequence[str]) -> tuple[str, int] | None:
    """The mark and its count in each item, if lines are like `Mira|NNP|B-PER` or `Mira/B-PER`."""
    items = [item for line in lines[:100] for item in line.split()[:100]]
    for mark in "|/":
        tagged = [item for item in items if mark in item and _is_known(item.rpartition(mark)[2])]
        if len(items) > len(lines[:100]) and 4 * len(tagged) >= 3 * len(items):
            return mark, Counter(item.count(mark) for item in tagged).most_common(1)[0][0]
    return None


def _is_known(cell: str) -> bool:
    return cell != "_" and parse_tag(cell) is not None


def tag_columns_of(rows: Sequence[Sequence[str]]) -> list[int]:
    """The columns in which most cells are tags, among the rows of the usual width."""
    width = _usual_width(rows)
    columns = zip(*(cells for cells in rows if len(cells) == width), strict=True)
    return [n for n, cells in enumerate(columns) if 2 * sum(map(_is_known, cells)) > len(rows)]


def has_tag_column(rows: Sequence[Sequence[str]]) -> bool:
    """Whether some column, beside another, holds tags of which O is one and not the only."""
    width = _usual_width(rows)
    columns = ({cells[n] for cells in rows if len(cells) == width} for n in tag_columns_of(rows))
    return width > 1 and any("O" in cells and len(cells) > 1 for cells in columns)


def _usual_width(rows: Sequence[Sequence[str]]) -> int:
    widths = Counter(map(len, rows))
    return max(widths, key=lambda width: (widths[width], width), default=1)


class Numbering:
    """A column that numbers tokens or names sentences, and so shows where a sentence begins."""

    def __init__(self, column: int, sample: Sequence[str]) -> None:
        self.column = column
        steps = [float(b) - float(a) for a, b in pairwise(filter(_NUMBER.fullmatch, sample))]
        self.counts_tokens = bool(steps) and 2 * steps.count(1) > len(sample) - 1
        self.restarts = self.counts_tokens and min(steps) < 0
        repeats = sum(after in (before, "") for before, after in pairwise(sample))
        self.names_sentences = 2 * repeats >= len(sample) - 1 and not self.counts_tokens

    def begins(self, before: str, value: str) -> bool:
        """Whether a sentence begins where this value follows that one."""
        if not self.counts_tokens:
            return value != before
        are_numbers = _NUMBER.fullmatch(before) and _NUMBER.fullmatch(value)
        return bool(are_numbers) and float(value) <= float(before)


def with_breaks(rows: Iterable[Row], numberings: Sequence[Numbering]) -> Iterator[Row]:
    """The rows, with an empty one wherever a numbering shows that a sentence begins."""
    latest: dict[int, str] = {}
    # Where tokens are counted from the start of each sentence, a blank line adds nothing.
    skips_blanks = any(each.restarts for each in numberings)
    for row in rows:
        if skips_blanks and not (row.cells or row.line.strip()):
            continue
        for each in numberings:
            if value := "".join(row.cells[each.column : each.column + 1]):
                if each.begins(latest.get(each.column, value), value):
                    yield Row(row.line_number, "", [])
                latest[each.column] = value
        yield row


@dataclass
class Layout:
    """What a file's first rows show of all."""

    width: int
    last_cells: set[str]
    # The lines of a title and of column names.
    heading: list[Row] = field(default_factory=list)
    # The first columns, if they are numbers.
    numberings: list[Numbering] = field(default_factory=list)
    # The columns after those in their new order. Empty if they stay as they are.
    order: list[int] = field(default_factory=list)

    def tidied(self, rows: Iterable[Row]) -> Iterator[Row]:
        """The rows without heading and numbers, the word first. A comment loses its cells."""
        rows = self._without_comments(rows)
        if not (self.numberings or self.order):
            return rows
        rows = with_breaks(rows, self.numberings)
        return (self._ordered(row) for row in rows if not self._is_range(row))

    def _without_comments(self, rows: Iterable[Row]) -> Iterator[Row]:
        # Joined files repeat their heading.
        heading, is_inside = [row.cells for row in self.heading], False
        for row in rows:
            if row.line.startswith("#") and self.is_comment(row, is_inside):
                row = row._replace(cells=[])
            elif heading and row.cells in heading:
                row = Row(row.line_number, "", [])
            is_inside = bool(row.cells) and row.cells[0] != DOCSTART
            yield row

    def is_comment(self, row: Row, is_inside: bool) -> bool:
        """Whether a line that begins with # is no token, as a hashtag or the sign itself are."""
        cells = without_gaps(row.cells)
        ends_like_others = cells[-1] in self.last_cells or parse_tag(cells[-1]) is not None
        if self.numberings:
            return True
        if len(cells) == self.width and (ends_like_others or self.width == 1 or self.order):
            return False
        if _KEY_AND_VALUE.fullmatch(row.line.rstrip()):
            return True
        # Nested corpora differ in width.
        return not is_inside and not (cells[1:] and all(map(parse_tag, cells[1:])))

    def _is_range(self, row: Row) -> bool:
        return bool(self.numberings and row.cells and _RANGE.fullmatch(row.cells[0]))

    def _ordered(self, row: Row) -> Row:
        if not row.cells or row.cells[0] == DOCSTART:
            return row
        cells, count = without_gaps(row.cells), len(self.numberings)
        if len(cells) > count and all(map(_NUMBER.fullmatch, cells[:count])):
            cells = cells[count:]
        return row._replace(
            cells=[cells[n] for n in self.order] if len(cells) == len(self.order) else cells
        )


def find_layout(rows: Rows, file: TextFile) -> Layout:
    """Works out from the first rows which lines are tokens, and what their columns hold."""
    sample = list(islice(rows(), _SAMPLE_ROWS))
    filled = [row for row in sample if row.cells and row.cells[0] != DOCSTART]
    body = [row for row in filled if not row.line.startswith("#")] or filled
    if 2 * sum(bool(CONLLU_WORD.match(row.line)) for row in body) > len(body) and not any(
        n > 1 for n in tag_columns_of([row.cells for row in body])
    ):
        cause = "these are the token numbers and columns of CoNLL-U."
        raise UserError(cause, "Use --from conllu.", place=file.place(body[0].line_number))
    heading = _heading(sample, body)
    table = [without_gaps(row.cells) for row in body[len(heading) :]]
    layout = Layout(_usual_width(table), {cells[-1] for cells in table}, heading)
    table = [cells for cells in table if len(cells) == layout.width]
    while len(layout.numberings) < layout.width - 2 and len(table) > 1:
        values = [cells[len(layout.numberings)] for cells in table if not _RANGE.match(cells[0])]
        numbering = Numbering(len(layout.numberings), values)
        are_numbers = 10 * sum(bool(_NUMBER.fullmatch(value)) for value in values) > 9 * len(values)
        if not (are_numbers and (numbering.counts_tokens or numbering.names_sentences)):
            break
        layout.numberings.append(numbering)
    count = len(layout.numberings)
    if count and len(tag_columns_of([cells[count:] for cells in table])) == layout.width - count:
        raise no_words(file.place(body[len(heading)].line_number))
    names = heading[-1].cells[count:] if heading and len(heading[-1].cells) == layout.width else []
    layout.order = _order(
        [cells[count:] for cells in table], names, is_foreign=bool(count or names)
    )
    return layout


def no_words(place: str) -> UserError:
    """The error for a file that has tags, but not the words that they are about."""
    return UserError(
        "the column of the words is empty, here and on most other lines.",
        "Fill in the words. Some corpora come without them, as their text is licensed.",
        place=place,
    )


def _heading(sample: Sequence[Row], body: Sequence[Row]) -> list[Row]:
    """The first rows, if they are a title or the columns' names. A broken line is neither."""
    first = list(takewhile(lambda row: not any(map(parse_tag, row.cells)), body))
    if len(first) > _MOST_TITLE_ROWS or len(first) == len(body):
        return []
    rest = [without_gaps(row.cells) for row in body[len(first) :]]
    has_prefixes = any((tag := parse_tag(cell)) and tag.label for cells in rest for cell in cells)
    blank_lines = {row.line_number for row in sample if not row.cells}
    width, count = _usual_width(rest), 0
    for n, (line_number, line, cells) in enumerate(first, 1):
        names = [plain(cell) for cell in cells]
        has_word = any(WORD_NAME.fullmatch(name) or name == "text" for name in names)
        are_names = has_word and (len(cells) > 2 or any(map(TAG_NAME.fullmatch, names)))
        is_odd = len(without_gaps(cells)) != width
        stands_apart = line_number + 1 in blank_lines and (is_odd or has_prefixes)
        if are_names or stands_apart or (is_odd and len(line.split()) > 2):
            count = n
    return first[:count]


def _order(table: Sequence[Sequence[str]], names: Sequence[str], is_foreign: bool) -> list[int]:
    """The columns with the word first and the tags last. Empty if that is how they stand."""
    columns = list(range(len(table[0]))) if table else []
    tags = tag_columns_of(table)
    last_cells = {cells[-1] for cells in table}
    # Our own unlabelled output ends in _, which a file with numbers or names has for an empty cell.
    ends_in_tags = "O" in last_cells or ("_" in last_cells and not is_foreign)
    if ends_in_tags or any(n in tags for n in columns[-1:]):
        tags = []
    others = [n for n in columns if n not in tags]
    named = [n for n in others[:-1] + others[-1:] * bool(tags) if names and _names_words(names[n])]
    order = [*dict.fromkeys([*named[:1], *others, *tags])]
    return [] if order == columns else order


def _names_words(name: str) -> bool:
    return bool(WORD_NAME.fullmatch(plain(name)))
