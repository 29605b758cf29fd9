"""Reads and writes files of sentences, in any of the formats."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from ls_partial_al._config.languages import LANGUAGE_REMEDY, language_of
from ls_partial_al._data.sentence import Sentence
from ls_partial_al._errors import UserError
from ls_partial_al._formats.ace import SPLITS as SPLITS
from ls_partial_al._formats.conversion_warnings import ConversionWarnings, counting_losses, warn_of
from ls_partial_al._formats.inputs import format_of, sentences_at, without_partners
from ls_partial_al._formats.io.files import no_sentences
from ls_partial_al._formats.io.output import check_target, write_folder
from ls_partial_al._formats.io.scratch import Spool
from ls_partial_al._formats.io.sources import expand, is_folder, name_of, rereadable
from ls_partial_al._formats.reading import Reading, Remarks
from ls_partial_al._formats.registry import REGISTRY

FORMATS = tuple(REGISTRY)
WRITABLE_FORMATS = tuple(name for name in FORMATS if REGISTRY[name].write)
DOCUMENT_FORMATS = tuple(name for name in FORMATS if REGISTRY[name].joins_documents)


def paths_named(given: Iterable[Path], format: str | None = None) -> list[Path]:
    """The files and folders that the user means: globs expanded, each brat document once."""
    paths = [path for each in given for path in expand(each)]
    return without_partners(paths) if format in (None, "brat") else paths


def detect_format(path: Path, encoding: str | None = None, text_field: str | None = None) -> str:
    """The format of a file, or of the first file if the path stands for several."""
    return format_of(expand(path)[0], Reading(encoding=encoding, text_field=text_field))


def read_sentences(
    path: Path, format: str | None = None, encoding: str | None = None, split: str | None = None
) -> list[Sentence]:
    """All the sentences of a file, a folder or a glob."""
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
    language: str = "",
    tag_names: Sequence[str] = (),
) -> Iterator[Sentence]:
    """Yields the sentences of a file, a folder or a glob, without holding them all.

    A missing file is refused at once, and a fault inside it once the stream comes to it. `split`
    picks among the documents of an ACE folder; anything else is read whole.
    """
    if format is not None and format not in FORMATS:
        raise _unsupported("format", format, FORMATS)
    if split is not None and split not in SPLITS:
        raise _unsupported("split", split, SPLITS)
    if language and not language_of(language):
        raise UserError(f"{language!r} is no language's code.", LANGUAGE_REMEDY)
    paths = paths_named([path], format)
    for each in paths:
        if not is_folder(each):
            rereadable(each)
    reading = Reading(
        format, encoding, split, documents, text_field, remarks or Remarks(), language, tag_names
    )
    return _stream(name_of(path), paths, reading)


def _stream(name: str, paths: Sequence[Path], reading: Reading) -> Iterator[Sentence]:
    sentence = None
    for path in paths:
        for sentence in sentences_at(path, reading):
            yield sentence
    reading.remarks.warn(name)
    if sentence is None:
        raise no_sentences("there are no sentences in it.", name)


def write_sentences(sentences: Iterable[Sentence], format: str, path: Path | None) -> None:
    """Writes UTF-8 to the path, or to standard output, and warns of what the format cannot hold."""
    chosen, warnings = REGISTRY.get(format), ConversionWarnings()
    if not (chosen and chosen.write):
        raise _unsupported("output format", format, WRITABLE_FORMATS)
    check_target(path, is_for_folder=chosen.save is write_folder)
    if chosen.holds is not None:
        sentences = counting_losses(sentences, format, chosen.holds, warnings)
    chosen.save(chosen.write(sentences if chosen.is_one_pass else Spool(sentences), warnings), path)
    warn_of(warnings, format)


def _unsupported(name: str, given: str, choices: Sequence[str]) -> UserError:
    return UserError(f"the {name} {given!r} is not supported.", f"Use {', '.join(choices)}.")
