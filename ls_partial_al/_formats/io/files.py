"""From a file's bytes to its lines, a few at a time and as often as a reader needs."""

import codecs
import io
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from ls_partial_al._errors import UserError
from ls_partial_al._formats.io.limits import RECORD_CHARACTERS, too_long
from ls_partial_al._formats.io.sources import byte_chunks, name_of, rereadable

# UTF-32's little-endian mark begins with UTF-16's, so it is tried first.
_BYTE_ORDER_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
    codecs.BOM_UTF8: "utf-8-sig",
}
_BINARY_SIGNATURES = (b"PK\x03\x04", b"%PDF-", b"\xd0\xcf\x11\xe0", b"\x89PNG", b"\xfd7zXZ")
# Not str.splitlines, which also cuts at characters that may stand inside a sentence.
_LINE_END = re.compile(r"\r{0,8}\n|\r")
_UTF8_CHARACTER = re.compile(rb"[\xc2-\xdf][\x80-\xbf]|[\xe0-\xf4][\x80-\xbf]{2}")
# Bytes that Windows-1252 lacks; a word with no ASCII letter; a symbol in the middle of a word.
_NOT_WESTERN = re.compile(
    rb"[\x81\x8d\x8f\x90\x9d]|[\xa1-\xff]{4}|[\xc0-\xff]{3}(?![A-Za-z])"
    rb"|[A-Za-z][\x83\x86-\x89\xa1\xa4-\xa8\xac\xaf\xb1\xb3\xb6\xb8\xb9\xbc-\xbf][a-z]"
)
_BEGINNING_CHARACTERS = 2**18
_USUAL_ENCODINGS = (
    "often cp1250 for Central European text, cp1251 for Cyrillic, cp1252 for Western European, "
    "cp932 for Japanese and gb18030 for Chinese"
)


@dataclass(frozen=True)
class TextFile:
    path: Path
    encoding: str
    stored: Path
    is_blank: bool = False
    # Whether it is read as Windows-1252 only because it is not UTF-8.
    is_guessed: bool = False

    @cached_property
    def name(self) -> str:
        return name_of(self.path)

    def place(self, line_number: int) -> str:
        return f"{self.name}, line {line_number}"

    def chunks(self) -> Iterator[str]:
        return codecs.iterdecode(byte_chunks(self.path, self.stored), self.encoding)

    def text(self) -> str:
        """The whole file, with its line ends as they are."""
        text = ""
        for chunk in self.chunks():
            text += chunk
            if len(text) > RECORD_CHARACTERS:
                raise too_long("document", self.name)
        return text

    @cached_property
    def beginning(self) -> list[str]:
        """The first lines that are not blank, of which a very long one is cut short."""
        text = ""
        for chunk in self.chunks():
            text = (text + chunk).lstrip("\r\n")
            if len(text) > _BEGINNING_CHARACTERS and text.strip():
                lines = _LINE_END.split(text)
                break
        else:
            lines = [*_LINE_END.split(text), ""]
        *whole, last = (line.lstrip("\ufeff") for line in lines)
        return [line for line in whole if line.strip()] or [last]

    def lines(self) -> Iterator[str]:
        rest, count = "", 0
        for chunk in self.chunks():
            rest += chunk
            if "\n" in chunk or "\r" in chunk:
                # The line feed that belongs to a carriage return may be in the next chunk.
                end = max(len(rest.rstrip("\r")), len(rest) - 8)
                *lines, unfinished = _LINE_END.split(rest[:end])
                rest, count = unfinished + rest[end:], count + len(lines)
                # Joining files leaves a byte-order mark at the start of any line.
                yield from [line.lstrip("\ufeff") for line in lines]
            if len(rest) > RECORD_CHARACTERS:
                raise too_long("line", self.place(count + 1))
        yield from [line.lstrip("\ufeff") for line in _LINE_END.split(rest)]

    def lines_with_ends(self) -> Iterator[str]:
        """For tables, whose cells keep the line ends inside them."""
        rest, count = "", 0
        for chunk in self.chunks():
            rest += chunk
            if "\n" in chunk or "\r" in chunk:
                *lines, rest = io.StringIO(rest, newline="")
                count += len(lines)
                yield from lines
            if len(rest) > RECORD_CHARACTERS:
                raise too_long("line", self.place(count + 1))
        yield from io.StringIO(rest, newline="")

    def filled_lines(self) -> Iterator[tuple[str, str]]:
        """The place and content of each line that is not blank."""
        for number, line in enumerate(self.lines(), 1):
            if line.strip():
                yield self.place(number), line


