"""Files of sentences: reading, writing, and telling their formats apart."""

from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from ls_partial_al._errors import UserError
from ls_partial_al._formats import ace, conll, conllu, dygie, jsonl, oneie, spert, text
from ls_partial_al._formats.ace import SPLITS
from ls_partial_al._formats.detection import detect
from ls_partial_al._formats.files import TextFile, is_folder, read_file, write_lines
from ls_partial_al._formats.losses import Losses, warn_of, without_mere_guesses
from ls_partial_al._records.sentence import Sentence

__all__ = [
    "FORMATS",
    "SPLITS",
    "WRITABLE_FORMATS",
    "detect_format",
    "read_sentences",
    "write_sentences",
]


class _Format(NamedTuple):
    read: Callable[[TextFile], list[Sentence]]
    write: Callable[[Sequence[Sentence], Losses], Iterable[str]]


_ONE_FILE_FORMATS = {
    "text": _Format(text.read, text.write),
    "jsonl": _Format(jsonl.read, jsonl.write),
    "conll": _Format(conll.read, conll.write),
    "conllu": _Format(conllu.read, conllu.write),
    "oneie": _Format(oneie.read, oneie.write),
    "dygie": _Format(dygie.read, dygie.write),
    "spert": _Format(spert.read, spert.write),
}
WRITABLE_FORMATS = tuple(_ONE_FILE_FORMATS)
FORMATS = (*WRITABLE_FORMATS, "ace")


def detect_format(path: Path, encoding: str | None = None) -> str:
    if is_folder(path) and ace.documents_at(path):
        return "ace"
    return detect(read_file(path, encoding))


def read_sentences(
    path: Path, format: str | None = None, encoding: str | None = None, split: str | None = None
) -> list[Sentence]:
    """The split picks among the documents of an ACE folder. Anything else is read whole."""
    if format is not None:
        _check_choice("format", format, FORMATS)
    if split is not None:
        _check_choice("split", split, SPLITS)
    if format == "ace" or (format is None and is_folder(path)):
        sentences = ace.read(path, encoding, split)
    else:
        file = read_file(path, encoding)
        format = format or detect(file)
        sentences = (
            ace.read(path, encoding, split)
            if format == "ace"
            else _ONE_FILE_FORMATS[format].read(file)
        )
    if not sentences:
        cause = "there are no sentences in it."
        raise UserError(cause, "Give a file that holds sentences.", place=str(path))
    return sentences


def write_sentences(sentences: Iterable[Sentence], format: str, path: Path | None) -> None:
    """Write UTF-8 to the path, or to standard output, and warn of what the format cannot hold."""
    _check_choice("output format", format, WRITABLE_FORMATS)
    losses = Losses()
    if format != "jsonl":
        sentences = [without_mere_guesses(sentence, losses) for sentence in sentences]
    write_lines(_ONE_FILE_FORMATS[format].write(list(sentences), losses), path)
    warn_of(losses, format)


def _check_choice(name: str, given: str, choices: Sequence[str]) -> None:
    if given not in choices:
        raise UserError(f"the {name} {given!r} is not supported.", f"Use {', '.join(choices)}.")
