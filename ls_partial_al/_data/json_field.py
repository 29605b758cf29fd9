"""Checks the values of a JSON record as they are read, and says where a wrong one is."""

import json
import re
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from typing import Any, TypeVar

from ls_partial_al._errors import UserError

_SURROGATE = re.compile("[\ud800-\udfff]")
_T = TypeVar("_T")


@dataclass(slots=True)
class Field:
    """A JSON value that knows where it stands. Each method checks that it is what is asked for.

    A null counts as a missing key, since tables are exported that way.
    """

    value: Any
    place: str
    # The way to the value from its record, as in entities[0].start.
    path: str = ""

    def error(self, cause: str, remedy: str) -> UserError:
        """An error about this value. `cause` goes on from its name, as in "is too long"."""
        name = f'"{self.path}"' if self.path.isidentifier() else self.path or "the record"
        return UserError(f"{name} {cause}.", remedy, place=self.place or None)

    def wrong(self, wanted: str) -> UserError:
        """An error that shows the value, and says what to write instead."""
        return self.error(f"is {shown(self.value)}", f"Write {wanted}.")

    def mapping(self, *required: str) -> dict[str, Any]:
        """The object's keys and values. `required` is named if it is no object."""
        if not isinstance(self.value, dict):
            keys = ", ".join(map(shown, required))
            raise self.wrong(f"an object with {keys}" if required else "a JSON object")
        return self.value

    def get(self, *keys: str) -> "Field | None":
        """The value of the first of these keys that the object has."""
        for key in keys:
            if (value := self.mapping().get(key)) is not None:
                return Field(value, self.place, f"{self.path}.{key}" if self.path else key)
        return None

    def __getitem__(self, key: str) -> "Field":
        if field := self.get(key):
            return field
        others = ", ".join(self.without([key]))[:120]
        raise self.error(f'has no "{key}" (it has: {others or "nothing"})', f'Add "{key}".')

    def optional(self, key: str, read: Callable[["Field"], _T]) -> _T | None:
        """What `read` makes of the key's value. None if the key is missing."""
        return read(field) if (field := self.get(key)) else None

    def without(self, keys: Collection[str]) -> dict[str, Any]:
        """The object's other keys and values."""
        return without(self.mapping(), keys)

    def items(self) -> list["Field"]:
        """The list's items."""
        if not isinstance(self.value, list):
            raise self.wrong("a list")
        return [Field(item, self.place, f"{self.path}[{n}]") for n, item in enumerate(self.value)]

    def items_under(self, *keys: str) -> list["Field"]:
        """The items of the list under the first of these keys that the object has, or none."""
        return field.items() if (field := self.get(*keys)) else []

    def pair(self, wanted: str) -> list["Field"]:
        """The items of a list of two."""
        if not isinstance(self.value, list) or len(self.value) != 2:
            raise self.wrong(wanted)
        return self.items()

    def string(self) -> str:
        """Text that can be written as UTF-8."""
        if not isinstance(self.value, str):
            raise self.wrong("a string")
        if half := _SURROGATE.search(self.value):
            cause = f"holds \\u{ord(half[0]):x}, half of a character such as an emoji"
            raise self.error(cause, "Replace it with \\ufffd, which keeps the offsets.")
        return self.value

    def exact_label(self) -> str:
        """A label's name, which is not blank."""
        if not isinstance(self.value, str) or not self.value.strip():
            raise self.wrong("the label's name, in quotes")
        return self.string()

    def label(self) -> str:
        """A label's name, without the white space around it."""
        return self.exact_label().strip()

    def integer(self, wanted: str = "a whole number") -> int:
        """A whole number, also where a data frame has turned it into a float."""
        if type(self.value) is int or (isinstance(self.value, float) and self.value.is_integer()):
            return int(self.value)
        raise self.wrong(wanted)

    def probability(self) -> float:
        """A number from 0 to 1."""
        value = self.value
        if isinstance(value, bool) or not isinstance(value, int | float) or not 0 <= value <= 1:
            raise self.wrong("a probability, from 0 to 1")
        return float(value)

    def one_of(self, *choices: _T) -> _T:
        """The choice that the value is."""
        for choice in choices:
            if isinstance(self.value, type(choice)) and self.value == choice:
                return choice
        raise self.wrong(" or ".join(map(shown, choices)))

    def id(self) -> str | int:
        """An id: a string or a whole number."""
        is_text = isinstance(self.value, str)
        return self.string() if is_text else self.integer("a string or a whole number")

    def id_under(self, *keys: str) -> str | int | None:
        """The id under the first of these keys that the object has."""
        return field.id() if (field := self.get(*keys)) else None


def shown(value: object) -> str:
    """A value as JSON for a message, cut short if it is long."""
    spelled = json.dumps(value, ensure_ascii=False, default=repr)
    return spelled if len(spelled) <= 40 else f"{spelled[:40]}..."


def without(fields: Mapping[str, Any], keys: Collection[str]) -> dict[str, Any]:
    """A copy of the fields that lacks these keys."""
    return {key: value for key, value in fields.items() if key not in keys}


def without_nulls(fields: Mapping[str, Any]) -> dict[str, Any]:
    """A copy of the fields that lacks those whose value is None."""
    return {key: value for key, value in fields.items() if value is not None}
