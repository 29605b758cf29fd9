"""The time of a training step with nested mentions, over that of a flat one on the same batch."""

import argparse
import time
from itertools import islice
from pathlib import Path

from benchmarks.hardware import describe
from ls_partial_al._config.settings import PRESETS, preset_settings
from ls_partial_al._encoders.devices import find_device
from ls_partial_al._formats import read_sentences
from ls_partial_al._learning.model import Model
from ls_partial_al._learning.steps import Stepper
from ls_partial_al._learning.trainer import TrainingSource, draw_batches
from ls_partial_al._tasks import make_task, schema_of


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("train", type=Path)
    parser.add_argument("--preset", choices=PRESETS, default="cpu")
    parser.add_argument("--steps", type=int, default=12)
    arguments = parser.parse_args()
    train, device = read_sentences(arguments.train), find_device("auto")
    tasks = [make_task(schema_of("ner", train, nested=nested)) for nested in (False, True)]
    settings = preset_settings(tasks[0].schema, arguments.preset).training
    steppers, seconds = [Stepper(Model(task, settings)) for task in tasks], [0.0, 0.0]
    # On a CPU, the processor's time leaves out that of other programs.
    clock = time.process_time if device.type == "cpu" else time.perf_counter
    batches = draw_batches([TrainingSource(train)], settings.step_words, seed=0)
    for number, (batch, _) in enumerate(islice(batches, arguments.steps + 1)):
        for n, stepper in enumerate(steppers):
            started = clock()
            stepper.step(batch, None, number, 0.1)
            stepper.check()
            # The first step also sets up the optimiser.
            seconds[n] += (clock() - started) / arguments.steps if number else 0
    flat, nested = seconds
    print(f"{describe(device)}\nflat {flat:.2f} s, nested {nested:.2f} s: {nested / flat:.2f}")


if __name__ == "__main__":
    main()
