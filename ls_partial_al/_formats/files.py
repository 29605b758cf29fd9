"""From a path to lines of text, and back."""

import codecs
import gzip
import os
import re
import shutil
import sys
import uuid
import zlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from ls_partial_al._errors import UserError

# UTF-32's little-endian mark begins with UTF-16's, so it is tried first.
_BYTE_ORDER_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
    codecs.BOM_UTF8: "utf-8",
}
_BINARY_SIGNATURES = (b"PK\x03\x04", b"%PDF-", b"\xd0\xcf\x11\xe0", b"\x89PNG", b"\xfd7zXZ")
_GZIP_SIGNATURE = b"\x1f\x8b"
# Not str.splitlines, which also cuts at characters that may stand inside a sentence.
_LINE_END = re.compile(r"\r*\n|\r")


@dataclass(frozen=True, slots=True)
class TextFile:
    path: Path
    lines: list[str]

    def place(self, line_number: int) -> str:
        return f"{self.path}, line {line_number}"

    def filled_lines(self) -> Iterator[tuple[str, str]]:
        """The place and content of each line that is not blank."""
        for number, line in enumerate(self.lines, 1):
            if line.strip():
                yield self.place(number), line


def read_file(path: Path, encoding: str | None) -> TextFile:
    text = _decode(_read_bytes(path), encoding, path)
    # Joining files leaves a byte-order mark at the start of any line.
    lines = [line.lstrip("\ufeff") for line in _LINE_END.split(text)]
    if not any(line.strip() for line in lines):
        raise UserError("the file is empty.", "Give a file that holds sentences.", place=str(path))
    return TextFile(path, lines)


def is_folder(path: Path) -> bool:
    """False for a path that cannot be looked at, which reading it will then explain."""
    try:
        return path.is_dir()
    except OSError:
        return False


def _read_bytes(path: Path) -> bytes:
    place = str(path)
    try:
        if path.is_dir():
            raise UserError("this is a folder.", "Name a file inside it.", place=place)
        content = path.read_bytes()
    except FileNotFoundError:
        raise UserError("there is no such file.", "Check the path.", place=place) from None
    except OSError as error:
        cause = f"the file cannot be read ({error.strerror})."
        raise UserError(cause, "Check the path and its permissions.", place=place) from None
    try:
        return gzip.decompress(content) if content.startswith(_GZIP_SIGNATURE) else content
    except (OSError, EOFError, zlib.error):
        cause = "the gzip file is damaged or cut short."
        raise UserError(cause, "Copy or compress it again.", place=place) from None


def _decode(content: bytes, encoding: str | None, path: Path) -> str:
    marked = (name for mark, name in _BYTE_ORDER_MARKS.items() if content.startswith(mark))
    encoding = next(marked, encoding or "utf-8")
    if content.startswith(_BINARY_SIGNATURES):
        cause = "this is a binary file (an archive, a document or an image), not text."
        raise UserError(cause, "Unpack it, or save it as plain text.", place=str(path))
    try:
        readable = content.decode(encoding, errors="replace")
    except (LookupError, UnicodeError):
        cause = f"{encoding!r} is not a known text encoding."
        raise UserError(cause, "Give --encoding a name such as cp1252 or gb18030.") from None
    if "\0" in readable:
        raise UserError(
            "the file holds NUL bytes, so it is binary, or UTF-16 with no byte-order mark.",
            "Give a text file, or name its encoding, as in --encoding utf-16-le.",
            place=_place_after(readable[: readable.index("\0")], path),
        )
    try:
        return content.decode(encoding)
    except UnicodeDecodeError as error:
        raise UserError(
            f"the byte 0x{content[error.start]:02x} is not valid {encoding.upper()}.",
            "Save the file as UTF-8, or name its encoding, as in --encoding cp1252.",
            place=_place_after(content[: error.start].decode(encoding, errors="replace"), path),
        ) from None


def _place_after(text: str, path: Path) -> str:
    return f"{path}, line {len(_LINE_END.split(text))}"


def write_lines(lines: Iterable[str], path: Path | None) -> None:
    # Half a surrogate pair in a user's own field goes out as the JSON escape that it came in as.
    content = "".join(f"{line}\n" for line in lines).encode(errors="backslashreplace")
    if path is None:
        _write_to_standard_output(content)
        return
    if path.suffix.lower() == ".gz":
        content = gzip.compress(content, compresslevel=6, mtime=0)
    try:
        if path.exists() and not path.is_file():
            # A pipe or a device must be written to, not replaced.
            path.write_bytes(content)
        else:
            _replace_atomically(path.resolve(), content)
    except OSError as error:
        raise UserError(
            f"the file cannot be written ({error.strerror}).",
            "Name a file in a folder that exists and that you may write to.",
            place=str(path),
        ) from None


def _write_to_standard_output(content: bytes) -> None:
    # Bytes bypass the console's encoding. A notebook's stream takes only text.
    if hasattr(sys.stdout, "buffer"):
        sys.stdout.flush()
        sys.stdout.buffer.write(content)
    else:
        sys.stdout.write(content.decode())
    sys.stdout.flush()


def _replace_atomically(path: Path, content: bytes) -> None:
    draft = path.with_name(f".{uuid.uuid4().hex}.tmp")
    try:
        with draft.open("xb") as stream:
            if path.exists():
                shutil.copymode(path, draft)
            stream.write(content)
            stream.flush()
            os.fsync(stream.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
