"""The optimisation loop."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path

import torch

from ls_partial_al._config.settings import TrainingSettings
from ls_partial_al._data.fingerprint import fingerprint
from ls_partial_al._data.sentence import Sentence, first_tokens
from ls_partial_al._encoders.gpu_errors import gpu_errors_explained
from ls_partial_al._errors import log
from ls_partial_al._learning.batches import Schedule, endless_epochs
from ls_partial_al._learning.checkpoint import Checkpoint, TrainingState, trainable
from ls_partial_al._learning.model import Model
from ls_partial_al._learning.steps import Stepper
from ls_partial_al._progress import Progress


@dataclass(frozen=True)
class TrainingSource:
    """Sentences to learn from: by their answers alone, or by what a teacher makes of them."""

    sentences: Sequence[Sentence]
    teacher: Model | None = None


@dataclass(frozen=True)
class Run:
    """What surrounds a training: its dev set, its checkpoints and its progress bar."""

    dev: Sequence[Sentence] = ()
    # A folder, which the caller removes once the model is safe.
    checkpoints: Path | None = None
    progress: Progress = field(default_factory=Progress)
    # Whether another training builds on this one, and a kill in that must not undo this.
    feeds_another: bool = False


@gpu_errors_explained()
@torch.enable_grad()
def fit(
    model: Model, sources: Sequence[TrainingSource], schedule: Schedule, run: Run, name: str
) -> Model:
    """Trains the model in place, resuming from a checkpoint of this `name` if there is one."""
    settings = model.settings
    for source in sources:
        # It may have been loaded while the GPU could not be used.
        if source.teacher:
            source.teacher.to(model.encoder.device)
    stepper = Stepper(model)
    checks = settings.check_every if run.dev else 0
    checkpoint, state = None, TrainingState()
    if run.checkpoints:
        identity = fingerprint(
            (name, model.task.schema, settings, schedule),
            (sentence for source in sources for sentence in source.sentences),
        )
        checkpoint = Checkpoint(run.checkpoints / f"{name}.safetensors", identity)
        state = checkpoint.restore(model, stepper.optimizer)
    if state.step:
        log.info("Resuming the training at step %s.", state.step)

    batches = draw_batches(sources, schedule.step_words, settings.seed)
    with run.progress.bar(name, schedule.steps, "step", state.step) as advance:
        for batch, teacher in islice(batches, state.step, schedule.steps):
            rate_factor = _rate_factor(state.step, schedule.steps, settings)
            stepper.step(batch, teacher, state.step, rate_factor)
            state.step += 1
            is_last = state.step == schedule.steps
            if checks and (state.step % checks == 0 or is_last):
                stepper.check()
                if (score := model.score(run.dev)) >= state.best_score:
                    state.best_score = score
                    state.best_weights = {n: w.cpu().clone() for n, w in trainable(model).items()}
            if checkpoint and (run.feeds_another if is_last else checkpoint.is_due()):
                stepper.check()
                checkpoint.save(model, stepper.optimizer, state)
            advance(1)

    stepper.check()
    model.load_state_dict(state.best_weights, strict=False)
    return model.eval()


def draw_batches(
    sources: Sequence[TrainingSource], words: int, seed: int
) -> Iterator[tuple[list[Sentence], Model | None]]:
    """Yields batches without end, each of a source drawn at random, with that source's teacher."""
    streams = [(endless_epochs(s.sentences, f"{seed}/{n}"), s) for n, s in enumerate(sources)]
    rng = random.Random(seed)
    while True:
        sentences, source = rng.choice(streams)
        yield first_tokens(sentences, words), source.teacher


def _rate_factor(step: int, steps: int, settings: TrainingSettings) -> float:
    warm_up = int(settings.warm_up * steps)
    if step < warm_up:
        return (step + 1) / warm_up
    return 1 - (1 - settings.final_rate_factor) * (step - warm_up) / (steps - warm_up)
