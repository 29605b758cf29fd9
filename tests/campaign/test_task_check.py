"""A campaign keeps its task, whatever campaign.toml is made to say."""

import shutil
from dataclasses import replace

import pytest

from ls_partial_al._campaign.campaign import Campaign
from ls_partial_al._campaign.intake import import_sentences
from ls_partial_al._campaign.queue import queue_matches
from ls_partial_al._config.campaign_file import write_settings
from ls_partial_al._demo.sample import sample_sentences
from ls_partial_al._ledger.migrations import UNFINISHED
from ls_partial_al._tasks import TASKS, schema_of
from tests.campaign.driving import answer_from_gold


def settings_for(task, settings):
    return replace(settings, schema=schema_of(task, sample_sentences(task)))


def forget_task(campaign):
    """Leaves the ledger as its migration leaves one of the first release, which named no task."""
    campaign.ledger.notes.set("task", None)
    campaign.ledger.notes.set(UNFINISHED, True)


@pytest.mark.parametrize("names_its_task", [True, False])
@pytest.mark.parametrize("task", TASKS)
def test_another_task_is_refused_and_its_own_still_opens(
    settings, tmp_path, cli, task, names_its_task
):
    gold, file = sample_sentences(task)[:20], tmp_path / "c" / "campaign.toml"
    with Campaign.creating(file.parent, settings_for(task, settings)) as campaign:
        import_sentences(campaign, gold, "pool")
        queue_matches(campaign, "the", 3)
        answer_from_gold(campaign, gold)
        if not names_its_task:
            forget_task(campaign)
    shutil.copytree(file.parent, tmp_path / "copy")
    before = cli("export", tmp_path / "copy", "--to=jsonl").out
    for other in TASKS.keys() - {task}:
        write_settings(settings_for(other, settings), file)
        told = cli("export", file.parent, "--to=jsonl", expect=2).err
        assert f"{file}, line 2" in told and f'Write task = "{task}" again' in told
    write_settings(settings_for(task, settings), file)
    assert cli("export", file.parent, "--to=jsonl").out == before != ""


def test_an_early_campaign_that_went_on_with_another_task_still_opens(settings, tmp_path):
    folder = tmp_path / "c"
    with Campaign.creating(folder, settings) as names:
        names.ledger.notes.set("task", "relations")
        write_settings(settings_for("relations", settings), folder / "campaign.toml")
        with Campaign(folder) as links:
            for campaign in (names, links):
                gold = sample_sentences(campaign.settings.schema.task)[:20]
                import_sentences(campaign, gold, "pool")
                answer_from_gold(campaign, gold, queue_matches(campaign, "the", 20))
        forget_task(names)
    with Campaign(folder) as campaign:
        assert campaign.merger.counts()["answers"] >= 3
