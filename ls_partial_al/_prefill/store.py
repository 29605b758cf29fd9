"""Other systems' labels, in a file of their own, so that none can be taken for an answer."""

import hashlib
import json
import sqlite3
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import NamedTuple

from ls_partial_al._data.codec import sentence_from_json, sentence_to_json
from ls_partial_al._data.sentence import Sentence
from ls_partial_al._errors import UserError
from ls_partial_al._stored import check_format

FORMAT_VERSION = 1
GUESSES_FILE = "guesses.sqlite"
_SCHEMA = f"""
PRAGMA journal_mode = WAL;
BEGIN IMMEDIATE;
-- One for each text: the latest.
CREATE TABLE IF NOT EXISTS guesses (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    text BLOB NOT NULL UNIQUE,
    source TEXT NOT NULL,
    body TEXT NOT NULL
);
CREATE INDEX IF NOT EXISTS guesses_by_source ON guesses (source);
-- A language model's replies, by a digest of what it was asked.
CREATE TABLE IF NOT EXISTS replies (call BLOB PRIMARY KEY, reply TEXT NOT NULL);
PRAGMA user_version = {FORMAT_VERSION};
COMMIT;
"""


class Guess(NamedTuple):
    """A sentence with another system's labels, all marked as a model's."""

    sentence: Sentence
    # Whose they are: a file's name, or a language model's.
    source: str


class GuessStore:
    """A campaign's guesses. The file is made with the first, and each call opens it anew."""

    def __init__(self, folder: Path) -> None:
        self._path = folder / GUESSES_FILE

    def add(self, guesses: Iterable[Guess]) -> None:
        """Stores guesses, each in place of any other about its text."""
        with self._opened(to_write=True) as db:
            for sentence, source in guesses:
                row = _key(sentence.text), source, json.dumps(sentence_to_json(sentence))
                same = "SELECT 1 FROM guesses WHERE (text, source, body) = (?, ?, ?)"
                if not db.execute(same, row).fetchone():
                    db.execute("REPLACE INTO guesses (text, source, body) VALUES (?, ?, ?)", row)

    def rewrite(self, change: Callable[[Sentence], Sentence]) -> None:
        """Changes every guess where it stands, so that none counts as new."""
        with self._opened() as db:
            for row, body in db.execute("SELECT id, body FROM guesses").fetchall():
                changed = json.dumps(sentence_to_json(change(sentence_from_json(json.loads(body)))))
                db.execute("UPDATE guesses SET body = ? WHERE id = ?", [changed, row])

    def erase(self, texts: Iterable[str]) -> None:
        """Erases the guesses about these texts, and all replies, whose texts are not known."""
        with self._opened() as db:
            db.executemany("DELETE FROM guesses WHERE text = ?", [[_key(text)] for text in texts])
            db.execute("DELETE FROM replies")
            db.commit()
            db.execute("VACUUM")
            db.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchall()

    def about(self, texts: Iterable[str]) -> dict[str, Guess]:
        """The guesses that there are about these texts."""
        query = "SELECT body, source FROM guesses WHERE text = ?"
        with self._opened() as db:
            return {text: _guess(*row) for text in texts for row in db.execute(query, [_key(text)])}

    def shuffled(self) -> Iterator[Guess]:
        """All guesses, in a fixed random order."""
        with self._opened() as db:
            for row in db.execute("SELECT body, source FROM guesses ORDER BY text"):
                yield _guess(*row)

    def counts(self) -> dict[str, int]:
        """How many sentences each source has guessed."""
        with self._opened() as db:
            return dict(db.execute("SELECT source, count(*) FROM guesses GROUP BY source"))

    def revision(self) -> int:
        """A number that rises with each new guess. 0 if there is none."""
        if not self._path.exists():
            return 0
        with self._opened() as db:
            return int(db.execute("SELECT max(id) FROM guesses").fetchone()[0] or 0)

    def reply_to(self, call: str) -> str | None:
        """A language model's reply, if that call has been made before."""
        with self._opened() as db:
            row = db.execute("SELECT reply FROM replies WHERE call = ?", [_key(call)]).fetchone()
        return json.loads(row[0]) if row else None

    def keep_reply(self, call: str, reply: str) -> None:
        """Stores a language model's reply."""
        with self._opened(to_write=True) as db:
            db.execute("REPLACE INTO replies VALUES (?, ?)", [_key(call), json.dumps(reply)])

    def copy_to(self, folder: Path) -> None:
        """Copies the file as of one moment, if there is one."""
        if self._path.exists():
            (folder / GUESSES_FILE).touch(0o600)
            with self._opened() as db, closing(sqlite3.connect(folder / GUESSES_FILE)) as copy:
                db.backup(copy)

    @contextmanager
    def _opened(self, to_write: bool = False) -> Iterator[sqlite3.Connection]:
        if to_write and not self._path.exists():
            self._path.touch(0o600)
        with closing(sqlite3.connect(self._path if self._path.exists() else ":memory:", 600)) as db:
            try:
                [(version,)] = db.execute("PRAGMA user_version")
            except sqlite3.DatabaseError as error:
                remedy = "Delete it, and import the guesses again. It holds no answer."
                raise UserError(
                    f"it cannot be read: {error}.", remedy, place=str(self._path)
                ) from error
            check_format(version, FORMAT_VERSION, "the file", self._path)
            if not version:
                db.executescript(_SCHEMA)
            with db:
                yield db


def _key(text: str) -> bytes:
    return hashlib.blake2b(text.encode(errors="surrogatepass"), digest_size=16).digest()


def _guess(body: str, source: str) -> Guess:
    return Guess(sentence_from_json(json.loads(body)), source)
