import json
from dataclasses import replace

import pytest

from ls_partial_al._campaign.campaign import Campaign
from ls_partial_al._campaign.intake import import_sentences
from ls_partial_al._data.codec import sentence_from_json
from ls_partial_al._demo.sample import sample_schema


@pytest.fixture
def exported(cli):
    def read(folder, *options):
        lines = cli("export", folder, "--to=jsonl", *options).out.splitlines()
        return [sentence_from_json(json.loads(line)) for line in lines]

    return read


@pytest.fixture
def answered(tmp_path, settings):
    """Makes a campaign of a task with these answers, and gives its folder."""

    def make(task, answers):
        own = replace(settings, schema=sample_schema(task))
        with Campaign.creating(tmp_path / task, own) as campaign:
            import_sentences(campaign, answers, "answers")
        return tmp_path / task

    return make
