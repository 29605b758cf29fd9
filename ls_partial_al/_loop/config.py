"""`campaign.toml`: the schema, a preset, and whatever the user sets over it."""

import difflib
import json
import re
import tomllib
from collections.abc import Collection, Mapping
from dataclasses import Field, asdict, fields, replace
from pathlib import Path
from typing import Any, NoReturn, TypeVar, get_args

from ls_partial_al._errors import UserError
from ls_partial_al._settings import PRESETS, RoundSettings, Schema, Settings, TrainingSettings
from ls_partial_al._tasks import check_schema

FORMAT_VERSION = 1
_Section = TypeVar("_Section", TrainingSettings, RoundSettings)
_KINDS = {bool: "true or false", int: "a whole number", float: "a number", str: "text in quotes"}


def write_settings(settings: Settings, path: Path) -> None:
    """The preset's own values are written as comments: there to see, and free to improve."""
    head = {"format_version": FORMAT_VERSION, **asdict(settings.schema), "preset": settings.preset}
    text = "".join(_line(key, value) for key, value in head.items())
    text += "\n# Lines with # show the preset's values. Restart `serve` after a change.\n"
    sections = {"training": asdict(settings.training), "rounds": asdict(settings.rounds)}
    for (name, section), preset in zip(sections.items(), PRESETS[settings.preset], strict=True):
        text += f"\n[{name}]\n"
        for key, value in section.items():
            is_preset = value == getattr(preset, key) and key != "encoder"
            text += "# " * is_preset + _line(key, value)
    path.write_text(text, encoding="utf-8")


def _line(key: str, value: object) -> str:
    # Strings, numbers, booleans and lists of them are spelt in TOML as in JSON.
    return f"{key} = {json.dumps(value, ensure_ascii=False)}\n"


def read_settings(path: Path) -> Settings:
    return _Reader(path).settings()


class _Reader:
    def __init__(self, path: Path) -> None:
        self._path = path
        try:
            self._text = path.read_text(encoding="utf-8-sig")
            self._values = tomllib.loads(self._text)
        except (UnicodeDecodeError, tomllib.TOMLDecodeError) as error:
            raise UserError(
                f"this is not valid TOML: {error}.",
                "Fix it there, and save the file as UTF-8.",
                place=str(path),
            ) from error

    def settings(self) -> Settings:
        values = self._values
        version = values.get("format_version", FORMAT_VERSION)
        if version != FORMAT_VERSION:
            cause = f"the file has format {version!r}; this release reads {FORMAT_VERSION}."
            is_newer = isinstance(version, int) and version > FORMAT_VERSION
            remedy = "Upgrade ls-partial-al." if is_newer else "Write format_version = 1."
            self._refuse("format_version", cause, remedy)
        self._check_keys(
            values, ["format_version", "task", "labels", "preset", "training", "rounds"]
        )
        labels, preset = values.get("labels"), values.get("preset")
        if not isinstance(labels, list) or not all(isinstance(label, str) for label in labels):
            self._refuse("labels", "labels must be a list.", 'Write labels = ["PER", "ORG"].')
        if not isinstance(preset, str) or preset not in PRESETS:
            self._refuse("preset", f"{preset!r} is no preset.", f"Use {', '.join(PRESETS)}.")
        schema = Schema(str(values.get("task", "")), tuple(labels))
        try:
            check_schema(schema)
        except UserError as error:
            self._refuse("labels" if "label" in error.cause else "task", error.cause, error.remedy)
        training, rounds = PRESETS[preset]
        return Settings(
            schema, preset, self._section("training", training), self._section("rounds", rounds)
        )

    def _section(self, name: str, preset: _Section) -> _Section:
        given = self._values.get(name, {})
        if not isinstance(given, dict):
            self._refuse(name, f"{name} must be a section.", f"Write [{name}].")
        known = {field.name: field for field in fields(preset)}
        self._check_keys(given, known)
        for key, value in given.items():
            self._check_value(known[key], value)
        return replace(preset, **given)

    def _check_keys(self, given: Mapping[str, Any], known: Collection[str]) -> None:
        for key in given.keys() - known:
            near = difflib.get_close_matches(key, known, n=1)
            remedy = f"Did you mean {near[0]}?" if near else f"Use one of: {', '.join(known)}."
            self._refuse(key, f"there is no setting '{key}' here.", remedy)

    def _check_value(self, field: Field[Any], value: Any) -> None:
        if choices := get_args(field.type):
            fits, wanted = value in choices, f"one of {', '.join(map(repr, choices))}"
        else:
            kind: Any = field.type
            fits, wanted = type(value) in (kind, int if kind is float else kind), _KINDS[kind]
            if bounds := field.metadata.get("bounds"):
                fits = fits and bounds[0] <= value <= min(bounds[1], 1e12)
                wanted += f" from {bounds[0]}" + (f" to {bounds[1]}" * (bounds[1] < 1e12))
        if not fits:
            self._refuse(field.name, f"{field.name} cannot be {value!r}.", f"Give {wanted}.")

    def _refuse(self, key: str, cause: str, remedy: str) -> NoReturn:
        found = re.search(rf"^[ \t\[]*{re.escape(key)}\b", self._text, re.MULTILINE)
        line = f", line {self._text.count(chr(10), 0, found.start()) + 1}" if found else ""
        raise UserError(cause, remedy, place=f"{self._path}{line}")
