"""Print a table of our speed beside each baseline's, with the preset that suits the device."""

import argparse
import random
from collections.abc import Sequence
from functools import partial
from itertools import islice
from pathlib import Path

import torch

from benchmarks.hardware import describe
from benchmarks.speed.baselines import Baseline
from benchmarks.speed.clock import seconds
from benchmarks.speed.structures import Batches, chain_speeds, structure_seconds, tree_speeds
from ls_partial_al._config.settings import preset_settings
from ls_partial_al._data.sentence import Sentence, count_tokens, first_tokens
from ls_partial_al._encoders.devices import find_device, has_fast_bfloat16
from ls_partial_al._formats import read_sentences
from ls_partial_al._learning.batches import Schedule
from ls_partial_al._learning.model import Model
from ls_partial_al._learning.trainer import Run, TrainingSource, draw_batches, fit
from ls_partial_al._tasks import make_task, schema_of

# The `Trainer` sorts 50 batches by length at a time, so fewer would not be a fair sample.
_STEPS = 50
_POOL_WORDS = {"cpu": 15_000, "cuda": 200_000}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("entities", type=Path, help="a labelled corpus, such as CoNLL-2003")
    parser.add_argument("trees", type=Path, help="a treebank, such as EWT")
    parser.add_argument("--encoder")
    parser.add_argument("--device", default="auto")
    arguments = parser.parse_args()
    device = find_device(arguments.device)
    print(f"{describe(device)}; {torch.get_num_threads()} threads\n")
    print("| words a second | baseline | its | ours | ratio |\n| --- | --- | --- | --- | --- |")

    gold = read_sentences(arguments.entities)
    model, batches, spent = _trained("ner", gold, arguments.encoder, device)
    _against_transformers(model, gold, sum(map(count_tokens, batches)) / spent)
    tags = 2 * len(model.task.schema.labels) + 1
    _row("chain, loss and gradient", "pytorch-crf", *chain_speeds(batches, tags, device))
    shares = {"chain": [part / spent for part in structure_seconds(model, batches)]}

    trees = read_sentences(arguments.trees)
    model, batches, spent = _trained("parse", trees, arguments.encoder, device)
    _row("tree, partition and gradient", "torch-struct", *tree_speeds(batches, device))
    shares["tree"] = [part / spent for part in structure_seconds(model, batches)]

    print(
        "\n| share of a step on answers | structure layer | with its scorer |\n| --- | --- | --- |"
    )
    for name, (alone, with_scorer) in shares.items():
        print(f"| {name} | {alone:.1%} | {with_scorer:.1%} |")


def _trained(
    task_name: str, gold: Sequence[Sentence], encoder: str | None, device: torch.device
) -> tuple[Model, Batches, float]:
    """The model, the batches that it was trained on, and the seconds that those took."""
    schema, preset = schema_of(task_name, gold), "cpu" if device.type == "cpu" else "gpu"
    settings = preset_settings(schema, preset, encoder=encoder, device=str(device)).training
    model, sources, words = (
        Model(make_task(schema), settings),
        [TrainingSource(gold)],
        settings.step_words,
    )
    fit(model, sources, Schedule(2, words), Run(), "warming up")
    spent = seconds(lambda: fit(model, sources, Schedule(_STEPS, words), Run(), "training"))
    drawn = islice(draw_batches(sources, words, settings.seed), _STEPS)
    return model, [batch for batch, _ in drawn], spent


def _against_transformers(model: Model, gold: Sequence[Sentence], ours: float) -> None:
    baseline, device = Baseline(model.task, model.settings, gold), model.encoder.device
    sentences = round(model.settings.step_words * len(gold) / count_tokens(gold))
    tuned = {
        "per_device_train_batch_size": sentences,
        "train_sampling_strategy": "group_by_length",
        "bf16": has_fast_bfloat16(device),
    }
    for name, arguments in (("default", {}), ("tuned", tuned)):
        baseline.training_speed(2, **arguments)
        _row("training", f"`Trainer`, {name}", ours, baseline.training_speed(_STEPS, **arguments))

    shuffled = random.Random(0).sample(gold, len(gold))
    pool = first_tokens((sentence.unlabelled() for sentence in shuffled), _POOL_WORDS[device.type])
    readers = {"pipeline, batch 32": baseline.reader(torch.float32)}
    if has_fast_bfloat16(device):
        readers["the same in bfloat16"] = baseline.reader(torch.bfloat16)
    everyone = model.predict, *readers.values()
    for read in everyone:
        read(pool[:32])
    # In turns, since the speed of a shared machine drifts.
    turns = [[seconds(partial(read, pool[n::3])) for read in everyone] for n in range(3)]
    scoring, *theirs = (count_tokens(pool) / sum(spent) for spent in zip(*turns, strict=True))
    for name, speed in zip(readers, theirs, strict=True):
        _row("scoring", name, scoring, speed)


def _row(job: str, baseline: str, ours: float, theirs: float) -> None:
    print(f"| {job} | {baseline} | {theirs:,.0f} | {ours:,.0f} | {ours / theirs:.2f} |", flush=True)
