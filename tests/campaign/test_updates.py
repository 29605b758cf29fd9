"""A model that learns within a round: when it is updated, when trained afresh, and after a kill."""

from dataclasses import replace

import pytest
import torch

from ls_partial_al._campaign.campaign import Campaign
from ls_partial_al._campaign.intake import import_sentences
from ls_partial_al._campaign.loop import Loop
from ls_partial_al._campaign.retrain_policy import sentences_to_go
from ls_partial_al._campaign.updates import UPDATES_FILE
from ls_partial_al._config.settings import PRESETS, preset_settings
from ls_partial_al._data.request import Answer
from ls_partial_al._data.sentence import count_tokens
from ls_partial_al._demo.sample import sample_schema, sample_sentences
from ls_partial_al._learning.checkpoint import trainable
from ls_partial_al._learning.updates import Updater
from ls_partial_al._runtime.worker import Worker
from ls_partial_al._tasks import TASKS
from tests.campaign.driving import answer_from_gold
from tests.support import sentence

_ROUNDS = {"update_tokens": 60, "batch_tokens": 300, "dev_tokens_per_round": 0}
_NEW_NAME = sentence("[Zq Xv|ORG] opened in the spring .")


@pytest.fixture(scope="module")
def settings(settings):
    """Without self-training, which would keep the worker busy."""
    return replace(settings, training=replace(settings.training, self_training="off"))


@pytest.fixture
def campaign(new_campaign, gold):
    """With a first model, whose round is open."""
    made = new_campaign(**_ROUNDS)
    import_sentences(made, gold[:40], "answers")
    work(Worker(made))
    return made


@pytest.fixture
def learnt(monkeypatch):
    """The new and the replayed texts of each update."""
    calls, learn = [], Updater.learn

    def spy(self, new, old, *rest):
        calls.append(({s.text for s in new}, {s.text for s in old}))
        learn(self, new, old, *rest)

    monkeypatch.setattr(Updater, "learn", spy)
    return calls


def work(worker):
    while worker.step():
        pass


def texts(requests):
    return {request.sentence.text for request in requests}


def weights(loop):
    return {name: w.clone() for name, w in trainable(loop.model(loop.teacher())).items()}


def versions(campaign):
    return [record.version for record in campaign.ledger.models.all()]


def test_only_the_cpu_preset_updates_and_only_tasks_that_lose_nothing_by_it():
    cases = [(task, preset) for task in TASKS for preset in PRESETS]
    on = {(t, p) for t, p in cases if preset_settings(sample_schema(t), p).rounds.update_tokens}
    assert on == {("ner", "cpu"), ("parse", "cpu")}


def test_a_short_queue_is_refilled_by_a_model_that_has_learnt_its_answers(campaign, gold, learnt):
    worker, first = Worker(campaign), campaign.open_requests()
    assert 60 <= count_tokens(request.sentence for request in first) < 90
    answer_from_gold(campaign, gold, first[:1])
    work(worker)
    assert not learnt
    answer_from_gold(campaign, gold)
    work(worker)
    assert learnt == [(texts(first), {each.text for each in gold[:40]})]
    assert campaign.open_requests() and not texts(first) & texts(campaign.open_requests())
    assert versions(campaign) == [1] and campaign.ledger.rounds.current_number() == 1


def test_a_corrected_name_is_known_after_an_update_but_not_to_the_stored_model(new_campaign, gold):
    campaign = new_campaign(**_ROUNDS | {"update_tokens": 200})
    import_sentences(campaign, gold[:40], "answers")
    loop = Loop(campaign, may_update=True)
    loop.retrain()
    taught = [
        sentence(f"{' '.join(each.words[-3:])} [Zq Xv|ORG] opened .") for each in gold[200:260]
    ]
    import_sentences(campaign, taught, "answers")
    loop.update()
    updated, stored = loop.model(loop.teacher()), loop.learner.model(loop.teacher())
    assert updated.score([_NEW_NAME]) == 100 > stored.score([_NEW_NAME])


def test_the_next_round_opens_before_a_model_is_trained_afresh(campaign, gold):
    worker = Worker(campaign)
    while campaign.ledger.rounds.current_number() == 1:
        answer_from_gold(campaign, gold)
        assert worker.step()
    assert versions(campaign) == [1] and (campaign.folder / UPDATES_FILE).exists()
    work(worker)
    newest = campaign.ledger.models.in_use()
    assert (newest.version, newest.last_answer) == (2, campaign.ledger.answers.last_id())
    assert not (campaign.folder / UPDATES_FILE).exists()


def test_a_round_leaves_room_for_what_is_left_over(campaign):
    left, loop = campaign.open_requests(), Loop(campaign, may_update=True)
    sizes = [len(p.sentence.tokens) for p in loop.select().predictions]
    assert sum(sizes[:-1]) < _ROUNDS["update_tokens"] / 2 <= sum(sizes)
    assert [campaign.ledger.requests.count_left_over(n) for n in (1, 2)] == [0, len(left)]


