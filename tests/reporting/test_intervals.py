import json
import random

import numpy as np
import pytest

from ls_partial_al._demo.sample import sample_sentences
from ls_partial_al._formats import write_sentences
from ls_partial_al._reporting.intervals import Stratum, estimates, sentences_needed
from ls_partial_al._reporting.sampling import draw
from ls_partial_al._research.simulation.mistakes import mistaken
from ls_partial_al._tasks import schema_of


def population(size, bad_share, rng):
    """Errors come in lumps: a bad sentence has most of its items wrong."""
    lengths = rng.integers(1, 30, size)
    wrong = rng.binomial(lengths, np.where(rng.random(size) < bad_share, 0.6, 0.005))
    return [{"las": (n - w, n)} for n, w in zip(lengths.tolist(), wrong.tolist(), strict=True)]


def test_intervals_hold_the_truth_when_errors_cluster_and_strata_differ():
    rng, drawer = np.random.default_rng(0), random.Random(0)
    kinds = {
        "fully answered": population(200, 0.02, rng),
        "model only": population(3000, 0.15, rng),
    }
    right, total = np.sum([c["las"] for own in kinds.values() for c in own], axis=0)
    held, values = 0, []
    for _ in range(400):
        drawn = draw({kind: range(len(own)) for kind, own in kinds.items()}, 200, drawer)
        assert sum(map(len, drawn.values())) == 200 and len(drawn["fully answered"]) == 20
        strata = [Stratum([kinds[k][n] for n in own], len(kinds[k])) for k, own in drawn.items()]
        value, low, high = estimates(strata)["las"]
        held += low <= 100 * right / total <= high
        values.append(value)
    assert 0.93 <= held / 400 <= 0.985
    assert np.mean(values) == pytest.approx(100 * right / total, abs=0.2)


def test_the_edges():
    def of(counts, size=None):
        return estimates([Stratum([{"x": each} for each in counts], size)])["x"]

    # Independent items give Clopper and Pearson's interval, whose lower end for 0 of 300 is known.
    assert of([(1, 1)] * 300).low == pytest.approx(100 * 0.025 ** (1 / 300), abs=0.02)
    assert of([(1, 2), (2, 2)], size=2) == (75, 75, 75)
    assert of([(0, 0)] * 5) == (0, 0, 100)
    assert of([(1, 2)]).high - of([(1, 2)]).low > 90


def test_a_finer_precision_takes_more_sentences_but_never_more_than_there_are():
    items = [0, 1, 2, 4] * 5000
    assert 3 < sentences_needed(items, 95, 1) / sentences_needed(items, 95, 2) < 4.2
    assert sentences_needed(items[:100], 95, 0.1) == 100 == sentences_needed([0] * 100, 95, 2)


@pytest.mark.parametrize(("task", "names"), [("ner", ("precision", "recall")), ("parse", ("las",))])
def test_evaluate_adds_intervals_around_its_scores(cli, tmp_path, task, names):
    gold = sample_sentences(task)
    wrong = [mistaken(s, schema_of(task, gold), 0.1, random.Random(n)) for n, s in enumerate(gold)]
    paths = tmp_path / "gold", tmp_path / "wrong"
    for path, sentences in zip(paths, (gold, wrong), strict=True):
        write_sentences(sentences, "jsonl", path)
    scores = json.loads(cli("evaluate", "--task", task, *paths, "--intervals", "--json").out)
    for name in names:
        low, high = scores["intervals"][name]
        assert scores[name] - 4 < low < scores[name] < high < scores[name] + 4
    assert (
        f"95% interval of {names[0]}" in cli("evaluate", "--task", task, *paths, "--intervals").out
    )
