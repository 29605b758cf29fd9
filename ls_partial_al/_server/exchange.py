"""The worker's second thread: it reads answers, tends the queue, and sends requests."""

import time
from contextlib import suppress
from pathlib import Path

from ls_partial_al._campaign.campaign import Campaign
from ls_partial_al._campaign.queue import tend_queue
from ls_partial_al._campaign.signals import Signal
from ls_partial_al._labelstudio.connection import load_connection
from ls_partial_al._labelstudio.existing_project.following import Following
from ls_partial_al._labelstudio.sync import Sync
from ls_partial_al._runtime.job_errors import JobErrors

# Webhooks get lost, so this is what bounds the delay.
_POLL_SECONDS = 5.0
# A burst of webhooks makes one pass.
_REST_SECONDS = 0.5


def exchange(sync: Sync) -> None:
    """Makes one pass: answers in, follow-ups and top-ups, requests out."""
    project = sync.read_answers()
    tend_queue(sync.campaign)
    sync.send_requests(project)


def exchange_forever(folder: Path) -> None:
    """Makes a pass whenever a webhook wakes it, and every few seconds."""
    campaign = Campaign(folder)
    job_errors, wake = JobErrors(campaign.ledger, "syncing"), Signal(folder, "sync")
    following = Following(folder)
    sync: Sync | None = None
    while True:
        wake.take()
        pressed = Signal(folder, "start-training").take() is not None
        following.look(wait=pressed)
        with job_errors.watching():
            if connection := load_connection(folder):
                if not sync or sync.connection != connection:
                    sync = Sync(campaign, connection)
                exchange(sync)
        # Only now, so that the training sees every annotation made before the button was pressed.
        if pressed:
            with suppress(OSError):
                Signal(folder, "train").send()
        deadline = time.monotonic() + _POLL_SECONDS
        time.sleep(_REST_SECONDS)
        while not wake.is_waiting() and time.monotonic() < deadline:
            time.sleep(0.1)
