"""The table that ties requests to Label Studio's tasks."""

import json
from collections.abc import Iterable

from ls_partial_al._ledger.database import Table


class Deliveries(Table):
    """Which task of which project shows a request."""

    def record(self, project: str, request_key: str, task: int | None) -> None:
        """Notes the task that shows a request. None is one that is on its way."""
        self._db.run("REPLACE INTO deliveries VALUES (?, ?, ?)", project, request_key, task)

    def adopt(self, project: str, request_key: str, task: int) -> None:
        """Notes a task that was found to show the request, unless another is known to."""
        self._db.run(
            "INSERT INTO deliveries VALUES (?, ?, ?)"
            " ON CONFLICT (project, request_key)"
            " DO UPDATE SET task = coalesce(task, excluded.task)",
            project,
            request_key,
            task,
        )

    def lose(self, request_keys: Iterable[str]) -> None:
        """Notes that these requests' tasks are gone. The open ones are delivered again."""
        self._db.run(
            "UPDATE deliveries SET task = NULL"
            " WHERE request_key IN (SELECT value FROM json_each(?))",
            json.dumps(list(request_keys)),
        )

    def remove(self, project: str, request_key: str) -> None:
        """Notes that the request was as good as never sent."""
        self._db.run(
            "DELETE FROM deliveries WHERE (project, request_key) = (?, ?)", project, request_key
        )

    def begun(self) -> set[str]:
        """The keys of the requests that were sent to any project."""
        return {key for (key,) in self._db.run("SELECT request_key FROM deliveries")}

    def with_task(self) -> set[str]:
        """The keys of the requests that a task is known to show."""
        query = "SELECT request_key FROM deliveries WHERE task NOT NULL"
        return {key for (key,) in self._db.run(query)}

    def tasks(self, project: str) -> dict[str, int | None]:
        """A project's tasks by request key. None is one that may or may not have arrived."""
        query = "SELECT request_key, task FROM deliveries WHERE project = ?"
        return dict(self._db.run(query, project).fetchall())

    def open_tasks(self, project: str) -> set[int]:
        """The project's tasks whose requests wait for an answer."""
        rows = self._db.run(
            "SELECT task FROM requests JOIN deliveries ON request_key = key"
            " WHERE state = 'open' AND project = ? AND task NOT NULL",
            project,
        )
        return {task for (task,) in rows}

    def pending(self, project: str) -> list[str]:
        """The keys of the open requests that are not known to have arrived, in order."""
        rows = self._db.run(
            "SELECT key FROM requests WHERE state = 'open' AND NOT EXISTS (SELECT 1 FROM deliveries"
            " WHERE project = ? AND request_key = key AND task IS NOT NULL) ORDER BY id",
            project,
        )
        return [key for (key,) in rows]
