"""The format version that all stored things carry, and the JSON files of a campaign's folder."""

import json
import uuid
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from ls_partial_al._errors import UserError


def check_format(version: object, ours: int, what: str, place: object) -> None:
    """Refuses something that a later release stored. `what` names it, as in "the model"."""
    if not isinstance(version, int) or version > ours:
        cause = f"{what} has format {version!r}; this release reads up to {ours}."
        raise UserError(cause, "Upgrade ls-partial-al.", place=str(place))


@contextmanager
def reading_json(path: Path, version: int, remedy: str) -> Iterator[dict[str, Any]]:
    """Gives a stored file's fields. If the block cannot use them, the file is called damaged."""
    try:
        fields = json.loads(path.read_text(encoding="utf-8"))
        check_format(fields.pop("format_version"), version, "the file", path)
        yield fields
    except (FileNotFoundError, ValueError, KeyError, TypeError, AttributeError) as error:
        raise UserError("the file is missing or damaged.", remedy, place=str(path)) from error


def write_json(path: Path, version: int, fields: Mapping[str, Any]) -> None:
    """Stores the fields with their format version, as `write_private` does."""
    write_private(path, json.dumps({"format_version": version, **fields}, indent=1) + "\n")


def write_private(path: Path, text: str) -> None:
    """Writes a file all at once, and readable by its owner alone."""
    unfinished = path.with_name(f".{uuid.uuid4().hex}")
    try:
        unfinished.touch(0o600)
        unfinished.write_text(text, encoding="utf-8")
        unfinished.replace(path)
    finally:
        unfinished.unlink(missing_ok=True)
