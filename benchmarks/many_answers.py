"""Times `status`, `/status` and `/metrics` as answers grow, and answers during an import.

The pool is made of halves of a corpus's sentences. This process stands in for the worker: it stores
a simulated annotator's answers and tends the queue, and trains nothing.
"""

import argparse
import shutil
import statistics
import subprocess
import sys
import time
import urllib.request
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from itertools import islice
from pathlib import Path

import psutil

from benchmarks.served_campaign import crossed, served
from ls_partial_al._campaign.campaign import Campaign
from ls_partial_al._campaign.intake import import_sentences
from ls_partial_al._campaign.queue import tend_queue
from ls_partial_al._campaign.rounds import open_seed
from ls_partial_al._campaign.signals import process_lock
from ls_partial_al._config.settings import Schema, preset_settings
from ls_partial_al._data.request import Answer, Request
from ls_partial_al._data.sentence import Span
from ls_partial_al._formats import read_sentences

_COMMAND = [sys.executable, "-m", "ls_partial_al"]
_FEW, _MANY, _REPEATS = 5000, 50_000, 9


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("folder", type=Path, help="a new folder")
    parser.add_argument("--pool", type=int, default=200_000)
    arguments = parser.parse_args()
    gold, folder = read_sentences(arguments.corpus), arguments.folder
    settings = preset_settings(Schema("ner", ("NAME",)), "cpu")
    with Campaign.creating(folder / "empty", settings):
        pass
    with Campaign.creating(folder / "many", settings) as campaign:
        import_sentences(campaign, gold[:2000], "pool")
        open_seed(campaign, "it is the seed")
        lines = (f"{text}\n" for text in islice(crossed(gold), arguments.pool))
        (folder / "pool.txt").write_text("".join(lines), encoding="utf-8")
        with process_lock(campaign.folder, "worker"):
            _answer_during_import(campaign, folder / "pool.txt")
        _answer_up_to(campaign, _FEW)
        campaign.ledger.database.run("PRAGMA wal_checkpoint(TRUNCATE)")
        shutil.copytree(folder / "many", folder / "few")
        _answer_up_to(campaign, _MANY)
        print(f"pool: {campaign.ledger.texts.sizes().texts:,} sentences")
    _compare(folder)


def _answer(campaign: Campaign, request: Request) -> None:
    """Marks the capitalised words, and takes a while that grows with the length."""
    sentence = request.sentence
    names = (Span(*token, "NAME") for token in sentence.tokens if sentence.text[token[0]].isupper())
    said, seconds = replace(sentence, spans=tuple(names)), 2.0 + len(sentence.tokens) / 3
    campaign.submit(Answer(request.key, said, None, "simulated", time.time(), seconds), request)


def _answer_during_import(campaign: Campaign, pool: Path) -> None:
    command = [*_COMMAND, "import", str(campaign.folder), str(pool), "--from=text"]
    began, waits, least_open = time.perf_counter(), [], len(campaign.open_requests())
    with subprocess.Popen(command, stdout=sys.stderr) as importing:
        while importing.poll() is None:
            started = time.perf_counter()
            _answer(campaign, campaign.open_requests()[0])
            tend_queue(campaign)
            waits.append(time.perf_counter() - started)
            least_open = min(least_open, len(campaign.open_requests()))
            time.sleep(0.3)
    if importing.returncode:
        sys.exit("The import failed.")
    print(
        f"import: {time.perf_counter() - began:.0f} s, with {len(waits)} answers meanwhile. An "
        f"answer and its top-up: median {statistics.median(waits):.2f} s, most {max(waits):.2f} s. "
        f"Fewest open requests: {least_open}.",
        flush=True,
    )


def _answer_up_to(campaign: Campaign, answers: int) -> None:
    while (missing := answers - campaign.merger.counts()["answers"]) > 0:
        with campaign.ledger.transaction():
            for request in islice(_requests(campaign), min(missing, 2000)):
                _answer(campaign, request)
    tend_queue(campaign)


def _requests(campaign: Campaign) -> Iterator[Request]:
    while True:
        yield from campaign.open_requests()
        tend_queue(campaign)


def _compare(folder: Path) -> None:
    def command(name: str) -> tuple[float, float]:
        run = [*_COMMAND, "status", str(folder / name), "--json"]
        return _timed(
            psutil.Process(), partial(subprocess.run, run, check=True, capture_output=True)
        )

    start_up = statistics.median(command("empty")[1] for _ in range(_REPEATS))
    _report("status", [partial(command, name) for name in ("few", "many")], start_up)
    with ExitStack() as stack:
        servers = []
        for name in ("few", "many"):
            stack.enter_context(process_lock(folder / name, "worker"))
            servers.append(stack.enter_context(served(folder / name)))
        for running in servers:
            running.wait_for(partial(_responds, running.port))
        for route in ("/status", "/metrics"):
            _report(
                route, [partial(_timed, s.server, partial(_get, s.port, route)) for s in servers]
            )


def _get(port: int, route: str) -> bytes:
    # Without this header /metrics answers {}, and counts nothing.
    call = urllib.request.Request(f"http://127.0.0.1:{port}{route}", None, {"Accept": "text/plain"})
    with urllib.request.urlopen(call) as response:
        return bytes(response.read())


def _responds(port: int) -> bool:
    try:
        return bool(_get(port, "/metrics"))
    except OSError:
        return False


def _timed(process: psutil.Process, call: Callable[[], object]) -> tuple[float, float]:
    """The seconds that the call takes, and the CPU seconds of the process and its children."""
    cpu, started = sum(process.cpu_times()[:4]), time.perf_counter()
    call()
    return time.perf_counter() - started, sum(process.cpu_times()[:4]) - cpu


def _report(
    name: str, calls: Sequence[Callable[[], tuple[float, float]]], start_up: float = 0
) -> None:
    # In turns, so that both meet the same load on the machine.
    few, many = zip(*([call() for call in calls] for _ in range(_REPEATS)), strict=True)
    at_few, at_many = (statistics.median(wall for wall, _ in runs) for runs in (few, many))
    cpu = statistics.median(cpu for _, cpu in many) - start_up
    print(
        f"{name}: {at_few:.3f} s at {_FEW:,} answers, {at_many:.3f} s at {_MANY:,}; ratio "
        f"{at_many / at_few:.2f}; CPU beyond start-up {cpu:.2f} s",
        flush=True,
    )


if __name__ == "__main__":
    main()
