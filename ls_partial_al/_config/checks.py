"""Checks of settings' names and values, whether they come from a file or from Python."""

import difflib
import os
from collections.abc import Collection, Iterable
from dataclasses import Field, fields, replace
from typing import Any, get_args, get_origin

from ls_partial_al._config.languages import LANGUAGE_REMEDY, encoder_for, language_of
from ls_partial_al._config.settings import Settings
from ls_partial_al._errors import UserError

_KINDS = {bool: "true or false", int: "a whole number", float: "a number", str: "text in quotes"}


class SettingError(UserError):
    """A wrong setting. It carries the setting's name, so that a file's reader can find its line."""

    def __init__(self, key: str, cause: str, remedy: str) -> None:
        super().__init__(cause, remedy)
        self.key = key


def with_settings(settings: Settings, /, **values: Any) -> Settings:
    """A copy with the named training and rounds settings changed, checked as `campaign.toml` is.

    A language brings its encoder, unless one is named too.
    """
    sections = {name: getattr(settings, name) for name in ("training", "rounds")}
    known = {field.name: (name, field) for name in sections for field in fields(sections[name])}
    check_keys(values, known)
    for key, given in values.items():
        name, field = known[key]
        check_value(field, value := os.fspath(given) if isinstance(given, os.PathLike) else given)
        sections[name] = replace(sections[name], **{key: value})
    if (language := values.get("language")) and "encoder" not in values:
        sections["training"] = replace(sections["training"], encoder=encoder_for(language))
    return replace(settings, **sections)


def check_keys(given: Iterable[str], known: Collection[str]) -> None:
    """Refuses a name that is not a known setting, and suggests the nearest."""
    for key in given:
        if key not in known:
            near = difflib.get_close_matches(key, known, n=1)
            remedy = f"Did you mean {near[0]}?" if near else f"Use one of: {', '.join(known)}."
            raise SettingError(key, f"there is no setting '{key}' here.", remedy)


def check_value(field: Field[Any], value: Any) -> None:
    """Refuses a value that does not have the field's type, or is outside its bounds."""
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
            wanted += f" from {bounds[0]}" + (f" to {bounds[1]}" if bounds[1] < 1e12 else "")
        if hint := field.metadata.get("hint"):
            wanted += f": {hint}"
    if not (fits and items):
        remedy = f"Give a list in [ ], each item {wanted}." if is_list else f"Give {wanted}."
        raise SettingError(field.name, f"{field.name} cannot be {value!r}.", remedy)
    if field.name == "language" and value and not language_of(value):
        raise SettingError(field.name, f"{value!r} is no language's code.", LANGUAGE_REMEDY)
