"""Reads and writes CoNLL: a token a line, its tag last, and a blank line after each sentence."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain
from typing import NamedTuple

from ls_partial_al._data.sentence import Sentence, in_text_order, outermost
from ls_partial_al._errors import UserError, log
from ls_partial_al._formats.conversion_warnings import EMPTY_LOST, ConversionWarnings
from ls_partial_al._formats.io.files import TextFile, no_sentences
from ls_partial_al._formats.io.limits import SENTENCE_CHARACTERS, too_many_lines
from ls_partial_al._formats.reading import Reading, Remarks
from ls_partial_al._formats.tag_columns import TagColumns, repeats_another, spans_by_column
from ls_partial_al._formats.tags import (
    UNKNOWN,
    Tag,
    parse_tag,
    spans_from_tags,
    tag_meanings,
    tags_from_spans,
)
from ls_partial_al._formats.words import joined

DOCSTART = "-DOCSTART-"
# Keys of `Sentence.extra`, each for a list of -DOCSTART- lines.
_DOCSTARTS_BEFORE = "conll_docstart"
_DOCSTARTS_AFTER = "conll_docstart_after"

_NUMBERINGS = (["0", "1"], ["1", "2"], ["1-2", "1"])
_BREAKS_A_CELL = re.compile(r"[\t\n\r\0]")


class Row(NamedTuple):
    """A line and its cells."""

    line_number: int
    line: str
    cells: list[str]


class _Block(NamedTuple):
    """A sentence's rows, and the -DOCSTART- lines before them."""

    docstarts: list[str]
    rows: list[Row]


def split_cells(line: str) -> list[str]:
    """Splits a line at tabs, or else at plain spaces: a no-break space may be part of a word."""
    line = line.rstrip(" \t")
    if "\t" in line:
        return [cell.strip(" ") for cell in line.split("\t")]
    cells = line.split(" ")
    return [cell for cell in cells if cell] if "" in cells else cells


@dataclass
class _Survey:
    """What a first pass learns of the whole file: its columns and its tags."""

    sentences: int = 0
    numbered_sentences: int = 0
    first_wide_line: int | None = None
    has_words: bool = False
    widths: set[int] = field(default_factory=set)
    # Rows by their width without empty cells, and by their last cell.
    endings: Counter[tuple[int, str]] = field(default_factory=Counter)
    tag_columns: TagColumns = field(default_factory=TagColumns)

    def add(self, rows: Sequence[Row]) -> None:
        """Takes note of one sentence."""
        self.tag_columns.add([_without_gaps(row.cells) for row in rows])
        self.sentences += 1
        words = [row for row in rows if not row.cells[0].startswith("#")]
        self.has_words = self.has_words or any(row.cells[0] for row in words)
        if words and len(words[0].cells) > 2:
            self.first_wide_line = self.first_wide_line or words[0].line_number
            self.numbered_sentences += [row.cells[0] for row in words[:2]] in _NUMBERINGS
        for _, _, cells in rows:
            self.widths.add(len(cells))
            width = len(_without_gaps(cells)) if "" in cells else len(cells)
            self.endings[width, cells[-1] if width > 1 else ""] += 1


def read(file: TextFile, reading: Reading) -> Iterator[Sentence]:
    """Reads a file of a token a line, in any of the usual tagging schemes."""
    return read_rows(lambda: _rows(file), file, reading.remarks)


def _rows(file: TextFile) -> Iterator[Row]:
    for line_number, line in enumerate(file.lines(), 1):
        yield Row(line_number, line, split_cells(line) if line.strip() else [])


