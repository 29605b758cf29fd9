"""Seconds from the last answer to the next questions, the worker's memory, and the test score."""

import argparse
import subprocess
import sys
import time
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import islice
from pathlib import Path

from benchmarks.hardware import describe
from benchmarks.served_campaign import Served, crossed, sample, seed_settings, served
from ls_partial_al._campaign.campaign import Campaign
from ls_partial_al._campaign.intake import import_sentences
from ls_partial_al._campaign.queue import drawn_at_random, in_full, open_round, selectable_roles
from ls_partial_al._data.sentence import Sentence, count_tokens, first_tokens
from ls_partial_al._encoders.devices import find_device
from ls_partial_al._formats import read_sentences
from ls_partial_al._learning.store import load_model
from ls_partial_al._ledger.history import Round
from ls_partial_al._tasks import TASKS


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("task", choices=TASKS)
    for name in ("train", "dev", "test", "folder"):
        parser.add_argument(name, type=Path)
    parser.add_argument("--tokens", type=int, default=20_000, help="answered in all")
    parser.add_argument(
        "--rounds", type=int, default=1, help="that they are answered in; the seed is the first"
    )
    parser.add_argument("--add", type=int, default=0, help="made-up sentences for the pool")
    parser.add_argument("--self-train", action="store_true", help="weigh the worker through it too")
    parser.add_argument("--import-only", action="store_true")
    arguments = parser.parse_args()
    if arguments.add and arguments.rounds > 1:
        parser.error("made-up sentences have no gold to answer from, so --add takes one round")
    tokens = arguments.tokens // arguments.rounds
    gold, folder = read_sentences(arguments.train), arguments.folder
    settings = seed_settings(arguments.task, gold, tokens)
    if not arguments.self_train:
        settings = replace(settings, training=replace(settings.training, self_training="off"))
    print(describe(find_device("auto")))

    with Campaign.creating(folder, settings) as campaign:
        dev = sample(read_sentences(arguments.dev), settings.rounds.dev_tokens)
        import_sentences(campaign, dev, "dev")
        import_sentences(campaign, gold, "pool")
        # Before the made-up sentences come, which no one could answer.
        seed = first_tokens(drawn_at_random(campaign, selectable_roles(campaign)), tokens)
        open_round(campaign, Round(0), in_full(campaign, seed, "random"))
        if arguments.add:
            _add_sentences(folder, gold, arguments.add)
        print(f"pool: {campaign.ledger.texts.sizes().texts:,} sentences", flush=True)
    if arguments.import_only:
        return

    with served(folder) as running:
        for number in range(1, arguments.rounds):
            running.answer_all(gold)
            running.wait_for(partial(running.has_round, number))
        teacher = _time_round(running, gold, arguments.rounds)
    model = load_model(campaign.model_folder(teacher), "auto")
    print(f"test score: {model.score(read_sentences(arguments.test)):.2f}")


def _add_sentences(folder: Path, gold: Sequence[Sentence], count: int) -> None:
    path = folder / "made-up.txt"
    with path.open("w", encoding="utf-8") as file:
        file.writelines(f"{text}\n" for text in islice(crossed(gold), count))
    started = time.perf_counter()
    command = [sys.executable, "-m", "ls_partial_al", "import", folder, path, "--from=text"]
    subprocess.run(list(map(str, command)), check=True, stdout=sys.stderr)
    print(f"import of {count:,} sentences: {time.perf_counter() - started:.1f} s")


def _time_round(running: Served, gold: Sequence[Sentence], number: int) -> int:
    """Returns the version of the model that chose the questions."""
    ledger, peak = running.campaign.ledger, 0

    def weighing(is_done: object) -> object:
        nonlocal peak
        peak = max(peak, sum(child.memory_info().rss for child in running.server.children()))
        return is_done

    if number == 1:
        # In a campaign the worker has long been up. Here it is once it uses no more time.
        running.wait_for(running.server.children)
        (worker,) = running.server.children()
        running.wait_for(lambda: worker.cpu_percent(interval=2) < 10)
    running.answer_all(gold)
    started = time.perf_counter()
    running.wait_for(lambda: weighing(running.has_round(number)))
    spent, answered = time.perf_counter() - started, running.campaign.merger.answers().train
    teacher = ledger.models.latest_teacher()
    assert teacher
    print(
        f"round on {count_tokens(answered):,} answered tokens: {spent:.1f} s, "
        f"of which training {teacher.seconds} s"
    )

    if running.campaign.settings.training.self_training != "off":
        running.wait_for(lambda: weighing(ledger.models.student_of(teacher)))
    print(f"worker's peak memory: {peak / 1e9:.2f} GB", flush=True)
    return teacher.version


if __name__ == "__main__":
    main()
