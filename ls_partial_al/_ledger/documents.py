"""The table of documents, by which the dev set is drawn."""

from ls_partial_al._ledger.database import Table


class Documents(Table):
    """The documents, numbered from 1 in the order of import."""

    def add(self, name: str) -> tuple[int, bool]:
        """Returns the document's number, and whether it is new."""
        added = self._db.run("INSERT OR IGNORE INTO documents (name) VALUES (?)", name)
        return self._db.value("SELECT id FROM documents WHERE name = ?", name), bool(added.rowcount)

    def have_roles(self) -> bool:
        """Whether the dev set is drawn by document."""
        return bool(self._db.value("SELECT role FROM documents WHERE id = 1"))

    def any_dev_asked(self) -> bool:
        """Whether the draw of the dev set has begun."""
        query = "SELECT 1 FROM requests JOIN texts ON texts.id = text WHERE role = 'dev' LIMIT 1"
        return bool(self._db.value(query))

    def set_role(self, document: int, is_reserved: bool) -> None:
        """Reserves a document for the dev set, unless it has been asked about, or pools it."""
        asked = "SELECT 1 FROM texts JOIN requests ON text = texts.id WHERE document = ?"
        role = "reserved" if is_reserved and not self._db.value(asked, document) else "pool"
        self._db.run("UPDATE documents SET role = ? WHERE id = ?", role, document)
        self._db.run(
            "UPDATE texts SET role = ? WHERE document = ? AND NOT taken"
            " AND NOT EXISTS (SELECT 1 FROM answers WHERE text = texts.id)",
            role,
            document,
        )
