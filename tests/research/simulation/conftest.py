import json

import pytest

from ls_partial_al._formats import write_sentences


@pytest.fixture
def splits(tmp_path, gold):
    for name, split in (("train", gold[:150]), ("dev", gold[150:180]), ("test", gold[180:200])):
        write_sentences(split, "jsonl", tmp_path / name)


@pytest.fixture
def no_figures(monkeypatch):
    """Drawing takes longer than a tiny run does."""
    monkeypatch.setattr("ls_partial_al._research.simulation.report._saved", lambda *_: "")


@pytest.fixture
def simulate(cli, tmp_path, splits, tiny_encoder):
    options = ["--task=ner", "--encoder", tiny_encoder, "--steps=5", "--batch-tokens=150"]
    options += [f"--{name}={tmp_path / name}" for name in ("train", "dev", "test")]

    def run(out, *more, expect=0):
        result = cli("simulate", *options, "--out", tmp_path / out, *more, expect=expect)
        return result, rows_in(tmp_path / out)

    return run


def rows_in(folder):
    return [json.loads(line) for line in (folder / "results.jsonl").read_text().splitlines()]


def without_time(rows):
    ordered = sorted(rows, key=lambda r: (r["variant"], r["strategy"], r["seed"], r["round"]))
    return [row | {"seconds": 0} for row in ordered]
