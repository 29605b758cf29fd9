import random
from collections import Counter
from dataclasses import replace
from xml.etree import ElementTree

import pytest

from benchmarks.scripted_annotator import result_for
from ls_partial_al._campaign.campaign import Campaign
from ls_partial_al._campaign.queue import queue_matches
from ls_partial_al._campaign.retrain_policy import model_is_stale
from ls_partial_al._config.settings import LINK, TRIGGER
from ls_partial_al._data.codec import sentence_from_json, sentence_to_json
from ls_partial_al._data.request import Answer, Candidate, Question
from ls_partial_al._demo.sample import sample_schema, sample_sentences
from ls_partial_al._labelstudio.retired_labels import in_todays_names
from ls_partial_al._labelstudio.screens import make_screen
from ls_partial_al._ledger.label_changes import LabelChanges
from ls_partial_al._reporting.differences import request_about
from ls_partial_al._runtime.worker import Worker
from ls_partial_al._server.backend import Backend
from ls_partial_al._tasks import make_task
from tests.campaign.driving import answer_from_gold, next_round
from tests.support import guessed, markup, sentence

TASKS = "ner", "parse", "relations", "events"
SAID = [sentence("[Ada|PER] left [Acme|ORG] for [Oslo|LOC]"), sentence("[Bo|PER] saw _Rome")]


def test_a_merge_and_a_removal_change_the_export_and_can_be_undone(answered, exported, cli):
    folder = answered("ner", SAID)
    settings = folder / "campaign.toml"
    settings.write_text(settings.read_text() + "# My own note.\n")
    assert "Add --yes" in cli("labels", folder, "rename", "LOC", "ORG", expect=2).err
    cli("labels", folder, "rename", "LOC", "ORG", "--yes")
    assert "`add LOC` brings" in cli("labels", folder, "rename", "ORG", "LOC", expect=2).err
    cli("labels", folder, "rename", "ORG", "Body")
    cli("labels", folder, "remove", "PER", "--yes")
    assert [*map(markup, exported(folder))] == [
        "Ada left [Acme|Body] for [Oslo|Body]",
        "Bo saw _Rome",
    ]
    assert "2  Body (was LOC, ORG)" in cli("labels", folder).out
    assert "became 'Body'" in cli("labels", folder, "add", "ORG", expect=2).err
    cli("labels", folder, "add", "PER")
    cli("labels", folder, "add", "LOC")
    cli("labels", folder, "rename", "Body", "ORG")
    assert [*map(markup, exported(folder))] == [*map(markup, SAID)]
    assert "# My own note." in settings.read_text()


@pytest.mark.parametrize(
    ("task", "arguments", "cause"),
    [
        ("ner", ["add", "PER"], "already"),
        ("ner", ["add", "DATE,TIME"], "one at a time"),
        ("ner", ["add", "O"], "reserved"),
        ("ner", ["add", "link:x"], "no link labels"),
        ("ner", ["rename", "PRE", "X"], "no label 'PRE'"),
        ("ner", ["rename", "PER"], "takes 2 name"),
        ("parse", ["remove", "root"], "needs the relation root"),
        ("relations", ["rename", "PER", "link:works_for"], "same kind"),
    ],
)
def test_a_wrong_change_is_refused_and_changes_nothing(answered, cli, task, arguments, cause):
    folder = answered(task, sample_sentences(task)[:2])
    before = (folder / "campaign.toml").read_text()
    assert cause in cli("labels", folder, *arguments, "--yes", expect=2).err
    assert (folder / "campaign.toml").read_text() == before


@pytest.mark.parametrize("change", [["rename", "ORG", "LOC"], ["remove", "link:works_for"]])
def test_an_undone_change_gives_the_link_rules_back(answered, cli, change):
    folder = answered("relations", sample_sentences("relations")[:5])
    cli("labels", folder, *change, "--yes")
    cli("labels", folder, "add", change[1])
    with Campaign(folder) as campaign:
        assert campaign.task.schema == sample_schema("relations")


def test_link_rules_follow_their_labels(answered, cli):
    folder = answered("relations", sample_sentences("relations")[:20])
    first, second, *_ = sample_schema("relations").link_rules
    cli("labels", folder, "rename", first.sources[0], "Actor")
    cli("labels", folder, "rename", second.label, first.label, "--yes")
    with Campaign(folder) as campaign:
        rules = {rule.label: rule for rule in campaign.task.schema.link_rules}
        assert not any("rules out" in caveat for caveat in campaign.merger.caveats())
    assert second.label not in rules and "Actor" in rules[first.label].sources
    assert {*first.targets, *second.targets} - {first.sources[0]} <= {*rules[first.label].targets}


