"""Campaigns that share a device train one at a time."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ls_partial_al._campaign.signals import is_running, process_lock


class DeviceLock:
    """A fair lock on the device, made of file locks, which a killed worker gives up."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    @contextmanager
    def taking(self) -> Iterator[None]:
        """Waits for the device, and holds it for the block."""
        # Whoever waits holds the gate, so that the one who has just finished cannot go again.
        with process_lock(self._folder, "gate").acquire(poll_interval=0.2):
            turn = process_lock(self._folder, "turn").acquire(poll_interval=0.2)
        with turn:
            yield

    def is_awaited(self) -> bool:
        """Whether a campaign waits for the device."""
        return is_running(self._folder, "gate")

    def is_taken(self) -> bool:
        """Whether a campaign holds the device, or waits for it."""
        return self.is_awaited() or is_running(self._folder, "turn")
