"""From each format of the ledger to the next. `schema.sql` is the newest."""

import json
import sqlite3
from collections import Counter
from collections.abc import Iterator
from contextlib import closing, contextmanager
from importlib.resources import files
from pathlib import Path

from ls_partial_al._data.document import document_id, uid_of
from ls_partial_al._data.sentence import Sentence
from ls_partial_al._errors import UserError, log

FORMAT_VERSION = 3
SCHEMA = (files(__package__) / "schema.sql").read_text(encoding="utf-8")
# The note that `_campaign.migrations` has yet to do its part.
UNFINISHED = "upgrade_unfinished"


def _to_format_2(connection: sqlite3.Connection) -> None:
    """The tables stay as they are.

    But a release of format 1 would train on an audit's answers, and use a model that is held back,
    so it must refuse the ledger.
    """


def _to_format_3(connection: sqlite3.Connection) -> None:
    """Adds documents, sentence ids and the derived tables. Old answers are about every copy.

    It builds the tables from `schema.sql`, so a later format must first give it its own copy.
    """
    run = connection.execute
    old = run("SELECT type, name FROM sqlite_master WHERE sql NOT NULL").fetchall()
    tables = [name for kind, name in old if kind == "table" and not name.startswith("sqlite_")]
    for kind, name in old:
        if kind != "table":
            run(f"DROP {kind} {name}")
    for name in tables:
        run(f"ALTER TABLE {name} RENAME TO old_{name}")
    for statement in _statements(SCHEMA):
        run(statement)
    run(
        "INSERT INTO texts SELECT id, digest, body, json_array_length(body, '$.tokens'), lot, role,"
        " taken, NULL FROM old_sentences"
    )
    _number_sentences(connection)
    for name in ("models", "rounds", "requests", "spares", "deliveries", "notes"):
        run(f"INSERT INTO {name} SELECT * FROM old_{name}")
    run(
        "INSERT INTO answers SELECT *, NULL, lag(id) OVER (PARTITION BY origin ORDER BY id)"
        " FROM old_answers ORDER BY id"
    )
    run("INSERT INTO notes VALUES (?, 'true')", [UNFINISHED])
    for name in tables:
        run(f"DROP TABLE old_{name}")


def _number_sentences(connection: sqlite3.Connection) -> None:
    """Gives each sentence the id and the document that an import would give it now."""
    run, occurrences = connection.execute, Counter[str]()
    for row, text, body in run("SELECT id, sentence, body FROM old_copies ORDER BY id"):
        fields = json.loads(body)
        sentence, document = Sentence(fields["text"], (), fields.get("id"), extra=fields), None
        if name := document_id(sentence):
            run("INSERT OR IGNORE INTO documents (name) VALUES (?)", [name])
            [(document,)] = run("SELECT id FROM documents WHERE name = ?", [name])
            run("UPDATE texts SET document = ? WHERE id = ? AND document ISNULL", [document, text])
        occurrences[first := uid_of(sentence)] += 1
        uid = uid_of(sentence, occurrences[first])
        run("INSERT INTO sentences VALUES (?, ?, ?, ?, ?)", [row, text, uid, document, body])


def _statements(script: str) -> Iterator[str]:
    """Splits a script, since `executescript` would commit the migration half done."""
    statement = ""
    for line in script.splitlines(keepends=True):
        if sqlite3.complete_statement(statement := statement + line):
            yield statement
            statement = ""


# By the format that they start from.
STEPS = {1: _to_format_2, 2: _to_format_3}


def migrate(connection: sqlite3.Connection, path: Path) -> None:
    """Takes all steps or none, and keeps a copy of the old ledger. Others may be at it too."""
    try:
        connection.execute("BEGIN IMMEDIATE")
        with connection:
            [(version,)] = connection.execute("PRAGMA user_version")
            if version == FORMAT_VERSION:
                return
            with _keeping_copy(path, kept := path.with_stem(f"{path.stem}-format-{version}")):
                for step in range(version, FORMAT_VERSION):
                    STEPS[step](connection)
                connection.execute(f"PRAGMA user_version = {FORMAT_VERSION}")
        log.info(
            "The ledger has the new format %d. The old one is kept as %s.", FORMAT_VERSION, kept
        )
    except (sqlite3.Error, OSError) as error:
        raise UserError(
            f"the ledger cannot be brought to format {FORMAT_VERSION}: {error}. It is unchanged.",
            "Check that the folder is writable, and has room for a copy of the ledger.",
            place=str(path),
        ) from error


@contextmanager
def _keeping_copy(path: Path, kept: Path) -> Iterator[None]:
    """Copies the ledger, and keeps the copy if the block succeeds. It needs the write lock."""
    # Always the same name, so that the next try clears away what a killed one left.
    draft = kept.with_name(f".{kept.name}")
    try:
        draft.unlink(missing_ok=True)
        draft.touch(0o600)
        with closing(sqlite3.connect(path)) as old, closing(sqlite3.connect(draft)) as copy:
            old.backup(copy)
        yield
        draft.replace(kept)
    finally:
        draft.unlink(missing_ok=True)