@pytest.mark.parametrize("name", TASKS)
def test_any_change_leaves_valid_sentences_without_the_old_label(name):
    task, gold, rng = make_task(sample_schema(name)), sample_sentences(name)[:60], random.Random(0)
    before = task.label_counts(gold)
    for old in before:
        kind = next((prefix for prefix in (LINK, TRIGGER) if old.startswith(prefix)), "")
        others = [x for x in before if x != old and x.startswith(kind) and (kind or ":" not in x)]
        for new in (rng.choice(others), None):
            changed = [LabelChanges({old: new}).sentence(each) for each in gold]
            assert [sentence_from_json(sentence_to_json(each)) for each in changed] == changed
            after = task.label_counts(changed)
            assert old not in after and (not new or after[new] == before[new] + before[old])


@pytest.mark.parametrize("name", TASKS)
def test_an_open_task_with_the_old_names_reads_as_one_with_the_new(name):
    schema = sample_schema(name)
    task, kept = make_task(schema), {"root"}
    changes = LabelChanges({x: f"{x}2" for x in schema.all_labels if x not in kept})
    rules = tuple(
        replace(
            rule,
            label=f"{rule.label}2",
            sources=tuple(f"{x}2" for x in rule.sources),
            targets=tuple(f"{x}2" for x in rule.targets),
        )
        for rule in schema.link_rules
    )
    renamed = task.schema_with([changes.name(x) for x in schema.all_labels])
    renamed = replace(renamed, link_rules=rules)
    old, new, labels = make_screen(schema), make_screen(renamed), Counter()
    for gold in sample_sentences(name)[:25]:
        questions = [
            Question(
                stage.name, where, candidates=(value, *[Candidate(None)] * stage.level), guess=value
            )
            for stage in task.stages
            for where, value in [*stage.items(gold).items()][:1]
        ]
        request = request_about(task, guessed(gold), questions, "selected", None)
        result = result_for(name, gold, old.data(request), list(old.result(request)))
        wanted = old.reading(result, request, True)
        read = new.reading(
            in_todays_names(result, renamed, changes), changes.request(request), True
        )
        assert read.answer == changes.sentence(wanted.answer) and bool(read.again) == bool(
            wanted.again
        )
        labels += task.label_counts([read.answer])
    assert labels and set(labels) <= set(renamed.all_labels)


def test_the_interface_hides_old_labels_and_the_running_backend_has_the_new(answered, cli):
    folder = answered("relations", sample_sentences("relations")[:5])
    backend = Backend(folder)
    cli("labels", folder, "rename", "PER", "R&D")
    cli("labels", folder, "remove", "works_for", "--yes")
    assert "R&D" in backend.schema.labels and "works_for" not in backend.schema.link_labels
    config = ElementTree.fromstring(cli("label-config", folder).out)
    hidden = {tag.get("value") for tag in config.findall(".//View[@style='display:none']/Label")}
    assert {"PER", "~PER", "works_for"} <= hidden and "R&D" not in hidden


def test_a_rename_keeps_the_model_and_a_merge_has_another_trained(
    new_campaign, gold, cli, exported
):
    campaign = new_campaign(gold[:60])
    folder = campaign.folder
    next_round(campaign)
    answer_from_gold(campaign, gold)
    next_round(campaign)
    [asked] = queue_matches(campaign, "the", 1)
    cli("labels", folder, "rename", "PER", "Person")
    with Campaign(folder) as renamed:
        assert not model_is_stale(renamed) and renamed.can_use(1)
    # A program that has yet to learn of the change.
    said = replace(asked.sentence, spans=sentence(f"[{asked.sentence.words[0]}|PER]").spans)
    campaign.submit(Answer("late", said), asked)
    cli("labels", folder, "rename", "LOC", "ORG", "--yes")
    labels = {span.label for each in exported(folder, "--fill=model") for span in each.spans}
    assert {"Person", "ORG"} <= labels <= {"Person", "ORG", "EVENT"}
    with Campaign(folder) as merged:
        rounds = len(merged.ledger.rounds.all())
        assert not merged.can_use(1) and Worker(merged).step()
        assert merged.can_use(merged.ledger.models.in_use().version)
        assert len(merged.ledger.rounds.all()) == rounds
