"""Finding the tasks of a project that changed or went, without reading them all each time."""

import time
from abc import ABC, abstractmethod
from collections.abc import Mapping
from datetime import datetime, timedelta
from typing import Any

from ls_partial_al._records.request import Answer
from ls_partial_al._studio.client import Studio

# A change is stamped a little before others can see it.
_SLACK = timedelta(seconds=30)
_SECONDS_BETWEEN_SWEEPS = 600


class Watcher(ABC):
    def __init__(self, studio: Studio, project_id: int) -> None:
        self._studio, self._project_id = studio, project_id
        self.start_over()

    def start_over(self) -> None:
        """Everything is read once more."""
        self._stamps: dict[int, datetime] = {}
        self._swept_at: float | None = None

    def reconcile(self, task_count: int) -> None:
        """Read the tasks that changed. A deleted one leaves no trace but in the project's count."""
        if self._swept_at and time.monotonic() - self._swept_at < _SECONDS_BETWEEN_SWEEPS:
            newest = max(self._stamps.values(), default=None)
            self._read_changed(self._studio.stamps(self._project_id, newest and newest - _SLACK))
            if task_count == len(self._stamps):
                return
        stamps = self._studio.stamps(self._project_id)
        self._read_changed(stamps)
        missing = (self._recorded_tasks() | self._stamps.keys()) - stamps.keys()
        # A listing can lose a task between its pages, so ask for each by name before believing it.
        missing -= {task["id"] for task in self._studio.tasks(self._project_id, sorted(missing))}
        self._drop(missing)
        for task in missing:
            self._stamps.pop(task, None)
        self._swept_at = time.monotonic()

    def _read_changed(self, stamps: dict[int, datetime]) -> None:
        changed = sorted(task for task, stamp in stamps.items() if self._stamps.get(task) != stamp)
        for task in self._studio.tasks(self._project_id, changed):
            self._read(task)
        self._stamps |= stamps

    @abstractmethod
    def _read(self, task: dict[str, Any]) -> None: ...

    @abstractmethod
    def _recorded_tasks(self) -> set[int]:
        """Those on which something in the campaign rests."""

    @abstractmethod
    def _drop(self, deleted: set[int]) -> None: ...


def blank_answer(origin: str, annotation: Mapping[str, Any]) -> Answer:
    """Who made an annotation, and when."""
    given_at = annotation.get("updated_at") or annotation["created_at"]
    return Answer(
        origin,
        None,
        annotator=str(annotation.get("completed_by")),
        given_at=datetime.fromisoformat(given_at).timestamp(),
        seconds=annotation.get("lead_time"),
    )
