import json

import pytest

from ls_partial_al._formats import write_sentences


@pytest.fixture
def simulate(cli, tmp_path, gold, tiny_encoder):
    options = ["--task=ner", "--encoder", tiny_encoder, "--steps=5", "--batch-tokens=150"]
    for name, split in (("train", gold[:150]), ("dev", gold[150:180]), ("test", gold[180:200])):
        write_sentences(split, "jsonl", tmp_path / name)
        options += [f"--{name}", tmp_path / name]

    def run(out, *more, expect=0):
        result = cli("simulate", *options, "--out", tmp_path / out, *more, expect=expect)
        lines = (tmp_path / out / "results.jsonl").read_text().splitlines()
        return result, [json.loads(line) for line in lines]

    return run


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
    assert "<svg" in (tmp_path / "out" / "report.html").read_text()


def test_a_run_repeats_and_goes_on_where_it_stopped(simulate):
    def without_time(rows):
        return [row | {"seconds": 0} for row in rows]

    _, whole = simulate("a", "--strategy=pa", "--rounds=2")
    _, begun = simulate("b", "--strategy=pa", "--rounds=1")
    _, resumed = simulate("b", "--strategy=pa", "--rounds=2")
    assert resumed[:2] == begun
    assert without_time(resumed) == without_time(whole)
    refusal, kept = simulate("b", "--ratio=0.5", expect=2)
    assert "other data or settings" in refusal.err and kept == resumed


def test_a_pool_that_the_dev_set_takes_whole_is_refused(cli, tmp_path, gold, tiny_encoder):
    write_sentences(gold[:10], "jsonl", tmp_path / "gold")
    splits = [f"--{name}={tmp_path / 'gold'}" for name in ("train", "dev", "test")]
    out = tmp_path / "out"
    refusal = cli(
        "simulate", "--task=ner", "--encoder", tiny_encoder, *splits, "--out", out, expect=2
    )
    assert "none is left to ask" in refusal.err and not (out / "report.html").exists()
