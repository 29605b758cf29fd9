"""What the contract suite's small random cases would not show."""

import numpy as np
import pytest
import torch
from scipy.special import logsumexp
from torch.testing import assert_close

from ls_partial_al._structures import matrix_tree
from ls_partial_al._structures.chu_liu_edmonds import best_heads
from ls_partial_al._structures.spanning_tree import SpanningTreeCRF
from tests.structures.cases import is_tree, random_scores


def test_partition_equals_the_determinant_where_that_is_safe():
    (scores,) = random_scores(0, 1.0, (1, 40, 41, 3))
    weights = np.exp(logsumexp(scores.detach().numpy()[0], axis=2))
    between = weights[:, 1:].T * (1 - np.eye(40))
    laplacian = np.diag(between.sum(0)) - between
    laplacian[0] = weights[:, 0]
    ours = SpanningTreeCRF(scores, torch.tensor([40]), None).log_partition()
    assert ours.item() == pytest.approx(np.linalg.slogdet(laplacian)[1])


@pytest.mark.parametrize("dtype", [torch.float32, torch.float64])
@pytest.mark.parametrize("favourite", ["partner", "root"])
def test_150_words_that_all_want_a_cycle_or_the_root(dtype, favourite):
    scores = torch.full((1, 150, 151, 2), -50.0, dtype=dtype)
    words = torch.arange(150)
    scores[0, words, (words ^ 1) + 1 if favourite == "partner" else 0] = 50.0
    tree = SpanningTreeCRF(scores.requires_grad_(), torch.tensor([150]), 0)
    marginals = tree.marginals()[0]
    assert_close(marginals.sum(1), torch.ones(150, dtype=torch.float64))
    assert marginals[:, 0].sum().item() == pytest.approx(1), "one root is expected"
    assert is_tree((tree.argmax()[0] // 2).tolist())
    tree.log_partition().backward()
    assert scores.grad.isfinite().all()


def test_every_decoded_tree_is_a_tree():
    rng = np.random.default_rng(0)
    for words in [*range(1, 40), 250]:
        # Few distinct scores, so that there are many ties.
        assert is_tree(best_heads(rng.integers(0, 3, (words, words + 1)).astype(float)))


@pytest.mark.parametrize("scale", [1.0, 4.0, 10.0, 50.0])
def test_the_determinant_is_used_only_where_it_is_exact(scale):
    lengths = torch.arange(1, 41)
    (scores,) = random_scores(0, scale, (40, 40, 41, 1))
    arcs = SpanningTreeCRF(scores, lengths, None).scores.squeeze(3)
    fast, exact = (
        (logs, torch.autograd.grad(logs.sum(), arcs))
        for way in (matrix_tree.log_partition, matrix_tree.by_elimination)
        for logs in [way(arcs, lengths)]
    )
    assert_close(fast, exact)
