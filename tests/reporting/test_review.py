import json
import random

import pytest

from ls_partial_al._campaign.intake import import_sentences
from ls_partial_al._data.request import Answer
from ls_partial_al._labelstudio.screens import make_screen
from ls_partial_al._research.simulation.mistakes import mistaken
from tests.campaign.driving import answer_from_gold
from tests.support import sentence


def review(cli, campaign, *options):
    return json.loads(cli("review", campaign.folder, "--json", *options).out)


@pytest.mark.parametrize("task", ["ner", "parse", "relations", "events", "nested ner"])
def test_where_annotators_differ_is_listed_asked_and_settled(campaign_of, cli, task):
    campaign, gold = campaign_of(task, asks=False)
    schema, gold = campaign.task.schema, gold[:30]
    careless = [mistaken(s, schema, 0.15, random.Random(n)) for n, s in enumerate(gold)]
    for when, (who, answers) in enumerate({"careful": gold, "careless": careless}.items()):
        for n, answer in enumerate(answers):
            campaign.submit(Answer(f"{who}/{n}", answer, annotator=who, given_at=when - 2))

    def score():
        known = campaign.merger.answers().by_text()
        return campaign.task.score(gold, [known[s.text] for s in gold])["score"]

    before, found = score(), review(cli, campaign, "--no-model", "--limit=999", "--send")
    assert {item["text"] for item in found["items"]} <= {
        g.text for g, c in zip(gold, careless, strict=True) if g != c
    }
    assert all(item["answer"] != item["other"] for item in found["items"])
    assert found["agreement"]["sentences"] == 30 and 80 < found["agreement"]["parts_alike"] < 100
    assert found["agreement"]["score"] == pytest.approx(
        campaign.task.score(gold, careless)["score"]
    )
    assert all(make_screen(schema).data(request) for request in campaign.open_requests())
    assert review(cli, campaign, "--no-model")["items"] == []
    clashes = campaign.merger.clashes()
    answer_from_gold(campaign, gold)
    assert score() > before and len(campaign.merger.clashes()) < len(clashes) / 2
    assert task not in ("ner", "parse", "nested ner") or score() == 100


def test_a_model_that_never_saw_an_answer_finds_the_wrong_ones(new_campaign, gold, cli):
    campaign = new_campaign()
    settings = campaign.folder / "campaign.toml"
    settings.write_text(settings.read_text().replace("steps = 25", "steps = 120"))
    answers = [
        mistaken(s, campaign.task.schema, 0.05, random.Random(n)) for n, s in enumerate(gold)
    ]
    import_sentences(campaign, answers, "answers")
    wrong = {g.text for g, given in zip(gold, answers, strict=True) if g != given}
    items = review(cli, campaign, "--limit=10", "--folds=2")["items"]
    assert len(wrong) < len(gold) / 8 and sum(item["text"] in wrong for item in items) >= 5
    again = cli("review", campaign.folder, "--limit=10", "--folds=2")
    assert "Training" not in again.err and again.out.count("the model (") == 10


def test_answers_about_other_parts_are_no_disagreement(new_campaign, cli):
    campaign = new_campaign(pool=[halves := sentence("[Ada|PER] _met _Bo")])
    campaign.submit(Answer("a", halves, annotator="a"))
    campaign.submit(Answer("b", sentence("_Ada _met [Bo|PER]"), annotator="b"))
    assert review(cli, campaign, "--no-model") == {
        "agreement": None,
        "disputed": 0,
        "items": [],
        "sent": 0,
    }
    assert "too few to judge" in cli("review", campaign.folder, expect=2).err
