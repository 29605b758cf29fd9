"""A team works on in a real Label Studio while the backend is killed and webhooks are lost.

At the end the ledger must hold exactly the annotations of Label Studio's export. This makes a
project and five accounts, so use a Label Studio that is there for tests.

LABEL_STUDIO_API_KEY=... python -m benchmarks.fault_run URL CORPUS OUT
"""

import argparse
import json
import random
import sqlite3
import subprocess
import sys
import threading
import time
from collections import Counter
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import httpx
import psutil

from benchmarks.team import Member, unreliable
from ls_partial_al._campaign.campaign import LEDGER_FILE, Campaign
from ls_partial_al._campaign.intake import import_sentences
from ls_partial_al._config.settings import Settings, preset_settings
from ls_partial_al._data.sentence import Sentence
from ls_partial_al._formats import stream_sentences
from ls_partial_al._labelstudio.addresses import free_port
from ls_partial_al._labelstudio.client import Studio
from ls_partial_al._labelstudio.connection import KEY_FIELD, key_from_environment
from ls_partial_al._reporting.status import status
from ls_partial_al._server.connect import connect
from ls_partial_al._tasks import schema_of

_PATIENCE_SECONDS = 300


class _Server:
    def __init__(self, folder: Path) -> None:
        self._folder, self.port = folder, free_port()
        self._start()

    def _start(self) -> None:
        command = [
            sys.executable,
            "-m",
            "ls_partial_al",
            "serve",
            self._folder,
            f"--port={self.port}",
        ]
        self._process = psutil.Popen(command, stdin=subprocess.DEVNULL, stdout=sys.stderr)

    def wait_until_up(self) -> None:
        while not self._process.children():
            if self._process.poll() is not None:
                raise RuntimeError("The server has ended by itself.")
            time.sleep(0.2)

    def kill(self, victim: str) -> None:
        self.wait_until_up()
        for worker in self._process.children() if victim != "server" else ():
            with suppress(psutil.NoSuchProcess):
                worker.kill()
        if victim != "worker":
            self._process.kill()
            self._process.wait()
            self._start()

    def stop(self) -> None:
        self._process.terminate()
        self._process.wait()


def fault_run(
    url: str,
    folder: Path,
    settings: Settings,
    gold: Sequence[Sentence],
    annotations: int,
    kills: int,
) -> dict[str, Any]:
    with Campaign.creating(
        folder, replace(settings, rounds=replace(settings.rounds, overlap_share=0.1))
    ) as new:
        import_sentences(new, gold, "pool")
    server, webhooks, studio = (
        _Server(folder),
        dict[str, int](),
        Studio(url, key_from_environment()),
    )
    try:
        with unreliable(f"http://127.0.0.1:{server.port}", 0.2, webhooks) as address:
            server.wait_until_up()
            project = connect(folder, studio, None, address).project_id
            by_text = {sentence.text: sentence for sentence in reversed(gold)}
            team = [Member(url, project, by_text, seed) for seed in range(5)]
            victims = _work(team, server, annotations, kills)
            deadline = time.monotonic() + _PATIENCE_SECONDS
            while (found := _compare(folder, url, project))[
                "differing"
            ] and time.monotonic() < deadline:
                time.sleep(2)
        with Campaign(folder) as campaign:
            facts = {
                name: status(campaign)[name] for name in ("round", "model_version", "last_error")
            }
    finally:
        server.stop()
    return found | facts | {"kills": victims, "webhooks": webhooks}


def _work(team: Sequence[Member], server: _Server, annotations: int, kills: int) -> Counter[str]:
    rng, made, stop = random.Random(0), list[float](), threading.Event()

    def work(member: Member) -> None:
        while len(made) < annotations and not stop.is_set():
            if member.annotate_next():
                made.append(time.monotonic())
                member.think_again()
            else:
                time.sleep(1)

    victims, started = Counter[str](), time.monotonic()
    with ThreadPoolExecutor(len(team)) as pool:
        jobs = [pool.submit(work, member) for member in team]
        try:
            for moment in (*sorted(rng.sample(range(1, annotations), kills)), annotations):
                while len(made) < moment and not all(job.done() for job in jobs):
                    if time.monotonic() - max([started, *made[-1:]]) > _PATIENCE_SECONDS:
                        raise RuntimeError(f"The queue has run dry after {len(made)} annotations.")
                    time.sleep(0.05)
                if moment < annotations:
                    time.sleep(rng.random())
                    victims[victim := ("worker", "server", "both")[victims.total() % 3]] += 1
                    server.kill(victim)
        finally:
            stop.set()
        for job in jobs:
            job.result()
    return victims


def _compare(folder: Path, url: str, project: int) -> dict[str, int]:
    query = {"exportType": "JSON", "download_all_tasks": "true"}
    headers = {"Authorization": f"Token {key_from_environment()}"}
    reply = httpx.get(
        f"{url}/api/projects/{project}/export", params=query, headers=headers, timeout=300
    )
    tasks = reply.raise_for_status().json()
    theirs = Counter(
        (
            f"{task['id']}/{each['id']}",
            task["data"][KEY_FIELD],
            json.dumps(each["result"], sort_keys=True),
        )
        for task in tasks
        for each in task["annotations"]
    )
    # Straight from the table, so that the check does not rest on the code that it checks.
    with closing(sqlite3.connect(folder / LEDGER_FILE)) as ledger:
        last_words = ledger.execute(
            "SELECT origin, request_key, raw FROM answers WHERE kind != 'retraction'"
            " AND id IN (SELECT max(id) FROM answers GROUP BY origin)"
        )
        ours = Counter(
            (origin.partition("/")[2], key, json.dumps(json.loads(raw)["result"], sort_keys=True))
            for origin, key, raw in last_words
        )
    return {
        "exported": theirs.total(),
        "in_ledger": ours.total(),
        "differing": ((ours - theirs) + (theirs - ours)).total(),
        "tasks_sent_twice": len(tasks) - len({task["data"][KEY_FIELD] for task in tasks}),
        "tasks_with_two_annotators": sum(
            len({a["completed_by"] for a in t["annotations"]}) > 1 for t in tasks
        ),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("url")
    parser.add_argument("corpus", type=Path)
    parser.add_argument("out", type=Path)
    parser.add_argument("--annotations", type=int, default=2000)
    parser.add_argument("--kills", type=int, default=30)
    arguments = parser.parse_args()
    gold = list(stream_sentences(arguments.corpus))[: 3 * arguments.annotations]
    # The model's quality is beside the point.
    small = {"encoder": "sentence-transformers/all-MiniLM-L6-v2", "layers": 1, "steps": 20}
    settings = preset_settings(schema_of("ner", gold), "cpu", **small, learning_rate=1e-3)
    settings = replace(settings, rounds=replace(settings.rounds, candidate_tokens=8000))
    found = fault_run(
        arguments.url, arguments.out, settings, gold, arguments.annotations, arguments.kills
    )
    print(json.dumps(found, indent=2))
    sys.exit(bool(found["differing"] or found["tasks_sent_twice"]))


if __name__ == "__main__":
    main()
