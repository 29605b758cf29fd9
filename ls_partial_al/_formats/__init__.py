"""Files of sentences: reading, writing, and telling their formats apart."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path

from ls_partial_al._data.sentence import Sentence
from ls_partial_al._errors import UserError
from ls_partial_al._formats import (
    brat,
    conll,
    conllu,
    dygie,
    jsonl,
    label_studio,
    oneie,
    spacy,
    spert,
    tables,
    text,
)
from ls_partial_al._formats.ace import SPLITS
from ls_partial_al._formats.conversion_warnings import ConversionWarnings, held_by, warn_of
from ls_partial_al._formats.details import counting_details
from ls_partial_al._formats.inputs import format_of, sentences_at, without_partners
from ls_partial_al._formats.io.limits import check_sentence
from ls_partial_al._formats.io.output import check_target, write_lines
from ls_partial_al._formats.io.scratch import Spool
from ls_partial_al._formats.io.sources import expand, is_folder, name_of, rereadable
from ls_partial_al._formats.reading import Reading, Remarks

__all__ = [
    "DOCUMENT_FORMATS",
    "FORMATS",
    "SPLITS",
    "WRITABLE_FORMATS",
    "detect_format",
    "paths_named",
    "read_sentences",
    "stream_sentences",
    "write_sentences",
]

_Writer = Callable[[Iterable[Sentence], ConversionWarnings, Path | None], None]


def _in_lines(lines: Callable[[Iterable[Sentence], ConversionWarnings], Iterable[str]]) -> _Writer:
    return lambda sentences, warnings, path: write_lines(lines(sentences, warnings), path)


_WRITERS: dict[str, _Writer] = {
    "text": _in_lines(text.write),
    "csv": _in_lines(tables.write),
    "jsonl": _in_lines(jsonl.write),
    "conll": _in_lines(conll.write),
    "conllu": _in_lines(conllu.write),
    "brat": brat.write,
    "label-studio": _in_lines(label_studio.write),
    "oneie": _in_lines(oneie.write),
    "dygie": _in_lines(dygie.write),
    "spert": _in_lines(spert.write),
    "spacy": spacy.write,
}
# The other writers go through the sentences more than once.
_ONE_PASS = ("text", "jsonl")
WRITABLE_FORMATS = tuple(_WRITERS)
FORMATS = (*WRITABLE_FORMATS, "ace")
# Those that put a document together again, if they get all its sentences in order.
DOCUMENT_FORMATS = ("csv", "brat", "label-studio")


def paths_named(given: Iterable[Path], format: str | None = None) -> list[Path]:
    """With globs expanded, and each brat document once."""
    paths = [path for each in given for path in expand(each)]
    return without_partners(paths) if format in (None, "brat") else paths


def detect_format(path: Path, encoding: str | None = None, text_field: str | None = None) -> str:
    """Of the first file, if the path stands for several."""
    return format_of(expand(path)[0], Reading(encoding=encoding, text_field=text_field))


def read_sentences(
    path: Path, format: str | None = None, encoding: str | None = None, split: str | None = None
) -> list[Sentence]:
    return list(stream_sentences(path, format, encoding, split))


def stream_sentences(
    path: Path,
    format: str | None = None,
    encoding: str | None = None,
    split: str | None = None,
    *,
    documents: bool | None = None,
    text_field: str | None = None,
    remarks: Remarks | None = None,
) -> Iterator[Sentence]:
    """A missing file is refused at once, and a fault inside it once the stream comes to it.

    The split picks among the documents of an ACE folder. Anything else is read whole.
    """
    if format is not None:
        _check_choice("format", format, FORMATS)
    if split is not None:
        _check_choice("split", split, SPLITS)
    paths = paths_named([path], format)
    for each in paths:
        if not is_folder(each):
            rereadable(each)
    reading = Reading(format, encoding, split, documents, text_field, remarks or Remarks())
    return _stream(name_of(path), paths, reading)


def _stream(name: str, paths: Sequence[Path], reading: Reading) -> Iterator[Sentence]:
    sentence = None
    for path in paths:
        for sentence in sentences_at(path, reading):
            check_sentence(sentence)
            yield sentence
    reading.remarks.warn(name)
    if sentence is None:
        cause = "there are no sentences in it."
        raise UserError(cause, "Give a file that holds sentences.", place=name)


def write_sentences(sentences: Iterable[Sentence], format: str, path: Path | None) -> None:
    """Write UTF-8 to the path, or to standard output, and warn of what the format cannot hold."""
    _check_choice("output format", format, WRITABLE_FORMATS)
    check_target(path, is_for_folder=format == "brat")
    warnings = ConversionWarnings()
    sentences = counting_details(format, held_by(format, sentences, warnings), warnings)
    _WRITERS[format](sentences if format in _ONE_PASS else Spool(sentences), warnings, path)
    warn_of(warnings, format)


def _check_choice(name: str, given: str, choices: Sequence[str]) -> None:
    if given not in choices:
        raise UserError(f"the {name} {given!r} is not supported.", f"Use {', '.join(choices)}.")
