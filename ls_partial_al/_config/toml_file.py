"""A TOML file of the user's, whose faults are refused with their line."""

import difflib
import re
import tomllib
from collections.abc import Collection, Mapping
from dataclasses import Field
from pathlib import Path
from typing import Any, NoReturn, get_args, get_origin

from ls_partial_al._errors import UserError, log

_KINDS = {bool: "true or false", int: "a whole number", float: "a number", str: "text in quotes"}
# Stored files may name these settings, so they are passed over and not refused.
_RETIRED = ("distinct", "diverse_seed", "length_prior")


class TomlFile:
    def __init__(self, path: Path) -> None:
        self.path = path
        try:
            self._text = path.read_text(encoding="utf-8-sig")
            self.values = tomllib.loads(self._text)
        except OSError as error:
            cause = f"the file cannot be read ({error.strerror})."
            raise UserError(cause, "Check the path.", place=str(path)) from error
        except (UnicodeDecodeError, tomllib.TOMLDecodeError) as error:
            raise UserError(
                f"this is not valid TOML: {error}.",
                "Fix it there, and save the file as UTF-8.",
                place=str(path),
            ) from error

    def check_version(self, ours: int) -> None:
        version = self.values.get("format_version", ours)
        if version != ours:
            cause = f"the file has format {version!r}; this release reads {ours}."
            is_newer = isinstance(version, int) and version > ours
            remedy = "Upgrade ls-partial-al." if is_newer else f"Write format_version = {ours}."
            self.refuse("format_version", cause, remedy)

    def check_keys(
        self, given: Mapping[str, Any], known: Collection[str], section: str = ""
    ) -> None:
        for key in given:
            if key not in known:
                near = difflib.get_close_matches(key, known, n=1)
                remedy = f"Did you mean {near[0]}?" if near else f"Use one of: {', '.join(known)}."
                self.refuse(key, f"there is no setting '{key}' here.", remedy, section)

    def without_retired(self, given: Mapping[str, Any]) -> dict[str, Any]:
        for key in filter(given.get, _RETIRED):
            log.warning("%s: %s no longer has any effect. Delete its line.", self.path, key)
        return {key: value for key, value in given.items() if key not in _RETIRED}

    def check_value(self, field: Field[Any], value: Any, section: str = "") -> None:
        kind: Any = field.type
        items = [value]
        if is_list := get_origin(kind) is tuple:
            kind, items = get_args(kind)[0], value if isinstance(value, list) else []
        if choices := get_args(kind):
            fits = all(item in choices for item in items)
            wanted = f"one of {', '.join(map(repr, choices))}"
        else:
            fits = all(type(item) in (kind, int if kind is float else kind) for item in items)
            wanted = _KINDS[kind]
            if bounds := field.metadata.get("bounds"):
                fits = fits and all(bounds[0] <= item <= min(bounds[1], 1e12) for item in items)
                wanted += f" from {bounds[0]}" + (f" to {bounds[1]}" * (bounds[1] < 1e12))
            if hint := field.metadata.get("hint"):
                wanted += f": {hint}"
        if not (fits and items):
            remedy = f"Give a list in [ ], each item {wanted}." if is_list else f"Give {wanted}."
            self.refuse(field.name, f"{field.name} cannot be {value!r}.", remedy, section)

    def refuse(self, key: str, cause: str, remedy: str, section: str = "") -> NoReturn:
        """The key is looked for from the head of its section on."""
        bare, start = re.sub("[\"']", "", self._text), None
        for name in filter(None, (section, key)):
            pattern = re.compile(rf"^[ \t\[]*{re.escape(name)}(?![\w-])", re.MULTILINE)
            if found := pattern.search(bare, start or 0):
                start = found.start()
        line = "" if start is None else f", line {bare.count(chr(10), 0, start) + 1}"
        raise UserError(cause, remedy, place=f"{self.path}{line}")
