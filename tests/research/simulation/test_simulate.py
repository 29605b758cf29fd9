import json
import shutil

import psutil
import pytest
import torch
from filelock import FileLock

from benchmarks.ray_cluster import on_this_machine
from ls_partial_al._formats import write_sentences
from ls_partial_al._learning import recipes
from ls_partial_al._research.simulation.results import Results
from tests.research.simulation.conftest import rows_in, without_time


def test_strategies_share_the_seed_and_partial_annotation_answers_fewer_parts(simulate, tmp_path):
    names = "rand", "fa", "pa+st", "super"
    _, rows = simulate("out", "--rounds=2", "--ratio=0.3", *(f"--strategy={n}" for n in names))
    rand, full, partial, ceiling = ([r for r in rows if r["strategy"] == n] for n in names)
    assert [[row["round"] for row in run] for run in (rand, full, partial)] == [[0, 1, 2]] * 3
    assert rand[0]["tokens_read"] == full[0]["tokens_read"] == partial[0]["tokens_read"] >= 150
    assert full[1]["tokens_read"] == partial[1]["tokens_read"] == full[1]["parts_answered"]
    assert partial[1]["parts_answered"] < full[1]["parts_answered"]
    assert [row["ratio"] for row in partial] == [None, 0.3, 0.3]
    assert 0 < partial[1]["real_error"] <= partial[1]["real_error_by_margin"] <= 1
    assert ceiling[0]["tokens_read"] > 2000
    promised = "seed label_cost predicted_error dev_score test_score seconds"
    assert all(set(promised.split()) <= row.keys() for row in rows)
    assert partial[1]["asked_margin"] < partial[1]["unasked_margin"]
    report = (tmp_path / "out" / "report.html").read_text()
    assert report.count("<svg") == 3 and "99% (" in report and " src=" not in report
    for name in ("curves", "errors"):
        assert (tmp_path / "out" / f"{name}.png").read_bytes().startswith(b"\x89PNG")
        assert (tmp_path / "out" / f"{name}.pdf").read_bytes().startswith(b"%PDF")


@pytest.fixture
def trainings(monkeypatch):
    """The names of those that have run."""
    names, fit = [], recipes.fit
    monkeypatch.setattr(recipes, "fit", lambda *a: (names.append(a[-1]), fit(*a))[1])
    return names


@pytest.mark.parametrize("options", [(), ("--model-lag=1", "--accept-rate=0.5", "--skip-rate=0.2")])
def test_a_run_repeats_and_goes_on_where_it_stopped(simulate, no_figures, options):
    _, whole = simulate("a", "--strategy=pa", "--rounds=2", *options)
    _, begun = simulate("b", "--strategy=pa", "--rounds=1", *options)
    _, resumed = simulate("b", "--strategy=pa", "--rounds=2", *options)
    assert resumed[:2] == begun
    assert without_time(resumed) == without_time(whole)
    refusal, kept = simulate("b", "--ratio=0.5", expect=2)
    assert "other data or settings" in refusal.err and kept == resumed


def test_a_kill_costs_no_finished_training(simulate, no_figures, trainings, monkeypatch):
    _, whole = simulate("a", "--rounds=2")
    needed, add = trainings[:], Results.add
    trainings.clear()

    def dying(results, job, row):
        if row["round"] == 1:
            raise KeyboardInterrupt
        add(results, job, row)

    with monkeypatch.context() as patched:
        patched.setattr(Results, "add", dying)
        assert len(simulate("b", "--rounds=2", expect=1)[1]) == 1
    told, resumed = simulate("b", "--rounds=2")
    assert trainings == needed and without_time(resumed) == without_time(whole)
    assert "1 of 2 done, about 1 min left" in told.err


def test_updates_are_an_option_and_resume_to_the_same_results(simulate, no_figures, trainings):
    options = "--strategy=pa", "--update-tokens=50"
    _, updated = simulate("a", *options, "--rounds=2")
    assert trainings == ["training"] * 2
    simulate("b", *options, "--rounds=1")
    assert without_time(simulate("b", *options, "--rounds=2")[1]) == without_time(updated)
    _, retrained = simulate("c", "--strategy=pa", "--rounds=2")
    assert trainings == ["training"] * 8 and retrained[0]["dev_score"] == updated[0]["dev_score"]
    assert abs(retrained[2]["tokens_read"] - updated[2]["tokens_read"]) < 40
    assert "never a round old" in simulate("c", *options, "--model-lag=1", expect=2)[0].err


def test_sharing_work_between_strategies_changes_no_result(simulate, no_figures, trainings):
    names = "fa+st", "pa", "pa+st"
    _, together = simulate("all", "--rounds=1", *(f"--strategy={name}" for name in names))
    assert (trainings.count("training"), trainings.count("self-training")) == (4, 3)
    apart = [row for name in names for row in simulate(name, "--rounds=1", "--strategy", name)[1]]
    assert without_time(together) == without_time(apart)


