"""The table of small facts that need no table of their own."""

import json
from collections.abc import Container, Iterable
from typing import Any

from ls_partial_al._ledger.database import Table


class Notes(Table):
    """Small named facts. Setting one to None removes it."""

    def get(self, name: str) -> Any:
        """The note's value, or None."""
        return json.loads(self._db.value("SELECT value FROM notes WHERE name = ?", name) or "null")

    def set(self, name: str, value: Any) -> None:
        """Stores a value as JSON, if it differs."""
        if value == self.get(name):
            return
        if value is None:
            self._db.run("DELETE FROM notes WHERE name = ?", name)
        else:
            self._db.run("REPLACE INTO notes VALUES (?, ?)", name, json.dumps(value))

    def drop_records(self, prefix: str, key: str, values: Iterable[str]) -> None:
        """Removes each note whose name begins so, and that has one of the values under the key."""
        self._db.run(
            "DELETE FROM notes WHERE name >= ?1 AND name < ?1 || char(0x10ffff)"
            " AND CAST(json_extract(value, ?2) AS TEXT) IN (SELECT value FROM json_each(?3))",
            prefix,
            f"$.{key}",
            json.dumps(list(values)),
        )

    def drop_from_lists(self, prefix: str, items: Container[object]) -> None:
        """Takes the items out of each note whose name begins so."""
        query = "SELECT name FROM notes WHERE name >= ?1 AND name < ?1 || char(0x10ffff)"
        for (name,) in self._db.run(query, prefix).fetchall():
            self.set(name, [item for item in self.get(name) if item not in items] or None)
