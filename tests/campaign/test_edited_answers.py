"""An edit of an old annotation overrules later answers only where it changes something."""

from itertools import count

import pytest

from ls_partial_al._campaign.campaign import Campaign
from ls_partial_al._campaign.follow_ups import ask_about_slips, ask_again
from ls_partial_al._campaign.intake import import_sentences
from ls_partial_al._campaign.queue import open_round
from ls_partial_al._config.settings import preset_settings
from ls_partial_al._data.request import AUDIT_ROUND, Answer, Request
from ls_partial_al._demo.sample import sample_schema
from ls_partial_al._ledger.history import Round
from tests.support import arcs, blank, links, markup, request_on, sentence, written


@pytest.fixture
def answered(tmp_path):
    """Gives answers about one text in turn, each as (origin, line). Returns the campaign."""
    clock = count(1)

    def give(name, *answers):
        said = [sentence(x) if name == "ner" else written(name, x) for _, x in answers]
        with Campaign.creating(tmp_path / name, preset_settings(sample_schema(name), "cpu")):
            pass
        campaign = Campaign(tmp_path / name)
        import_sentences(campaign, [said[0].unlabelled()], "pool")
        open_round(campaign, Round(1), [blank(campaign.task, said[0])])
        (request,) = campaign.open_requests()
        for (origin, _), labels in zip(answers, said, strict=True):
            campaign.submit(Answer(origin, labels, given_at=next(clock)), request)
        return campaign

    return give


def test_an_edit_of_one_entity_leaves_a_later_correction_of_another(answered):
    known = answered(
        "ner",
        ("first", "[Ada|ORG] met [Bo|PER] in [Oslo|LOC]"),
        ("later", "[Ada|PER] _met [Bo|ORG] _in _Oslo"),
        ("first", "[Ada|ORG] met [Bo|LOC] in Oslo"),
    ).merger
    assert markup(*known.answers().train) == "[Ada|PER] met [Bo|LOC] in Oslo"
    assert known.counts()["answers"] == 2


def test_an_edit_of_one_link_leaves_a_later_correction_of_another(answered):
    line = "[Ada|PER] and [Bo|PER] left [Acme|ORG] for [Oslo|LOC]\t"
    known = answered(
        "relations",
        ("first", line + "1 works_for 3; 3 based_in 4"),
        ("later", line + "2 works_for 3; 3 based_in 4"),
        ("first", line + "1 works_for 3; 1 lives_in 4"),
    ).merger.answers()
    assert links(*known.train) == ["Ada lives_in Oslo", "Bo works_for Acme"]
    assert known.train[0].links_complete and not known.train[0].unknown_tokens


def test_each_edit_counts_from_when_it_was_made(answered):
    known = answered(
        "parse",
        ("first", "Birds/2/obj sing/0/root songs/2/obj"),
        ("first", "Birds/2/obl sing/0/root songs/2/obj"),
        ("later", "Birds/2/nsubj sing/0/root songs/2/nmod"),
        ("first", "Birds/2/obl sing/0/root songs/2/obl"),
    ).merger.answers()
    assert arcs(*known.train) == ["Birds/2/nsubj", "sing/0/root", "songs/2/obl"]


def test_cant_tell_of_every_disputed_word_ends_the_dispute(answered):
    campaign = answered("parse", ("first", "Stop/0/root go/0/root now/2/advmod"))
    (again,) = ask_again(campaign)
    campaign.submit(Answer("again", again.sentence.unlabelled(), given_at=9), again)
    assert arcs(*campaign.merger.answers().train) == ["now/2/advmod"] and not ask_again(campaign)


def test_a_slip_in_an_audit_is_asked_once_and_its_answer_stays_in_the_audit(answered):
    campaign = answered("parse", ("first", "Birds/2/nsubj sing/0/root"))
    ledger, auditors = campaign.ledger, written("parse", "Birds/2/obj sing/0/root")
    audit = ledger.requests.add(Request(auditors.unlabelled(), "audit", ()), AUDIT_ROUND)
    for _ in range(2):
        ask_about_slips(campaign, request_on(campaign.task, auditors, ("Birds", [])), audit)
    _, again = campaign.open_requests()
    campaign.submit(Answer("again", auditors, given_at=9), again)
    assert list(map(arcs, ledger.answers.to_request(audit.key))) == [arcs(auditors)]
    assert arcs(*campaign.merger.answers().train) == ["Birds/2/nsubj", "sing/0/root"]


def test_a_dispute_that_is_mended_during_a_pass_is_not_asked_again(answered, monkeypatch):
    campaign = answered("parse", ("first", "Birds/2/nsubj sing/1/acl"))
    mended, merged = written("parse", "Birds/2/nsubj sing/0/root"), campaign.merger.answers_about
    second = campaign.ledger.requests.add(blank(campaign.task, mended), 1)

    def overtaken(*arguments, **options):
        known = merged(*arguments, **options)
        campaign.submit(Answer("second", mended, given_at=9), second)
        return known

    monkeypatch.setattr(campaign.merger, "answers_about", overtaken)
    assert ask_again(campaign) == []