def read_rows(
    rows: Callable[[], Iterable[Row]], file: TextFile, remarks: Remarks
) -> Iterator[Sentence]:
    """Reads sentences from rows, going through them twice. A row with no cells ends one."""
    survey = _Survey()
    for block in _blocks(rows(), file):
        if block.rows:
            survey.add(block.rows)
    if not survey.sentences:
        raise no_sentences(f"the file holds only {DOCSTART} lines.", file.name)
    _check_words_come_first(survey, file)
    width = _usual_width(survey) if len(survey.widths) > 1 else None
    tags = tag_meanings({cell for _, cell in survey.endings}, file.name)
    depth = _depth(survey, rows, file)
    sentence = None
    for block in _blocks(rows(), file):
        if sentence and not block.rows and block.docstarts:
            extra = {**sentence.extra, _DOCSTARTS_AFTER: block.docstarts}
            sentence = replace(sentence, extra=extra)
        if sentence:
            yield sentence
        if block.rows:
            if width:
                _join_spaced_words(block.rows, width, file, remarks)
            _check_rows(block.rows, width, tags, file)
            sentence = _sentence(block, tags, depth, file)


def _blocks(rows: Iterable[Row], file: TextFile) -> Iterator[_Block]:
    """A block for each sentence, then one with no rows for what follows the last sentence."""
    block = _Block([], [])
    for row in chain(rows, [Row(0, "", [])]):
        cells = row.cells
        if cells and cells[0] != DOCSTART:
            block.rows.append(row)
            if len(block.rows) > SENTENCE_CHARACTERS:
                raise too_many_lines(file.place(block.rows[0].line_number))
            continue
        if block.rows:
            yield block
            block = _Block([], [])
        if cells:
            block.docstarts.append(" ".join(cells))
    yield block


def _check_words_come_first(survey: _Survey, file: TextFile) -> None:
    if survey.numbered_sentences * 2 > survey.sentences:
        cause = "the first column holds token numbers, where conll has the words."
    elif survey.first_wide_line and not survey.has_words:
        cause = "the first column is empty, where conll has the words."
    else:
        return
    place = file.place(survey.first_wide_line or 1)
    raise UserError(cause, "Remove that column, and leave the tag last.", place=place)


def _without_gaps(cells: list[str]) -> list[str]:
    """The cells without the empty ones: runs of tabs may only line the columns up."""
    return [cells[0], *filter(None, cells[1:])]


def _usual_width(survey: _Survey) -> int:
    widths, tagged = Counter[int](), Counter[int]()
    for (width, cell), count in survey.endings.items():
        (tagged if parse_tag(cell) else widths)[width] += count
    return (tagged or widths).most_common(1)[0][0]


def _depth(survey: _Survey, rows: Callable[[], Iterable[Row]], file: TextFile) -> int:
    """How many of the last columns are read as spans."""
    depth = survey.tag_columns.depth()
    if depth == 1 or any(width <= depth for width, _ in survey.endings):
        return 1
    sentences = ([_without_gaps(row.cells) for row in b.rows] for b in _blocks(rows(), file))
    if repeats_another(sentences, depth):
        log.info("%s: its tag columns mostly agree, so only the last is read.", file.name)
        return 1
    log.info("%s: its last %d columns hold tags, and are read as nested spans.", file.name, depth)
    return depth


def _join_spaced_words(rows: Sequence[Row], width: int, file: TextFile, remarks: Remarks) -> None:
    """Joins the cells of a word that holds a space, in place.

    It does not if the whole sentence is wider, or if two lines have run together.
    """
    if all(len(row.cells) > width for row in rows):
        return
    for line_number, line, cells in rows:
        count = len(cells) - width + 1
        is_spaced = count > 1 and width > 1 and "\t" not in line
        if is_spaced and parse_tag(cells[-1]) and not any(map(parse_tag, cells[1:count])):
            cells[:count] = [" ".join(cells[:count])]
            remarks.add(
                "lines with more columns, read as a word with a space", file.place(line_number)
            )


