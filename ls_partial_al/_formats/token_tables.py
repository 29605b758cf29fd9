"""Reads a table that has a token a row, as the rows of a CoNLL file."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice

from ls_partial_al._data.sentence import Sentence
from ls_partial_al._errors import UserError
from ls_partial_al._formats import conll, fields
from ls_partial_al._formats.conll_layout import (
    TAG_NAME,
    WORD_NAME,
    Numbering,
    Row,
    are_tag_runs,
    tag_columns_of,
    with_breaks,
    word_by_word,
)
from ls_partial_al._formats.reading import Reading
from ls_partial_al._formats.table_rows import Table, are_tags

_NUMBER = "(?:id|idx|index|no|nr|num|number)"
_SENTENCE_NAME = re.compile(f"(?:sent|sentence){_NUMBER}?")
# The last is that of the index which a data frame writes.
_NUMBERING_NAME = re.compile(
    f"(?:token|tok|word|text|row)?{_NUMBER}|(?:doc|document|file|filename){_NUMBER}?|position|[in]?"
)
_TEXT_NAME = re.compile("text")
_SAMPLE_ROWS = 200


def read_tokens(table: Table, reading: Reading) -> Iterator[Sentence] | None:
    """The table's sentences. None if its rows are texts, and not tokens."""
    if table.is_ours:
        return None
    if not (table.header_line or reading.text_field):
        return conll.read_any_layout(lambda: _plain_rows(table), table.file, reading)
    sample = [row.cells for row in islice(_plain_rows(table, ""), _SAMPLE_ROWS) if row.cells]
    if runs := _text_and_tag_runs(table, sample, reading.text_field):
        if len(table.names) > len(runs):
            reading.remarks.add(
                "columns besides the words and their tags left out", table.file.name
            )
        return conll.read_rows(lambda: _sentence_rows(table, *runs), table.file, reading)
    if not (columns := _word_and_tag(table, sample, reading.text_field)):
        return None
    numberings = _numberings(table, sample, columns)
    return conll.read_rows(lambda: _rows(table, *columns, numberings), table.file, reading)


def _plain_rows(table: Table, empty: str = "_") -> Iterator[Row]:
    for line_number, given in table.rows():
        first, *others = (cell.strip(" ") for cell in given)
        if first or any(others):
            cells = [first, *(cell or empty for cell in others)]
            yield Row(line_number, table.delimiter.join(given), cells)
        else:
            yield Row(line_number, "", [])


def _text_and_tag_runs(
    table: Table, sample: Sequence[list[str]], text_field: str | None
) -> tuple[int, int] | None:
    """The columns of the sentences and of their tags, if a cell holds all of a sentence's."""
    columns = range(len(table.names))
    tags = [n for n in columns if are_tag_runs([cells[n] for cells in sample])]
    texts = [table.names.index(name) for name in fields.text_fields(table.names, text_field)]
    text = texts[0] if len(texts) == 1 else table.column(WORD_NAME)
    return (text, tags[-1]) if tags and text is not None else None


def _sentence_rows(table: Table, text: int, tags: int) -> Iterator[Row]:
    for line_number, cells in table.rows():
        unknown = " _" * len(cells[text].split())
        yield from word_by_word(
            cells[text], cells[tags].strip() or unknown, line_number, table.file
        )


def _word_and_tag(
    table: Table, sample: Sequence[list[str]], text_field: str | None
) -> tuple[int, int] | None:
    """The columns of the words and of the tags, if the table has a token a row."""
    word, text, tag = (table.column(name) for name in (WORD_NAME, _TEXT_NAME, TAG_NAME))
    is_named = tag is not None
    if tag is None:
        tag = next(reversed(tag_columns_of(sample)), None)
    if tag is None:
        return None
    tags = [cells[tag] for cells in sample if cells[tag]]
    if text_field is not None:
        named = fields.text_fields(table.names, text_field)
        word, text = None, table.names.index(named[0]) if named else None
    if word is not None:
        _check_no_lists(table, [cells[word] for cells in sample])
        return (word, tag) if are_tags(tags) or text is None else None
    if not (are_tags(tags) and "O" in tags) or text == tag:
        return None
    if text is not None:
        are_words = 2 * sum(" " not in cells[text] for cells in sample) > len(sample)
        return (text, tag) if are_words or (is_named and text_field is None) else None
    if text_field is not None or not is_named:
        return None
    cause = f"the column {table.names[tag]!r} holds tags, but no column is called word or token."
    remedy = "Name that of the words with --text-field NAME."
    raise UserError(cause, remedy, place=table.file.place(table.header_line))


def _check_no_lists(table: Table, words: Sequence[str]) -> None:
    if words and all(re.match(r"""\[\s*['"].*\]$""", cell, re.DOTALL) for cell in words):
        raise UserError(
            "this looks like a Hugging Face dataset saved as a table, which cannot be read.",
            "Save it with Dataset.to_json, or with pandas' to_json(orient='records', lines=True).",
            place=table.file.place(table.header_line),
        )


def _numberings(table: Table, sample: Sequence[list[str]], taken: Sequence[int]) -> list[Numbering]:
    """The columns that number the tokens, the sentences or the documents."""
    found = []
    for column, name in enumerate(map(fields.plain, table.names)):
        numbering = Numbering(column, [cells[column] for cells in sample])
        if column in taken:
            continue
        if _SENTENCE_NAME.fullmatch(name):
            numbering.counts_tokens = False
            found.append(numbering)
        elif _NUMBERING_NAME.fullmatch(name) and (
            numbering.counts_tokens or numbering.names_sentences
        ):
            found.append(numbering)
    return found


def _rows(table: Table, word: int, tag: int, numberings: Sequence[Numbering]) -> Iterator[Row]:
    """The rows as CoNLL's. A blank one ends a sentence, unless a column numbers the sentences."""
    sentence = table.column(_SENTENCE_NAME)
    taken = {word, tag, sentence, *(each.column for each in numberings if each.counts_tokens)}
    between = [n for n in range(len(table.names)) if n not in taken]
    rows = (row for row in _plain_rows(table, "") if row.cells or sentence is None)
    for row in with_breaks(rows, numberings):
        if not (cells := row.cells):
            yield row
        elif cells[word] or cells[tag]:
            ordered = [cells[word], *(cells[n] or "_" for n in between), cells[tag] or "_"]
            yield row._replace(cells=ordered)
