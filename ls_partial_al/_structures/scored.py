"""What the built-in structures share: a score for each value of each part, and input checks."""

from collections.abc import Callable, Sequence
from copy import copy
from typing import Self

import torch
from torch import Tensor

from ls_partial_al._errors import UserError
from ls_partial_al._structures.base import IMPOSSIBLE, Structure

Lengths = Tensor | Sequence[int] | None


class Scored:
    """Holds the scores [batch, part, value], where a value may take up several axes."""

    scores: Tensor

    def given(self, allowed: Tensor) -> Self:
        if not isinstance(allowed, Tensor) or allowed.shape != self.scores.shape:
            check_tensor("allowed", allowed, "batch, part, value", self.scores.flatten(2).shape)
        barred = ~boolean("allowed", allowed).reshape(self.scores.shape)
        return self._with(scores=self.scores.masked_fill(barred, IMPOSSIBLE))

    def _with(self, **tensors: Tensor) -> Self:
        vars(changed := copy(self)).update(tensors)
        return changed


class Distribution(Scored, Structure):
    """Derives the marginals and the cross-entropy from a subclass's `log_partition`."""

    def marginals(self) -> Tensor:
        return gradients(lambda scores: self._with(scores=scores).log_partition(), self.scores)[0]

    def cross_entropy(self, teacher: Self) -> Tensor:
        check_tensor("teacher", teacher.scores, "the student's axes", self.scores.shape)
        return self.log_partition() - self._expected_score(teacher)

    def _expected_score(self, teacher: Self) -> Tensor:
        return (teacher.marginals() * self.scores.flatten(2)).sum((1, 2))


def gradients(log_partition: Callable[..., Tensor], *factors: Tensor) -> tuple[Tensor, ...]:
    """The gradient by each factor's scores, which is that factor's marginals. In any grad mode."""
    with torch.inference_mode(False), torch.enable_grad():
        leaves = [factor.detach().clone().requires_grad_() for factor in factors]
        return torch.autograd.grad(log_partition(*leaves).sum(), leaves, materialize_grads=True)


def check_tensor(name: str, tensor: Tensor, axes: str, sizes: Sequence[int | None]) -> Tensor:
    """Returns the tensor if it has these sizes, where None is any. Torch would broadcast it."""
    if not isinstance(tensor, Tensor):
        raise UserError(f"`{name}` is not a tensor.", f"Give a torch.Tensor of [{axes}].")
    shape = list(tensor.shape)
    if len(shape) != len(sizes) or any(sizes[n] not in (None, at) for n, at in enumerate(shape)):
        wanted = str(list(sizes)).replace("None", "any")
        raise UserError(f"`{name}` has the shape {shape}.", f"Give [{axes}], here {wanted}.")
    return tensor


def boolean(name: str, mask: Tensor) -> Tensor:
    """Returns the mask if it is boolean. Numbers might be meant as scores or as indices."""
    if mask.dtype != torch.bool:
        raise UserError(f"`{name}` is {mask.dtype}.", "Give a boolean tensor.")
    return mask


def checked_lengths(lengths: Lengths, scores: Tensor, least: int = 1) -> Tensor:
    """Each row's number of parts, [batch], on the scores' device. None means no padding."""
    batch, most = scores.shape[:2]
    counts = torch.as_tensor([most] * batch if lengths is None else lengths)
    for count in check_tensor("lengths", counts, "batch", [batch]).tolist():
        if type(count) is not int or not least <= count <= most:
            raise UserError(f"a length is {count}.", f"Give whole numbers from {least} to {most}.")
    return counts.to(scores.device, torch.long)
