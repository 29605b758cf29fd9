"""Gets bytes from what the user named: files, folders, globs, gzip and standard input."""

import atexit
import glob
import gzip
import os
import shutil
import sys
import tempfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from functools import cache
from pathlib import Path
from typing import IO

from ls_partial_al._errors import UserError
from ls_partial_al._formats.io.limits import check_unpacked

STANDARD_INPUT = Path("-")
_GZIP_SIGNATURE = b"\x1f\x8b"
_CHUNK_BYTES = 2**16


def name_of(path: Path) -> str:
    """What messages call the path."""
    return "standard input" if path == STANDARD_INPUT else str(path)


def unpacked_name(path: Path) -> Path:
    """The file's name without .gz."""
    return Path(path.stem if path.suffix.lower() == ".gz" else path.name)


def stem_of(path: Path) -> str:
    """The file's name without .gz and without its suffix."""
    return "stdin" if path == STANDARD_INPUT else unpacked_name(path).stem


def is_folder(path: Path) -> bool:
    """Whether it is a folder. False if it cannot be looked at, which reading it will explain."""
    try:
        return path != STANDARD_INPUT and path.is_dir()
    except OSError:
        return False


def expand(path: Path) -> list[Path]:
    """What a glob matches, for shells that leave it alone. A name that exists is no glob."""
    if os.path.lexists(path) or not set("*?[") & set(str(path)):
        return [path]
    matches = sorted(map(Path, glob.glob(str(path), recursive=True)))  # noqa: PTH207
    if "**" in str(path):
        # The files of each folder are among the matches already.
        matches = [match for match in matches if not is_folder(match)]
    if not matches:
        raise UserError("no file matches this pattern.", "Check the path.", place=str(path))
    return matches


def files_in(folder: Path) -> list[Path]:
    """The files in a folder and its subfolders, in order, without hidden ones."""

    def refuse(error: OSError) -> None:
        with explained(Path(error.filename)):
            raise error

    files: list[Path] = []
    for parent, folders, names in os.walk(folder, onerror=refuse):
        folders[:] = [name for name in folders if not name.startswith(".")]
        files += (Path(parent, name) for name in names if not name.startswith("."))
    return sorted(files)


def rereadable(path: Path) -> Path:
    """The file itself, or a copy of what can be read only once."""
    with explained(path):
        if path == STANDARD_INPUT:
            if sys.stdin is None or sys.stdin.isatty():
                raise UserError("nothing is piped in.", "Name a file.", place=name_of(path))
            return _copy_of(sys.stdin.buffer)
        if path.is_dir():
            raise UserError("this is a folder.", "Name a file inside it.", place=str(path))
        return path if path.is_file() else _copy_of(path)


@cache
def _copy_of(source: Path | IO[bytes]) -> Path:
    with (
        source.open("rb") if isinstance(source, Path) else nullcontext(source) as stream,
        tempfile.NamedTemporaryFile(delete=False) as copy,
    ):
        atexit.register(Path(copy.name).unlink, missing_ok=True)
        shutil.copyfileobj(stream, copy)
    return Path(copy.name)


def byte_chunks(path: Path, stored: Path) -> Iterator[bytes]:
    """The bytes at `stored` in pieces, unpacked if they are gzip. Errors name `path`."""
    with explained(path), stored.open("rb") as raw:
        packed = raw.peek(2).startswith(_GZIP_SIGNATURE)
        stream = gzip.GzipFile(fileobj=raw) if packed else raw
        while chunk := stream.read(_CHUNK_BYTES):
            if packed:
                check_unpacked(stream.tell(), raw.tell(), name_of(path))
            yield chunk


@contextmanager
def explained(path: Path) -> Iterator[None]:
    """Turns a failure to read the path into a `UserError`."""
    place = name_of(path)
    try:
        yield
    except FileNotFoundError:
        raise UserError("there is no such file.", "Check the path.", place=place) from None
    except (gzip.BadGzipFile, EOFError, zlib.error):
        cause = "the gzip file is damaged or cut short."
        raise UserError(cause, "Copy or compress it again.", place=place) from None
    except OSError as error:
        cause = f"the {'folder' if is_folder(path) else 'file'} cannot be read ({error.strerror})."
        raise UserError(cause, "Check the path and its permissions.", place=place) from None
