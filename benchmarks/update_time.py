"""Seconds from the last answer to questions by an updated model, beside those of a whole round."""

import argparse
import re
import statistics
import subprocess
import sys
import time
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from benchmarks.served_campaign import Served, served
from ls_partial_al._campaign.campaign import SETTINGS_FILE, Campaign
from ls_partial_al._campaign.update_policy import last_choice
from ls_partial_al._config.campaign_file import write_settings
from ls_partial_al._config.settings import preset_settings
from ls_partial_al._data.sentence import Sentence, count_tokens, first_tokens
from ls_partial_al._formats import read_sentences
from ls_partial_al._tasks import TASKS


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("task", choices=TASKS)
    for name in ("train", "dev", "test", "folder"):
        parser.add_argument(name, type=lambda given: Path(given).resolve())
    parser.add_argument("--against", type=Path, help="another checkout, whose round is timed")
    parser.add_argument("--updates", type=int, default=5)
    given = parser.parse_args()
    paths = map(str, (given.train, given.dev, given.test, given.folder))
    command = [sys.executable, "-m", "benchmarks.round_time", given.task, *paths]
    print(said := subprocess.check_output(command, cwd=given.against, text=True), flush=True)
    (whole,) = map(float, re.findall(r"answered tokens: ([\d.]+) s", said))

    _turn_updates_on(given.folder)
    gold, waits = read_sentences(given.train), []
    with served(given.folder) as running:
        # The first answers end the round, and start a training that the others have to share with.
        running.answer_all(gold)
        running.wait_for(lambda: running.has_round(2))
        peak, pause = 0, 10.0
        for _ in range(given.updates):
            # No person answers as fast as the model learns.
            time.sleep(pause)
            pause, memory = _time_update(running, gold)
            waits.append(pause)
            peak = max(peak, memory)
    usual = statistics.median(waits)
    print(f"update: {usual:.1f} s, 1/{whole / usual:.1f} of a round; at most {max(waits):.1f} s")
    print(f"peak memory of web process and worker: {peak / 1e9:.2f} GB")


def _turn_updates_on(folder: Path) -> None:
    with Campaign(folder) as campaign:
        settings = campaign.settings
    usual = preset_settings(settings.schema, "cpu").rounds.update_tokens
    rounds = replace(settings.rounds, update_tokens=usual)
    write_settings(replace(settings, rounds=rounds), folder / SETTINGS_FILE)


def _time_update(running: Served, gold: Sequence[Sentence]) -> tuple[float, int]:
    """Answers as much as an update waits for. Returns the seconds that follow, and the memory."""
    campaign, peak = running.campaign, 0
    by_text = {request.sentence.text: request for request in campaign.open_requests()}
    waiting = (request.sentence for request in by_text.values())
    chosen = first_tokens(waiting, campaign.settings.rounds.update_tokens)
    texts = {sentence.text for sentence in chosen}
    running.answer(gold, [r for r in campaign.open_requests() if r.sentence.text in texts])
    started, answered = time.perf_counter(), campaign.merger.counts()["train_tokens"]

    def has_chosen() -> bool:
        nonlocal peak
        processes = running.server, *running.server.children()
        peak = max(peak, sum(process.memory_info().rss for process in processes))
        return last_choice(campaign).get("tokens") == answered

    running.wait_for(has_chosen)
    spent = time.perf_counter() - started
    print(f"{count_tokens(chosen)} more tokens, {answered:,} in all: {spent:.1f} s", flush=True)
    return spent, peak


if __name__ == "__main__":
    main()
