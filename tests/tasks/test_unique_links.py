"""A link type that a source has at most one of."""

from collections import Counter
from dataclasses import replace

import pytest

from benchmarks.scripted_annotator import result_for
from ls_partial_al._campaign.campaign import Campaign
from ls_partial_al._campaign.export import answered_corpus, completed_corpus
from ls_partial_al._campaign.follow_ups import ask_again
from ls_partial_al._campaign.intake import import_sentences
from ls_partial_al._campaign.queue import open_round
from ls_partial_al._config.settings import LinkRule
from ls_partial_al._data.request import Answer
from ls_partial_al._data.sentence import Link
from ls_partial_al._demo.sample import sample_schema, sample_sentences
from ls_partial_al._errors import UserError
from ls_partial_al._labelstudio.screens import make_screen
from ls_partial_al._learning.model import Model
from ls_partial_al._ledger.history import Round
from ls_partial_al._progress import Progress
from ls_partial_al._reporting.status import status
from ls_partial_al._tasks import make_task
from ls_partial_al._tasks.base import is_complete
from tests.campaign.driving import next_round
from tests.support import guessed, links, request_on, written

MENTIONS = "[Ada|PER] and [Bo|PER] {flew|Travel} to [Rome|LOC] with [Li|PER]\t"
TWICE = written("events", MENTIONS + "3 Person 1; 3 Person 2; 3 Destination 4")


def all_unique(task):
    schema = sample_schema(task)
    rules = (replace(rule, unique=not rule.symmetric) for rule in schema.link_rules)
    return replace(schema, link_rules=tuple(rules))


EVENTS = make_task(all_unique("events"))


def repeats(sentences):
    return sum(
        count > 1
        for each in sentences
        for count in Counter((link.from_id, link.label) for link in each.links or ()).values()
    )


@pytest.fixture
def keen_model(settings):
    """It would give every pair its first label."""

    def make(schema):
        model = Model(make_task(schema), replace(settings.training, shared_layers=0))
        model.heads["links"].context[-1].bias.data[1] = 30
        return model

    return make


@pytest.fixture
def campaign(tmp_path, settings):
    training = replace(settings.training, steps=30, shared_layers=0)
    rounds = replace(settings.rounds, dev_tokens_per_round=0, dev_share=0.0, ratio=0.2)
    # A model this weak would have its sentences asked from blank.
    rounds = replace(rounds, strategy="pa")
    own = replace(settings, schema=EVENTS.schema, training=training, rounds=rounds)
    with Campaign.creating(tmp_path / "campaign", own) as made:
        assert made.settings == own
        yield made


@pytest.mark.parametrize("task", ["relations", "events"])
def test_model_gives_no_source_a_unique_link_twice(keen_model, task):
    label = sample_schema(task).link_labels[0]
    free = replace(sample_schema(task), link_labels=(label,), link_rules=())
    given = [replace(each, links=None) for each in sample_sentences(task)[:15]]
    loose, strict = (
        [prediction.sentence for prediction in keen_model(schema).predict(given)]
        for schema in (free, replace(free, link_rules=(LinkRule(label, unique=True),)))
    )
    assert repeats(loose) > 5 and repeats(strict) == 0
    for one, other in zip(loose, strict, strict=True):
        assert {link.from_id for link in one.links} == {link.from_id for link in other.links}


def test_rivals_share_the_doubt_until_an_answer_settles_them_all(keen_model):
    rule = LinkRule("Person", (), ("PER",), unique=True)
    model = keen_model(replace(EVENTS.schema, link_labels=("Person",), link_rules=(rule,)))
    answered = replace(written("events", MENTIONS + "3 Person 2"), links_complete=False)
    before, after = model.predict([replace(answered, links=None), answered])
    assert before.marginals["links"][:, 1].sum() == pytest.approx(1)
    assert after.marginals["links"].tolist() == [[1, 0], [0, pytest.approx(1)], [1, 0]]


