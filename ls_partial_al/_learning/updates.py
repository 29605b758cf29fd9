"""A trained model that goes on learning, a few steps for each few answers.

Three things keep it as good as a model trained afresh: old answers are replayed in every batch,
one Adam serves all updates, and the weights that predict are a running average.
"""

import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import torch

from ls_partial_al._data.sentence import Sentence, count_tokens, first_tokens
from ls_partial_al._encoders.gpu_errors import gpu_errors_explained
from ls_partial_al._learning.batches import endless_epochs, update_schedule
from ls_partial_al._learning.checkpoint import Checkpoint, trainable
from ls_partial_al._learning.model import Model
from ls_partial_al._learning.steps import Stepper
from ls_partial_al._progress import Progress

# Of a training's peak rate.
_RATE_FACTOR = 1 / 3
# A new Adam's first steps are as large for noise as for signal.
_WARM_UP_STEPS = 4
# The share of each step's weights in the average.
_AVERAGING = 0.1
# Times the usual work on a new word. With less, these tasks fall behind a fresh training.
_WORK_FACTORS = {"parse": 2}


class Updater:
    """Updates a model in place. Between updates the model holds the averaged weights."""

    @gpu_errors_explained()
    def __init__(self, model: Model, checkpoint: Checkpoint) -> None:
        """Takes up the updates in the checkpoint, if it has any for this model."""
        self.model, self._checkpoint, self._stepper = model, checkpoint, Stepper(model)
        self._state = state = checkpoint.restore(model, self._stepper.optimizer)
        averaged, device = state.best_weights or trainable(model), model.encoder.device
        state.best_weights = {name: w.to(device, copy=True) for name, w in averaged.items()}
        self._swap()

    @property
    def last_answer(self) -> int:
        """The number that the last update was given, or 0."""
        return self._state.last_answer

    @gpu_errors_explained()
    @torch.enable_grad()
    def learn(
        self, new: Sequence[Sentence], old: Sequence[Sentence], last_answer: int, progress: Progress
    ) -> None:
        """Learns from batches that are half new answers and half old ones."""
        state, settings = self._state, self.model.settings
        work_factor = _WORK_FACTORS.get(self.model.task.schema.task, 1)
        schedule = update_schedule(settings, work_factor * count_tokens(new))
        streams = [endless_epochs(s, f"{settings.seed}/{state.step}") for s in (new, old) if s]
        with self._unaveraged(), progress.bar("updating", schedule.steps, "step") as advance:
            for _ in range(schedule.steps):
                words = math.ceil(schedule.step_words / len(streams))
                batch = [each for stream in streams for each in first_tokens(stream, words)]
                state.step += 1
                rate_factor = _RATE_FACTOR * min(1, state.step / _WARM_UP_STEPS)
                self._stepper.step(batch, None, state.step, rate_factor)
                for name, weight in trainable(self.model).items():
                    state.best_weights[name].lerp_(weight, _AVERAGING)
                advance(1)
            self._stepper.check()
        state.last_answer = last_answer

    @gpu_errors_explained()
    def save(self) -> None:
        """Stores all that the next update needs."""
        with self._unaveraged():
            self._checkpoint.save(self.model, self._stepper.optimizer, self._state)

    @contextmanager
    def _unaveraged(self) -> Iterator[None]:
        self._swap()
        try:
            yield
        finally:
            self._swap()
            self.model.eval()

    def _swap(self) -> None:
        """Exchanges the model's weights for those that are kept aside."""
        aside = self._state.best_weights
        for name, weight in self.model.named_parameters():
            if name in aside:
                weight.data, aside[name] = aside[name], weight.data
