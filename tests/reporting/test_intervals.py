import json
import random

import numpy as np
import pytest

from ls_partial_al._demo.sample import sample_sentences
from ls_partial_al._formats import write_sentences
from ls_partial_al._reporting.intervals import Stratum, collapsed, estimates, sentences_needed
from ls_partial_al._reporting.sampling import Design, Member
from ls_partial_al._research.simulation.mistakes import mistaken
from ls_partial_al._tasks import schema_of


def population(rng, informed):
    """Errors come in lumps. An informed model expects them where they are, and another anywhere."""
    kinds = ["fully answered"] * 200 + ["model only"] * 3000
    lengths = rng.integers(1, 30, len(kinds))
    is_bad = rng.random(len(kinds)) < np.repeat([0.02, 0.15], [200, 3000])
    rates = np.where(is_bad, 0.6, 0.005)
    expected = lengths * (rates if informed else rng.permutation(rates))
    members = list(map(Member, range(len(kinds)), kinds, lengths, expected, 2 + 8 * lengths))
    wrong = rng.binomial(lengths, rates)
    return members, [{"las": (n - w, n)} for n, w in zip(lengths, wrong, strict=True)]


def audited(informed):
    members, counts = population(np.random.default_rng(0), informed)
    design, rng, found = Design(members), random.Random(0), []
    for _ in range(300):
        drawn = design.draw(200, rng)
        assert sum(len(lines) for _, lines in drawn) == 200
        assert sum(len(lines) for band, lines in drawn if band.kind == "fully answered") >= 20
        strata = [Stratum([counts[n] for n in own], b.size, b.error_share) for b, own in drawn]
        found.append(estimates(strata)["las"])
    right, total = np.sum([each["las"] for each in counts], axis=0)
    return 100 * right / total, *np.array(found).T


def test_expected_errors_narrow_the_intervals_and_wrong_ones_do_not_bias_them():
    widths = {}
    for informed in (True, False):
        true, values, lows, highs = audited(informed)
        assert np.mean((lows <= true) & (true <= highs)) >= 0.92
        assert values.mean() == pytest.approx(true, abs=3 * values.std() / len(values) ** 0.5)
        widths[informed] = (highs - lows).mean()
    assert widths[True] < widths[False] / 3


def test_a_stratum_that_skips_have_emptied_joins_its_neighbour():
    two = [{"x": (1, 1)}, {"x": (0, 1)}]
    strata = [
        Stratum([], 10, 0.1),
        Stratum(two, 20, 0.2),
        Stratum(two, 30, 0.3),
        Stratum(two[:1], 40, 0.4),
    ]
    assert [(len(s.sample), s.size) for s in collapsed(strata)] == [(2, 30), (3, 70)]
    assert collapsed([Stratum(two[:1], 1, 0.5), strata[1]]) == [Stratum(two[:1], 1, 0.5), strata[1]]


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
