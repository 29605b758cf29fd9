"""The nested structure against brute force, on sentences longer than the contract suite's."""

from itertools import product

import pytest
import torch
from torch.testing import assert_close

from ls_partial_al import NestedSpanCRF, distillation_loss, marginal_nll
from tests.structures.cases import nested_spans
from tests.structures.test_contract import assert_same_loss_and_gradients


def all_structures(spans):
    """Every choice of spans that do not cross, [structure, span]."""
    chosen = torch.tensor(list(product([0, 1], repeat=len(spans))))
    crossing = torch.tensor([[a < c < b < d for c, d in spans] for a, b in spans]).long()
    return chosen[((chosen @ crossing) * chosen).sum(1) == 0]


@pytest.mark.parametrize(("tokens", "max_width"), [(5, None), (6, 3), (5, 4), (3, 1)])
@pytest.mark.parametrize("scale", [1.0, 50.0])
def test_sums_best_structure_and_losses_equal_brute_force(tokens, max_width, scale):
    student, teacher = (nested_spans([tokens], 1, seed, scale, max_width) for seed in (0, 1))
    structures = all_structures(NestedSpanCRF.spans(tokens, max_width).tolist())
    parts = torch.arange(structures.shape[1])
    scores, taught = (e.parameters[0][0][parts, structures].sum(1) for e in (student, teacher))
    assert_close(student.structure.log_partition()[0], scores.logsumexp(0))
    rng = torch.Generator().manual_seed(tokens)
    for share in (0, 0.2, 0.2, 0.4, 0.4, 0.7, 1):
        truth = structures[torch.randint(len(structures), (), generator=rng)]
        allowed = torch.ones(1, len(parts), 2, dtype=torch.bool)
        allowed[0, parts, 1 - truth] = torch.rand(len(parts), generator=rng) >= share
        agrees = allowed[0][parts, structures].all(1)
        own, informed = scores[agrees], student.structure.given(allowed)
        assert_close(informed.marginals()[0, :, 1], own.softmax(0) @ structures[agrees].double())
        assert informed.argmax()[0].tolist() == structures[agrees][own.argmax()].tolist()
        assert_same_loss_and_gradients(
            marginal_nll(student.structure, allowed),
            [scores.logsumexp(0) - own.logsumexp(0)],
            student.parameters,
        )
        assert_same_loss_and_gradients(
            distillation_loss(student.structure, teacher.structure, allowed),
            [-taught[agrees].detach().softmax(0) @ scores.log_softmax(0)[agrees]],
            student.parameters,
        )


def test_answers_that_cross_have_a_huge_loss():
    allowed = torch.ones(1, 6, 2, dtype=torch.bool)
    allowed[0, [2, 4], 0] = False
    assert marginal_nll(NestedSpanCRF(torch.zeros(1, 6, 2)), allowed) > 1e8


def test_answers_given_one_after_the_other_count_together():
    crf = nested_spans([4], 2, 0, 1.0).structure
    one, other = torch.ones(2, 1, 10, 3, dtype=torch.bool)
    one[0, 2, 0] = other[0, 7, 0] = False
    assert_close(crf.given(one).given(other).marginals(), crf.given(one & other).marginals())
