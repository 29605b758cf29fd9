"""What the contract suite's small cases do not reach."""

from itertools import permutations

import pytest
import torch
from torch.testing import assert_close

from ls_partial_al._structures.assignment import MOST_IN_SUMS, Assignment
from tests.structures.cases import random_scores


def one_group(scores):
    unique = torch.ones(scores.shape[2], dtype=torch.bool)
    return Assignment(scores, torch.zeros(scores.shape[:2], dtype=torch.long), unique)


def by_hand(scores):
    parts, values = scores.shape[1:]
    candidates = torch.tensor(list(permutations(range(values), parts)))
    return candidates, scores[0, range(parts), candidates].sum(1)


@pytest.mark.parametrize(("parts", "values"), [(4, 4), (3, MOST_IN_SUMS)])
def test_with_no_value_that_may_repeat_it_equals_brute_force(parts, values):
    (scores,) = random_scores(0, 2.0, (1, parts, values))
    candidates, totals = by_hand(scores)
    assert_close(one_group(scores).log_partition()[0], totals.logsumexp(0))
    assert one_group(scores).argmax()[0].tolist() == candidates[totals.argmax()].tolist()


def test_past_the_limit_the_best_is_exact_and_the_sum_a_close_upper_bound():
    (scores,) = random_scores(0, 2.0, (1, 3, MOST_IN_SUMS + 6))
    scores = scores + 5 * (torch.arange(scores.shape[2]) == MOST_IN_SUMS + 3)
    candidates, totals = by_hand(scores)
    assert one_group(scores).argmax()[0].tolist() == candidates[totals.argmax()].tolist()
    assert 0 <= one_group(scores).log_partition()[0] - totals.logsumexp(0) < 0.01


def test_batch_with_no_part_has_no_loss():
    (scores,) = random_scores(0, 1.0, (2, 0, 3))
    empty = one_group(scores)
    assert empty.log_partition().tolist() == [0, 0]
    assert empty.marginals().shape == (2, 0, 3) and empty.argmax().shape == (2, 0)
