import json
from collections import Counter
from itertools import combinations, product
from math import log2
from statistics import mean

import pytest

from ls_partial_al._research.study import information
from ls_partial_al._research.study.estimates import estimate


@pytest.fixture
def study(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return lambda text, **how: cli("study", "information", "--structure", *text.split(), **how)


@pytest.mark.parametrize(
    ("options", "bits"),
    [
        ("bio --size 4 --labels 1", [0, 1.3954, 2.7076, 3.9379, 5.0875]),
        ("assignment --size 3 --labels 4", [0, 2, 3.5850, 4.5850]),
        ("order --size 4", [0, 1, 1.9346, 2.7705, 3.4843, 4.0850, 4.5850]),
    ],
)
def test_bits_equal_the_enumerated_ones(study, tmp_path, options, bits):
    assert json.loads(study(f"{options} --json").out) == pytest.approx(bits, abs=5e-5)
    (plot,) = tmp_path.iterdir()
    assert plot.read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize(("tokens", "types"), [(1, 1), (5, 2), (3, 3)])
def test_bio_equals_brute_force(tokens, types):
    tags = ["O", *(f"{place}{n}" for n in range(types) for place in "BI")]
    valid = [
        each
        for each in product(tags, repeat=tokens)
        if all(b[0] != "I" or a[1:] == b[1:] for a, b in zip(("O", *each), each, strict=False))
    ]

    def bits(asked):
        counts = Counter(tuple(each[n] for n in asked) for each in valid).values()
        return sum(left * log2(len(valid) / left) for left in counts) / len(valid)

    expected = [mean(map(bits, combinations(range(tokens), k))) for k in range(tokens + 1)]
    assert [x.mean for x in information.of_bio(tokens, types).bits] == pytest.approx(expected)


def test_sampled_orders_agree_with_the_exact_ones():
    sampled = map(estimate, information.sample_order_bits(5, 300, 0).T)
    for exact, guess in zip(information.of_order(5, 0, 0).bits, sampled, strict=True):
        assert guess.mean == pytest.approx(exact.mean, abs=2 * guess.error + 1e-9)
        assert guess.error < 0.1


def test_large_order_comes_with_error_bars(study, tmp_path):
    told = study("order --size 8 --samples 10 --plot bits.svg")
    assert told.out.splitlines()[-1] == f"28\t{log2(40320):.4f} ± 0.0000"
    assert "sampled" in told.err and (tmp_path / "bits.svg").exists()


@pytest.mark.parametrize(
    ("options", "told"),
    [
        ("order --size 13", "--size 12 or less"),
        ("order --size 1", "no pair"),
        ("order --size 4 --labels 2", "Leave out --labels"),
        ("bio --size 201", "200 tokens"),
        ("assignment --size 5 --labels 4", "--labels 5 or more"),
        ("bio --size 4 --plot bits.txt", ".png"),
    ],
)
def test_what_cannot_be_computed_is_refused(study, options, told):
    assert told in study(options, expect=2).err
