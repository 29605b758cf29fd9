"""Every structure against brute force."""

import random
from itertools import product

import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from torch.testing import assert_close

from ls_partial_al._structures.losses import distillation_loss, marginal_nll
from tests.structures.cases import CASES, WITHOUT_SUMS

for_each_case = pytest.mark.parametrize("build", CASES.values(), ids=CASES)
shapes = st.tuples(
    st.lists(st.integers(1, 4), min_size=1, max_size=3),
    st.integers(1, 2),
    st.integers(0, 10_000),
    st.sampled_from([0.1, 2.0, 50.0]),
)


def for_small_batches(test):
    return settings(max_examples=20, derandomize=True, deadline=None)(given(shape=shapes)(test))


def enumerated(example, row, allowed=None):
    """All valid structures that agree with `allowed`, and their scores."""
    choices = [
        [value for value in range(example.values) if allowed is None or allowed[row, part, value]]
        for part in range(example.parts[row])
    ]
    scored = [
        (values, score)
        for values in map(list, product(*choices))
        if (score := example.score(row, values)) is not None
    ]
    return [values for values, _ in scored], torch.stack([score for _, score in scored])


def some_answers(example, seed):
    """Random constraints that one valid structure, at least, satisfies."""
    rng = random.Random(seed)
    allowed = torch.ones(len(example.parts), max(example.parts), example.values, dtype=torch.bool)
    for row in range(len(example.parts)):
        for part, value in enumerate(rng.choice(enumerated(example, row)[0])):
            keep = rng.choice([0, 0.5, 1])
            for other in range(example.values):
                allowed[row, part, other] = other == value or rng.random() < keep
    return allowed


def assert_same_loss_and_gradients(ours, by_hand, parameters):
    assert_close(ours, torch.stack(by_hand))
    gradients = [
        torch.autograd.grad(total, parameters, retain_graph=True, materialize_grads=True)
        for total in (ours.sum(), sum(by_hand))
    ]
    assert_close(*gradients)


@for_each_case
@for_small_batches
def test_partition(build, shape):
    example = build(*shape)
    by_hand = [enumerated(example, row)[1].logsumexp(0) for row in range(len(example.parts))]
    assert_close(example.structure.log_partition(), torch.stack(by_hand))


@for_each_case
@pytest.mark.parametrize("answered", [False, True])
@for_small_batches
def test_marginals_and_best_structure(build, answered, shape):
    example = build(*shape)
    allowed = some_answers(example, shape[2]) if answered else None
    structure = example.structure.given(allowed) if answered else example.structure
    marginals, best = structure.marginals(), structure.argmax()
    for row, parts in enumerate(example.parts):
        candidates, scores = enumerated(example, row, allowed)
        expected = torch.zeros_like(marginals[row])
        for values, probability in zip(candidates, scores.detach().softmax(0), strict=True):
            expected[range(parts), values] += probability
        assert_close(marginals[row], expected)
        assert best[row, :parts].tolist() == candidates[scores.argmax()]


@pytest.mark.parametrize("build", WITHOUT_SUMS.values(), ids=WITHOUT_SUMS)
@pytest.mark.parametrize("answered", [False, True])
@for_small_batches
def test_best_structure(build, answered, shape):
    example = build(*shape)
    allowed = some_answers(example, shape[2]) if answered else None
    best = (example.structure.given(allowed) if answered else example.structure).argmax()
    for row, parts in enumerate(example.parts):
        candidates, scores = enumerated(example, row, allowed)
        assert best[row, :parts].tolist() == candidates[scores.argmax()]


@for_each_case
@for_small_batches
def test_constrained_likelihood(build, shape):
    example = build(*shape)
    allowed = some_answers(example, shape[2])
    by_hand = [
        enumerated(example, row)[1].logsumexp(0) - enumerated(example, row, allowed)[1].logsumexp(0)
        for row in range(len(example.parts))
    ]
    loss = marginal_nll(example.structure, allowed)
    assert_same_loss_and_gradients(loss, by_hand, example.parameters)


@for_each_case
@for_small_batches
def test_distillation(build, shape):
    parts, labels, seed, scale = shape
    student, teacher = build(*shape), build(parts, labels, seed + 1, scale)
    allowed = some_answers(student, seed)
    by_hand = []
    for row in range(len(parts)):
        beliefs = enumerated(teacher, row, allowed)[1].detach().softmax(0)
        scores = enumerated(student, row, allowed)[1]
        by_hand.append(-(beliefs * (scores - enumerated(student, row)[1].logsumexp(0))).sum())
    loss = distillation_loss(student.structure, teacher.structure, allowed)
    assert_same_loss_and_gradients(loss, by_hand, student.parameters)
    assert torch.autograd.grad(loss.sum(), teacher.parameters, allow_unused=True) == (None,) * len(
        teacher.parameters
    )


@for_each_case
def test_long_sentences_with_extreme_scores_stay_finite_and_valid(build):
    example = build([150, 3], 5, 0, 50.0)
    totals = example.structure.marginals()[0].sum(1)
    assert_close(totals, torch.ones(example.parts[0], dtype=torch.float64))
    assert example.score(0, example.structure.argmax()[0].tolist()) is not None
    example.structure.log_partition().sum().backward()
    assert all(parameter.grad.isfinite().all() for parameter in example.parameters)
