"""The connection, its transactions and the format version."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from ls_partial_al._errors import UserError
from ls_partial_al._ledger.migrations import FORMAT_VERSION, SCHEMA, migrate
from ls_partial_al._stored import check_format

# A migration holds the write lock for this long at worst. Readers never wait.
_PATIENCE_SECONDS = 600


class Database:
    """A connection to the ledger. Opening an older one migrates it."""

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
                self.run("PRAGMA journal_mode = WAL")
                self._connection.executescript(
                    f"BEGIN; {SCHEMA} PRAGMA user_version = {FORMAT_VERSION}; COMMIT;"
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
        check_format(version, FORMAT_VERSION, "the ledger", path)
        if version < FORMAT_VERSION:
            migrate(self._connection, path)
        self.run("PRAGMA foreign_keys = ON")
        # Up to 32 MB. An import writes all over two indexes, which must not go to disk each time.
        self.run("PRAGMA cache_size = -32768")

    def run(self, statement: str, *values: Any) -> sqlite3.Cursor:
        """Runs one statement."""
        return self._connection.execute(statement, values)

    def value(self, query: str, *values: Any) -> Any:
        """The query's first cell, or None without a row."""
        rows = self.run(query, *values).fetchall()
        return rows[0][0] if rows else None

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """Makes the block's writes all or nothing. One inside another joins it."""
        if self._connection.in_transaction:
            yield
            return
        self.run("BEGIN IMMEDIATE")
        with self._connection:
            yield

    def copy_to(self, path: Path) -> None:
        """Copies the ledger as of one moment, whatever others write meanwhile."""
        path.touch(0o600)
        with closing(sqlite3.connect(path)) as copy:
            self._connection.backup(copy)

    def damage(self) -> str | None:
        """What SQLite finds wrong with the file, if anything."""
        try:
            verdict: str = self.value("PRAGMA quick_check(1)")
        except sqlite3.DatabaseError as error:
            verdict = str(error)
        return None if verdict == "ok" else " ".join(verdict.split())

    def wipe_free_pages(self) -> None:
        """Rewrites the file and empties its log, so that nothing deleted can be read from them."""
        self.run("VACUUM")
        self.run("PRAGMA wal_checkpoint(TRUNCATE)").fetchall()

    def close(self) -> None:
        """Closes the connection."""
        self._connection.close()


class Table:
    """The queries on one table."""

    def __init__(self, database: Database) -> None:
        self._db = database
