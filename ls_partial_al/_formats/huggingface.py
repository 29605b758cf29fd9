"""Reads and writes the JSON lines of Hugging Face's token classification datasets.

`datasets` takes each column's type from the first rows of the first file. A null, an empty list or
a missing column there fails on later rows, so whatever only some sentences have goes into one
column, as a string of JSON.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from ls_partial_al._data.codec import SENTENCE_KEYS
from ls_partial_al._data.document import DOCUMENT_KEY, document_id
from ls_partial_al._data.json_field import Field, without, without_nulls
from ls_partial_al._data.sentence import Sentence, outermost
from ls_partial_al._errors import UserError, log
from ls_partial_al._formats import jsonl
from ls_partial_al._formats.conversion_warnings import EMPTY_LOST, ConversionWarnings
from ls_partial_al._formats.fields import set_apart
from ls_partial_al._formats.graphs import Draft
from ls_partial_al._formats.io.files import TextFile
from ls_partial_al._formats.json_records import json_line, parse_line, records
from ls_partial_al._formats.reading import Reading, Remarks
from ls_partial_al._formats.tag_names import tag_names_near
from ls_partial_al._formats.tags import UNKNOWN, Tag, tag_meanings, tags_from_spans, with_tags
from ls_partial_al._formats.words import text_and_tokens

# What is written, with each column's type in the words of `datasets`.
COLUMNS: Mapping[str, str | list[str]] = {
    "id": "string",
    "doc_id": "string",
    "text": "string",
    "tokens": ["string"],
    "ner_tags": ["string"],
    "details": "string",
    "format_version": "int64",
}
_WORD_KEYS = ("tokens", "words", "token", "sentence")
_TAG_KEYS = ("ner_tags", "ner_tag", "ner_labels", "ner", "bio_tags", "tags", "labels", "label")
# The label that PyTorch's losses pass over, and that of `datasets` for a hidden test set.
_NO_TAG = (None, -100, -1)


def has_tagged_words(record: Mapping[str, Any]) -> bool:
    """Whether the record has a list of words, and beside it a list of tags."""

    def holds(keys: Iterable[str], *types: type) -> bool:
        lists = (value for key in keys if isinstance(value := record.get(key), list) and value)
        return any(type(items[0]) in types for items in lists)

    return holds(_WORD_KEYS, str) and holds(_TAG_KEYS, str, int, float)


def read(file: TextFile, reading: Reading) -> Iterator[Sentence]:
    """Reads a sentence from each row, going through the file twice."""
    names = _Names(file, reading.tag_names)
    cells = {cell for row in records(file) for cell in names.cells(row.get(*_TAG_KEYS))}
    meanings = tag_meanings(cells, file.name)
    for row in records(file):
        words = row.get(*_WORD_KEYS) or row["tokens"]
        if not words.items():
            reading.remarks.leave_out("rows with no tokens", row.place)
            continue
        sentence = Draft(words, reading.remarks, row.get("text", "sentence")).bare
        if tags := row.get(*_TAG_KEYS):
            _check_count(tags, len(sentence.tokens))
            sentence = with_tags(sentence, _tags(tags, names.cells(tags), meanings))
        else:
            _note_unread_tags(row, reading.remarks)
        is_ours = row.get("format_version") is not None and row.get("details") is not None
        read_keys = ["id", "text", words.path, tags.path if tags else ""]
        others = row.without([*read_keys, *(COLUMNS if is_ours else ())])
        extra = set_apart(without_nulls(others), (*SENTENCE_KEYS, "format_version"))
        if is_ours and (document := row.id_under("doc_id")):
            extra[DOCUMENT_KEY] = document
        id = row.id_under("id")
        sentence = replace(sentence, id=None if id == "" else id, extra=extra)
        yield _with_details(sentence, row, reading.remarks) if is_ours else sentence


class _Names:
    """Spells out tags, and looks for their names when the first number comes."""

    def __init__(self, file: TextFile, given: Sequence[str]) -> None:
        self._file, self._names = file, given

    def cells(self, tags: Field | None) -> list[str]:
        """Each tag of a row as a string."""
        return [self._cell(tag, tags.path) for tag in tags.items()] if tags else []

    def _cell(self, tag: Field, column: str) -> str:
        if isinstance(tag.value, str):
            return tag.string().strip()
        if tag.value in _NO_TAG:
            return str(UNKNOWN)
        number = tag.integer("a tag such as B-PER, or its number")
        self._names = self._names or tag_names_near(self._file.path, column)
        if not 0 <= number < len(self._names):
            known = f"only 0 to {len(self._names) - 1} have" if self._names else "it has no"
            raise tag.error(
                f"is the number {number}, and {known} name{'s' if self._names else ''}",
                "Give all the names in their order, as in --tag-names O,B-PER,I-PER. The datasets "
                f'library has them in features["{column}"].feature.names.',
            )
        return self._names[number]


def _check_count(tags: Field, count: int) -> None:
    if len(tags.value) != count:
        cause = f"has {len(tags.value)} tags, but the row has {count} tokens"
        raise tags.error(cause, "Give one tag for each token, with _ for an unknown one.")


def _tags(field: Field, cells: Sequence[str], meanings: Mapping[str, Tag]) -> list[Tag]:
    for item, cell in zip(field.items(), cells, strict=True):
        if cell not in meanings:
            remedy = "Write O, a prefix and a label such as B-PER or I-PER, or _ for unknown."
            raise item.error(f"is {cell[:40]!r}, which is not a tag", remedy)
    return [meanings[cell] for cell in cells]


def _note_unread_tags(row: Field, remarks: Remarks) -> None:
    for key, value in row.without(_WORD_KEYS).items():
        if value and isinstance(value, list):
            remarks.add(f'unlabelled rows whose "{key}" is not read, as "ner_tags" is', row.place)


def _with_details(plain: Sentence, row: Field, remarks: Remarks) -> Sentence:
    """The sentence with all that was written, unless the row's words or tags have changed since."""
    details = Field(parse_line(row["details"].string(), row.place), row.place, "details").mapping()
    version = {"format_version": row["format_version"].value}
    no_marks = jsonl.ModelMarks(list)
    record = jsonl.record_of(plain) | version
    unlabelled = jsonl.sentence_of(record | without(details, SENTENCE_KEYS), row.place, no_marks)
    try:
        whole = jsonl.sentence_of(record | details, row.place, no_marks)
        if whole.words == plain.words and _tags_of(whole) == _tags_of(plain):
            return whole
    except UserError:
        pass
    remarks.add('rows whose "details" do not fit their words and tags, read without', row.place)
    return unlabelled


