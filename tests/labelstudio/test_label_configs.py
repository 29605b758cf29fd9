"""What `connect` does with the labeling interface that a project has."""

from dataclasses import replace

import pytest
from flask import request

from ls_partial_al._campaign.campaign import SETTINGS_FILE, Campaign
from ls_partial_al._config.campaign_file import write_settings
from ls_partial_al._config.settings import Schema
from ls_partial_al._labelstudio.screens import make_screen
from tests.support import ROOT

LABELS = "PER", "R&D", 'a "b"', "US$"
MANY = tuple(f"L{n}" for n in range(10))
# Those of tests/stored/released-configs.
SCHEMAS = [
    Schema("ner", LABELS),
    Schema("parse", ("root", *LABELS)),
    Schema("relations", LABELS, link_labels=("in", "of")),
    Schema("events", (*LABELS, *MANY), ("Life:Die", "Life:Marry"), ("in", "of")),
]
EDITS = {
    "a rule": ("<Style>", '<Header value="Titles are no part of a name."/><Style>'),
    "a style": ("</Style>", ".pal { color: navy; }</Style>"),
    "a comment": ("<Style>", "<!-- Ask before changing this. --><Style>"),
    "a hint": ('<Label value="PER"', '<Label value="PER" hint="People"'),
    "a key": ('<Label value="PER" hotkey="', '<Label value="PER" hotkey="alt+'),
}


for_each_task = pytest.mark.parametrize("schema", SCHEMAS, ids=lambda schema: schema.task)


@pytest.fixture
def schema():
    return SCHEMAS[0]


@pytest.fixture
def campaign(schema, tmp_path, settings, stand_in, cli):
    with Campaign.creating(tmp_path / "c", replace(settings, schema=schema)) as made:
        stand_in.connect(cli, made)
        yield made


def released_config(campaign):
    name = f"{campaign.settings.schema.task}.xml"
    return (ROOT / "tests/stored/released-configs" / name).read_text(encoding="utf-8").strip()


def add_label(campaign, label):
    """Gives the config that the project should then get."""
    schema = campaign.settings.schema
    schema = replace(schema, labels=(*schema.labels, label))
    write_settings(replace(campaign.settings, schema=schema), campaign.folder / SETTINGS_FILE)
    return make_screen(schema).label_config().strip()


def copies(campaign):
    return [path.read_text(encoding="utf-8") for path in campaign.folder.rglob("*.xml")]


@pytest.mark.parametrize(
    ("schema", "is_released"), [(SCHEMAS[0], False), (SCHEMAS[0], True), (SCHEMAS[3], True)]
)
def test_an_edited_config_is_replaced_only_with_a_warning_and_a_copy(
    campaign, stand_in, cli, is_released
):
    original = released_config(campaign) if is_released else stand_in.project["label_config"]
    wanted, edited = add_label(campaign, "NEW"), []
    for name, edit in EDITS.items():
        edited.append(original.replace(*edit, 1))
        assert edited[-1] != original, name
        stand_in.project["label_config"] = edited[-1]
        said = stand_in.connect(cli, campaign).err
        assert "warning: The labeling interface lacked the label(s) NEW" in said, name
        assert str(campaign.folder / "label-configs") in said
        assert stand_in.project["label_config"] == wanted
    assert sorted(copies(campaign)) == sorted(edited)


def test_an_edited_config_that_lacks_nothing_stays(campaign, stand_in, cli):
    edited = stand_in.project["label_config"].replace(*EDITS["a rule"], 1)
    stand_in.project["label_config"] = edited
    assert "warning" not in stand_in.connect(cli, campaign).err
    assert stand_in.project["label_config"] == edited


@pytest.mark.parametrize(
    ("schema", "was_pasted"), [(SCHEMAS[0], False), *((each, True) for each in SCHEMAS)]
)
def test_an_unedited_config_takes_a_new_label_without_a_warning(
    campaign, stand_in, cli, was_pasted
):
    if was_pasted:
        stand_in.project["label_config"] = add_label(campaign, "NEW").replace("\n", "\r\n")
        schema = campaign.settings.schema
        schema = replace(schema, labels=(*schema.labels, "NEW"))
        campaign.settings = replace(campaign.settings, schema=schema)
    wanted = add_label(campaign, "NEWER")
    assert "warning" not in stand_in.connect(cli, campaign).err
    assert stand_in.project["label_config"] == wanted and not copies(campaign)


@for_each_task
def test_the_first_releases_config_is_upgraded_without_a_warning(campaign, stand_in, cli):
    todays = stand_in.project["label_config"]
    stand_in.project["label_config"] = released_config(campaign)
    said = stand_in.connect(cli, campaign).err
    assert "from an older release" in said and "warning" not in said
    assert stand_in.project["label_config"] == todays
    assert copies(campaign) == [released_config(campaign)]


def test_an_upgrade_that_label_studio_refuses_leaves_the_project_working(campaign, stand_in, cli):
    stand_in.project["label_config"] = released_config(campaign)
    refusal = {"validation_errors": {"label_config": ["annotations use the control `mood`"]}}, 400
    stand_in.intercept = lambda: refusal if request.method == "PATCH" else None
    assert "`mood`" in stand_in.connect(cli, campaign).err
    assert stand_in.project["label_config"] == released_config(campaign) and not copies(campaign)
