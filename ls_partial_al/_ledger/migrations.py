"""From each format of the ledger to the next. `schema.sql` is the newest."""

import sqlite3
import uuid
from collections.abc import Mapping, Sequence
from contextlib import closing
from pathlib import Path

from ls_partial_al._errors import UserError, log

FORMAT_VERSION = 2
# By the format that they start from.
STEPS: Mapping[int, Sequence[str]] = {
    # The tables are the same. But a release of format 1 would train on an audit's answers, and use
    # a model that is held back, so it must refuse the ledger.
    1: (),
}


def migrate(connection: sqlite3.Connection, path: Path) -> None:
    """All steps or none, and a copy of the old ledger stays. Other processes may be at it too."""
    draft = path.with_name(f".{uuid.uuid4().hex}")
    try:
        draft.touch(0o600)
        with closing(sqlite3.connect(draft)) as copy:
            connection.backup(copy)
        connection.execute("BEGIN IMMEDIATE")
        with connection:
            [(version,)] = connection.execute("PRAGMA user_version")
            if version == FORMAT_VERSION:
                return
            for step in range(version, FORMAT_VERSION):
                for statement in STEPS[step]:
                    connection.execute(statement)
            connection.execute(f"PRAGMA user_version = {FORMAT_VERSION}")
            kept = draft.replace(path.with_stem(f"{path.stem}-format-{version}"))
        log.info(
            "The ledger has the new format %d. The old one is kept as %s.", FORMAT_VERSION, kept
        )
    except (sqlite3.Error, OSError) as error:
        raise UserError(
            f"the ledger cannot be brought to format {FORMAT_VERSION}: {error}. It is unchanged.",
            "Check that the folder is writable, and has room for a copy of the ledger.",
            place=str(path),
        ) from error
    finally:
        draft.unlink(missing_ok=True)
