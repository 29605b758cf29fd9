import json
import sqlite3
from dataclasses import replace

import pytest

from ls_partial_al._campaign.campaign import Campaign
from ls_partial_al._campaign.export import answered_corpus
from ls_partial_al._campaign.intake import import_sentences
from ls_partial_al._campaign.queue import top_up
from ls_partial_al._data.request import Answer
from ls_partial_al._errors import UserError
from ls_partial_al._formats.documents import split_document
from ls_partial_al._reporting.status import status
from tests.campaign.driving import answer_from_gold, next_round
from tests.support import markup, sentence

ADA = sentence("[Ada|PER] left")


def edit_settings(campaign, old, new):
    path = campaign.folder / "campaign.toml"
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


def test_importing_again_changes_nothing(new_campaign, gold):
    campaign = new_campaign([])
    twice = [*gold[:5], gold[0]]
    for use, added, answers in (
        ("pool", 6, 0),
        ("pool", 0, 0),
        ("answers", 0, 5),
        ("answers", 0, 0),
    ):
        intake = import_sentences(campaign, twice, use)
        assert (intake.added, intake.answers) == (added, answers)
    assert len(answered_corpus(campaign)) == 6


def test_a_file_with_one_bad_label_adds_nothing(new_campaign):
    campaign = new_campaign([])
    bad = replace(sentence("[Monday|DATE]"), place="a.conll, line 3")
    with pytest.raises(UserError, match=r"a\.conll, line 3: the label 'DATE'"):
        import_sentences(campaign, [ADA, bad], "answers")
    assert campaign.ledger.texts.sizes().texts == 0


def test_a_repeated_sentence_is_asked_once_and_the_answer_covers_all_copies(new_campaign):
    copies = [replace(ADA, id=n, extra={"page": n}) for n in range(3)]
    campaign = new_campaign(copies, dev_share=0.0)
    next_round(campaign)
    assert len(campaign.open_requests()) == 1
    answer_from_gold(campaign, [ADA])
    assert answered_corpus(campaign) == copies


def test_the_dev_reserve_does_not_depend_on_the_order_of_import(new_campaign, gold):
    reserves = [
        {s.text for s in new_campaign(pool, name).ledger.texts.untaken(["reserved"])}
        for pool, name in ((gold, "a"), (gold[::-1] * 2, "b"))
    ]
    assert reserves[0] == reserves[1] and 20 < len(reserves[0]) < 60


def test_the_reserve_is_released_once_the_dev_set_is_complete(new_campaign, gold):
    campaign = new_campaign(gold[:100], dev_tokens=20)
    next_round(campaign)
    while campaign.open_requests():
        answer_from_gold(campaign, gold)
        top_up(campaign)
    assert len(campaign.merger.dev()) <= 3 and len(campaign.merger.answers().train) >= 97


def test_two_people_who_differ_are_both_kept_and_the_later_counts(new_campaign):
    campaign = new_campaign([ADA], dev_share=0.0)
    next_round(campaign)
    (request,) = campaign.open_requests()
    campaign.submit(Answer("late", sentence("[Ada|ORG] left"), given_at=2), request)
    campaign.submit(Answer("early", ADA, given_at=1), request)
    assert [markup(s) for s in answered_corpus(campaign)] == ["[Ada|ORG] left"]
    assert status(campaign)["clashes"] == ["Ada left"]
    campaign.retract("late")
    assert [markup(s) for s in answered_corpus(campaign)] == ["[Ada|PER] left"]
    assert not campaign.open_requests()


def test_an_answer_that_comes_twice_counts_once_and_none_is_ever_erased(new_campaign):
    campaign = new_campaign([ADA])
    assert [campaign.submit(Answer("a", ADA)) for _ in range(2)] == [True, False]
    campaign.retract("a")
    assert campaign.merger.counts()["answers"] == 0
    assert len(campaign.merger.answers(last_answer=1).train) == 1
    with pytest.raises(sqlite3.IntegrityError, match="append only"):
        sqlite3.connect(campaign.folder / "ledger.sqlite").execute("DELETE FROM answers")


def test_an_added_label_is_not_ruled_out_by_older_answers(new_campaign):
    campaign = new_campaign([])
    import_sentences(campaign, [ADA], "answers")
    assert campaign.merger.answers().train[0].labels_seen is None
    edit_settings(campaign, '"EVENT"', '"EVENT", "DATE"')
    with Campaign(campaign.folder) as grown:
        (answer,) = grown.merger.answers().train
        assert grown.task.stages[0].allowed(answer, answer)[1].nonzero()[0].tolist() == [0, 9, 10]


def test_settings_survive_their_file(new_campaign, settings):
    assert new_campaign([]).settings == settings


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (
            "steps = 25",
            "step = 25",
            r"line \d+: there is no setting 'step' here.\nDid you mean steps",
        ),
        ("steps = 25", 'steps = "25"', r"line \d+: steps cannot be '25'.\nGive a whole number"),
        ("steps = 25", "steps = -1", "from 0"),
        ("# ratio = 0.0", "ratio = nan", "ratio cannot be nan"),
        ('# strategy = "roi"', 'strategy = "all"', "one of 'rand', 'fa', 'pa'"),
        ("steps = 25", "steps 25", "not valid TOML.*line"),
        ('"EVENT"', '"PER"', "line 3: the label 'PER' is named twice"),
        ('"ner"', '"trees"', "line 2: this release has no task"),
        ("format_version = 1", "format_version = 2", "Upgrade"),
        ("format_version = 1", 'format_version = "1"', "Write format_version = 1"),
    ],
)
def test_a_wrong_setting_is_explained(new_campaign, old, new, message):
    campaign = new_campaign([])
    edit_settings(campaign, old, new)
    with pytest.raises(UserError, match=message):
        Campaign(campaign.folder)


def test_a_newer_or_missing_ledger_is_refused_and_not_replaced(new_campaign):
    campaign = new_campaign([])
    campaign.ledger.close()
    path = campaign.folder / "ledger.sqlite"
    sqlite3.connect(path).execute("PRAGMA user_version = 99").connection.close()
    with pytest.raises(UserError, match="Upgrade"):
        Campaign(campaign.folder)
    path.unlink()
    with pytest.raises(UserError, match="cannot be opened"):
        Campaign(campaign.folder)
    assert not path.exists()


def test_a_partly_answered_document_is_exported_whole(new_campaign, cli):
    texts = {"a": "Ada left. Bo stayed.", "b": "It rained. It stopped."}
    documents = [replace(sentence(text).unlabelled(), id=name) for name, text in texts.items()]
    campaign = new_campaign([s for document in documents for s in split_document(document)])
    campaign.submit(Answer("one", sentence("[Bo|PER] stayed.")))
    assert len(cli("export", campaign.folder, "--to=jsonl").out.splitlines()) == 1
    (task,) = json.loads(cli("export", campaign.folder, "--to=label-studio").out)
    assert task["data"]["text"] == texts["a"]
    marks = [item["value"] for item in task["annotations"][0]["result"]]
    assert [(mark["start"], mark["end"]) for mark in marks if mark["labels"] == ["PER"]] == [
        (10, 12)
    ]
