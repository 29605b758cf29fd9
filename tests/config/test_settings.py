import json
from dataclasses import asdict
from pathlib import Path
from typing import get_args

import pytest

from ls_partial_al._config.campaign_file import read_settings, write_settings
from ls_partial_al._config.checks import with_settings
from ls_partial_al._config.settings import LinkRule, Schema, TaskName, preset_settings
from ls_partial_al._errors import UserError
from ls_partial_al._tasks import TASKS

RULE = LinkRule("Agent", ("Attack",), ("PER",), unique=True)
EVENTS = Schema("events", ("PER", "LOC"), ("Attack",), ("Agent", "Place"), (RULE,))
SETTINGS = preset_settings(EVENTS, "cpu")


def test_the_schema_check_knows_every_task():
    assert list(get_args(TaskName)) == list(TASKS)


def test_a_schema_comes_back_from_json():
    assert Schema.from_json(json.loads(json.dumps(asdict(EVENTS)))) == EVENTS
    assert Schema.from_json({"task": "ner", "labels": ["A"], "other": 1}) == Schema("ner", ("A",))


def test_training_and_rounds_settings_are_set_by_name():
    changed = with_settings(SETTINGS, steps=7, encoder=Path("tiny"), strategy="fa")
    assert (changed.training.steps, changed.training.encoder) == (7, "tiny")
    assert (changed.rounds.strategy, changed.rounds.seed_tokens) == ("fa", 2500)


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ({"stepz": 1}, "Did you mean steps"),
        ({"steps": "1"}, "Give a whole number from 0"),
        ({"ratio": 2}, "from 0 to 1: 0 adapts it"),
    ],
)
def test_a_wrong_setting_by_name_is_refused(values, message):
    with pytest.raises(UserError, match=message):
        with_settings(SETTINGS, **values)


@pytest.mark.parametrize(
    ("old", "new", "line"),
    [
        ('"LOC"]', '"rule", "rule"]', "labels ="),
        ('"Place"]', '"O"]', "link_labels ="),
        ('to = ["PER"]', 'to = ["ORG"]', "[links."),
        ('"events"', '"labelling"', "task ="),
        ("unique = true", "unique = 1", "unique ="),
    ],
)
def test_a_schema_error_names_the_line_of_its_setting(tmp_path, old, new, line):
    write_settings(SETTINGS, path := tmp_path / "campaign.toml")
    path.write_text(text := path.read_text().replace(old, new))
    number = next(n for n, each in enumerate(text.splitlines(), 1) if each.startswith(line))
    with pytest.raises(UserError, match=f"line {number}:"):
        read_settings(path)


@pytest.mark.parametrize(
    ("content", "key"),
    [
        ("", "task"),
        ('labels = ["A"]', "task"),
        ('task = "ner"', "labels"),
        ('task = "ner"\nlabels = ["A"]', "preset"),
    ],
)
def test_a_missing_key_is_named(tmp_path, content, key):
    (path := tmp_path / "campaign.toml").write_text(content)
    with pytest.raises(UserError, match=f'the key "{key}" is missing'):
        read_settings(path)
