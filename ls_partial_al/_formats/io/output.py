"""Writes output so that a file is either replaced whole or left as it was."""

import errno
import io
import os
import shutil
import sys
import tempfile
import uuid
import zlib
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from itertools import islice
from pathlib import Path
from typing import IO

from ls_partial_al._errors import UserError

_LINES_A_WRITE = 100
_GZIP = 16 + zlib.MAX_WBITS


def write_lines(lines: Iterable[str], path: Path | None) -> None:
    """Writes lines as UTF-8, in the way of `write_bytes`."""
    ended = (f"{line}\n" for line in lines)
    pieces = iter(lambda: "".join(islice(ended, _LINES_A_WRITE)), "")
    # Half a surrogate pair in a user's own field goes out as the JSON escape that it came in as.
    write_bytes((piece.encode(errors="backslashreplace") for piece in pieces), path)


def write_bytes(pieces: Iterable[bytes], path: Path | None) -> None:
    """Writes to a file, gzipped if its name ends in .gz, or to standard output if None.

    Nothing goes out before the last piece is made.
    """
    with ExitStack() as cleanup:
        with _blaming(path):
            # A pipe or a device must be written to, not replaced.
            target = path.resolve() if path and (path.is_file() or not path.exists()) else None
            draft = _draft_beside(target, cleanup)
        packer = zlib.compressobj(wbits=_GZIP) if path and path.suffix.lower() == ".gz" else None
        for piece in pieces:
            with _blaming(path):
                draft.write(packer.compress(piece) if packer else piece)
        with _blaming(path):
            draft.write(packer.flush() if packer else b"")
            draft.seek(0)
            if target:
                os.fsync(draft.fileno())
                draft.close()
                Path(draft.name).replace(target)
            elif path:
                with path.open("wb") as device:
                    shutil.copyfileobj(draft, device)
        if path is None:
            _copy_to_standard_output(draft)


@contextmanager
def _blaming(path: Path | None) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise UserError(
            f"the file cannot be written ({error.strerror}).",
            "Name a file in a folder that exists and that you may write to.",
            place=str(path or tempfile.gettempdir()),
        ) from None


def check_target(path: Path | None, is_for_folder: bool) -> None:
    """Refuses an output's path before any work. A folder with files in it is never replaced."""
    with _blaming(path):
        if not is_for_folder:
            if path and path.is_dir():
                raise IsADirectoryError(errno.EISDIR, "it is a folder")
        elif path is None or (path.exists() and (not path.is_dir() or any(path.iterdir()))):
            raise UserError(
                "brat output is a folder of files.",
                "Name a new or empty folder with -o.",
                place=str(path) if path else None,
            )


def write_folder(files: Iterable[tuple[str, str]], folder: Path | None) -> None:
    """Writes files, given by name and text, to a folder that appears once it is complete."""
    check_target(folder, is_for_folder=True)
    with new_folder(folder or Path()) as draft:
        for name, text in files:
            with _blaming(folder):
                (draft / name).write_bytes(text.encode(errors="backslashreplace"))


@contextmanager
def new_folder(folder: Path) -> Iterator[Path]:
    """Gives a folder to fill. If the block succeeds, it becomes the new or empty `folder`."""
    target = folder.resolve()
    draft = _draft_name(target)
    try:
        with _blaming(folder):
            draft.mkdir()
        yield draft
        with _blaming(folder):
            if not target.exists():
                draft.rename(target)
                return
            for file in list(draft.iterdir()):
                shutil.move(file, target)
    finally:
        shutil.rmtree(draft, ignore_errors=True)


def _draft_name(target: Path) -> Path:
    return target.with_name(f".{uuid.uuid4().hex}.tmp")


def _draft_beside(target: Path | None, cleanup: ExitStack) -> IO[bytes]:
    if target is None:
        return cleanup.enter_context(tempfile.TemporaryFile())
    name = _draft_name(target)
    draft = name.open("x+b")
    cleanup.callback(name.unlink, missing_ok=True)
    cleanup.callback(_close_quietly, draft)
    if target.exists():
        shutil.copymode(target, name)
    return draft


def _close_quietly(stream: IO[bytes]) -> None:
    """Closes the stream. On a full disk that fails too, which would hide the first error."""
    with suppress(OSError):
        stream.close()


def _copy_to_standard_output(draft: IO[bytes]) -> None:
    # Bytes bypass the console's encoding. A notebook's stream takes only text.
    if hasattr(sys.stdout, "buffer"):
        sys.stdout.flush()
        shutil.copyfileobj(draft, sys.stdout.buffer)
    else:
        shutil.copyfileobj(io.TextIOWrapper(draft, "utf-8", newline=""), sys.stdout)
    sys.stdout.flush()
