"""Files of sentences: reading, writing, and telling their formats apart."""

from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from ls_partial_al._errors import UserError
from ls_partial_al._formats import conll, conllu, jsonl, oneie, spert, text
from ls_partial_al._formats.detection import detect
from ls_partial_al._formats.files import TextFile, read_file, write_lines
from ls_partial_al._formats.losses import Losses, warn_of
from ls_partial_al._records.sentence import Sentence

__all__ = ["FORMATS", "WRITABLE_FORMATS", "detect_format", "read_sentences", "write_sentences"]


class _Format(NamedTuple):
    read: Callable[[TextFile], list[Sentence]]
    write: Callable[[Sequence[Sentence], Losses], Iterable[str]]


_BY_NAME = {
    "text": _Format(text.read, text.write),
    "jsonl": _Format(jsonl.read, jsonl.write),
    "conll": _Format(conll.read, conll.write),
    "conllu": _Format(conllu.read, conllu.write),
    "oneie": _Format(oneie.read, oneie.write),
    "spert": _Format(spert.read, spert.write),
}
FORMATS = tuple(_BY_NAME)
WRITABLE_FORMATS = tuple(_BY_NAME)


def detect_format(path: Path, encoding: str | None = None) -> str:
    return detect(read_file(path, encoding))


def read_sentences(
    path: Path, format: str | None = None, encoding: str | None = None, split: str | None = None
) -> list[Sentence]:
    file = read_file(path, encoding)
    return _named(format or detect(file)).read(file)


def write_sentences(sentences: Iterable[Sentence], format: str, path: Path | None) -> None:
    """Write UTF-8 to the path, or to standard output, and warn of what the format cannot hold."""
    losses = Losses()
    write_lines(_named(format).write(list(sentences), losses), path)
    warn_of(losses, format)


def _named(format: str) -> _Format:
    if format not in _BY_NAME:
        raise UserError(f"the format {format!r} is not supported.", f"Use {', '.join(FORMATS)}.")
    return _BY_NAME[format]