def _check_rows(
    rows: Sequence[Row], width: int | None, tags: dict[str, Tag], file: TextFile
) -> None:
    """Refuses a row of the wrong width or with no tag. `width` is given if the rows differ."""
    for line_number, line, cells in rows:
        if width:
            cells[:] = _without_gaps(cells)
        if width and len(cells) != width:
            raise UserError(
                f"{_shown(line)} has {len(cells)} column{'s' * (len(cells) > 1)}, "
                f"but other lines have {width}.",
                "Give each line its word first and its tag last, with _ for an unknown tag. "
                "Use tabs if a word holds a space, and remove any heading or comment.",
                place=file.place(line_number),
            )
        if len(cells) > 1 and cells[-1] not in tags:
            raise UserError(
                f"{_shown(line)} ends in {cells[-1][:40]!r}, which is not a tag.",
                "Write O, a prefix and a label such as B-PER or I-PER, or _ for unknown. "
                "Remove the line if it is a heading or a comment.",
                place=file.place(line_number),
            )


def _shown(line: str) -> str:
    return repr(line if len(line) <= 60 else f"{line[:60]}...")


def _sentence(block: _Block, tags_by_cell: dict[str, Tag], depth: int, file: TextFile) -> Sentence:
    rows = [row.cells for row in block.rows]
    # An empty word stays, as a space, so that tokens and lines still match one to one.
    words = [cells[0] or " " for cells in rows]
    text, tokens = joined(words)
    tags = [tags_by_cell[cells[-1]] if len(cells) > 1 else UNKNOWN for cells in rows]
    unknown = frozenset(token for token, tag in enumerate(tags) if tag == UNKNOWN)
    labelled = len(unknown) < len(tokens)
    outer = (
        spans_by_column([_without_gaps(cells)[:-1] for cells in rows], depth - 1, tokens)
        if depth > 1
        else []
    )
    spans = in_text_order(dict.fromkeys(chain(*outer, spans_from_tags(tags, tokens))))
    return Sentence(
        text,
        tokens,
        spans=spans if labelled else None,
        unknown_tokens=unknown if labelled else frozenset(),
        columns=tuple(tuple(cells[1:-depth]) for cells in rows)
        if len(rows[0]) > depth + 1
        else None,
        extra={_DOCSTARTS_BEFORE: block.docstarts} if block.docstarts else {},
        place=file.place(block.rows[0].line_number),
    )


def write(sentences: Iterable[Sentence], warnings: ConversionWarnings) -> Iterator[str]:
    """Yields lines with IOB2 tags. Of overlapping spans, the outermost are kept."""
    middle_width = max(
        (len(cells) for sentence in sentences for cells in sentence.columns or ()), default=0
    )
    for sentence in sentences:
        if not sentence.tokens:
            warnings[EMPTY_LOST] += 1
            continue
        spans = outermost(sentence.spans or ())
        tags = tags_from_spans(sentence, spans)
        warnings["nested or overlapping spans left out"] += len(sentence.spans or ()) - len(spans)
        for span in spans:
            after = sentence.tokens_in(span.extent).stop
            looks_open = tags[after : after + 1] == [UNKNOWN]
            warnings["closed span ends that read back as open"] += looks_open and not span.open_end
        yield from _docstart_lines(sentence.extra.get(_DOCSTARTS_BEFORE), middle_width)
        columns = sentence.columns or [()] * len(tags)
        for word, middle, tag in zip(sentence.words, columns, tags, strict=True):
            cells = [word, *_padded(middle, middle_width, "_"), str(tag)]
            safe_cells = [_BREAKS_A_CELL.sub(" ", cell) for cell in cells]
            if safe_cells[0].lstrip("\ufeff").strip(" ") == DOCSTART:
                safe_cells[0] = DOCSTART.strip("-")
            warnings["tokens or labels respelled to fit a line"] += safe_cells != cells
            yield "\t".join(safe_cells)
        yield ""
        yield from _docstart_lines(sentence.extra.get(_DOCSTARTS_AFTER), middle_width)


def _padded(cells: Sequence[str], width: int, filler: str) -> list[str]:
    return [*cells, *[filler] * width][:width]


def _docstart_lines(kept_lines: object, middle_width: int) -> Iterator[str]:
    for line in kept_lines if isinstance(kept_lines, list) else ():
        *middle, tag = str(line).split()[1:] or ["O"]
        yield "\t".join([DOCSTART, *_padded(middle, middle_width, "-X-"), tag])
        yield ""
