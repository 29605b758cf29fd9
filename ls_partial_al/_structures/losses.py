"""The two losses, for any structure."""

from torch import Tensor

from ls_partial_al._structures.base import Structure


def marginal_nll(structure: Structure, allowed: Tensor) -> Tensor:
    """The loss for partial annotation: the negative log marginal likelihood, [batch].

    It is -log of the total probability of the structures that agree with `allowed`, a boolean
    [batch, part, value]. An answered part allows one value and an unanswered part all, so a full
    annotation gives the usual CRF loss. If no valid structure agrees, the loss is huge.

    Tsuboi et al. (2008), "Training conditional random fields using incomplete annotations".

    >>> import torch
    >>> from ls_partial_al import LinearChainCRF, marginal_nll
    >>> emissions = torch.zeros(1, 3, 2, requires_grad=True)
    >>> allowed = torch.ones(1, 3, 2, dtype=torch.bool)
    >>> allowed[0, 1] = torch.tensor([False, True])  # only the second token is annotated
    >>> loss = marginal_nll(LinearChainCRF(emissions, torch.zeros(2, 2)), allowed).sum()
    >>> round(loss.item(), 3)
    0.693
    >>> loss.backward()
    >>> emissions.grad[0, 1]
    tensor([ 0.5000, -0.5000])
    """
    return structure.log_partition() - structure.given(allowed).log_partition()


def distillation_loss(student: Structure, teacher: Structure, allowed: Tensor | None) -> Tensor:
    """The loss for self-training: the cross-entropy against a teacher's distribution, [batch].

    The teacher is first held to the answers in `allowed`, a boolean [batch, part, value], or None
    if there are none. It is of the student's class, shape and lengths, and gets no gradient.

    Wang et al. (2021), "Structural knowledge distillation: Tractably distilling information for
    structured predictor".

    >>> import torch
    >>> from ls_partial_al import IndependentLabels, distillation_loss
    >>> scores = torch.zeros(1, 1, 2, requires_grad=True)
    >>> teacher = IndependentLabels(torch.tensor([[[0.9, 0.1]]]).log())
    >>> distillation_loss(IndependentLabels(scores), teacher, None).sum().backward()
    >>> scores.grad  # the student's probabilities less the teacher's
    tensor([[[-0.4000,  0.4000]]])
    """
    return student.cross_entropy(teacher if allowed is None else teacher.given(allowed))
