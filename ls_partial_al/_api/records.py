"""Reads and writes files of records, and checks the records that a program hands in."""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import Any

from ls_partial_al._data.sentence import Sentence
from ls_partial_al._errors import UserError
from ls_partial_al._formats import jsonl, stream_sentences, write_sentences
from ls_partial_al._formats.io.limits import check_sentence
from ls_partial_al._formats.jsonl import ModelMarks, record_of

Record = dict[str, Any]
Records = Iterable[str | Mapping[str, Any]]
AnyPath = str | PathLike[str]


def read(
    path: AnyPath,
    format: str | None = None,
    *,
    encoding: str | None = None,
    documents: bool | None = None,
    text_field: str | None = None,
    split: str | None = None,
    language: str = "",
    tag_names: Sequence[str] = (),
) -> list[Record]:
    """Reads a file, a folder or a glob in any format, and returns one record for each sentence.

    The arguments are the `convert` command's options; `format` is its `--from`.

    >>> from pathlib import Path
    >>> from ls_partial_al import read
    >>> _ = Path("names.conll").write_text("Ada B-PER\\nleft O\\n")
    >>> [(record["text"], record["spans"]) for record in read("names.conll")]
    [('Ada left', [{'start': 0, 'end': 3, 'label': 'PER', 'source': 'human'}])]
    """
    sentences = stream_sentences(
        as_path(path),
        format,
        encoding,
        split,
        documents=documents,
        text_field=text_field,
        language=language,
        tag_names=tag_names,
    )
    return [record_of(sentence) for sentence in sentences]


def write(records: Records, path: AnyPath, format: str = "jsonl") -> None:
    """Writes records to a file in any format. It logs a warning for what the format cannot hold.

    >>> from pathlib import Path
    >>> from ls_partial_al import write
    >>> record = {"text": "Ada left", "spans": [{"start": 0, "end": 3, "label": "PER"}]}
    >>> write([record], "names.conll", "conll")
    >>> Path("names.conll").read_text().split()
    ['Ada', 'B-PER', 'left', 'O']
    """
    write_sentences(list(sentences_of(records)), format, as_path(path))


def as_path(path: AnyPath) -> Path:
    """The path, with `~` expanded."""
    return Path(path).expanduser()


def sentences_of(records: Records) -> Iterator[Sentence]:
    """Reads records as the lines of a `jsonl` file are read. A string is a sentence's text."""
    if isinstance(records, str | Mapping | PathLike):
        remedy = "Write [record] for one sentence, or read(path) for a file."
        raise UserError("this takes a list of records.", remedy)
    copies = [
        as_json({"text": record} if isinstance(record, str) else record, f"records[{n}]")
        for n, record in enumerate(records)
    ]
    marks = ModelMarks(lambda: copies)
    checked = (sentence_of(record, f"records[{n}]", marks) for n, record in enumerate(copies))
    return jsonl.with_warnings(checked)


def sentence_of(record: object, place: str, marks: ModelMarks) -> Sentence:
    """Reads one record that `as_json` has copied, and checks its size."""
    sentence = jsonl.sentence_of(record, place, marks)
    check_sentence(sentence)
    return sentence


def as_json(record: object, place: str) -> object:
    """A copy of the record in JSON's own types: tuples and arrays become lists."""

    def plain(value: Any) -> object:
        if isinstance(value, Mapping):
            return dict(value)
        if hasattr(value, "tolist"):
            return value.tolist()
        raise TypeError(f"it has a value of the type {type(value).__name__}")

    try:
        return json.loads(json.dumps(record, default=plain, allow_nan=False))
    except (TypeError, ValueError) as error:
        remedy = "Use strings, finite numbers, None, lists and dictionaries."
        raise UserError(f"JSON cannot hold this record: {error}.", remedy, place=place) from None
