"""A campaign under a real `serve`, whose seed a simulated annotator answers all at once."""

import random
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

import psutil

from ls_partial_al._campaign.campaign import Campaign
from ls_partial_al._config.settings import Settings, preset_settings
from ls_partial_al._data.request import Answer, Request
from ls_partial_al._data.sentence import Sentence, first_tokens
from ls_partial_al._encoders.devices import find_device
from ls_partial_al._labelstudio.addresses import free_port
from ls_partial_al._tasks import schema_of


def seed_settings(task: str, gold: Sequence[Sentence], seed_tokens: int) -> Settings:
    """The default preset, with all rounds after the seed as large as rounds get, and no updates."""
    preset = "cpu" if find_device("auto").type == "cpu" else "gpu"
    settings = preset_settings(schema_of(task, gold), preset)
    most = settings.rounds.max_batch_tokens
    rounds = replace(settings.rounds, seed_tokens=seed_tokens, batch_tokens=most, update_tokens=0)
    return replace(settings, rounds=rounds)


def sample(sentences: Sequence[Sentence], tokens: int) -> list[Sentence]:
    return first_tokens(random.Random(0).sample(sentences, len(sentences)), tokens)


def crossed(gold: Sequence[Sentence]) -> Iterator[str]:
    """Makes up sentences: one's first half with another's second, each text once."""
    rng, seen = random.Random(0), set()
    while True:
        one, other = (sentence.words for sentence in rng.sample(gold, 2))
        text = " ".join([*one[: (len(one) + 1) // 2], *other[(len(other) + 1) // 2 :]])
        if text not in seen:
            seen.add(text)
            yield text


@dataclass(frozen=True)
class Served:
    campaign: Campaign
    server: psutil.Popen
    port: int

    def wait_for(self, condition: Callable[[], object]) -> None:
        while not condition():
            if self.server.poll() is not None:
                sys.exit("The server has ended.")
            time.sleep(0.1)

    def answer_all(self, gold: Sequence[Sentence]) -> None:
        self.answer(gold, self.campaign.open_requests())

    def answer(self, gold: Sequence[Sentence], requests: Sequence[Request]) -> None:
        by_text = {sentence.text: sentence for sentence in gold}
        with self.campaign.ledger.transaction():
            for request in requests:
                answer, _ = self.campaign.task.reveal(by_text[request.sentence.text], request)
                self.campaign.submit(Answer(f"gold/{request.key}", answer), request)

    def has_round(self, number: int) -> bool:
        return any(opened.number == number for opened in self.campaign.ledger.rounds.all())


@contextmanager
def served(folder: Path) -> Iterator[Served]:
    """Once the first questions are out."""
    port = free_port()
    command = [sys.executable, "-m", "ls_partial_al", "serve", folder, f"--port={port}"]
    server = psutil.Popen(command, stdout=sys.stderr, stdin=subprocess.DEVNULL)
    try:
        with Campaign(folder) as campaign:
            running = Served(campaign, server, port)
            running.wait_for(lambda: running.has_round(0))
            yield running
    finally:
        server.terminate()
        server.wait()
