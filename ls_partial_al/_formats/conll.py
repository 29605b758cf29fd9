"""Reads and writes CoNLL: a token a line, its tag last, and a blank line after each sentence."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain
from typing import Any, NamedTuple

from ls_partial_al._data.document import DOCUMENT_KEY
from ls_partial_al._data.json_field import without
from ls_partial_al._data.sentence import Sentence, Span, in_text_order, outermost
from ls_partial_al._errors import UserError, log
from ls_partial_al._formats.conll_layout import (
    DOCSTART,
    Row,
    Rows,
    find_layout,
    no_words,
    rows_of,
    without_gaps,
)
from ls_partial_al._formats.conversion_warnings import EMPTY_LOST, ConversionWarnings
from ls_partial_al._formats.documents import split_document
from ls_partial_al._formats.io.files import TextFile, no_sentences
from ls_partial_al._formats.io.limits import DOCUMENT_LINES, SENTENCE_CHARACTERS, too_many_lines
from ls_partial_al._formats.reading import Reading, Remarks
from ls_partial_al._formats.tag_columns import (
    TagColumns,
    inner_layers,
    repeats_another,
    spans_by_column,
)
from ls_partial_al._formats.tags import (
    OUTSIDE,
    UNKNOWN,
    Tag,
    parse_tag,
    tag_meanings,
    tags_from_spans,
    with_tags,
)
from ls_partial_al._formats.words import text_and_tokens

# Keys of `Sentence.extra`, each for a list of -DOCSTART- lines.
_DOCSTARTS_BEFORE = "conll_docstart"
_DOCSTARTS_AFTER = "conll_docstart_after"

_BREAKS_A_CELL = re.compile(r"[\t\n\r\0]")
_KNOWN_COMMENT = re.compile(r"#+ *(sent_id|id|text|newdoc id|doc_id|document_id) *= *(\S.*)")
_FULL_STOPS = {".", "!", "?", "。"}


class _Block(NamedTuple):
    """A sentence's rows, and the -DOCSTART- lines and comments before them."""

    docstarts: list[str]
    comments: list[Row]
    rows: list[Row]


@dataclass
class _Survey:
    """What a first pass learns of the whole file: its columns and its tags."""

    sentences: int = 0
    # Inside a sentence, and not at its end.
    full_stops: int = 0
    empty_words: list[int] = field(default_factory=list)
    widths: set[int] = field(default_factory=set)
    # Rows by their width without empty cells, and by their last cell.
    endings: Counter[tuple[int, str]] = field(default_factory=Counter)
    tag_columns: TagColumns = field(default_factory=TagColumns)

    @classmethod
    def of(cls, blocks: Iterable[_Block]) -> "_Survey":
        """Goes through a file's sentences."""
        survey = cls()
        for rows in (block.rows for block in blocks if block.rows):
            survey.tag_columns.add([without_gaps(row.cells) for row in rows])
            survey.sentences += 1
            survey.full_stops += sum(row.cells[0] in _FULL_STOPS for row in rows[:-1])
            for line_number, _, cells in rows:
                survey.widths.add(len(cells))
                width = len(without_gaps(cells))
                survey.endings[width, cells[-1] if width > 1 else ""] += 1
                if not cells[0]:
                    survey.empty_words.append(line_number)
        return survey


def read(file: TextFile, reading: Reading) -> Iterator[Sentence]:
    """Reads a file of a token a line, in any of the usual layouts and tagging schemes."""
    return read_any_layout(lambda: rows_of(file), file, reading)


def read_any_layout(rows: Rows, file: TextFile, reading: Reading) -> Iterator[Sentence]:
    """Reads rows of which it is not yet known what the columns hold."""
    layout = find_layout(rows, file)
    for row in layout.heading:
        reading.remarks.add("lines of a heading left out", file.place(row.line_number))
    return read_rows(lambda: layout.tidied(rows()), file, reading)


def read_rows(rows: Rows, file: TextFile, reading: Reading) -> Iterator[Sentence]:
    """Reads sentences from rows with the word first and the tags last, going through them twice."""
    survey = _Survey.of(_blocks(rows(), file, reading))
    if not survey.sentences:
        cause = f"the file holds only comments, headings or {DOCSTART} lines."
        raise no_sentences(cause, file.name)
    if 2 * len(survey.empty_words) > survey.endings.total():
        raise no_words(file.place(survey.empty_words[0]))
    widths = {width for width, _ in survey.endings}
    if len(widths) > 1 and min(widths) > 1 and all(map(_has_only_tags, rows())):
        rows = _with_width(rows, max(widths))
        survey = _Survey.of(_blocks(rows(), file, reading))
    if reading.documents is None and survey.full_stops >= 2 * survey.sentences:
        log.warning(
            "%s: few blank lines end its sentences, so each stretch between two is read as one. "
            "--documents splits them, and --no-documents keeps them without this warning.",
            file.name,
        )
    for sentence in _sentences(rows, survey, file, reading):
        yield from _split(sentence, reading.language) if reading.documents else [sentence]


