"""The webhook's latency through one whole training with the `cpu` preset, checkpoints included."""

import argparse
import statistics
import subprocess
import sys
import time
from pathlib import Path

import httpx

from ls_partial_al._formats import read_sentences
from ls_partial_al._loop.campaign import Campaign
from ls_partial_al._loop.intake import take_in
from ls_partial_al._records.sentence import first_tokens
from ls_partial_al._settings import preset_settings
from ls_partial_al._studio.addresses import free_port
from ls_partial_al._studio.screens import make_screen
from ls_partial_al._tasks import schema_of


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("gold", type=Path)
    parser.add_argument("folder", type=Path, help="a new folder")
    arguments = parser.parse_args()
    answers, port = first_tokens(read_sentences(arguments.gold), 4000), free_port()
    settings = preset_settings(schema_of("ner", answers), "cpu")
    project = {"id": 1, "label_config": make_screen(settings.schema).label_config()}
    body = {"action": "ANNOTATION_CREATED", "project": project}
    times = []
    with Campaign.creating(arguments.folder, settings) as campaign, httpx.Client() as client:
        take_in(campaign, answers, "answers")
        command = [sys.executable, "-m", "ls_partial_al", "serve", arguments.folder]
        server = subprocess.Popen([*command, f"--port={port}"])
        try:
            while server.poll() is None and not campaign.ledger.models.all():
                time.sleep(0.2)
                if campaign.ledger.notes.get("activity"):
                    started = time.perf_counter()
                    client.post(f"http://127.0.0.1:{port}/webhook", json=body).raise_for_status()
                    times.append(1000 * (time.perf_counter() - started))
        finally:
            server.terminate()
            server.wait()
    median, slow = statistics.median(times), statistics.quantiles(times, n=100)[-1]
    print(f"{len(times)} calls: median {median:.1f} ms, 99% {slow:.1f}, slowest {max(times):.1f}")


if __name__ == "__main__":
    main()
