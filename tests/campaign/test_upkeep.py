"""Worse models, roll-back, backups, a full disk, and turns on a device."""

import json
import random
import threading
from dataclasses import replace

import pytest
import torch
from safetensors import SafetensorError

from ls_partial_al._campaign.campaign import Campaign
from ls_partial_al._campaign.intake import import_sentences
from ls_partial_al._campaign.learner import Learner
from ls_partial_al._campaign.versions import is_worse_beyond_doubt
from ls_partial_al._data.request import Answer
from ls_partial_al._errors import log
from ls_partial_al._learning.model import Model
from ls_partial_al._process import prepare_process
from ls_partial_al._progress import Progress
from ls_partial_al._reporting.status import status
from ls_partial_al._research.simulation.mistakes import mistaken
from ls_partial_al._runtime.device_lock import DeviceLock
from ls_partial_al._runtime.job_errors import JobErrors, last_error
from ls_partial_al._runtime.worker import Worker
from tests.campaign.driving import answer_from_gold, next_round
from tests.support import SCHEMA, TASK, eventually


@pytest.fixture
def campaign(new_campaign, gold):
    made = new_campaign(dev_tokens_per_round=0)
    import_sentences(made, gold[:100], "answers")
    import_sentences(made, gold[100:160], "dev")
    return made


def test_a_clearly_worse_model_is_held_back_until_someone_insists(campaign, gold, cli):
    campaign.settings = replace(
        campaign.settings, training=replace(campaign.settings.training, steps=50)
    )
    learner = Learner(campaign)
    good = learner.teacher(Progress())
    for batch in (gold[160:330], gold[330:340]):
        import_sentences(
            campaign, [replace(s, spans=()) for s in (*gold[1:100], *batch)], "answers"
        )
        bad = learner.teacher(Progress())
    assert bad.dev_score < good.dev_score - 2 and not learner.wants_student()
    assert next_round(campaign).round.model == good.version
    facts = status(campaign)
    assert facts["model_version"] == good.version and "Model 3 is not used" in facts["caveats"][-1]
    assert [model["kept"] for model in facts["models"]] == [True, False, True]

    assert "one of: 1, 3" in cli("rollback", campaign.folder, "--to=2", expect=2).err
    cli("rollback", campaign.folder, "--to=3")
    assert campaign.ledger.models.best() == bad
    assert "Model 1," in cli("rollback", campaign.folder).out
    assert campaign.ledger.models.best() == good
    assert "no earlier model" in cli("rollback", campaign.folder, expect=2).err


def test_a_few_points_on_a_few_sentences_are_not_beyond_doubt(gold):
    worse = [mistaken(s, SCHEMA, 0.05, random.Random(n)) for n, s in enumerate(gold)]
    few = next(n for n, (g, w) in enumerate(zip(gold, worse, strict=True)) if g != w) + 5
    assert not is_worse_beyond_doubt(TASK, gold[:few], worse[:few], gold[:few])
    assert is_worse_beyond_doubt(TASK, gold, worse, gold)


def test_a_backup_is_of_one_moment_and_its_campaign_goes_on(campaign, gold, cli, tmp_path):
    next_round(campaign)
    before = cli("export", campaign.folder, "--to=jsonl", "--fill=model").out
    with campaign.ledger.transaction():
        answer_from_gold(campaign, gold)
        cli("backup", campaign.folder, tmp_path / "backup")
    cli("restore", tmp_path / "backup", tmp_path / "again")
    assert cli("export", tmp_path / "again", "--to=jsonl", "--fill=model").out == before
    assert (
        "Nothing is ever overwritten"
        in cli("restore", tmp_path / "backup", campaign.folder, expect=2).err
    )

    cli("backup", campaign.folder, tmp_path / "light", "--no-models")
    assert (
        "is gone" in cli("export", tmp_path / "light", "--to=jsonl", "--fill=model", expect=2).err
    )
    with Campaign(tmp_path / "light") as light:
        assert next_round(light).round.number == 2
    assert not list(tmp_path.glob(".unfinished*"))


