"""The connection, its transactions and the format version."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from importlib.resources import files
from pathlib import Path
from typing import Any

from ls_partial_al._errors import UserError
from ls_partial_al._ledger.migrations import FORMAT_VERSION, migrate

# A large import holds the write lock for this long at worst. Readers never wait.
_PATIENCE_SECONDS = 600


class Database:
    def __init__(self, path: Path, create: bool) -> None:
        if create:
            # The corpus is its owner's alone. SQLite gives its log the same mode.
            path.touch(0o600)
        address = f"{path.resolve().as_uri()}?mode={'rwc' if create else 'rw'}"
        try:
            self._connection = sqlite3.connect(
                address, uri=True, timeout=_PATIENCE_SECONDS, isolation_level=None
            )
            if create:
                schema = (files(__package__) / "schema.sql").read_text(encoding="utf-8")
                self.run("PRAGMA journal_mode = WAL")
                self._connection.executescript(
                    f"BEGIN; {schema} PRAGMA user_version = {FORMAT_VERSION}; COMMIT;"
                )
            version = self.value("PRAGMA user_version")
            if not version:
                raise sqlite3.DatabaseError("it is empty")
        except sqlite3.DatabaseError as error:
            raise UserError(
                f"the ledger cannot be opened: {error}.",
                "Check that the folder is writable, or restore the file from a copy.",
                place=str(path),
            ) from error
        if version > FORMAT_VERSION:
            raise UserError(
                f"the ledger has format {version}; this release reads up to {FORMAT_VERSION}.",
                "Upgrade ls-partial-al.",
                place=str(path),
            )
        if version < FORMAT_VERSION:
            migrate(self._connection, path)
        self.run("PRAGMA foreign_keys = ON")
        # Up to 32 MB. An import writes all over two indexes, which must not go to disk each time.
        self.run("PRAGMA cache_size = -32768")

    def run(self, statement: str, *values: Any) -> sqlite3.Cursor:
        return self._connection.execute(statement, values)

    def value(self, query: str, *values: Any) -> Any:
        """The first cell, or None without a row."""
        rows = self.run(query, *values).fetchall()
        return rows[0][0] if rows else None

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """All or nothing. One inside another joins it."""
        if self._connection.in_transaction:
            yield
            return
        self.run("BEGIN IMMEDIATE")
        with self._connection:
            yield

    def copy_to(self, path: Path) -> None:
        """As of one moment, whatever others write meanwhile."""
        path.touch(0o600)
        with closing(sqlite3.connect(path)) as copy:
            self._connection.backup(copy)

    def damage(self) -> str | None:
        try:
            verdict: str = self.value("PRAGMA quick_check(1)")
        except sqlite3.DatabaseError as error:
            verdict = str(error)
        return None if verdict == "ok" else " ".join(verdict.split())

    def close(self) -> None:
        self._connection.close()


class Table:
    def __init__(self, database: Database) -> None:
        self._db = database
