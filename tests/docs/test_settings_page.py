"""docs/settings.md against the settings and presets themselves."""

import re
import tomllib
from dataclasses import asdict, replace
from pathlib import Path

import pytest

from ls_partial_al._config.campaign_file import read_settings, write_settings
from ls_partial_al._config.settings import PRESETS, LinkRule, Schema, preset_settings
from ls_partial_al._tasks import TASKS

PAGE = (Path(__file__).parents[2] / "docs/settings.md").read_text(encoding="utf-8")
SECTIONS = dict(part.split("\n", 1) for part in re.split(r"^## ", PAGE, flags=re.M)[1:])


def rows(heading):
    """A section's table rows, each as a dictionary from column to cell."""
    for table in re.findall(r"(?:^\|.*\n)+", SECTIONS[heading], flags=re.M):
        columns, _, *body = (
            [cell.strip().replace("`", "") for cell in line.split("|")[1:-1]]
            for line in table.splitlines()
        )
        yield from (dict(zip(columns, cells, strict=True)) for cells in body)


def value_of(cell):
    if cell[0].isdigit():
        return float(cell.replace(",", ""))
    return {"true": True, "false": False, "none": ""}.get(cell, cell)


def stated_defaults(section, preset, task):
    stated = {}
    for row in rows(f"`[{section}]`"):
        others = dict(re.findall(r"(\w+): ([^;]+)", row["other presets"]))
        assert others.keys() <= PRESETS.keys()
        stated[row["setting"]] = value_of(others.get(preset, row["default"]))
    for row in rows("By task"):
        if row["setting"] in stated and preset in row["in the presets"] and row.get(task):
            stated[row["setting"]] = value_of(row[task])
    return stated


@pytest.mark.parametrize("preset", PRESETS)
def test_every_setting_is_listed_with_its_default_for_each_task(preset):
    for task in TASKS:
        settings = preset_settings(Schema(task, ()), preset)
        assert stated_defaults("training", preset, task) == asdict(settings.training)
        assert stated_defaults("rounds", preset, task) == asdict(settings.rounds)


def test_the_other_keys_of_a_campaign_file_are_listed(tmp_path):
    rule = LinkRule("Agent", ("Hire",), ("PER",), symmetric=True, unique=True)
    schema = Schema("events", ("PER",), ("Hire",), ("Agent",), (rule,), nested=True)
    write_settings(preset_settings(schema, "cpu"), tmp_path / "campaign.toml")
    written = tomllib.loads((tmp_path / "campaign.toml").read_text())

    top = {row["setting"]: row["default"] for row in rows("The top of the file")}
    assert top.keys() == written.keys() - {"training", "rounds", "links"}
    assert value_of(top["format_version"]) == written["format_version"]

    links = {row["setting"]: value_of(row["default"]) for row in rows("`[links.LABEL]`")}
    assert links.keys() == written["links"]["Agent"].keys()
    unset = LinkRule("Agent")
    assert (links["symmetric"], links["unique"]) == (unset.symmetric, unset.unique)


def test_the_example_changes_only_the_setting_that_it_names(tmp_path):
    (tmp_path / "campaign.toml").write_text(re.search(r"```toml\n(.*?)```", PAGE, re.S)[1])
    read = read_settings(tmp_path / "campaign.toml")
    preset = preset_settings(read.schema, "cpu", sub_words="by-word")
    assert read == replace(preset, rounds=replace(preset.rounds, budget_hours=20))
