"""Our training and scoring beside transformers'."""

import random
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import islice

import torch

from benchmarks.speed.baselines import Baseline
from benchmarks.speed.clock import seconds
from ls_partial_al._config.settings import preset_settings
from ls_partial_al._data.sentence import Sentence, count_tokens, first_tokens
from ls_partial_al._encoders.devices import has_fast_bfloat16
from ls_partial_al._learning.batches import Schedule
from ls_partial_al._learning.model import Model
from ls_partial_al._learning.trainer import Run, TrainingSource, draw_batches, fit
from ls_partial_al._tasks import make_task, schema_of

# The `Trainer` sorts 50 batches by length at a time, so fewer would not be a fair sample.
_STEPS = 50
_POOL_WORDS = {"cpu": 15_000, "cuda": 200_000}

# On a GPU as many as a round has, since each training records its graphs anew.
_OWN_STEPS = {"cpu": _STEPS, "cuda": 400}
# The job, the baseline, and the words a second of ours and of that.
Speeds = tuple[str, str, float, float]


def trained(
    task_name: str, gold: Sequence[Sentence], encoder: str | None, device: torch.device
) -> tuple[Model, list[list[Sentence]], float]:
    """The model, the batches that it was trained on, and the seconds that those took."""
    schema, preset = schema_of(task_name, gold), "cpu" if device.type == "cpu" else "gpu"
    settings = preset_settings(schema, preset, encoder=encoder, device=str(device)).training
    model, sources, words = (
        Model(make_task(schema), settings),
        [TrainingSource(gold)],
        settings.step_words,
    )
    steps = _OWN_STEPS[device.type]
    fit(model, sources, Schedule(2, words), Run(), "warming up")
    spent = seconds(lambda: fit(model, sources, Schedule(steps, words), Run(), "training"))
    drawn = islice(draw_batches(sources, words, settings.seed), steps)
    return model, [batch for batch, _ in drawn], spent


def against_transformers(model: Model, gold: Sequence[Sentence], ours: float) -> Iterator[Speeds]:
    baseline, device = Baseline(model.task, model.settings, gold), model.encoder.device
    sentences = round(model.settings.step_words * len(gold) / count_tokens(gold))
    tuned = {
        "per_device_train_batch_size": sentences,
        "train_sampling_strategy": "group_by_length",
        "bf16": has_fast_bfloat16(device),
    }
    for name, arguments in (("default", {}), ("tuned", tuned)):
        baseline.training_speed(2, **arguments)
        yield "training", f"`Trainer`, {name}", ours, baseline.training_speed(_STEPS, **arguments)
    yield from against_pipeline(model, gold, baseline)


def against_pipeline(
    model: Model, gold: Sequence[Sentence], baseline: Baseline
) -> Iterator[Speeds]:
    device = model.encoder.device
    shuffled = random.Random(0).sample(gold, len(gold))
    pool = first_tokens((sentence.unlabelled() for sentence in shuffled), _POOL_WORDS[device.type])
    readers = {"pipeline, batch 32": baseline.reader(torch.float32)}
    if has_fast_bfloat16(device):
        readers["the same in bfloat16"] = baseline.reader(torch.bfloat16)
    everyone: list[Callable[[list[Sentence]], object]] = [partial(model.predict, rough=True)]
    everyone += readers.values()
    for read in everyone:
        read(pool[:32])
    # In turns, since the speed of a shared machine drifts.
    turns = [[seconds(partial(read, pool[n::3])) for read in everyone] for n in range(3)]
    scoring, *theirs = (count_tokens(pool) / sum(spent) for spent in zip(*turns, strict=True))
    for name, speed in zip(readers, theirs, strict=True):
        yield "scoring", name, scoring, speed
