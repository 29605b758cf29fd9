"""Reads and writes the records of JSON files, with errors that name the line."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping
from itertools import chain, pairwise
from typing import Any

from ls_partial_al._data.json_field import Field
from ls_partial_al._errors import UserError
from ls_partial_al._formats.io.files import TextFile, unified
from ls_partial_al._formats.io.limits import NESTING, RECORD_CHARACTERS, too_long

_ENCODER = json.JSONEncoder(ensure_ascii=False)
_DECODER = json.JSONDecoder()
# Joining files leaves byte-order marks between records.
_SPACE = re.compile(r"[\s\ufeff]*")
_FIX_THE_JSON = "Fix the JSON there. If the file was cut short, copy it again."
# JSON allows these as they are, but many programs take them for line ends.
_LINE_BREAK = re.compile("[\x85\u2028\u2029]")


def json_line(record: Mapping[str, Any]) -> str:
    """A record as one line of JSON."""
    line = _ENCODER.encode(record)
    return line if line.isascii() else _LINE_BREAK.sub(lambda c: f"\\u{ord(c[0]):04x}", line)


def json_array(records: Iterable[Mapping[str, Any]]) -> Iterator[str]:
    """The lines of a JSON array that has a record on each."""
    yield "["
    for line, following in pairwise(chain(map(json_line, records), [""])):
        yield f"{line}," if following else line
    yield "]"


def parse_line(line: str, place: str) -> Any:
    """The value of one line of JSON."""
    remedy = "Write each record as one JSON object on one line."
    try:
        value = json.loads(line.strip())
    except json.JSONDecodeError as error:
        column = error.pos + 1 + len(line) - len(line.lstrip())
        raise UserError(_invalid(error.msg, column), remedy, place=place) from None
    except (ValueError, RecursionError):
        raise _too_deep(place) from None
    if line.count("[") + line.count("{") > NESTING:
        _check_nesting(value, place)
    return value


def _check_nesting(value: object, place: str, depth: int = 0) -> None:
    if isinstance(value, list | dict):
        if depth == NESTING:
            raise _too_deep(place)
        for item in value.values() if isinstance(value, dict) else value:
            _check_nesting(item, place, depth + 1)


def _invalid(reason: str, column: int) -> str:
    return f"this is not valid JSON ({reason.removesuffix(' at')} at column {column})."


def _too_deep(place: str) -> UserError:
    cause = f"this JSON is nested too deeply (the limit is {NESTING}), or a number is too long."
    return UserError(cause, "Correct or remove the record.", place=place)


def records(file: TextFile) -> Iterator[Field]:
    """A file's records, from an object a line, an array, or indented objects one after another."""
    first = file.beginning[0]
    if first.lstrip().startswith("["):
        return _Scanner(file).array_items()
    if first.strip() == "{":
        return _Scanner(file).values()
    return (Field(parse_line(line, place), place) for place, line in file.filled_lines())


class _Scanner:
    """Decodes a value at a time, so that each knows its line and few are in memory."""

    def __init__(self, file: TextFile) -> None:
        self._file, self._chunks = file, file.chunks()
        self._text, self._held_back = "", ""
        self._offset, self._line = 0, 1
        # How much of the line was dropped from the front of the text.
        self._column = 0
        self._move_to(0)

    def values(self) -> Iterator[Field]:
        """The values that stand one after another."""
        while self._offset < len(self._text):
            yield self._value(self._file.place(self._line))

    def array_items(self) -> Iterator[Field]:
        """The items of the file's array."""
        number = 0
        # Joined files hold one array after another.
        while self._skip("["):
            while not self._skip("]"):
                number += 1
                yield self._value(f"{self._file.place(self._line)}, item {number}")
                if not (self._skip(",") or self._text.startswith("]", self._offset)):
                    raise self._invalid_at(self._offset, "Expecting ',' or ']'")
        if self._offset < len(self._text):
            raise self._invalid_at(self._offset, "Extra data")

    def _value(self, place: str) -> Field:
        while True:
            try:
                value, end = _DECODER.raw_decode(self._text, self._offset)
                if end < len(self._text) or not self._read_more():
                    break
            except json.JSONDecodeError as error:
                # A value that is only cut off fails in an open string, or in its last characters.
                cut_off = error.msg.startswith("Unterminated") or error.pos > len(self._text) - 16
                if cut_off and len(self._text) - self._offset > RECORD_CHARACTERS:
                    raise too_long("record", place) from None
                if not (cut_off and self._read_more()):
                    raise self._invalid_at(error.pos, error.msg) from None
            except (ValueError, RecursionError):
                raise _too_deep(place) from None
        _check_nesting(value, place)
        self._move_to(end)
        return Field(value, place)

    def _read_more(self) -> bool:
        """Doubles what is unread, so that a long value is decoded only a few times."""
        more = self._held_back
        for chunk in self._chunks:
            more += chunk
            if len(more) > len(self._text) - self._offset + 1:
                break
        is_more = more != self._held_back
        self._held_back = "\r" if more.endswith("\r") else ""
        if is_more:
            line_start = self._text.rfind("\n", 0, self._offset) + 1
            self._column = self._offset - line_start + (0 if line_start else self._column)
            self._text = self._text[self._offset :] + unified(more.removesuffix("\r"))
            self._offset = 0
        return is_more

    def _skip(self, mark: str) -> bool:
        if found := self._text.startswith(mark, self._offset):
            self._move_to(self._offset + 1)
        return found

    def _move_to(self, offset: int) -> None:
        while True:
            space = _SPACE.match(self._text, offset)
            end = space.end() if space else offset
            self._line += self._text.count("\n", self._offset, end)
            self._offset = end
            if end < len(self._text) or not self._read_more():
                return
            offset = 0

    def _invalid_at(self, offset: int, reason: str) -> UserError:
        before = self._text[: min(offset, len(self._text.rstrip()))]
        line = self._line - self._text.count("\n", 0, self._offset) + before.count("\n")
        column = len(before) - before.rfind("\n") + (0 if "\n" in before else self._column)
        return UserError(_invalid(reason, column), _FIX_THE_JSON, place=self._file.place(line))
