"""Finds the names of tags that are numbers, in the files that describe a Hugging Face dataset."""

import json
from collections.abc import Iterator
from pathlib import Path

from ls_partial_al._errors import UserError, log
from ls_partial_al._formats.io.files import read_file
from ls_partial_al._formats.io.sources import STANDARD_INPUT

_CARD, _LABEL_MAP = "README.md", "label.json"
NAME_FILES = ("dataset_info.json", "dataset_infos.json", _CARD, _LABEL_MAP)


def tag_names_near(path: Path, column: str) -> list[str]:
    """The names of the column's numbers, from the file's folder or the one above. May be empty."""
    folders = path.absolute().parents[:2] if path != STANDARD_INPUT else ()
    for file in (folder / name for folder in folders for name in NAME_FILES):
        found = set(_names_in(file, column)) if file.is_file() else set()
        # A dataset of several configurations may number each in its own way.
        if len(found) == 1:
            log.info("%s: the names of its tags are taken from %s.", path, file)
            return list(found.pop())
    return []


def _names_in(file: Path, column: str) -> Iterator[tuple[str, ...]]:
    from huggingface_hub import metadata_load
    from yaml import YAMLError

    try:
        is_card = file.name == _CARD
        content = metadata_load(file) if is_card else json.loads(read_file(file, None).text())
    except (UserError, OSError, ValueError, YAMLError):
        return
    if file.name == _LABEL_MAP and isinstance(content, dict):
        yield from _in_order({str(number): name for name, number in content.items()})
    else:
        yield from _class_names(content, column, is_inside=False)


def _class_names(value: object, column: str, is_inside: bool) -> Iterator[tuple[str, ...]]:
    """Each `names` below the column's feature. Releases of `datasets` nest it in several ways."""
    if isinstance(value, list):
        for item in value:
            yield from _class_names(item, column, is_inside)
    elif isinstance(value, dict):
        is_inside = is_inside or value.get("name") == column
        if is_inside and isinstance(names := value.get("names"), list | dict):
            numbered = names.items() if isinstance(names, dict) else enumerate(names)
            yield from _in_order({str(number): name for number, name in numbered})
        for key, item in value.items():
            yield from _class_names(item, column, is_inside or key == column)


def _in_order(by_number: dict[str, object]) -> Iterator[tuple[str, ...]]:
    """The names, if they are numbered from 0 with no gap."""
    names = [by_number.get(str(number)) for number in range(len(by_number))]
    if names and all(isinstance(name, str) for name in names):
        yield tuple(map(str, names))
