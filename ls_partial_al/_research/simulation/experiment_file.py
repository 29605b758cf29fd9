"""Reads an experiment's TOML file: settings for all, a reduced size, and variants."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any, Literal

from ls_partial_al._config.settings import RoundSettings, TaskName, TrainingSettings, bounded
from ls_partial_al._config.toml_file import TomlFile
from ls_partial_al._research.simulation.plan import Conditions, Extent

FORMAT_VERSION = 1
Values = dict[str, Any]
PATHS = ("train", "dev", "test", "source", "schema")


@dataclass(frozen=True)
class Shared:
    """What all the variants have in common. A size of 0 is the whole file."""

    title: str = ""
    task: TaskName = "ner"
    nested: bool = False
    train: str = ""
    dev: str = ""
    test: str = ""
    source: str = ""
    schema: str = ""
    pool_tokens: int = bounded(0, 0)
    test_tokens: int = bounded(0, 0)
    source_tokens: int = bounded(0, 0)


@dataclass(frozen=True)
class _Preset:
    """The setting that names a variant's preset."""

    preset: Literal["cpu", "gpu", "paper"] = "cpu"


# A simulation sets these itself, or has no use for them.
_LIVE_ONLY = {
    *("strategy", "dev_share", "dev_tokens_per_round", "spot_check_share", "most_screens"),
    *("closing_share", "queue_floor", "rare_label_count", "start_from", "whole_pool_tokens"),
    *("skip_seed", "target_score", "budget_tokens", "overlap_share", "worse_by"),
}
_OF_VARIANTS = {
    field.name: field
    for group in (_Preset, Extent, Conditions, TrainingSettings, RoundSettings)
    for field in fields(group)
    if field.name not in _LIVE_ONLY
}
_OF_LIVE = {
    field.name: field
    for field in fields(RoundSettings)
    if field.name in ("strategy", "spot_check_share", "most_screens", "worse_by")
}
_OF_ALL = {field.name: field for field in fields(Shared)} | _OF_VARIANTS


def read_experiment(path: Path, data: Path | None, reduced: bool) -> dict[str, Values]:
    """Every value that the file gives each variant. With no variants there is one, named ''."""
    file = TomlFile(path)
    file.check_version(FORMAT_VERSION)
    top = {key: value for key, value in file.values.items() if key != "format_version"}
    shared = _values(file, top, "", _OF_ALL, ("reduced", "variants", "live"))
    shared |= _live(file, top, "live")
    smaller = _values(file, top.get("reduced", {}), "reduced", _OF_ALL)
    if reduced and "reduced" not in top:
        cause = "the file has no [reduced] section."
        file.refuse("reduced", cause, "Add one, or leave out --reduced.")
    shared |= smaller if reduced else {}
    for key in shared.keys() & PATHS:
        shared[key] = (data or path.parent) / Path(shared[key]).expanduser()

    sections = top.get("variants", {"": {}})
    if not (sections and isinstance(sections, dict)):
        file.refuse("variants", "each variant needs its own section.", "Write [variants.NAME].")
    variants = {}
    for name, given in sections.items():
        section = f"variants.{name}"
        if "variants" in top and not re.fullmatch(r"\w[\w.+ -]*", name):
            cause = f"{name!r} cannot be a variant's name."
            file.refuse(section, cause, "Use letters, digits, spaces, and . + -")
        own = _values(file, given, section, _OF_VARIANTS, ("reduced", "live"))
        own |= _live(file, given, f"{section}.live")
        smaller = _values(file, given.get("reduced", {}), section, _OF_VARIANTS)
        variants[name] = values = shared | own | (smaller if reduced else {})
        if values.get("guesses"):
            values["guesses"] = str((data or path.parent) / Path(values["guesses"]).expanduser())
    return variants


def _live(file: TomlFile, given: Values, section: str) -> Values:
    """The table `live`: settings for that strategy alone."""
    return {"live": _values(file, given["live"], section, _OF_LIVE)} if "live" in given else {}


def _values(
    file: TomlFile,
    given: object,
    section: str,
    known: Mapping[str, Any],
    subsections: tuple[str, ...] = (),
) -> Values:
    values = file.section(given, section, known, subsections)
    for key, value in values.items():
        # 1 and 1.0 are one setting, and must give one fingerprint.
        kind = tuple if isinstance(value, list) else float if known[key].type is float else None
        values[key] = kind(value) if kind else value
    return values
