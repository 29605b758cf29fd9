"""Deletes our tasks that are no longer wanted, and blanks the context that was forgotten."""

from typing import Any

from ls_partial_al._campaign.recalls import note_dealt_with, recalled
from ls_partial_al._labelstudio.client import Studio
from ls_partial_al._labelstudio.connection import KEY_FIELD, Connection
from ls_partial_al._labelstudio.screens.context import context_fields, context_in, without_context
from ls_partial_al._ledger import Ledger


def delete_recalled(ledger: Ledger, studio: Studio, connection: Connection) -> None:
    """Deletes the tasks of recalled requests. One that has been answered meanwhile stays."""
    if not (keys := recalled(ledger)):
        return
    tasks = ledger.deliveries.tasks(connection.project)
    numbers = [
        number
        for key in keys
        if key in tasks and (number := tasks[key] or studio.find_task(connection.project_id, key))
    ]
    for task in list(studio.tasks(connection.project_id, numbers)):
        if (key := task["data"].get(KEY_FIELD)) in keys and not task["annotations"]:
            studio.delete_task(task["id"])
            ledger.deliveries.remove(connection.project, key)
    note_dealt_with(ledger, keys)


class Forgotten:
    """Collects the tasks that hold forgotten text as they are read, and then clears them of it."""

    def __init__(self, ledger: Ledger, studio: Studio) -> None:
        self._ledger, self._studio = ledger, studio
        # By task: its data without the text. None if the task has to go.
        self._to_clear: dict[int, dict[str, Any] | None] = {}

    def notice(self, task: dict[str, Any]) -> bool:
        """Looks at a task. True if it is about a forgotten sentence, and so is not to be read."""
        ledger, data = self._ledger, task["data"]
        if not ledger.erasure.has_any() or not isinstance(text := data.get("text"), str):
            return False
        if ledger.erasure.has_text(text):
            self._to_clear[task["id"]] = None
            return True
        if ledger.erasure.had_copy(text) and any(context_in(data)):
            request = ledger.requests.get(str(data.get(KEY_FIELD)))
            now = context_fields(
                *ledger.sentences.neighbours(text, request.sentence.uid if request else None)
            )
            if context_in(data) != context_in(now):
                self._to_clear[task["id"]] = without_context(data)
        return False

    def clear(self) -> None:
        """Deletes or mends the tasks that were noticed."""
        for number, data in list(self._to_clear.items()):
            if data is None:
                self._studio.delete_task(number)
            else:
                with self._studio.calling("change a task"):
                    self._studio.api.tasks.update(str(number), data=data)
            del self._to_clear[number]