def read_file(path: Path, encoding: str | None, may_be_blank: bool = False) -> TextFile:
    """Goes through the file once, so that no reader meets a byte that it cannot decode."""
    stored = rereadable(path)
    start = next(byte_chunks(path, stored), b"")
    if start.startswith(_BINARY_SIGNATURES):
        cause = "this is a binary file (an archive, a document or an image), not text."
        raise UserError(cause, "Unpack it, or save it as plain text.", place=name_of(path))
    marked = (name for mark, name in _BYTE_ORDER_MARKS.items() if start.startswith(mark))
    encoding = next(marked, encoding)
    is_guessed = encoding is None and _is_western(byte_chunks(path, stored))
    encoding = encoding or ("cp1252" if is_guessed else "utf-8")
    is_blank = _check_text(TextFile(path, encoding, stored))
    if is_blank and not may_be_blank:
        cause = "the file is empty."
        raise UserError(cause, "Give a file that holds sentences.", place=name_of(path))
    return TextFile(path, encoding, stored, is_blank, is_guessed)


def _is_western(chunks: Iterable[bytes]) -> bool:
    """Whether it has bytes outside ASCII, and all look like Windows-1252 or Latin-1."""
    found, before = False, b""
    for chunk in chunks:
        if not chunk.isascii():
            joined = before + chunk
            if _UTF8_CHARACTER.search(joined) or _NOT_WESTERN.search(joined):
                return False
            found = True
        before = chunk[-3:]
    return found


def _check_text(file: TextFile) -> bool:
    """Whether the file is blank."""
    try:
        b"\n\0\0\0".decode(file.encoding, errors="replace")
        decoder = codecs.getincrementaldecoder(file.encoding)()
    except (LookupError, UnicodeError):
        cause = f"{file.encoding!r} is not a known text encoding."
        raise UserError(cause, "Give --encoding a name such as cp1252 or gb18030.") from None
    line, is_blank, ends_in_return = 1, True, False
    chunks = byte_chunks(file.path, file.stored)
    while True:
        chunk, fault = next(chunks, b""), None
        try:
            text = decoder.decode(chunk, final=not chunk)
        except UnicodeDecodeError as error:
            text = error.object[: error.start].decode(error.encoding, errors="replace")
            name = file.encoding.upper().removesuffix("-SIG")
            fault = (
                f"the byte 0x{error.object[error.start]:02x} is not valid {name}.",
                f"Save the file as UTF-8, or give --encoding its name: {_USUAL_ENCODINGS}.",
            )
        except UnicodeError:
            text, fault = "", (f"this is not {file.encoding}.", "Give --encoding another name.")
        if "\0" in text:
            text = text[: text.index("\0")]
            fault = (
                "the file holds NUL bytes, so it is binary, or UTF-16 with no byte-order mark.",
                "Give a text file, or name its encoding, as in --encoding utf-16-le.",
            )
        line += count_line_ends(text) - (ends_in_return and text.startswith("\n"))
        if fault:
            raise UserError(*fault, place=file.place(line))
        if not chunk:
            return is_blank
        is_blank = is_blank and not text.replace("\ufeff", "").strip()
        ends_in_return = text.endswith("\r")


def count_line_ends(text: str) -> int:
    return len(_LINE_END.findall(text)) if "\r" in text else text.count("\n")


def unified(text: str) -> str:
    """With a line feed for each line end."""
    return _LINE_END.sub("\n", text) if "\r" in text else text
