"""Importing tasks once only, where Label Studio may do it in the background or lose its reply."""

import time
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any

from ls_partial_al._errors import UserError
from ls_partial_al._labelstudio.client import ImportState, Refused, Studio
from ls_partial_al._labelstudio.connection import Connection
from ls_partial_al._ledger import Ledger

_NOTE = "import under way"
# A pass of the sync waits this long for an import, then goes back to reading answers.
_WAIT_SECONDS = 5.0
_POLL_SECONDS = 0.25
# After this, an import is reported as stuck. One that we have no number for is taken to be lost.
_OVERDUE_SECONDS = 300.0


@dataclass(frozen=True)
class _Attempt:
    """An import whose end we have not seen. It is in the ledger, and so outlives the worker."""

    project: str
    keys: Sequence[str]
    sent_at: float
    # Label Studio's number for it, once it has replied.
    number: int | None = None

    @property
    def is_overdue(self) -> bool:
        """Whether it has taken so long that it is stuck or lost."""
        return time.time() - self.sent_at > _OVERDUE_SECONDS


class Importer:
    """Sends tasks to a project, one import at a time."""

    def __init__(self, ledger: Ledger, studio: Studio, connection: Connection) -> None:
        self._ledger, self._studio, self._connection = ledger, studio, connection

    def send(self, tasks: Mapping[str, dict[str, Any]]) -> dict[str, int] | None:
        """Imports tasks, given by request key. Returns their ids, or None if it is not done yet."""
        attempt = _Attempt(self._connection.project, list(tasks), time.time())
        with self._ledger.transaction():
            self._note(attempt)
            for key in tasks:
                self._ledger.deliveries.record(attempt.project, key, None)
        try:
            state = self._studio.import_tasks(self._connection.project_id, list(tasks.values()))
        except Refused as error:
            # A 5xx may be a proxy's, which gave up on a call that Label Studio went on with.
            if error.status and error.status < 500:
                self._note(None)
            raise
        if not state.is_running:
            return self._finish(attempt, state)
        self._note(attempt := replace(attempt, number=state.number))
        return self._await(attempt)

    def is_busy(self) -> bool:
        """Whether an earlier import may still add tasks, so that no other may be sent."""
        noted = self._ledger.notes.get(_NOTE)
        if not noted or (attempt := _Attempt(**noted)).project != self._connection.project:
            return False
        if attempt.number is not None:
            return self._await(attempt) is None
        # The reply was lost. If the import waits in a queue, only its tasks will tell.
        tasks = self._ledger.deliveries.tasks(attempt.project)
        has_arrived = all(tasks.get(key) for key in attempt.keys)
        if not (has_arrived or attempt.is_overdue) and self._studio.imports_in_background():
            return True
        self._note(None)
        return False

    def _await(self, attempt: _Attempt) -> dict[str, int] | None:
        assert attempt.number is not None
        deadline, project_id = time.monotonic() + _WAIT_SECONDS, self._connection.project_id
        while (state := self._studio.import_state(project_id, attempt.number)).is_running:
            if attempt.is_overdue:
                raise UserError(
                    f"Label Studio has not finished import {attempt.number} after "
                    f"{(time.time() - attempt.sent_at) / 60:.0f} minutes.",
                    "Check that its background workers run. If the import is lost, run `connect` "
                    "again, and the questions are sent anew.",
                )
            if time.monotonic() >= deadline:
                return None
            time.sleep(_POLL_SECONDS)
        return self._finish(attempt, state)

    def _finish(self, attempt: _Attempt, state: ImportState) -> dict[str, int]:
        """Records the tasks' ids. Without one for each, the sync looks them up by their keys."""
        is_whole = len(state.task_ids) == len(attempt.keys)
        arrived = dict(zip(attempt.keys, state.task_ids, strict=True)) if is_whole else {}
        with self._ledger.transaction():
            self._note(None)
            for key, task in arrived.items():
                self._ledger.deliveries.record(attempt.project, key, task)
        if state.error:
            raise UserError(
                f"Label Studio could not import the questions ({state.error}).",
                "See its log. They are sent again.",
            )
        return arrived

    def _note(self, attempt: _Attempt | None) -> None:
        self._ledger.notes.set(_NOTE, attempt and asdict(attempt))


def give_up_overdue_import(ledger: Ledger) -> None:
    """Forgets an overdue import: if Label Studio's worker was killed, it stays open for ever."""
    if (noted := ledger.notes.get(_NOTE)) and _Attempt(**noted).is_overdue:
        ledger.notes.set(_NOTE, None)
