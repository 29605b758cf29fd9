"""Reads a TOML file of settings, and names the line of a wrong one."""

import re
import tomllib
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import Field
from pathlib import Path
from typing import Any, NoReturn

from ls_partial_al._config.checks import SettingError, check_keys, check_value
from ls_partial_al._errors import UserError, log
from ls_partial_al._stored import check_format

# Stored files may name these settings, so they are passed over and not refused.
_RETIRED = ("distinct", "diverse_seed", "length_prior")


class TomlFile:
    """A parsed TOML file that keeps its text, so that an error can name a line."""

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
        """Refuses the file if it names a format other than `ours`."""
        version = self.values.get("format_version", ours)
        if type(version) is not int or version < 1:
            cause = f"the file has format {version!r}; this release reads {ours}."
            self.refuse("format_version", cause, f"Write format_version = {ours}.")
        check_format(version, ours, "the file", self._place("format_version"))

    @contextmanager
    def locating(self, section: str = "") -> Iterator[None]:
        """Adds this file's name and the setting's line to a `SettingError` raised in the block."""
        try:
            yield
        except SettingError as error:
            self.refuse(error.key, error.cause, error.remedy, section)

    def section(
        self, given: object, name: str, known: Mapping[str, Field[Any]], others: Iterable[str] = ()
    ) -> dict[str, Any]:
        """A section's checked settings. `others` are keys that it may have, which are left out."""
        if not isinstance(given, dict):
            self.refuse(name, f"{name} must be a section.", f"Write [{name}].")
        for key in filter(given.get, _RETIRED):
            log.warning("%s: %s no longer has any effect. Delete its line.", self.path, key)
        values = {key: value for key, value in given.items() if key in known}
        with self.locating(name):
            check_keys((key for key in given if key not in _RETIRED), [*known, *others])
            for key, value in values.items():
                check_value(known[key], value)
        return values

    def refuse(self, key: str, cause: str, remedy: str, section: str = "") -> NoReturn:
        """Raises a `UserError` at the key's first line after the head of its section."""
        raise UserError(cause, remedy, place=self._place(key, section))

    def _place(self, key: str, section: str = "") -> str:
        bare, start = re.sub("[\"']", "", self._text), None
        for name in filter(None, (section, key)):
            pattern = re.compile(rf"^[ \t\[]*{re.escape(name)}(?![\w-])", re.MULTILINE)
            if found := pattern.search(bare, start or 0):
                start = found.start()
        line = "" if start is None else f", line {bare.count(chr(10), 0, start) + 1}"
        return f"{self.path}{line}"