def test_a_damaged_ledger_is_not_backed_up(campaign, cli, tmp_path):
    cli("backup", campaign.folder, tmp_path / "copy")
    with (tmp_path / "copy" / "ledger.sqlite").open("r+b") as file:
        file.seek(-4096 * 3, 2)
        file.write(b"\xff" * 4096)
    assert "damaged" in cli("backup", tmp_path / "copy", tmp_path / "bad", expect=2).err
    assert "damaged" in cli("restore", tmp_path / "copy", tmp_path / "bad", expect=2).err
    assert not (tmp_path / "bad").exists()


def fails_then_recovers(campaign, monkeypatch, target, fault):
    worker, job_errors = Worker(campaign), JobErrors(campaign.ledger, "training")
    with monkeypatch.context() as patched, job_errors.watching():
        patched.setattr(target, fault)
        worker.step()
    told = last_error(campaign.ledger)
    assert not campaign.ledger.models.all() and not list(campaign.folder.glob("models/*/*"))
    with job_errors.watching():
        worker.step()
    assert campaign.ledger.rounds.latest() and not last_error(campaign.ledger)
    return told


def test_a_full_disk_and_a_nan_say_what_to_do_and_pass(new_campaign, gold, monkeypatch, caplog):
    def full(*_):
        raise SafetensorError("Error while serializing: I/O error: No space left on device")

    def nan(model, _):
        return torch.nan * sum(weight.sum() for weight in model.heads.parameters())

    for name, target, fault, remedy in (
        ("disk", "ls_partial_al._learning.store.save_file", full, "Free some space"),
        ("nan", f"{Model.__module__}.Model.likelihood_loss", nan, "Lower the learning rate"),
    ):
        import_sentences(campaign := new_campaign(name=name), gold[:30], "answers")
        assert remedy in fails_then_recovers(campaign, monkeypatch, target, fault)
    assert not any(record.exc_info for record in caplog.records)


def test_an_answer_that_does_not_fit_on_the_disk_is_not_half_stored(campaign, gold):
    database = campaign.ledger.answers._db
    database.run(f"PRAGMA max_page_count = {database.value('PRAGMA page_count')}")
    answer, job_errors = (
        Answer("big", gold[200], raw="x" * 50_000),
        JobErrors(campaign.ledger, "syncing"),
    )
    with job_errors.watching():
        campaign.submit(answer)
    assert "disk is full" in job_errors.present and not campaign.ledger.answers.origins("big")
    database.run("PRAGMA max_page_count = 1000000")
    assert campaign.submit(answer) and not campaign.submit(answer)


def test_secrets_reach_neither_the_log_nor_the_ledger(campaign, monkeypatch, capsys):
    monkeypatch.setenv("LABEL_STUDIO_API_KEY", "key-0123456789")
    prepare_process()
    try:
        with JobErrors(campaign.ledger, "syncing").watching():
            raise ValueError("Illegal header value 'Token " + "key-0123456789'")
        logged = capsys.readouterr().err
    finally:
        log.handlers, log.propagate = [], True
    for text in (logged, json.dumps(status(campaign))):
        assert "Token ***" in text and "key-0123456789" not in text


def test_a_round_waits_its_turn_and_self_training_gives_way(campaign, tmp_path):
    device_lock, order = DeviceLock(tmp_path), []

    def work():
        with Campaign(campaign.folder) as own:
            Worker(own, lambda: order.append("round"), DeviceLock(tmp_path)).step()

    with device_lock.taking():
        (waiting := threading.Thread(target=work)).start()
        eventually(device_lock.is_awaited)
        assert campaign.ledger.notes.get("activity")["job"] == "queued"
    with device_lock.taking():
        order.append("the same one again")
    waiting.join()
    assert order == ["round", "the same one again"]

    with Campaign(campaign.folder) as own:
        worker = Worker(own, device_lock=device_lock)
        with DeviceLock(tmp_path).taking():
            while worker.step():
                pass
        device_lock.is_awaited, device_lock.is_taken = lambda: True, lambda: False
        assert worker.step() and len(own.ledger.models.all()) == 1
        del device_lock.is_awaited
        assert worker.step() and own.ledger.models.all()[-1].teacher == 1
