import json
from dataclasses import replace

import pytest

from ls_partial_al._campaign.campaign import Campaign
from ls_partial_al._campaign.intake import import_sentences
from ls_partial_al._data.request import Answer
from ls_partial_al._demo.sample import sample_schema, sample_sentences
from ls_partial_al._labelstudio.screens import make_screen
from ls_partial_al._tasks import make_task
from tests.support import markup, sentence


@pytest.fixture
def folder(new_campaign):
    campaign = new_campaign([sentence("Acme is new")], dev_share=0.0)
    by_ann = [sentence("[Ada|PER] left [Acme|LOC]"), sentence("Acme fell in _Oslo")]
    import_sentences(campaign, by_ann, "answers", annotator="ann")
    import_sentences(
        campaign, [sentence("[Acme Corp|ORG] hired [Bo|PER]")], "answers", annotator="bo"
    )
    return campaign.folder


def test_search_goes_by_words_label_and_annotator(folder, cli):
    def found(*arguments):
        matches = json.loads(cli("search", folder, *arguments, "--json").out)
        return [(m["label"], *(m["text"][a:b] for a, b in m["extents"])) for m in matches]

    assert found("acme") == [(None, "Acme"), ("LOC", "Acme"), ("O", "Acme"), ("ORG", "Acme Corp")]
    assert found("--label=PER") == [("PER", "Ada"), ("PER", "Bo")]
    assert found("ac*", "--annotator=bo") == [("ORG", "Acme Corp")]
    assert found("--annotator=ann") == [("PER, LOC",), ("O",)]
    assert found("oslo") == [(None, "Oslo")] and found("cme") == []
    assert "Ada left [Acme]" in cli("search", folder, "acme").out
    assert "Use one of: PER" in cli("search", folder, "--label=PERS", expect=2).err


def test_relabelling_shows_its_matches_first_and_is_no_clash(folder, cli, exported):
    preview = cli("search", folder, "acme", "--relabel=ORG", expect=2)
    assert "2 match(es) in 2 sentence(s) to relabel as ORG" in preview.out
    assert markup(exported(folder)[0]) == "[Ada|PER] left [Acme|LOC]"
    cli("search", folder, "acme", "--relabel=ORG", "--yes")
    cli("search", folder, "bo", "--relabel=O", "--yes")
    assert [*map(markup, exported(folder))] == [
        "[Ada|PER] left [Acme|ORG]",
        "[Acme|ORG] fell in _Oslo",
        "[Acme Corp|ORG] hired Bo",
    ]
    assert not json.loads(cli("status", folder, "--json").out)["clashes"]


def test_matches_go_back_as_questions_whose_answers_overrule(folder, cli, exported):
    assert "4 sentence(s) queued" in cli("search", folder, "acme", "--ask").out
    assert "0 sentence(s) queued" in cli("search", folder, "acme", "--ask").out
    with Campaign(folder) as campaign:
        new, wrong, *_ = campaign.open_requests()
        assert new.in_full and [q.extents for q in wrong.questions] == [((9, 13),)]
        campaign.submit(Answer("again", sentence("_Ada _left [Acme|ORG]"), given_at=2e9), wrong)
        assert not campaign.merger.clashes()
    assert markup(exported(folder)[0]) == "[Ada|PER] left [Acme|ORG]"


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [
        ("parse", "obj", "obl"),
        ("relations", "link:works_for", "O"),
        ("relations", "LOC", "O"),
        ("events", *sample_schema("events").all_labels[-2:]),
        ("events", *(f"trigger:{x}" for x in sample_schema("events").trigger_labels[:2])),
    ],
)
def test_every_kind_of_label_can_be_relabelled_and_asked(answered, exported, cli, name, old, new):
    gold, task = sample_sentences(name)[:80], make_task(sample_schema(name))
    folder, before = answered(name, gold), task.label_counts(gold)
    cli("search", folder, "--label", old, "--ask", "--limit=3")
    with Campaign(folder) as campaign:
        requests = campaign.open_requests()
        assert requests and all(r.questions and make_screen(task.schema).data(r) for r in requests)
    cli("search", folder, "--label", old, "--relabel", new, "--yes")
    after = task.label_counts(exported(folder))
    assert before[old] and not after[old]
    assert new == "O" or after == before + type(before)({new: before[old], old: -before[old]})


def test_a_new_mention_gets_no_answer_on_its_links(answered, exported, cli):
    folder = answered("relations", [replace(sentence("[Bo|PER] works for Globex"), links=())])
    cli("search", folder, "globex", "--relabel=ORG", "--yes")
    [now] = exported(folder)
    assert markup(now) == "[Bo|PER] works for [Globex|ORG]" and now.links is None
