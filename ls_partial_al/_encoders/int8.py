"""BERT's layers with their products in 8-bit integers, for a CPU without bfloat16.

A few channels hold values a hundred times the others'. So each channel is centred, and part of its
scale is moved into the weights, after Xiao et al. (2023), "SmoothQuant: Accurate and efficient
post-training quantization for large language models".
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import Any

import torch
from torch import Tensor, nn

# Without VNNI a chip adds two products in 16 bits, which weights of 8 bits would overflow.
_LARGEST_WEIGHT = 63
# A sample does not hold the largest values. Those past this many times its own are cut off.
_HEADROOM = 1.25


def has_int8() -> bool:
    """Whether the chip and this build of PyTorch have the kernels."""
    is_x86 = torch.backends.cpu.get_cpu_capability().startswith("AVX")
    return is_x86 and hasattr(torch.ops.onednn, "qlinear_pointwise")


@contextmanager
def in_int8(layers: Sequence[Any], read_sample: Callable[[], object]) -> Iterator[None]:
    """In this block the layers compute in int8. `read_sample` shows what their inputs are like."""
    linears = [m for layer in layers for m in layer.modules() if isinstance(m, nn.Linear)]
    inputs: dict[nn.Module, Tensor] = {}
    with ExitStack() as hooks:
        for linear in linears:
            keep = linear.register_forward_pre_hook(lambda m, given: inputs.update({m: given[0]}))
            hooks.enter_context(keep)
        read_sample()
    with ExitStack() as undo:
        for linear in linears:
            vars(linear)["forward"] = _Int8Linear(linear, inputs.pop(linear))
            undo.callback(vars(linear).pop, "forward")
        yield


class _Int8Linear:
    """Stands in for a linear layer, on inputs [row, channel] like those of a sample."""

    def __init__(self, linear: nn.Linear, sample: Tensor) -> None:
        centre = sample.mean(0)
        reach = (sample - centre).abs().amax(0)
        # A channel that the sample happens not to use gets the usual one's room.
        reach = reach.clamp(min=float(reach.median()))
        steps = (reach * reach.max()).sqrt() * (_HEADROOM / 127)
        self._factors, self._offsets = 1 / steps, 128.5 - centre / steps
        weight = linear.weight * steps
        self._scales = weight.abs().amax(1).clamp(min=1e-12) / _LARGEST_WEIGHT
        rounded = weight.div_(self._scales.unsqueeze(1)).round_().to(torch.int8)
        self._weight = torch.ops.onednn.qlinear_prepack(rounded, None)
        self._zeros = torch.zeros(len(rounded), dtype=torch.long)
        self._bias = linear(centre)

    def __call__(self, values: Tensor) -> Tensor:
        coded = torch.addcmul(self._offsets, values, self._factors).clamp_(0, 255).to(torch.uint8)
        product: Tensor = torch.ops.onednn.qlinear_pointwise(
            *(coded, 1.0, 128, self._weight, self._scales, self._zeros, self._bias),
            *(1.0, 0, torch.float32, "none", [], ""),
        )
        return product
