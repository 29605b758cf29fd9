"""The structures as someone's own PyTorch model meets them."""

import pytest
import torch
from torch.testing import assert_close

from ls_partial_al import (
    Assignment,
    IndependentLabels,
    LinearChainCRF,
    NestedSpanCRF,
    SpanningTreeCRF,
    UserError,
    distillation_loss,
    marginal_nll,
)

# Two rows, of three parts and of two, with four values.
SCORES = torch.randn(2, 3, 4, generator=torch.Generator().manual_seed(0)).bfloat16().double()
SQUARE, YES = torch.eye(4), torch.ones(2, 3, 4, dtype=torch.bool)
GROUPS = torch.tensor([[0, 0, 0], [0, 0, -1]])
BUILDERS = {
    "chain": lambda scores: LinearChainCRF(scores, SQUARE, [3, 2]),
    "tree": lambda scores: SpanningTreeCRF(scores.unsqueeze(3), [3, 2]),
    "independent": lambda scores: IndependentLabels(scores, [3, 2]),
    "nested": lambda scores: NestedSpanCRF(scores, [2, 1]),
    "assignment": lambda scores: Assignment(scores, GROUPS.clone(), torch.arange(4) > 0),
}
for_each_structure = pytest.mark.parametrize("build", BUILDERS.values(), ids=BUILDERS)


def losses(structure, allowed):
    return marginal_nll(structure, allowed) + distillation_loss(structure, structure, allowed)


@for_each_structure
@pytest.mark.parametrize("dtype", [torch.float32, torch.float16, torch.bfloat16])
def test_scores_of_any_floating_type_give_the_same_losses(build, dtype):
    allowed = YES.clone()
    allowed[:, 0, 1:] = False
    scores = SCORES.to(dtype).requires_grad_()
    loss = losses(build(scores), allowed)
    assert_close(loss, losses(build(SCORES), allowed), atol=1e-5, rtol=0)
    loss.sum().backward()
    assert scores.grad.isfinite().all() and scores.grad.any()


@for_each_structure
def test_what_is_allowed_on_padding_does_not_matter(build):
    allowed = YES.clone()
    allowed[1, 2] = False
    assert_close(losses(build(SCORES), allowed), losses(build(SCORES), YES))


@for_each_structure
def test_marginals_work_in_inference_mode(build):
    with torch.inference_mode():
        marginals = build(SCORES * 1).marginals()
    assert_close(marginals, build(SCORES).marginals())


@for_each_structure
@pytest.mark.parametrize(
    ("allowed", "message"),
    [
        (YES[0], r"shape \[3, 4\].\nGive \[batch, part, value\], here \[2, 3, 4\]"),
        (YES[:, :, :1], r"shape \[2, 3, 1\]"),
        (YES.mT, r"shape \[2, 4, 3\]"),
        (YES.long(), "`allowed` is torch.int64"),
        (YES.numpy(), "`allowed` is not a tensor"),
    ],
)
def test_a_wrong_allowed_is_refused(build, allowed, message):
    with pytest.raises(UserError, match=message):
        marginal_nll(build(SCORES), allowed)


@pytest.mark.parametrize(
    ("slip", "message"),
    [
        (lambda: LinearChainCRF(SCORES[0], SQUARE), "`emissions` has the shape"),
        (lambda: LinearChainCRF(SCORES, SQUARE[:1]), "`transitions` has the shape"),
        (lambda: LinearChainCRF(SCORES, SQUARE, [3]), "`lengths` has the shape"),
        (lambda: LinearChainCRF(SCORES, SQUARE, [3, 0]), "a length is 0"),
        (lambda: LinearChainCRF(SCORES, SQUARE, [4, 3]), "a length is 4"),
        (lambda: LinearChainCRF(SCORES, SQUARE, [2.5, 3]), "a length is 2.5"),
        (lambda: LinearChainCRF(SCORES, SQUARE, can_start=YES[0]), "`can_start` has the shape"),
        (lambda: LinearChainCRF(SCORES, SQUARE, can_follow=SQUARE), "`can_follow` is torch.float"),
        (lambda: SpanningTreeCRF(SCORES), "batch, word, head, relation"),
        (lambda: SpanningTreeCRF(SCORES[:, :, :3, None]), r"here \[any, 3, 4, any\]"),
        (lambda: SpanningTreeCRF(SCORES[..., None], root_relation=1), "no relation 1"),
        (lambda: IndependentLabels(SCORES, YES[:, :, 0]), "`lengths` has the shape"),
        (lambda: NestedSpanCRF(SCORES[:, :2]), "a row for each of `NestedSpanCRF.spans"),
        (lambda: NestedSpanCRF(SCORES[:, :, :1]), "one for each label"),
        (lambda: NestedSpanCRF(SCORES, [3, 2]), "a length is 3"),
        (lambda: NestedSpanCRF(SCORES, max_width=0), "`max_width` is 0"),
        (lambda: Assignment(SCORES, GROUPS[0], YES[0, 0]), "`groups` has the shape"),
        (lambda: Assignment(SCORES, GROUPS, torch.arange(4)), "`unique` is torch.int64"),
        (
            lambda: distillation_loss(*map(IndependentLabels, (SCORES, SCORES[:1])), None),
            "`teacher` has the shape",
        ),
    ],
)
def test_wrong_input_is_refused(slip, message):
    with pytest.raises(UserError, match=message):
        slip()
