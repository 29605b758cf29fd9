"""Decodes a file into lines, a few at a time and as often as a reader needs."""

import codecs
import io
import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from ls_partial_al._errors import UserError
from ls_partial_al._formats.io.binary import check_is_not_binary
from ls_partial_al._formats.io.limits import RECORD_CHARACTERS, too_long
from ls_partial_al._formats.io.sources import byte_chunks, name_of, rereadable

_WITH_A_BYTE_ORDER_MARK = ("utf-8-sig", "utf-16", "utf-32")
# Not str.splitlines, which also cuts at characters that may stand inside a sentence.
_LINE_END = re.compile(r"\r{0,8}\n|\r")
# It begins only where a line does, so that the search through an unfinished line is linear.
_LINE = re.compile(rf"(?<![^\r\n])[^\r\n]*+(?:{_LINE_END.pattern})")
_BEGINNING_CHARACTERS = 2**18
_USUAL_ENCODINGS = (
    "often cp1250 for Central European text, cp1251 for Cyrillic, cp1252 for Western European, "
    "cp932 for Japanese and gb18030 for Chinese"
)


@dataclass(frozen=True)
class TextFile:
    """A file that is known to decode. `stored` is its path, or that of a copy of a pipe."""

    path: Path
    encoding: str
    stored: Path
    is_blank: bool = False
    # Whether it is read as Windows-1252 only because it is not UTF-8.
    is_guessed: bool = False
    # What may stand between its cells, if it is a table.
    separators: str = ",;\t|"

    @cached_property
    def name(self) -> str:
        """What messages call the file."""
        return name_of(self.path)

    def place(self, line_number: int) -> str:
        """The file and a line, for messages."""
        return f"{self.name}, line {line_number}"

    def chunks(self) -> Iterator[str]:
        """The text, in pieces."""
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
        """The lines without their ends, or the byte-order marks that joining files leaves."""
        return (line.rstrip("\r\n").lstrip("\ufeff") for line in self.lines_with_ends())

    def lines_with_ends(self) -> Iterator[str]:
        """The lines with their ends, which a table's cells may hold."""
        rest, count = "", 0
        for chunk in self.chunks():
            rest += chunk
            if "\n" in chunk or "\r" in chunk:
                # The line feed that belongs to a carriage return may be in the next chunk.
                end = max(len(rest.rstrip("\r")), len(rest) - 8)
                lines = _LINE.findall(rest, 0, end)
                rest, count = rest[sum(map(len, lines)) :], count + len(lines)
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
    """Opens a text file, and checks all of it, so that no reader meets a byte it cannot decode."""
    stored = rereadable(path)
    start = next(byte_chunks(path, stored), b"")
    check_is_not_binary(start, name_of(path))
    if (marked := json.detect_encoding(start)) in _WITH_A_BYTE_ORDER_MARK:
        encoding = marked
    is_guessed = encoding is None and _is_windows_1252(path, stored)
    encoding = encoding or ("cp1252" if is_guessed else "utf-8")
    is_blank = _check_text(TextFile(path, encoding, stored))
    if is_blank and not may_be_blank:
        raise no_sentences("the file is empty.", name_of(path))
    return TextFile(path, encoding, stored, is_blank, is_guessed)


def _is_windows_1252(path: Path, stored: Path) -> bool:
    """Whether the file has no UTF-8 character, and charset-normalizer finds it Western European."""
    sample = next((chunk for chunk in byte_chunks(path, stored) if not chunk.isascii()), None)
    as_utf8 = codecs.iterdecode(byte_chunks(path, stored), "utf-8", errors="ignore")
    if sample is None or not all(map(str.isascii, as_utf8)):
        return False
    import charset_normalizer

    return bool(charset_normalizer.from_bytes(sample, cp_isolation=["cp1252"]))


def _check_text(file: TextFile) -> bool:
    """Refuses a file that does not decode, naming the line. Returns whether it is blank."""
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


def no_sentences(cause: str, place: str) -> UserError:
    """The error for an input with nothing to read in it."""
    return UserError(cause, "Give a file that holds sentences.", place=place)


def count_line_ends(text: str) -> int:
    """How many line ends the text holds, of any kind."""
    return len(_LINE_END.findall(text)) if "\r" in text else text.count("\n")


def unified(text: str) -> str:
    """The text with a line feed for each line end."""
    return _LINE_END.sub("\n", text) if "\r" in text else text
