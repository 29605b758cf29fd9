"""Checks of the tensors that a caller gives to a structure."""

from collections.abc import Sequence

import torch
from torch import Tensor

from ls_partial_al._errors import UserError
from ls_partial_al._tensors import may_look_at, upload

Lengths = Tensor | Sequence[int] | None


def check_tensor(name: str, tensor: Tensor, axes: str, sizes: Sequence[int | None]) -> Tensor:
    """Returns the tensor if it has these sizes, where None is any. Torch would broadcast it."""
    if not isinstance(tensor, Tensor):
        raise UserError(f"`{name}` is not a tensor.", f"Give a torch.Tensor of [{axes}].")
    shape = list(tensor.shape)
    if len(shape) != len(sizes) or any(sizes[n] not in (None, at) for n, at in enumerate(shape)):
        wanted = str(list(sizes)).replace("None", "any")
        raise UserError(f"`{name}` has the shape {shape}.", f"Give [{axes}], here {wanted}.")
    return tensor


def check_mask(name: str, mask: Tensor, axes: str, sizes: Sequence[int]) -> Tensor:
    """Returns the mask if it is boolean, of these sizes. Numbers might be scores or indices."""
    if check_tensor(name, mask, axes, sizes).dtype != torch.bool:
        raise UserError(f"`{name}` is {mask.dtype}.", "Give a boolean tensor.")
    return mask


def checked_lengths(lengths: Lengths, scores: Tensor, least: int = 1) -> Tensor:
    """Each row's number of parts, [batch], on the scores' device. None means no padding."""
    batch, most = scores.shape[:2]
    counts = torch.as_tensor([most] * batch if lengths is None else lengths)
    check_tensor("lengths", counts, "batch", [batch])
    for count in counts.tolist() if may_look_at(counts) else ():
        if type(count) is not int or not least <= count <= most:
            raise UserError(f"a length is {count}.", f"Give whole numbers from {least} to {most}.")
    return upload(counts.long(), scores.device)
