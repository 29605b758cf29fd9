"""The optimisation loop."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import islice
from pathlib import Path

import torch

from ls_partial_al._config.settings import TrainingSettings
from ls_partial_al._data.fingerprint import fingerprint
from ls_partial_al._data.sentence import Sentence, count_tokens, first_tokens
from ls_partial_al._encoders.devices import seeded
from ls_partial_al._encoders.gpu_errors import gpu_errors_explained
from ls_partial_al._errors import UserError
from ls_partial_al._learning.batches import Schedule, endless_epochs
from ls_partial_al._learning.checkpoint import Checkpoint, TrainingState, trainable
from ls_partial_al._learning.memory import Splitter
from ls_partial_al._learning.model import Model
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
    optimizer, splitter = _optimizer(model), Splitter()
    peak_rates = [group["lr"] for group in optimizer.param_groups]
    checks = settings.check_every if run.dev else 0
    checkpoint, state = None, TrainingState()
    if run.checkpoints:
        identity = fingerprint(
            (name, model.task.schema, settings, schedule),
            (sentence for source in sources for sentence in source.sentences),
        )
        checkpoint = Checkpoint(run.checkpoints / f"{name}.safetensors", identity)
        state = checkpoint.restore(model, optimizer)

    batches = draw_batches(sources, schedule.step_words, settings.seed)
    with run.progress.bar(name, schedule.steps, "step", state.step) as advance:
        for batch, teacher in islice(batches, state.step, schedule.steps):
            for group, peak in zip(optimizer.param_groups, peak_rates, strict=True):
                group["lr"] = peak * _rate_factor(state.step, schedule.steps, settings)
            # Seeded by the step, so that a resumed training drops out the same units.
            with seeded(settings.seed * 1_000_003 + state.step, model.encoder.device):
                splitter.run(batch, partial(_find_gradients, model, teacher))
            optimizer.step()
            state.step += 1
            is_last = state.step == schedule.steps
            due = checks and (state.step % checks == 0 or is_last)
            if due and (score := model.score(run.dev)) >= state.best_score:
                state.best_score = score
                state.best_weights = {n: w.cpu().clone() for n, w in trainable(model).items()}
            if checkpoint and (run.feeds_another if is_last else checkpoint.is_due()):
                checkpoint.save(model, optimizer, state)
            advance(1)

    optimizer.zero_grad()
    model.load_state_dict(state.best_weights, strict=False)
    return model.eval()


def _find_gradients(model: Model, teacher: Model | None, pieces: list[list[Sentence]]) -> None:
    """Sets the gradients of a batch's loss per word, clipped. The batch comes in pieces."""
    model.train().zero_grad()
    words = sum(map(count_tokens, pieces))
    for piece in pieces:
        loss = model.distillation_loss(piece, teacher) if teacher else model.likelihood_loss(piece)
        (loss / words).backward()
    if not torch.nn.utils.clip_grad_norm_(model.parameters(), 1.0, foreach=True).isfinite():
        raise UserError(
            "the training diverged: its loss is not a number.", "Lower the learning rate."
        )


def draw_batches(
    sources: Sequence[TrainingSource], words: int, seed: int
) -> Iterator[tuple[list[Sentence], Model | None]]:
    """Yields batches without end, each of a source drawn at random, with that source's teacher."""
    streams = [(endless_epochs(s.sentences, f"{seed}/{n}"), s) for n, s in enumerate(sources)]
    rng = random.Random(seed)
    while True:
        sentences, source = rng.choice(streams)
        yield first_tokens(sentences, words), source.teacher


def _optimizer(model: Model) -> torch.optim.Optimizer:
    rate = model.settings.learning_rate
    groups = [
        {"params": [p for p in model.encoder.parameters() if p.requires_grad], "lr": rate},
        {"params": list(model.heads.parameters()), "lr": rate * model.settings.head_rate_factor},
    ]
    return torch.optim.Adam(groups, betas=(0.9, 0.98), fused=True)


def _rate_factor(step: int, steps: int, settings: TrainingSettings) -> float:
    warm_up = int(settings.warm_up * steps)
    if step < warm_up:
        return (step + 1) / warm_up
    return 1 - (1 - settings.final_rate_factor) * (step - warm_up) / (steps - warm_up)
