"""Finding the tasks of a project that changed or went, without reading them all each time."""

import time
from abc import ABC, abstractmethod
from collections.abc import Mapping
from datetime import UTC, datetime, timedelta
from typing import Any

from ls_partial_al._campaign.campaign import Campaign
from ls_partial_al._campaign.withdrawals import DECIDED_AT
from ls_partial_al._data.request import Answer
from ls_partial_al._labelstudio.client import Studio
from ls_partial_al._labelstudio.vanished import Vanished
from ls_partial_al._ledger import Ledger

# A change is stamped a little before others can see it.
_SLACK = timedelta(seconds=30)
_SECONDS_BETWEEN_SWEEPS = 600


class Watcher(ABC):
    """Polls a project. A subclass says what a changed or a deleted task means."""

    def __init__(self, campaign: Campaign, studio: Studio, project_id: int) -> None:
        self._campaign, self._studio, self._project_id = campaign, studio, project_id
        self._vanished = Vanished(campaign)
        self._decided_at: float | None = None
        self.start_over()

    def start_over(self) -> None:
        """Has every task read once more."""
        self._stamps: dict[int, datetime] = {}
        self._swept_at: float | None = None
        # The newest stamp that was not in the future when it was listed.
        self._read_to: datetime | None = None

    def reconcile(self, task_count: int) -> bool:
        """Reads the tasks that changed or went. True if any answer has lost its annotation."""
        # An answer that the user has now withdrawn may have hidden an older version.
        if (decided_at := self._campaign.ledger.notes.get(DECIDED_AT)) != self._decided_at:
            self._decided_at = decided_at
            self.start_over()
        is_recent = self._swept_at and time.monotonic() - self._swept_at < _SECONDS_BETWEEN_SWEEPS
        if not (is_recent and self._catch_up(task_count)):
            self._sweep()
        return self._vanished.settle()

    def _catch_up(self, task_count: int) -> bool:
        """Reads the latest changes. False if there is a sign of others."""
        since = self._read_to and self._read_to - _SLACK
        expected = {task for task, stamp in self._stamps.items() if since and stamp > since}
        listed = self._read_changed(since)
        # A deleted task shows only in the count, and a restored database in stamps that went back.
        return (
            task_count == len(self._stamps)
            and expected <= listed.keys()
            and not self._vanished.is_restored
        )

    def _sweep(self) -> None:
        self._swept_at = None
        stamps = self._read_changed(None)
        missing = (self._recorded_tasks() | self._stamps.keys()) - stamps.keys()
        # A listing can lose a task between its pages, so ask for each by name before believing it.
        missing -= {task["id"] for task in self._studio.tasks(self._project_id, sorted(missing))}
        self._drop(missing)
        for task in missing:
            self._stamps.pop(task, None)
        self._swept_at = time.monotonic()

    def _read_changed(self, since: datetime | None) -> dict[int, datetime]:
        """Returns the stamps of the tasks touched since then, or of all."""
        stamps, now = self._studio.stamps(self._project_id, since), datetime.now(UTC)
        changed = sorted(task for task, stamp in stamps.items() if self._stamps.get(task) != stamp)
        for task in self._studio.tasks(self._project_id, changed):
            self._read(task)
        self._stamps |= stamps
        # One stamp from a clock that was ahead would hide all changes until its time has come.
        past = (stamp for stamp in stamps.values() if stamp <= now)
        self._read_to = max(past, default=self._read_to if since else None)
        return stamps

    @abstractmethod
    def _read(self, task: dict[str, Any]) -> None: ...

    @abstractmethod
    def _recorded_tasks(self) -> set[int]:
        """The tasks on which something in the campaign rests."""

    @abstractmethod
    def _drop(self, deleted: set[int]) -> None: ...


def blank_answer(origin: str, annotation: Mapping[str, Any]) -> Answer:
    """An answer with the annotation's author and times, and no labels yet."""
    given_at = annotation.get("updated_at") or annotation["created_at"]
    return Answer(
        origin,
        None,
        annotator=str(annotation.get("completed_by")),
        given_at=datetime.fromisoformat(given_at).timestamp(),
        seconds=annotation.get("lead_time"),
    )


def note_name(ledger: Ledger, annotation: Mapping[str, Any]) -> None:
    """Stores what Label Studio calls the annotation's author: their name, email and id."""
    annotator = str(annotation.get("completed_by"))
    if name := str(annotation.get("created_username") or "").removesuffix(f", {annotator}").strip():
        ledger.annotators.set_name(annotator, name)
