"""The records of a JSON file, and their fields, with errors that say where a value is wrong."""

import json
import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from ls_partial_al._errors import UserError
from ls_partial_al._formats.io.files import TextFile, unified
from ls_partial_al._formats.io.limits import NESTING, RECORD_CHARACTERS, too_long

_ENCODER = json.JSONEncoder(ensure_ascii=False)
_DECODER = json.JSONDecoder()
# Joining files leaves byte-order marks between records.
_SPACE = re.compile(r"[\s\ufeff]*")
_SURROGATE = re.compile("[\ud800-\udfff]")
_FIX_THE_JSON = "Fix the JSON there. If the file was cut short, copy it again."
# JSON allows these as they are, but many programs take them for line ends.
_LINE_BREAK = re.compile("[\x85\u2028\u2029]")


@dataclass(frozen=True, slots=True)
class Field:
    """A null counts as a missing key, since tables are exported that way."""

    value: Any
    place: str
    # The way to the value from its record, as in entities[0].start.
    path: str = ""

    def error(self, cause: str, remedy: str) -> UserError:
        return UserError(f"{self.path or 'the record'} {cause}.", remedy, place=self.place)

    def wrong(self, wanted: str) -> UserError:
        spelled = json.dumps(self.value, ensure_ascii=False)
        shown = spelled if len(spelled) <= 40 else f"{spelled[:40]}..."
        return self.error(f"is {shown}", f"Write {wanted}.")

    def mapping(self) -> dict[str, Any]:
        if not isinstance(self.value, dict):
            raise self.wrong("a JSON object")
        return self.value

    def get(self, *keys: str) -> "Field | None":
        """The first of the keys that the object has."""
        for key in keys:
            if (value := self.mapping().get(key)) is not None:
                return Field(value, self.place, f"{self.path}.{key}".lstrip("."))
        return None

    def __getitem__(self, key: str) -> "Field":
        if field := self.get(key):
            return field
        others = ", ".join(other for other in self.mapping() if other != key)[:120]
        raise self.error(f'has no "{key}" (it has: {others or "nothing"})', f'Add "{key}".')

    def without(self, keys: Collection[str]) -> dict[str, Any]:
        return {key: value for key, value in self.mapping().items() if key not in keys}

    def items(self) -> list["Field"]:
        if not isinstance(self.value, list):
            raise self.wrong("a list")
        return [Field(item, self.place, f"{self.path}[{n}]") for n, item in enumerate(self.value)]

    def items_under(self, *keys: str) -> list["Field"]:
        return field.items() if (field := self.get(*keys)) else []

    def string(self) -> str:
        if not isinstance(self.value, str):
            raise self.wrong("a string")
        if half := _SURROGATE.search(self.value):
            cause = f"holds \\u{ord(half[0]):x}, half of a character such as an emoji"
            raise self.error(cause, "Replace it with \\ufffd.")
        return self.value

    def label(self) -> str:
        if not isinstance(self.value, str) or not self.value.strip():
            raise self.wrong("the label's name, in quotes")
        return self.string().strip()

    def integer(self, wanted: str = "a whole number") -> int:
        # Data frames turn whole numbers into floats.
        if isinstance(self.value, float) and self.value.is_integer():
            return int(self.value)
        if isinstance(self.value, bool) or not isinstance(self.value, int):
            raise self.wrong(wanted)
        return self.value

    def id_under(self, *keys: str) -> str | int | None:
        return field.id() if (field := self.get(*keys)) else None

    def id(self) -> str | int:
        is_text = isinstance(self.value, str)
        return self.string() if is_text else self.integer("a string or a whole number")


def json_line(record: Mapping[str, Any]) -> str:
    line = _ENCODER.encode(record)
    return line if line.isascii() else _LINE_BREAK.sub(lambda c: f"\\u{ord(c[0]):04x}", line)


def json_array(records: Iterable[Mapping[str, Any]]) -> Iterator[str]:
    """An item a line."""
    yield "["
    line = None
    for record in records:
        if line:
            yield f"{line},"
        line = json_line(record)
    if line:
        yield line
    yield "]"


def parse_line(line: str, place: str) -> Any:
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


def _check_nesting(value: object, place: str) -> None:
    level = [value]
    for _ in range(NESTING):
        level = [
            item
            for parent in level
            if isinstance(parent, list | dict)
            for item in (parent.values() if isinstance(parent, dict) else parent)
            if isinstance(item, list | dict)
        ]
        if not level:
            return
    raise _too_deep(place)


def _invalid(reason: str, column: int) -> str:
    return f"this is not valid JSON ({reason.removesuffix(' at')} at column {column})."


def _too_deep(place: str) -> UserError:
    cause = f"this JSON is nested too deeply (the limit is {NESTING}), or a number is too long."
    return UserError(cause, "Correct or remove the record.", place=place)


def records(file: TextFile) -> Iterator[Field]:
    """From an object a line, one array, or indented objects one after another."""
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
        while self._offset < len(self._text):
            yield self._value(self._file.place(self._line))

    def array_items(self) -> Iterator[Field]:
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
