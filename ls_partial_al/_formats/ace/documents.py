"""Finding the pairs of files, and splitting them into train, dev and test."""

import hashlib
import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from ls_partial_al._errors import UserError

# Each split's stretch of the shuffled documents, in tenths.
_TENTHS = {"train": (0, 7), "dev": (7, 8), "test": (8, 10)}
SPLITS = tuple(_TENTHS)
_SEED = "ace05"
_FILE_NAME = re.compile(r"([^.].*)\.(sgm|apf\.xml)(?:\.gz)?", re.IGNORECASE)
_FINAL_PASS = "timex2norm"


class Document(NamedTuple):
    name: str
    text: Path
    annotation: Path


def is_named_like_a_document(path: Path) -> bool:
    return bool(_FILE_NAME.fullmatch(path.name))


def documents_at(path: Path) -> list[Document]:
    """In order of name."""
    try:
        return _in_folder(path) if path.is_dir() else _beside(path)
    except OSError as error:
        cause = f"the folder cannot be read ({error.strerror})."
        raise UserError(cause, "Check the path and its permissions.", place=str(path)) from None


def _beside(path: Path) -> list[Document]:
    if not path.exists():
        raise UserError("there is no such file.", "Check the path.", place=str(path))
    if not is_named_like_a_document(path):
        cause = "an ACE document is two files, NAME.sgm and NAME.apf.xml."
        raise UserError(cause, "Name one of them, or a folder that holds them.", place=str(path))
    siblings = filter(is_named_like_a_document, path.parent.iterdir())
    return _paired([path, *(file for file in siblings if _name(file) == _name(path))])


def _in_folder(folder: Path) -> list[Document]:
    files = sorted(filter(is_named_like_a_document, folder.rglob("*")))
    if not files:
        cause = "this is a folder, and it holds no ACE documents (.sgm and .apf.xml)."
        raise UserError(cause, "Name a file inside it.", place=str(folder))
    final = [file for file in files if _FINAL_PASS in file.relative_to(folder).parts]
    return _paired(final or files)


def _name(file: Path) -> str:
    return _FILE_NAME.sub(r"\1", file.name)


def _paired(files: Iterable[Path]) -> list[Document]:
    found: dict[str, dict[str, Path]] = {}
    for file in files:
        kind = _FILE_NAME.sub(r"\2", file.name).lower()
        first = found.setdefault(_name(file), {}).setdefault(kind, file)
        if first.parent != file.parent:
            raise UserError(
                f"the document is also in {first.parent}.",
                "Name a folder that holds each document once, from one annotation pass.",
                place=str(file),
            )
    for name, pair in found.items():
        for missing in {"sgm", "apf.xml"} - pair.keys():
            [present] = pair.values()
            cause = f"there is no {name}.{missing} beside it."
            raise UserError(
                cause, "Put the two files of an ACE document in one folder.", place=str(present)
            )
    return [Document(name, pair["sgm"], pair["apf.xml"]) for name, pair in sorted(found.items())]


def in_split(documents: Sequence[Document], split: str) -> list[Document]:
    # A hash shuffles alike in every version of Python, whatever order the names come in.
    shuffled = sorted(
        documents, key=lambda d: hashlib.sha256(ascii((_SEED, d.name)).encode()).digest()
    )
    start, stop = ((len(documents) * tenths + 5) // 10 for tenths in _TENTHS[split])
    return sorted(shuffled[start:stop])
