"""From a pair of files to sentences."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from ls_partial_al._data.codec import with_labels
from ls_partial_al._data.sentence import Sentence
from ls_partial_al._data.tokenizer import tokenize
from ls_partial_al._errors import UserError
from ls_partial_al._formats.brat.annotation import read_layers
from ls_partial_al._formats.documents import split_alike, with_lines
from ls_partial_al._formats.io.files import TextFile, read_file
from ls_partial_al._formats.io.sources import unpacked_name
from ls_partial_al._formats.reading import Reading

_PARTNERS = {".txt": ".ann", ".ann": ".txt"}


def partner_of(path: Path) -> Path | None:
    """The .ann file beside a .txt file, or the reverse."""
    name = unpacked_name(path)
    if not (suffix := _PARTNERS.get(name.suffix.lower())):
        return None
    names = (
        name.stem + each + packed for each in (suffix, suffix.upper()) for packed in ("", ".gz")
    )
    return next(filter(os.path.isfile, map(path.with_name, names)), None)


def _is_annotation(path: Path) -> bool:
    return unpacked_name(path).suffix.lower() == ".ann"


def read(file: TextFile, reading: Reading) -> Iterator[Sentence]:
    annotation: TextFile | None = None
    if partner := partner_of(file.path):
        annotation = read_file(partner, reading.encoding, may_be_blank=True)
        if _is_annotation(file.path):
            file, annotation = annotation, file
    elif unpacked_name(file.path).suffix.lower() != ".txt":
        raise UserError(
            "a brat document is two files, NAME.txt and NAME.ann, and the .txt is not here.",
            "Put them in one folder, and name that or one of them.",
            place=file.name,
        )
    text = file.text()
    document = Sentence(text, tokenize(text), reading.document_name(file.path))
    if annotation:
        document = _labelled(document, annotation, reading)
    if not document.tokens:
        reading.remarks.leave_out("empty files", file.name)
    line_ends = None if reading.splits(True) else [end.end() for end in re.finditer("[\r\n]", text)]
    return with_lines(split_alike([document], ends=line_ends)[0], file)


def _labelled(document: Sentence, annotation: TextFile, reading: Reading) -> Sentence:
    if annotation.is_blank and document.tokens:
        remark = 'empty .ann files, read as "nothing here" (delete those of unread documents)'
        reading.remarks.add(remark, annotation.name)
    layers = read_layers(annotation, document.text, reading.remarks)
    if not layers["links"] and not _folder_has_links(annotation.path.parent, reading):
        del layers["links"]
    return with_labels(replace(document, place=annotation.name), layers)


def _folder_has_links(folder: Path, reading: Reading) -> bool:
    """Only in a collection with links does their absence say anything."""
    if folder not in reading.folders_with_links:
        found = False
        with suppress(OSError):
            for path in filter(_is_annotation, folder.iterdir()):
                with suppress(UserError):
                    lines = read_file(path, reading.encoding).lines() if path.is_file() else ()
                    found = any(line.startswith(("R", "E", "*")) for line in lines)
                if found:
                    break
        reading.folders_with_links[folder] = found
    return reading.folders_with_links[folder]