def test_results_go_on_without_their_runs_and_in_the_first_releases_form(
    simulate, no_figures, tmp_path
):
    _, whole = simulate("a", "--strategy=pa", "--rounds=1")
    first_fields = (
        "strategy seed round tokens_read tokens_read_with_dev label_cost parts_answered ratio "
        "predicted_error real_error real_error_by_margin dev_score test_score seconds experiment "
        "format_version"
    )
    old = {name: whole[0][name] for name in first_fields.split()}
    (tmp_path / "a" / "results.jsonl").write_text(json.dumps(old) + "\n")
    for _ in ("with a ledger that is a round ahead", "with none"):
        _, resumed = simulate("a", "--strategy=pa", "--rounds=1")
        assert old.items() <= resumed[0].items()
        assert without_time(resumed)[1] == without_time(whole)[1]
        (tmp_path / "a" / "results.jsonl").write_text(json.dumps(old) + "\n")
        shutil.rmtree(tmp_path / "a" / "runs")


def test_a_pool_that_is_used_up_ends_the_run_for_good(simulate, no_figures, trainings, tmp_path):
    told, rows = simulate("out", "--strategy=fa", "--rounds=9", "--pool-tokens=250")
    assert told.err.count("the pool is used up") == 1
    assert "the pool was used up" in (tmp_path / "out" / "report.html").read_text()
    assert [row["pool_used_up"] for row in rows] == [False, True]
    trainings.clear()
    told, again = simulate("out", "--strategy=fa", "--rounds=9", "--pool-tokens=250")
    assert again == rows and not trainings and "all there already" in told.err


def test_the_report_warns_of_a_ceiling_that_the_seed_reaches(simulate, no_figures, tmp_path):
    options = "--strategy=super", "--strategy=fa", "--rounds=0"
    _, (ceiling, seed) = simulate("out", *options)
    for score, is_warned in ((49.0, False), (51.0, True)):
        rows = ceiling | {"test_score": 50.0}, seed | {"test_score": score}
        (tmp_path / "out" / "results.jsonl").write_text("".join(json.dumps(r) + "\n" for r in rows))
        simulate("out", *options)
        report = (tmp_path / "out" / "report.html").read_text()
        assert ("seed set alone" in report) == is_warned
    assert report.rindex("<td>FA<") < report.rindex("<td>trained on"), "whichever was named first"


@pytest.fixture
def one_thread():
    """As a Ray worker has. More threads sum in another order."""
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    yield
    torch.set_num_threads(threads)


def test_ray_outlives_a_worker_with_the_same_results_and_its_run_goes_on_without_it(
    simulate, no_figures, tmp_path, monkeypatch, one_thread
):
    options = "--strategy=pa", "--device=cpu", "--source", tmp_path / "dev"
    _, here = simulate("a", *options, "--rounds=3")
    add = Results.add

    def kill_the_worker_after_the_seed(results, job, row):
        add(results, job, row)
        for child in psutil.Process().children(recursive=True) if row["round"] == 0 else ():
            if "ray::_run" in "".join(child.cmdline()):
                child.kill()

    monkeypatch.setattr(Results, "add", kill_the_worker_after_the_seed)
    with on_this_machine():
        result, _ = simulate("b", *options, "--rounds=2", "--ray=local")
    assert "Another goes on" in result.err
    assert result.out == f"{tmp_path / 'b' / 'report.html'}\n"
    assert list((tmp_path / "b" / "runs").glob("pa-0-*/ledger.sqlite"))
    _, there = simulate("b", *options, "--rounds=3")
    assert without_time(there) == without_time(here)


def test_bald_and_espa_ask_other_parts_than_the_margin(simulate, no_figures):
    ways = "--strategy=pa", "--strategy=pa --acquisition=bald", "--strategy=espa"
    margin, bald, espa = (
        simulate(str(n), "--rounds=1", "--ratio=0.2", *way.split())[1][1]
        for n, way in enumerate(ways)
    )
    assert margin["asked_margin"] < min(bald["asked_margin"], espa["asked_margin"])
    assert espa["ratio"] == 0.2 and espa["parts_answered"] < espa["tokens_read"]


def test_a_folder_in_use_and_foreign_results_are_refused(simulate, cli, no_figures, tmp_path):
    simulate("out", "--strategy=super")
    with FileLock(tmp_path / "out" / "runs" / "lock"):
        assert "another `simulate`" in simulate("out", expect=2)[0].err
    newer = rows_in(tmp_path / "out")[0] | {"format_version": 2}
    for row, cause in (
        (newer, "line 1: this result has format 2"),
        ({}, "no result of `simulate`"),
    ):
        (tmp_path / "out" / "results.jsonl").write_text(json.dumps(row) + "\n")
        assert cause in simulate("out", expect=2)[0].err


def test_a_pool_that_the_dev_set_takes_whole_is_refused(cli, tmp_path, gold, tiny_encoder):
    write_sentences(gold[:10], "jsonl", tmp_path / "gold")
    splits = [f"--{name}={tmp_path / 'gold'}" for name in ("train", "dev", "test")]
    out = tmp_path / "out"
    refusal = cli(
        "simulate", "--task=ner", "--encoder", tiny_encoder, *splits, "--out", out, expect=2
    )
    assert "none is left to ask" in refusal.err and not (out / "report.html").exists()
