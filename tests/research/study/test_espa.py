import json
from dataclasses import replace

import pytest

from ls_partial_al._research.study.results import Result
from ls_partial_al._research.study.summary import curves, table
from tests.research.study.corpora import proposition, timeml, write_corpus


@pytest.fixture
def espa(cli, tmp_path):
    def run(task, *options, out="out", expect=0):
        files = tmp_path / "train.txt", tmp_path / "test.txt"
        for seed, path in enumerate(files):
            if not path.exists():
                write_corpus(task, path, 12, seed)
        paths = "--train", files[0], "--test", files[1], "--out", tmp_path / out
        return cli("study", "espa", "--task", task, *paths, *options, expect=expect)

    return run


def rows_in(folder):
    return [json.loads(line) for line in (folder / "results.jsonl").read_text().splitlines()]


@pytest.mark.parametrize("task", ["chunking", "roles", "temporal"])
def test_arms_spend_equal_budgets_and_meet_once_all_is_known(espa, tmp_path, task):
    told = espa(task, "--budgets", "30,100", "--seeds", 1)
    some, everything = (
        [r for r in rows_in(tmp_path / "out") if r["budget"] == b] for b in (30, 100)
    )
    assert [row["arm"] for row in some] == ["complete", "partial", "uncertain"]
    assert all(row["asked"] == row["pool_parts"] * 30 // 100 for row in some)
    assert all(row["asked"] + row["implied"] == row["pool_parts"] for row in everything)
    assert len({row["score"] for row in everything}) == 1
    assert told.out.splitlines()[-1].startswith("0 of ")
    assert (tmp_path / "out" / "gain.png").stat().st_size


def test_second_run_does_only_what_is_missing_and_ends_as_one_run_would(espa, tmp_path):
    espa("roles", "--budgets", "50", "--seeds", 1)
    resumed = espa("roles", "--budgets", "20,50", "--seeds", 2)
    assert "seed 0, budget 50%" not in resumed.err and "seed 0, budget 20%" in resumed.err
    assert resumed.out == espa("roles", "--budgets", "20,50", "--seeds", 2, out="once").out

    assert "other data or settings" in espa("roles", "--initial", 30, expect=2).err
    results = tmp_path / "out" / "results.jsonl"
    whole = results.read_text()
    results.write_text(whole.replace('"format_version": 1', '"format_version": 2'))
    assert "line 1: this result has format 2" in espa("roles", expect=2).err
    results.write_text(whole[:-9])
    assert "line 12: this is no result" in espa("roles", expect=2).err


def test_gain_is_paired_by_seed():
    base = Result("roles", "complete", 0, 10, 1, 10, 1, 0, 0.0, 0, 0)
    scores = {"complete": [50.0, 70.0], "partial": [51.0, 73.0]}
    results = [
        replace(base, arm=arm, seed=seed, score=score)
        for arm, own in scores.items()
        for seed, score in enumerate(own)
    ]
    assert curves(results)["partial"][0].gain == pytest.approx((2, 12.706), abs=1e-3)
    at_the_end = [replace(each, budget=100, score=80.0) for each in results]
    assert "0 and 100%: partial +2.00 ± 12.71." in table([*results, *at_the_end])


def test_gold_that_cannot_answer_is_refused_with_its_place(espa, tmp_path):
    (tmp_path / "train.txt").write_text("cats NNS B-NP\n\nowls NNS _\nsaw VBD B-VP\n")
    assert "train.txt, line 3: this sentence is not tagged" in espa("chunking", expect=2).err
    (tmp_path / "train.txt").write_text("cats NNS B-NP\n")
    assert "leaves none to ask about" in espa("chunking", expect=2).err


def test_gold_that_runs_in_a_circle_is_refused(cli, tmp_path):
    (tmp_path / "d.tml").write_text(timeml([("saw", "PAST")] * 3))
    pairs = tmp_path / "pairs.txt"
    pairs.write_text("".join(f"d saw saw {pair} BEFORE\n" for pair in ("10 11", "11 12", "12 10")))
    options = "--task", "temporal", "--train", pairs, "--timeml", tmp_path / "d.tml"
    assert "rule out that ei10 is BEFORE ei11" in cli("study", "implied", *options, expect=2).err


def test_training_predicate_with_a_core_role_twice_is_left_out_and_reported(cli, tmp_path):
    path = write_corpus("roles", tmp_path / "roles.conllu", 3)
    twice = proposition("a 2 obj _ ARG1", "fed 0 root feed.01 V", "b 2 obj _ ARG1")
    path.write_text(path.read_text() + twice)
    told = cli("study", "implied", "--task", "roles", "--train", path)
    assert "in 3 structures" in told.out and "twice: 1" in told.err and "line 16" in told.err
