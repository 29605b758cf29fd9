"""A GPU that is counted but cannot compute, and one that fails while it trains."""

from contextlib import ExitStack
from dataclasses import replace
from types import SimpleNamespace
from unittest.mock import Mock

import pytest
import torch

import ls_partial_al
from ls_partial_al._campaign.campaign import Campaign
from ls_partial_al._campaign.intake import import_sentences
from ls_partial_al._encoders import devices
from ls_partial_al._encoders.words import WordEncoder
from ls_partial_al._errors import Failure
from ls_partial_al._formats import write_sentences
from ls_partial_al._learning.model import Model
from ls_partial_al._learning.store import save_model
from ls_partial_al._reporting.status import status
from ls_partial_al._runtime import worker
from ls_partial_al._runtime.worker import Worker
from ls_partial_al._server.doctor import examine
from tests.campaign.driving import answer_from_gold
from tests.simulated_gpu import ILLEGAL_ACCESS, OLD_DRIVER, simulated_gpu
from tests.support import TASK


class Waiting(BaseException):
    """The worker has nothing to do, or waits to try again."""


@pytest.fixture(autouse=True)
def as_a_new_process(monkeypatch):
    def stop(_):
        raise Waiting

    monkeypatch.setattr(worker, "time", SimpleNamespace(sleep=stop))
    devices.warn_of_fallback.cache_clear()


@pytest.fixture
def make_campaign(tmp_path, settings, gold):
    """Its seed is answered, and so a training is due."""

    def make(preset="cpu", **changes):
        changes = {"device": "auto", "steps": 2, "step_words": 20, "self_training": "off"} | changes
        own = replace(settings, preset=preset, training=replace(settings.training, **changes))
        with Campaign.creating(tmp_path / "campaign", own) as campaign:
            import_sentences(campaign, gold[:60], "pool")
            Worker(campaign).step()
            answer_from_gold(campaign, gold)
        return stack.enter_context(Campaign(tmp_path / "campaign"))

    with ExitStack() as stack:
        yield make


@pytest.fixture
def model(tmp_path, settings):
    save_model(Model(TASK, settings.training), tmp_path / "model")
    return tmp_path / "model"


def work(campaign):
    with pytest.raises(Waiting):
        Worker(campaign).run_forever()


def doctors_finding(campaign):
    return next(finding for finding in examine(campaign) if finding.check == "device")


@pytest.mark.parametrize(("fault", "preset"), [(None, "gpu"), (OLD_DRIVER, "cpu")])
def test_only_a_gpu_that_computes_gets_its_preset(cli, tmp_path, tiny_encoder, fault, preset):
    with simulated_gpu(fault):
        made = cli("init", tmp_path / "c", "--task=ner", "--labels=PER", "--encoder", tiny_encoder)
    assert f"preset {preset}" in made.out
    assert ("driver on your system is too old" in made.err) == bool(fault)


def test_a_model_runs_on_the_cpu_if_the_gpu_cannot_and_the_reason_is_logged_once(model, caplog):
    with simulated_gpu(OLD_DRIVER):
        for _ in range(2):
            assert ls_partial_al.load(model).annotate(["Ada left."])[0]["text"] == "Ada left."
    assert caplog.text.count("too old") == 1


def test_an_unusable_gpu_that_was_asked_for_by_name_is_refused(cli, model, tmp_path):
    (text := tmp_path / "text.txt").write_text("Ada left.\n")
    with simulated_gpu(OLD_DRIVER):
        refusal = cli("annotate", model, text, "--device=cuda", expect=2).err
    assert "'cuda' cannot be used" in refusal and "too old" in refusal and "damaged" not in refusal


def test_a_full_gpu_is_not_given_up_for_the_cpu_nor_is_the_model_called_damaged(model):
    with simulated_gpu("CUDA error: out of memory"), pytest.raises(Failure, match="out of memory"):
        ls_partial_al.load(model)


def test_a_campaign_trains_on_the_cpu_and_says_why_until_the_gpu_is_mended(make_campaign, caplog):
    campaign = make_campaign()
    with simulated_gpu(OLD_DRIVER):
        work(campaign)
        finding = doctors_finding(campaign)
    facts = status(campaign)
    assert facts["model_version"] == 1 and facts["last_error"] is None
    assert "too old" in caplog.text and "too old" in " ".join(facts["caveats"])
    assert finding.result == "ok" and "too old" in finding.detail
    with simulated_gpu():
        work(campaign)
    assert "GPU" not in " ".join(status(campaign)["caveats"])


def test_the_gpu_preset_on_the_cpu_is_said_to_be_slow(make_campaign):
    campaign = make_campaign("gpu", steps=0, min_steps=2, epochs=0.0, words_at_10k=0)
    with simulated_gpu(OLD_DRIVER):
        work(campaign)
        finding = doctors_finding(campaign)
    assert status(campaign)["model_version"] == 1 and finding.result == "failed"
    for said in (f"{finding.detail} {finding.remedy}", " ".join(status(campaign)["caveats"])):
        assert "too old" in said and 'preset = "cpu"' in said


def test_a_campaign_that_names_an_unusable_gpu_waits_and_says_why(make_campaign):
    campaign = make_campaign(device="cuda")
    with simulated_gpu(OLD_DRIVER):
        work(campaign)
        finding = doctors_finding(campaign)
    assert status(campaign)["model_version"] is None
    assert "'cuda' cannot be used: The NVIDIA driver" in status(campaign)["last_error"]
    assert finding.result == "failed" and "too old" in finding.detail


def test_a_worker_whose_gpu_fails_ends_and_the_next_one_trains(make_campaign, monkeypatch):
    campaign = make_campaign()
    with simulated_gpu() as gpu, monkeypatch.context() as patch:
        patch.setattr(torch.optim.Adam, "step", lambda _: setattr(gpu, "fault", ILLEGAL_ACCESS))
        with pytest.raises(Failure, match="illegal memory access"):
            Worker(campaign).run_forever()
    assert "illegal memory access" in status(campaign)["last_error"]
    with simulated_gpu():
        work(campaign)
    assert (status(campaign)["model_version"], status(campaign)["last_error"]) == (1, None)


def test_a_gpu_that_is_lost_between_trainings_ends_the_worker_too(make_campaign, gold):
    campaign = make_campaign()
    with simulated_gpu() as gpu:
        working = Worker(campaign)
        assert working.step()
        answer_from_gold(campaign, gold)
        gpu.fault = "CUDA error: unspecified launch failure"
        with pytest.raises(Failure, match="launch failure"):
            working.run_forever()


def test_another_error_leaves_the_worker_running(make_campaign, monkeypatch):
    campaign = make_campaign()
    monkeypatch.setattr(WordEncoder, "read", Mock(side_effect=RuntimeError("a slip")))
    with simulated_gpu():
        work(campaign)
    assert "a slip" in status(campaign)["last_error"]


def test_a_command_whose_gpu_fails_says_so_without_a_traceback(
    cli, gold, tiny_encoder, tmp_path, monkeypatch
):
    write_sentences(gold[:9], "jsonl", data := tmp_path / "gold.jsonl")
    files = "--train", data, "--dev", data, "--out", tmp_path / "out", "--encoder", tiny_encoder
    monkeypatch.setattr(WordEncoder, "read", Mock(side_effect=RuntimeError(ILLEGAL_ACCESS)))
    with simulated_gpu():
        assert "the GPU failed" in cli("train", "--task=ner", *files, expect=1).err