@pytest.mark.parametrize("said", ["3 Person 4", "3 Other 1; 3 Person 1"])
def test_link_that_is_not_learnt_still_takes_its_label(keen_model, said):
    rule = LinkRule("Person", (), ("PER",), unique=True)
    model = keen_model(replace(EVENTS.schema, link_labels=("Person", "Other"), link_rules=(rule,)))
    (prediction,) = model.predict(
        [replace(written("events", MENTIONS + said), links_complete=False)]
    )
    assert not any("~Person" in link for link in links(prediction.sentence))


def test_contradiction_is_neither_learnt_nor_kept_in_a_completion(keen_model):
    model = keen_model(EVENTS.schema)
    assert 0 <= model.likelihood_loss([TWICE]) < 1000
    assert 0 <= model.distillation_loss([TWICE, TWICE.unlabelled()], model) < 1000
    (prediction,) = model.predict([TWICE])
    assert repeats([prediction.sentence]) == 0 and is_complete(EVENTS, prediction.sentence)
    assert {"flew Destination Rome", "flew - Li"} <= set(links(prediction.sentence))


def test_two_events_on_one_word_can_each_have_the_role(keen_model):
    one = written("events", MENTIONS + "3 Person 1")
    twin = replace(one.spans[2], id="twin", label="Meet")
    link = Link("twin", one.spans[1].id, "Person")
    both = replace(one, spans=(*one.spans[:3], twin, *one.spans[3:]), links=(*one.links, link))
    assert EVENTS.dispute(both) is None
    assert 0 <= keen_model(EVENTS.schema).likelihood_loss([both]) < 1000


def test_dispute_does_not_make_a_models_no_link_a_persons():
    undisputed = EVENTS.dispute(replace(guessed(TWICE), model_no_links=True)).undisputed
    assert links(undisputed) == ["flew ~Destination Rome"] and not undisputed.links_complete


def test_second_holder_of_a_role_is_explained_and_asked_again(campaign, caplog):
    gold, screen = written("events", MENTIONS + "3 Person 2"), make_screen(EVENTS.schema)

    def answer(request, belief):
        result = result_for("events", belief, screen.data(request), screen.result(request))
        campaign.submit(Answer(request.key, screen.reading(result, request, True).answer), request)

    import_sentences(campaign, [gold], "pool")
    rows = [("flew", name, ["Person", None]) for name in ("Ada", "Bo", "Li")]
    open_round(campaign, Round(1), [request_on(EVENTS, gold, *rows)])
    answer(*campaign.open_requests(), TWICE)
    (again,) = ask_again(campaign)
    assert (
        "“flew” can have only one Person, but has “Ada” and “Bo”." in screen.data(again)["heading"]
    )
    assert [gold.text[slice(*q.extents[1])] for q in again.questions] == ["Ada", "Bo"]
    assert repeats(campaign.merger.answers().train) == 1
    assert "a unique link twice" in status(campaign)["caveats"][0]
    assert links(*answered_corpus(campaign)) == ["flew - Li"] and "only one Person" in caplog.text

    answer(again, gold)
    assert ask_again(campaign) == [] and not status(campaign)["caveats"]
    assert links(*answered_corpus(campaign)) == ["flew - Ada", "flew - Li", "flew Person Bo"]


def test_no_prefill_and_no_exported_event_breaks_the_schema(campaign):
    gold = sample_sentences("events")
    import_sentences(campaign, [TWICE, *gold[:40]], "answers")
    import_sentences(campaign, gold[40:70], "pool")
    next_round(campaign)
    shown = [request.sentence for request in campaign.open_requests()]
    exported = list(completed_corpus(campaign, "cpu", Progress()))
    for made in (shown, exported):
        assert any(link.source == "model" for each in made for link in each.links or ())
        assert repeats(made) == 0

    card = campaign.model_folder(1) / "model.json"
    card.write_text(card.read_text().replace(',\n      "unique": true', ""))
    with pytest.raises(UserError, match="before 'Agent' was declared unique"):
        next(completed_corpus(campaign, "cpu", Progress()))
