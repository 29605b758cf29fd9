"""Campaigns that share a device train one at a time."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ls_partial_al._campaign.signals import is_running, process_lock


class DeviceLock:
    """By file locks, which a worker that is killed gives up."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    @contextmanager
    def taking(self) -> Iterator[None]:
        # Whoever waits holds the gate, so that the one who has just finished cannot go again.
        with process_lock(self._folder, "gate").acquire(poll_interval=0.2):
            turn = process_lock(self._folder, "turn").acquire(poll_interval=0.2)
        with turn:
            yield

    def is_awaited(self) -> bool:
        return is_running(self._folder, "gate")

    def is_taken(self) -> bool:
        return self.is_awaited() or is_running(self._folder, "turn")