def _tags_of(sentence: Sentence) -> list[Tag]:
    tags = tags_from_spans(sentence, outermost(sentence.spans or ()))
    return [tag._replace(label=tag.label.strip()) for tag in tags]


def write(sentences: Iterable[Sentence], warnings: ConversionWarnings) -> Iterator[str]:
    """Yields a row for each sentence. All have the same columns, of the same types."""
    unknown, is_labelled = 0, False
    for sentence in sentences:
        if not sentence.tokens:
            warnings[EMPTY_LOST] += 1
            continue
        spans, tags = sentence.spans or (), _tags_of(sentence)
        hidden = len(spans) - len(outermost(spans))
        warnings['nested or overlapping spans that are only in "details"'] += hidden
        unknown += tags.count(UNKNOWN)
        is_labelled = is_labelled or sentence.spans is not None
        yield json_line(_row(sentence, tags))
    if unknown and is_labelled:
        message = 'Unknown tokens, whose tag is "_": %s. Give them the label -100 in training.'
        log.warning(message, f"{unknown:,}")


def _row(sentence: Sentence, tags: Sequence[Tag]) -> dict[str, Any]:
    id, document = "" if sentence.id is None else str(sentence.id), document_id(sentence)
    text, tokens = text_and_tokens(sentence.words, sentence.text)
    plain = Sentence(text, tokens, id or None, extra=without_nulls({DOCUMENT_KEY: document}))
    shown, whole = jsonl.record_of(with_tags(plain, tags)), jsonl.record_of(sentence)
    details = {key: whole.get(key) for key in whole | shown if whole.get(key) != shown.get(key)}
    return {
        "id": id,
        "doc_id": document or "",
        "text": text,
        "tokens": sentence.words,
        "ner_tags": list(map(str, tags)),
        "details": json_line(details),
        "format_version": jsonl.FORMAT_VERSION,
    }
