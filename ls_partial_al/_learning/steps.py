"""One step of the optimiser."""

from collections.abc import Sequence
from functools import partial

import torch
from torch import Tensor

from ls_partial_al._data.sentence import Sentence, count_tokens
from ls_partial_al._encoders.devices import seeded
from ls_partial_al._errors import UserError
from ls_partial_al._learning.graphs import Graphs
from ls_partial_al._learning.memory import Splitter
from ls_partial_al._learning.model import Model
from ls_partial_al._tensors import without_waiting

# Small gradients vanish in float16, so the loss is scaled up. An overflow halves the scale.
_FLOAT16_SCALE = 2.0**12


class Stepper:
    """Moves a model's weights by Adam, a batch at a time."""

    def __init__(self, model: Model) -> None:
        self._model, self._splitter, self.graphs = model, Splitter(), Graphs(model)
        rate = model.settings.learning_rate
        self._peak_rates = rate, rate * model.settings.head_rate_factor
        groups = [
            [weight for weight in part.parameters() if weight.requires_grad]
            for part in (model.encoder, model.heads)
        ]
        self._weights = [weight for group in groups for weight in group]
        self.optimizer = torch.optim.Adam(
            [{"params": group} for group in groups], betas=(0.9, 0.98), fused=True
        )
        self.loss_scale = _FLOAT16_SCALE if model.encoder.precision == torch.float16 else 1.0
        self._norm = torch.zeros(())

    def step(
        self, batch: Sequence[Sentence], teacher: Model | None, number: int, rate_factor: float
    ) -> None:
        """Learns from the batch's answers, or from what the teacher makes of it."""
        model = self._model
        # Seeded by the step, so that a resumed training drops out the same units.
        with seeded(model.settings.seed * 1_000_003 + number, model.encoder.device):
            self._find_gradients(batch, teacher)
        for group, peak in zip(self.optimizer.param_groups, self._peak_rates, strict=True):
            group["lr"] = peak * rate_factor
        self.optimizer.step()
        self.optimizer.zero_grad()

    def check(self) -> None:
        """Refuses a training that has diverged. Call it before the weights are used or stored."""
        if not self._norm.isfinite():
            raise UserError(
                "the training diverged: its loss is not a number.", "Lower the learning rate."
            )

    def _find_gradients(self, batch: Sequence[Sentence], teacher: Model | None) -> None:
        """Sets the gradients of the batch's loss per word, clipped."""
        with without_waiting():
            is_replayed = self.graphs.replay(batch, teacher, self.loss_scale)
            if not is_replayed:
                self._splitter.run(batch, partial(self._backward, teacher))
        self._norm = self._clip()
        # There no second try could help, and NaN weights stay so until `check` finds them.
        if (is_replayed and self.loss_scale == 1) or self._norm.isfinite():
            return None
        # A tree's sum was inexact, or float16 overflowed.
        while True:
            self._splitter.run(batch, partial(self._backward, teacher))
            self._norm = self._clip()
            if self.loss_scale == 1 or self._norm.isfinite():
                return self.check()
            self.loss_scale /= 2

    def _backward(self, teacher: Model | None, pieces: list[list[Sentence]]) -> None:
        model, words = self._model.train(), sum(map(count_tokens, pieces))
        self.optimizer.zero_grad()
        for piece in pieces:
            (model.loss(piece, teacher) / (words / self.loss_scale)).backward()

    def _clip(self) -> Tensor:
        """Undoes the loss's scale, and cuts the gradients' norm to 1. Returns what it was."""
        gradients = [weight.grad for weight in self._weights if weight.grad is not None]
        norm: Tensor = torch.stack(torch._foreach_norm(gradients)).norm() / self.loss_scale
        torch._foreach_mul_(gradients, (1 / (norm + 1e-6)).clamp(max=1) / self.loss_scale)
        return norm
