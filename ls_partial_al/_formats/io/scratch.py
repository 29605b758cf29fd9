"""Collections that grow with a file, and so are kept on disk."""

import hashlib
import pickle
import sqlite3
import weakref
from collections.abc import Iterable, Iterator
from itertools import groupby, islice
from operator import itemgetter

from ls_partial_al._data.sentence import Sentence

_BATCH = 200


class _Scratch:
    """A table in a temporary database."""

    def __init__(self, table: str) -> None:
        # A database with no name is a temporary file, which is written only once its cache is full.
        self._db = sqlite3.connect("", check_same_thread=False)
        weakref.finalize(self, self._db.close)
        self._db.execute("PRAGMA journal_mode = OFF")
        self._db.execute(f"CREATE TABLE {table}")


class Tally(_Scratch):
    """Counts how often each key comes."""

    def __init__(self) -> None:
        super().__init__("tally (key BLOB PRIMARY KEY, count INTEGER) WITHOUT ROWID")
        # 8 MB, since its keys come in no order.
        self._db.execute("PRAGMA cache_size = -8192")

    def add(self, key: str) -> int:
        """Counts the key, and returns how often it has come, this time included."""
        digest = _digest(key)
        if self._db.execute("INSERT OR IGNORE INTO tally VALUES (?, 1)", (digest,)).rowcount:
            return 1
        self._db.execute("UPDATE tally SET count = count + 1 WHERE key = ?", (digest,))
        [(count,)] = self._db.execute("SELECT count FROM tally WHERE key = ?", (digest,))
        return int(count)


class Spool(_Scratch):
    """Sentences that can be gone through more than once."""

    def __init__(self, sentences: Iterable[Sentence]) -> None:
        super().__init__("spool (batch BLOB)")
        remaining = iter(sentences)
        while batch := list(islice(remaining, _BATCH)):
            self._db.execute("INSERT INTO spool VALUES (?)", (pickle.dumps(batch),))

    def __iter__(self) -> Iterator[Sentence]:
        for (batch,) in self._db.execute("SELECT batch FROM spool ORDER BY rowid"):
            yield from pickle.loads(batch)


class Groups(_Scratch):
    """Sentences by name, in the order in which the names first came."""

    def __init__(self, named: Iterable[tuple[str, Sentence]]) -> None:
        super().__init__("groups (key BLOB, member BLOB)")
        rows = ((_digest(member[0]), pickle.dumps(member)) for member in named)
        self._db.executemany("INSERT INTO groups VALUES (?, ?)", rows)
        self._db.execute("CREATE INDEX by_key ON groups (key)")

    def __iter__(self) -> Iterator[tuple[str, list[Sentence]]]:
        rows = self._db.execute(
            "SELECT member FROM groups AS g"
            " ORDER BY (SELECT min(rowid) FROM groups WHERE key = g.key), rowid"
        )
        for name, members in groupby((pickle.loads(row) for (row,) in rows), itemgetter(0)):
            yield name, [sentence for _, sentence in members]


def _digest(key: str) -> bytes:
    return hashlib.blake2b(key.encode(errors="surrogatepass"), digest_size=16).digest()
