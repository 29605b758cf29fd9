"""The latency of `/predict` and the webhook while the worker trains."""

import argparse
import json
import statistics
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from http.client import HTTPConnection
from itertools import cycle
from pathlib import Path
from threading import Event

from benchmarks.served_campaign import Served, seed_settings, served
from ls_partial_al._campaign.campaign import Campaign
from ls_partial_al._campaign.intake import import_sentences
from ls_partial_al._formats import read_sentences
from ls_partial_al._labelstudio.connection import KEY_FIELD
from ls_partial_al._labelstudio.screens import make_screen


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("gold", type=Path, help="labelled entities")
    parser.add_argument("folder", type=Path, help="a new folder")
    parser.add_argument("--clients", type=int, default=20)
    arguments = parser.parse_args()
    gold = read_sentences(arguments.gold)
    settings = seed_settings("ner", gold, seed_tokens=600)
    with Campaign.creating(arguments.folder, settings) as campaign:
        import_sentences(campaign, gold, "pool")
    screen = make_screen(settings.schema)
    config = screen.label_config()

    with served(arguments.folder) as running:
        # Tasks with questions and pre-fills, and then a training on their answers.
        running.answer_all(gold)
        running.wait_for(lambda: running.has_round(1))
        tasks = [
            {"id": n, "data": screen.data(request) | {KEY_FIELD: request.key}}
            for n, request in enumerate(running.campaign.open_requests())
            if request.questions
        ]
        predict = [{"tasks": [task], "project": "1.0", "label_config": config} for task in tasks]
        webhook = [{"action": "ANNOTATION_CREATED", "project": {"id": 1, "label_config": config}}]
        running.answer_all(gold)
        running.wait_for(lambda: _is_training(running))
        with ThreadPoolExecutor(arguments.clients + 1) as pool:
            done = Event()
            hook = pool.submit(_call, running.port, "/webhook", webhook, 0.2, done)
            clients = [
                pool.submit(_call, running.port, "/predict", predict, 0, done)
                for _ in range(arguments.clients)
            ]
            # Clients that never pause take time from the training, which then has no end.
            deadline = time.monotonic() + 60
            running.wait_for(lambda: not _is_training(running) or time.monotonic() > deadline)
            done.set()
    print("| route | calls | median, ms | 95th percentile | slowest |\n|" + " --- |" * 5)
    _row("/predict", [spent for client in clients for spent in client.result()])
    _row("/webhook", hook.result())


def _is_training(running: Served) -> bool:
    return (running.campaign.ledger.notes.get("activity") or {}).get("job") == "training"


def _call(
    port: int, route: str, bodies: Sequence[object], pause: float, done: Event
) -> list[float]:
    times: list[float] = []
    with closing(HTTPConnection("127.0.0.1", port)) as connection:
        for body in cycle([json.dumps(body).encode() for body in bodies]):
            if done.wait(pause):
                break
            started = time.perf_counter()
            connection.request("POST", route, body, {"Content-Type": "application/json"})
            reply = connection.getresponse().read()
            times.append(1000 * (time.perf_counter() - started))
            if (b'"labels"' if route == "/predict" else b'"ok"') not in reply:
                raise RuntimeError(f"{route} answered {reply!r}")
    return times


def _row(route: str, times: Sequence[float]) -> None:
    figures = statistics.median(times), statistics.quantiles(times, n=20)[-1], max(times)
    print(f"| `{route}` | {len(times):,} | {' | '.join(f'{ms:.0f}' for ms in figures)} |")


if __name__ == "__main__":
    main()
