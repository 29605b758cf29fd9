"""Files of sentences: reading, writing, and telling their formats apart."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from ls_partial_al._errors import UserError, log
from ls_partial_al._formats import (
    ace,
    conll,
    conllu,
    dygie,
    jsonl,
    label_studio,
    oneie,
    spert,
    text,
)
from ls_partial_al._formats.ace import SPLITS
from ls_partial_al._formats.detection import detect
from ls_partial_al._formats.files import TextFile, read_file
from ls_partial_al._formats.limits import check_sentence
from ls_partial_al._formats.losses import Losses, warn_of, without_mere_guesses
from ls_partial_al._formats.output import write_lines
from ls_partial_al._formats.reading import Reading, Remarks
from ls_partial_al._formats.scratch import Spool
from ls_partial_al._formats.sources import expand, is_folder, name_of, rereadable
from ls_partial_al._records.sentence import Sentence

__all__ = [
    "FORMATS",
    "SPLITS",
    "WRITABLE_FORMATS",
    "detect_format",
    "read_sentences",
    "stream_sentences",
    "write_sentences",
]


class _Format(NamedTuple):
    read: Callable[[TextFile, Reading], Iterator[Sentence]]
    write: Callable[[Iterable[Sentence], Losses], Iterable[str]]
    # Whether the writer must see all the sentences before it can write the first.
    looks_ahead: bool = True


_ONE_FILE_FORMATS = {
    "text": _Format(text.read, text.write, looks_ahead=False),
    "jsonl": _Format(jsonl.read, jsonl.write, looks_ahead=False),
    "conll": _Format(conll.read, conll.write),
    "conllu": _Format(conllu.read, conllu.write),
    "label-studio": _Format(label_studio.read, label_studio.write),
    "oneie": _Format(oneie.read, oneie.write),
    "dygie": _Format(dygie.read, dygie.write),
    "spert": _Format(spert.read, spert.write),
}
WRITABLE_FORMATS = tuple(_ONE_FILE_FORMATS)
FORMATS = (*WRITABLE_FORMATS, "ace")


def detect_format(path: Path, encoding: str | None = None) -> str:
    """Of the first file, if the path stands for several."""
    path = expand(path)[0]
    if is_folder(path) and ace.documents_at(path):
        return "ace"
    return detect(read_file(path, encoding))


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
    remarks: Remarks | None = None,
) -> Iterator[Sentence]:
    """A missing file is refused at once, and a fault inside it once the stream comes to it.

    The split picks among the documents of an ACE folder. Anything else is read whole.
    """
    if format is not None:
        _check_choice("format", format, FORMATS)
    if split is not None:
        _check_choice("split", split, SPLITS)
    paths = expand(path)
    for each in paths:
        if not is_folder(each):
            rereadable(each)
    return _stream(path, paths, Reading(format, encoding, split, remarks=remarks or Remarks()))


def _stream(given: Path, paths: Sequence[Path], reading: Reading) -> Iterator[Sentence]:
    sentence = None
    for path in paths:
        for sentence in _sentences(path, reading):
            check_sentence(sentence)
            yield sentence
    reading.remarks.warn(name_of(given))
    if sentence is None:
        cause = "there are no sentences in it."
        raise UserError(cause, "Give a file that holds sentences.", place=name_of(given))


def _sentences(path: Path, reading: Reading) -> Iterator[Sentence]:
    if reading.format == "ace" or (reading.format is None and is_folder(path)):
        return ace.read(path, reading)
    file = read_file(path, reading.encoding)
    if file.is_guessed:
        log.warning(
            "%s: this is not UTF-8, so it is read as Windows-1252. If that is wrong, name its "
            "encoding with --encoding.",
            file.name,
        )
    format = reading.format or detect(file)
    if format == "ace":
        return ace.read(path, reading)
    return _ONE_FILE_FORMATS[format].read(file, reading)


def write_sentences(sentences: Iterable[Sentence], format: str, path: Path | None) -> None:
    """Write UTF-8 to the path, or to standard output, and warn of what the format cannot hold."""
    _check_choice("output format", format, WRITABLE_FORMATS)
    losses = Losses()
    if format != "jsonl":
        sentences = (without_mere_guesses(sentence, losses) for sentence in sentences)
    _, write, looks_ahead = _ONE_FILE_FORMATS[format]
    write_lines(write(Spool(sentences) if looks_ahead else sentences, losses), path)
    warn_of(losses, format)


def _check_choice(name: str, given: str, choices: Sequence[str]) -> None:
    if given not in choices:
        raise UserError(f"the {name} {given!r} is not supported.", f"Use {', '.join(choices)}.")
