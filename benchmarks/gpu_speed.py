"""The checks of a GPU's speed, as rows of `gpu_check`'s table."""

import random
import warnings
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from unittest.mock import patch

import torch

from benchmarks.speed.clock import seconds
from ls_partial_al._campaign.campaign import Campaign
from ls_partial_al._campaign.intake import import_sentences
from ls_partial_al._campaign.loop import Loop
from ls_partial_al._config.settings import Settings, preset_settings
from ls_partial_al._data.sentence import count_tokens, first_tokens
from ls_partial_al._demo.sample import sample_sentences
from ls_partial_al._encoders import words
from ls_partial_al._formats import read_sentences
from ls_partial_al._learning.batches import Schedule
from ls_partial_al._learning.model import Model
from ls_partial_al._learning.steps import Stepper
from ls_partial_al._learning.trainer import Run, TrainingSource, fit
from ls_partial_al._research.simulation.annotator import Annotator
from ls_partial_al._research.simulation.plan import Conditions
from ls_partial_al._tasks import make_task, schema_of

# The check, what was found, what is wanted, and whether that holds.
Row = tuple[str, str, str, bool]
_TIMES_AS_FAST = {"`Trainer`, default": 15, "pipeline, batch 32": 20}
_ROUND_SECONDS, _ROUND_F1 = 5, 91


def waits(settings: Settings) -> Iterator[Row]:
    """Counts the waits that PyTorch reports, on 1,000 words."""
    model = Model(make_task(settings.schema), settings.training)
    stepper, batch = Stepper(model), first_tokens(sample_sentences(settings.schema.task), 1000)
    for check, least, most, work in (
        ("waits in a step", 0, 3, lambda: stepper.step(batch, None, 0, 1.0)),
        # Its results have to come back, so 0 would mean that nothing is counted.
        ("waits in a scored batch", 1, 5, lambda: model.predict(batch)),
    ):
        work()
        count = _count_waits(work)
        yield check, str(count), f"{least} to {most}", least <= count <= most


def _count_waits(work: Callable[[], object]) -> int:
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        torch.cuda.set_sync_debug_mode("warn")
        try:
            work()
        finally:
            torch.cuda.set_sync_debug_mode("default")
    return sum("called a synchronizing" in str(each.message) for each in caught)


def shortcuts(settings: Settings) -> Iterator[Row]:
    """Trains without graphs, with them, and in float16 as an older card does."""
    task, gold = make_task(settings.schema), sample_sentences(settings.schema.task)[:100]

    def train(cuda_graphs: bool) -> tuple[float, bool, torch.dtype]:
        model = Model(task, replace(settings.training, cuda_graphs=cuda_graphs))
        schedule = Schedule(settings.training.steps, settings.training.step_words)
        with patch.object(Model, "loss", autospec=True, side_effect=Model.loss) as plain:
            fit(model, [TrainingSource(gold)], schedule, Run(), "training")
        return model.score(gold), plain.call_count < schedule.steps / 2, model.encoder.precision

    least = train(cuda_graphs=False)[0] - 3
    wanted = f"{least:.1f}, 3 under the plain step's"
    score, is_replayed, _ = train(cuda_graphs=True)
    found = f"{score:.1f}" if is_replayed else "not used"
    yield "score with CUDA graphs", found, wanted, is_replayed and score >= least
    with (
        patch.object(words, "has_fast_bfloat16", lambda _: False),
        patch.object(words, "has_only_float16", lambda _: True),
    ):
        score, _, precision = train(cuda_graphs=True)
    is_used = precision == torch.float16
    found = f"{score:.1f}" if is_used else "not used"
    yield "score in float16", found, wanted, is_used and score >= least


def speeds(train: Path, encoder: str | None, device: torch.device) -> Iterator[Row]:
    """Training and scoring beside transformers' defaults."""
    # The `Trainer` needs a package that the other checks do without.
    from benchmarks.speed.comparison import against_transformers, trained

    model, batches, spent = trained("ner", gold := read_sentences(train), encoder, device)
    speed = sum(map(count_tokens, batches)) / spent
    for job, baseline, ours, theirs in against_transformers(model, gold, speed):
        found = f"{ours / theirs:.1f} times: {ours:,.0f} and {theirs:,.0f} words a second"
        least = _TIMES_AS_FAST.get(baseline, 1)
        yield f"{job} against {baseline}", found, f"{least} times", ours / theirs >= least


def round_time(
    paths: Sequence[Path], encoder: str | None, device: torch.device, folder: Path
) -> Iterator[Row]:
    """Times the round after a simulated annotator has read five of 4,000 tokens."""
    train, dev, test = map(read_sentences, paths)
    given = preset_settings(schema_of("ner", train), "gpu", encoder=encoder, device=str(device))
    rounds = replace(given.rounds, seed_tokens=4000, batch_tokens=4000, dev_share=0.0)
    with Campaign.creating(folder, replace(given, rounds=rounds)) as campaign:
        sample = first_tokens(random.Random(0).sample(dev, len(dev)), rounds.dev_tokens)
        import_sentences(campaign, [replace(each, extra={}) for each in sample], "dev")
        import_sentences(campaign, train, "pool")
        loop, annotator = Loop(campaign), Annotator(campaign, train, Conditions())
        loop.select()
        for number in range(5):
            annotator.answer(number)
            training, choosing = seconds(loop.retrain), seconds(loop.select)
        spent, teacher = training + choosing, loop.teacher()
        found = f"{spent:.1f}, of which {choosing:.1f} to score the pool and choose"
        yield "seconds of a round", found, f"at most {_ROUND_SECONDS}", spent <= _ROUND_SECONDS
        score = loop.model(teacher).score(test) if teacher else 0.0
        yield "its test F1", f"{score:.2f}", str(_ROUND_F1), score >= _ROUND_F1
