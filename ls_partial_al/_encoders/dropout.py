"""Dropout that is cheap on a CPU."""

import torch
from torch import Tensor, nn


def dropout(values: Tensor, rate: float) -> Tensor:
    """Zeroes a share `rate` of the values, and scales the others up.

    On a CPU, torch draws a number for each unit, which is a tenth of a step. One serves eight here.
    """
    if not rate or values.device.type != "cpu":
        return nn.functional.dropout(values, rate)
    draws = torch.empty(-(-values.numel() // 8), dtype=torch.int64).random_(-(2**63), None)
    dropped_of_256 = min(255, round(rate * 256))
    kept = draws.view(torch.uint8)[: values.numel()].view(values.shape).ge_(dropped_of_256)
    return (values * kept.to(values.dtype)).mul_(256 / (256 - dropped_of_256))