def _sentences(rows: Rows, survey: _Survey, file: TextFile, reading: Reading) -> Iterator[Sentence]:
    width = _usual_width(survey) if len(survey.widths) > 1 else None
    tags = tag_meanings({cell for _, cell in survey.endings}, file.name)
    depth = _depth(survey, _blocks(rows(), file, reading), file)
    sentence, said = None, dict[str, str]()
    for block in _blocks(rows(), file, reading):
        if sentence and not block.rows and block.docstarts:
            extra = {**sentence.extra, _DOCSTARTS_AFTER: block.docstarts}
            sentence = replace(sentence, extra=extra)
        if sentence:
            yield sentence
        said = without(said, ["id", "text"]) | _said_in(block.comments, file, reading.remarks)
        if block.rows:
            if width:
                _join_spaced_words(block.rows, width, file, reading.remarks)
            _check_rows(block.rows, width, tags, file)
            sentence = _sentence(block, said, tags, depth, file)
            if depth > 1:
                sentence = _with_other_columns(sentence, block.rows, depth, survey.tag_columns)


def _blocks(rows: Iterable[Row], file: TextFile, reading: Reading) -> Iterator[_Block]:
    """A block for each sentence, then one with no rows for what follows the last sentence."""
    most_rows = DOCUMENT_LINES if reading.documents else SENTENCE_CHARACTERS
    block = _Block([], [], [])
    for row in chain(rows, [Row(0, "", [])]):
        cells = row.cells
        if cells and cells[0] != DOCSTART:
            block.rows.append(row)
            if len(block.rows) > most_rows:
                place = file.place(block.rows[0].line_number)
                raise too_many_lines(place, can_split=not reading.documents)
            continue
        if block.rows:
            yield block
            block = _Block([], [], [])
        if cells:
            block.docstarts.append(" ".join(cells))
        elif row.line.strip():
            block.comments.append(row)
    yield block


def _has_only_tags(row: Row) -> bool:
    if not row.cells or row.cells[0] == DOCSTART:
        return True
    return all(parse_tag(cell) not in (None, UNKNOWN) for cell in row.cells[1:] if cell)


def _with_width(rows: Rows, width: int) -> Rows:
    """The rows filled up with O: a nested corpus has only as many columns as a document needs."""

    def filled(row: Row) -> Row:
        if not row.cells or row.cells[0] == DOCSTART:
            return row
        return Row(row.line_number, row.line, _padded(without_gaps(row.cells), width, "O"))

    return lambda: map(filled, rows())


def _said_in(comments: Iterable[Row], file: TextFile, remarks: Remarks) -> dict[str, str]:
    """The `id`, `text` and `doc_id` that comments give."""
    said = {}
    for line_number, line, _ in comments:
        if match := _KNOWN_COMMENT.fullmatch(line.strip()):
            key = DOCUMENT_KEY if "doc" in match[1] else match[1].removeprefix("sent_")
            said[key] = match[2]
        else:
            remarks.add("comments left out", file.place(line_number))
    return said


def _split(stretch: Sentence, language: str) -> Iterator[Sentence]:
    """The sentences of a stretch, as if blank lines had ended them."""
    parts = split_document(stretch, language=language)
    for n, part in enumerate(parts):
        extra = without(stretch.extra, [_DOCSTARTS_BEFORE] if n else [])
        extra = without(extra, [_DOCSTARTS_AFTER] if n < len(parts) - 1 else [])
        yield replace(part, id=None if stretch.id is None else part.id, extra=extra)


def _usual_width(survey: _Survey) -> int:
    widths, tagged = Counter[int](), Counter[int]()
    for (width, cell), count in survey.endings.items():
        (tagged if parse_tag(cell) else widths)[width] += count
    return (tagged or widths).most_common(1)[0][0]


def _depth(survey: _Survey, blocks: Iterable[_Block], file: TextFile) -> int:
    """How many of the last columns are read as spans."""
    depth = survey.tag_columns.depth()
    if depth == 1 or any(width <= depth for width, _ in survey.endings):
        return 1
    sentences = ([without_gaps(row.cells) for row in b.rows] for b in blocks)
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
            cells[:] = without_gaps(cells)
        if width and len(cells) != width:
            raise UserError(
                f"{_shown(line)} has {len(cells)} column{'s' * (len(cells) > 1)}, "
                f"but other lines have {width}.",
                "Give each line its word first and its tag last, with _ for an unknown tag. "
                "Use tabs if a word holds a space. A comment begins with #, above its sentence.",
                place=file.place(line_number),
            )
        if len(cells) > 1 and cells[-1] not in tags:
            raise UserError(
                f"{_shown(line)} ends in {cells[-1][:40]!r}, which is not a tag.",
                "Write O, a prefix and a label such as B-PER or I-PER, or _ for unknown. "
                "If the line is a heading or a comment, begin it with #, above its sentence.",
                place=file.place(line_number),
            )


