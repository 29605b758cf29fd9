"""Test scores of the `gpu` and `paper` presets from random sentences. It takes a GPU."""

import argparse
import random
import statistics
from pathlib import Path

from benchmarks.hardware import describe
from ls_partial_al._config.settings import PRESETS, preset_settings
from ls_partial_al._data.sentence import first_tokens
from ls_partial_al._encoders.devices import find_device
from ls_partial_al._formats import read_sentences
from ls_partial_al._learning.recipes import train_teacher
from ls_partial_al._learning.trainer import Run
from ls_partial_al._tasks import make_task, schema_of


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("train", "dev", "test"):
        parser.add_argument(name, type=Path)
    parser.add_argument("--presets", nargs="+", choices=PRESETS, default=["gpu", "paper"])
    parser.add_argument("--tokens", nargs="+", type=int, default=[4000, 20_000])
    parser.add_argument("--seeds", type=int, default=3)
    arguments = parser.parse_args()
    train, dev, test = map(read_sentences, (arguments.train, arguments.dev, arguments.test))
    task = make_task(schema_of("ner", train))
    print(f"{describe(find_device('auto'))}\n\n| tokens | preset | mean | by seed |")
    print("| --- | --- | --- | --- |")
    for tokens in arguments.tokens:
        for preset in arguments.presets:
            scores = []
            for seed in range(arguments.seeds):
                rng, settings = (
                    random.Random(seed),
                    preset_settings(task.schema, preset, seed=seed),
                )
                answered = first_tokens(rng.sample(train, len(train)), tokens)
                run = Run(first_tokens(rng.sample(dev, len(dev)), settings.rounds.dev_tokens))
                scores.append(train_teacher(task, settings.training, answered, run).score(test))
            each = ", ".join(f"{score:.2f}" for score in scores)
            print(
                f"| {tokens:,} | `{preset}` | {statistics.mean(scores):.2f} | {each} |", flush=True
            )


if __name__ == "__main__":
    main()