def test_updates_go_on_during_a_training_and_do_not_change_it(campaign, gold, learnt, tmp_path):
    worker, notes = Worker(campaign), campaign.ledger.notes
    while campaign.ledger.rounds.current_number() == 1:
        answer_from_gold(campaign, gold)
        worker.step()
    answers, asked, set_note = campaign.merger.answers().train, campaign.open_requests(), notes.set

    def answer_halfway(name, value):
        set_note(name, value)
        if value == {"job": "retraining", "percent": 40}:
            answer_from_gold(campaign, gold, asked)

    notes.set = answer_halfway
    worker.step()
    assert learnt[-1][0] == texts(asked) and campaign.open_requests()
    with Campaign.creating(tmp_path / "undisturbed", campaign.settings) as other:
        import_sentences(other, answers, "answers")
        Loop(other).retrain()
        torch.testing.assert_close(weights(Loop(campaign)), weights(Loop(other)))


def test_updates_survive_a_kill(new_campaign, gold, learnt):
    found = []
    for name in ("killed", "spared"):
        campaign = new_campaign(name=name, **_ROUNDS)
        import_sentences(campaign, gold[:40], "answers")
        loop = Loop(campaign, may_update=True)
        loop.retrain()
        for answers in (gold[40:45], gold[45:50]):
            import_sentences(campaign, answers, "answers")
            loop.update()
            loop.updates.save()
            loop = Loop(campaign, may_update=True) if name == "killed" else loop
        loop.update()
        found.append(weights(loop))
    assert len(learnt) == 4
    torch.testing.assert_close(*found, rtol=0, atol=0)


def test_an_update_that_was_not_stored_is_done_again(campaign, gold, learnt):
    answer_from_gold(campaign, gold)
    for _ in range(2):
        Loop(campaign, may_update=True).update()
    assert len(learnt) == 2 and learnt[0] == learnt[1]


@pytest.mark.parametrize("learnt_by", ["training", "update"])
def test_a_withdrawn_answer_has_the_model_trained_afresh(learnt_by, campaign, gold):
    worker = Worker(campaign)
    answer_from_gold(campaign, gold)
    work(worker)
    standing = campaign.ledger.answers.standing("")
    campaign.retract(standing[0 if learnt_by == "training" else -1].origin)
    work(worker)
    assert versions(campaign) == [1, 2] and not (campaign.folder / UPDATES_FILE).exists()


def test_an_answer_that_is_withdrawn_before_it_is_learnt_costs_no_training(campaign, gold):
    answer_from_gold(campaign, gold, campaign.open_requests()[:1])
    campaign.retract(campaign.ledger.answers.standing("")[-1].origin)
    work(Worker(campaign))
    assert versions(campaign) == [1]


def test_a_new_label_has_the_model_trained_afresh(campaign):
    path = campaign.folder / "campaign.toml"
    path.write_text(path.read_text().replace('"PER"', '"PER", "SHIP"', 1))
    with Campaign(campaign.folder) as changed:
        work(Worker(changed))
        assert "SHIP" in changed.task.schema.labels and versions(changed) == [1, 2]


def test_skips_alone_do_not_leave_the_queue_empty(campaign, learnt):
    worker = Worker(campaign)
    for request in campaign.open_requests():
        campaign.submit(Answer(request.key, None), request)
    work(worker)
    assert campaign.open_requests() and not learnt


def test_a_round_ends_with_the_pool(new_campaign, gold):
    campaign = new_campaign(pool=gold[:52], **_ROUNDS)
    import_sentences(campaign, gold[:40], "answers")
    worker = Worker(campaign)
    work(worker)
    while campaign.open_requests():
        answer_from_gold(campaign, gold)
        work(worker)
    assert not sentences_to_go(campaign) and not campaign.ledger.texts.sizes().untaken
    assert campaign.ledger.models.in_use().last_answer == campaign.ledger.answers.last_id()


@pytest.mark.parametrize("name", sorted(set(TASKS) - {"ner"}))
def test_the_other_tasks_update_too(name, settings, tmp_path, learnt):
    gold = sample_sentences(name)
    own = replace(
        settings,
        schema=sample_schema(name),
        training=replace(settings.training, steps=4, shared_layers=0),
        rounds=replace(settings.rounds, **_ROUNDS),
    )
    with Campaign.creating(tmp_path / name, own) as campaign:
        import_sentences(campaign, gold, "pool")
        import_sentences(campaign, gold[:20], "answers")
        worker = Worker(campaign)
        work(worker)
        asked = texts(campaign.open_requests())
        answer_from_gold(campaign, gold)
        work(worker)
        assert learnt[0][0] == asked and texts(campaign.open_requests()) - asked
        assert versions(campaign) == [1]