def _shown(line: str) -> str:
    return repr(line if len(line) <= 60 else f"{line[:60]}...")


def _sentence(
    block: _Block, said: dict[str, str], tags_by_cell: dict[str, Tag], depth: int, file: TextFile
) -> Sentence:
    rows = [row.cells for row in block.rows]
    extra: dict[str, Any] = without(said, ["id", "text"])
    sentence = Sentence(
        # An empty word stays, as a space, so that tokens and lines still match one to one.
        *text_and_tokens([cells[0] or " " for cells in rows], said.get("text")),
        said.get("id"),
        columns=tuple(tuple(cells[1:-depth]) for cells in rows)
        if len(rows[0]) > depth + 1
        else None,
        extra=extra | ({_DOCSTARTS_BEFORE: block.docstarts} if block.docstarts else {}),
        place=file.place(block.rows[0].line_number),
    )
    tags = [tags_by_cell[cells[-1]] if len(cells) > 1 else UNKNOWN for cells in rows]
    return with_tags(sentence, tags)


def _with_other_columns(
    sentence: Sentence, rows: Sequence[Row], depth: int, columns: TagColumns
) -> Sentence:
    """Adds the spans of the columns before the last. On the same words, the outer comes first."""
    cells = [without_gaps(row.cells)[:-1] for row in rows]
    layers = [*spans_by_column(cells, depth - 1, sentence.tokens), sentence.spans or ()]
    spans = chain.from_iterable(layers[::-1] if columns.is_outermost_last(depth) else layers)
    return replace(sentence, spans=in_text_order(dict.fromkeys(spans)))


def write(sentences: Iterable[Sentence], warnings: ConversionWarnings) -> Iterator[str]:
    """Yields lines with IOB2 tags: the outermost spans last, and a column for each inner depth."""
    middle_width, depth = _widths(sentences)
    for sentence in sentences:
        if not sentence.tokens:
            warnings[EMPTY_LOST] += 1
            continue
        spans = outermost(sentence.spans or ())
        tags = tags_from_spans(sentence, spans)
        inner = inner_layers(sentence.spans or ()) if depth else []
        written = len(spans) + sum(map(len, inner))
        warnings["nested or overlapping spans left out"] += len(sentence.spans or ()) - written
        for span in spans:
            after = sentence.tokens_in(span.extent).stop
            looks_open = tags[after : after + 1] == [UNKNOWN]
            warnings["closed span ends that read back as open"] += looks_open and not span.open_end
        yield from _docstart_lines(sentence.extra.get(_DOCSTARTS_BEFORE), middle_width + depth)
        columns = sentence.columns or [()] * len(tags)
        layers = [list[Span]()] * (depth - len(inner)) + inner[::-1]
        by_token = zip(*(_layer_tags(sentence, layer) for layer in layers), tags, strict=True)
        for word, middle, own in zip(sentence.words, columns, by_token, strict=True):
            cells = [word, *_padded(middle, middle_width, "_"), *map(str, own)]
            safe_cells = [_BREAKS_A_CELL.sub(" ", cell) for cell in cells]
            if safe_cells[0].lstrip("\ufeff").strip(" ") == DOCSTART:
                safe_cells[0] = DOCSTART.strip("-")
            warnings["tokens or labels respelled to fit a line"] += safe_cells != cells
            yield "\t".join(safe_cells)
        yield ""
        yield from _docstart_lines(sentence.extra.get(_DOCSTARTS_AFTER), middle_width + depth)


def _widths(sentences: Iterable[Sentence]) -> tuple[int, int]:
    """How many columns are kept between word and tags, and how many hold inner spans."""
    middle_width, depth = 0, 0
    for sentence in sentences:
        middle_width = max([middle_width, *map(len, sentence.columns or ())])
        depth = max(depth, len(inner_layers(sentence.spans or ())))
    # Beside an unknown tag, the reader takes other tag columns for the gold that was hidden.
    if depth and any(UNKNOWN in tags_from_spans(s, outermost(s.spans or ())) for s in sentences):
        depth = 0
    return middle_width, depth


def _layer_tags(sentence: Sentence, layer: Sequence[Span]) -> list[Tag]:
    return [OUTSIDE if tag == UNKNOWN else tag for tag in tags_from_spans(sentence, layer)]


def _padded(cells: Sequence[str], width: int, filler: str) -> list[str]:
    return [*cells, *[filler] * width][:width]


def _docstart_lines(kept_lines: object, middle_width: int) -> Iterator[str]:
    for line in kept_lines if isinstance(kept_lines, list) else ():
        *middle, tag = str(line).split()[1:] or ["O"]
        yield "\t".join([DOCSTART, *_padded(middle, middle_width, "-X-"), tag])
        yield ""
