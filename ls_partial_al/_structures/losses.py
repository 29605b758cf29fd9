"""The two losses, for any structure. Each is [batch]; `allowed` is [batch, part, value]."""

from torch import Tensor

from ls_partial_al._structures.base import Structure


def marginal_nll(structure: Structure, allowed: Tensor) -> Tensor:
    """Negative log-probability of all the structures that agree with the answers."""
    return structure.log_partition() - structure.given(allowed).log_partition()


def distillation_loss(student: Structure, teacher: Structure, allowed: Tensor) -> Tensor:
    """Cross-entropy against what the teacher believes once it knows the answers."""
    return student.cross_entropy(teacher.given(allowed))
