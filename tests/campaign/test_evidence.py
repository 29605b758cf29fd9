"""What a live campaign learns from its answers besides the labels."""

from dataclasses import replace

import pytest

from ls_partial_al._campaign.evidence import latest_answered, team_profile
from ls_partial_al._campaign.evidence import tested as outcomes_of
from ls_partial_al._campaign.export import completed_corpus
from ls_partial_al._campaign.final_model import train_final_model
from ls_partial_al._campaign.signals import EDITOR_USED, Signal
from ls_partial_al._data.request import Answer
from ls_partial_al._demo.sample import sample_schema
from ls_partial_al._effort import PROFILES, editing, reading
from ls_partial_al._learning.recipes import train_teacher
from ls_partial_al._progress import Progress
from ls_partial_al._reporting.status import status
from ls_partial_al._tasks import make_task
from tests.campaign.driving import answer_from_gold, next_round
from tests.support import TASK, asking, sentence, written

RELATIONS = make_task(sample_schema("relations"))


@pytest.mark.parametrize(
    ("answer", "is_wrong"),
    [
        ("[Acme|ORG] _won", False),
        ("[Acme|PER] _won", True),
        ("[Acme won|ORG]", True),
        ("Acme _won", True),
        ("_Acme won", None),
    ],
)
def test_an_answer_tests_the_guess_of_a_mention(answer, is_wrong):
    [question] = asking(TASK, sentence("[Acme|ORG] won"), ("Acme", ["ORG"])).questions
    assert TASK.stages[0].refutes(sentence(answer), question) is is_wrong


@pytest.mark.parametrize(
    ("answer", "is_wrong"),
    [
        ("[Ada|PER] left [Acme|ORG] Labs\t1 works_for 2", False),
        ("[Ada|PER] left [Acme|ORG] Labs", True),
        ("[Ada|PER] left [Acme Labs|ORG]\t1 works_for 2", True),
    ],
)
def test_an_answer_tests_the_guess_of_a_link(answer, is_wrong):
    guess = written("relations", "[Ada|PER] left [Acme|ORG] Labs\t1 works_for 2")
    [question] = asking(RELATIONS, guess, ("Ada", "Acme", ["works_for"])).questions
    assert RELATIONS.stages[-1].refutes(written("relations", answer), question) is is_wrong
    assert RELATIONS.stages[-1].refutes(guess.unlabelled(), question) is None


def test_status_gives_the_spot_checks_errors_and_the_teams_seconds(new_campaign, gold, cli):
    campaign, by_text = new_campaign(spot_check_share=0.4), {s.text: s for s in gold}
    next_round(campaign)
    answer_from_gold(campaign, gold)
    next_round(campaign)
    checks, usual = [], PROFILES["label-studio"]
    for request in campaign.open_requests():
        # Someone who finds no mention anywhere, and takes three times as long over it.
        said = campaign.task.reveal(replace(by_text[request.sentence.text], spans=()), request)[0]
        seconds = 3 * usual.price(reading(request) + editing(campaign.task, usual, request, said))
        campaign.submit(Answer(request.key, said, seconds=seconds), request)
        checks += [bool(q.guess.label) for q in request.tests if q.spot_check]
    assert len(outcomes_of(campaign, latest_answered(campaign))["spans"]) > len(checks) > 3
    next_round(campaign)
    facts = status(campaign)
    assert facts["spot_checks"] == {"answered": len(checks), "wrong": sum(checks)}
    assert f"{sum(checks)} of the latest {len(checks)}" in cli("status", campaign.folder).out
    assert facts["cost_model"]["seconds"]["screen"] == pytest.approx(9, abs=0.05)


def test_the_costs_are_the_editors_while_the_team_uses_it(new_campaign, gold):
    campaign = new_campaign(seed_tokens=1500)
    assert team_profile(campaign, []) == PROFILES["label-studio"]
    Signal(campaign.folder, EDITOR_USED).send()
    assert team_profile(campaign, []) == team_profile(campaign, []) == PROFILES["editor"]
    next_round(campaign)
    answer_from_gold(campaign, gold)
    assert team_profile(campaign, []) == PROFILES["label-studio"]


def test_a_name_is_passed_on_in_the_export_as_the_models(new_campaign, gold):
    def exported(name, **rounds):
        campaign = new_campaign(name=name, seed_tokens=500, **rounds)
        next_round(campaign)
        answer_from_gold(campaign, gold)
        next_round(campaign)
        return list(completed_corpus(campaign, "cpu", Progress()))

    plain, passed = exported("plain", pass_on_names=False), exported("passed")
    assert plain != passed
    assert list(map(TASK.answers_only, plain)) == list(map(TASK.answers_only, passed))


def test_the_final_model_has_all_layers_and_learns_the_dev_set(new_campaign, gold, monkeypatch):
    campaign, trained = new_campaign(), []
    next_round(campaign)
    answer_from_gold(campaign, gold)

    def noting(task, settings, answered, run):
        trained.extend(answered)
        return train_teacher(task, settings, answered, run)

    monkeypatch.setattr("ls_partial_al._campaign.final_model.train_teacher", noting)
    model = train_final_model(campaign, campaign.folder / "checkpoints", Progress())
    assert campaign.training.layers == 6 and model.settings.layers == 0
    assert set(campaign.merger.dev()) < set(trained) and campaign.merger.dev()
