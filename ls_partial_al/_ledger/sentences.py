import json
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import replace
from typing import Literal

from ls_partial_al._data.request import AUDIT_ROUND
from ls_partial_al._data.sentence import Sentence
from ls_partial_al._ledger.bodies import (
    SENTENCE_ID,
    digest,
    dump_sentence,
    load_sentence,
    load_text,
)
from ls_partial_al._ledger.database import Table

# `reserved` is set aside for the dev set, and becomes `dev` when it is asked.
Role = Literal["pool", "reserved", "dev"]
_PAGE = 500


class Sentences(Table):
    """The texts, without labels. A text is its own identity: its copies share one row."""

    def add(self, sentence: Sentence, random_key: float, role: Role) -> bool:
        bare = replace(sentence.unlabelled(), id=None, extra={}, columns=None)
        statement = "INSERT OR IGNORE INTO sentences (digest, body, lot, role) VALUES (?, ?, ?, ?)"
        added = self._db.run(
            statement, digest(sentence.text), dump_sentence(bare), random_key, role
        )
        return bool(added.rowcount)

    def add_copy(self, sentence: Sentence, occurrence: int) -> bool:
        return bool(
            self._db.run(
                "INSERT OR IGNORE INTO copies (sentence, user_id, occurrence, body)"
                f" VALUES ({SENTENCE_ID}, ?, ?, ?)",
                digest(sentence.text),
                json.dumps(sentence.id),
                occurrence,
                dump_sentence(sentence.unlabelled()),
            ).rowcount
        )

    def count_copies(self, text: str | None = None) -> int:
        if text is None:
            return int(self._db.value("SELECT count(*) FROM copies"))
        query = f"SELECT count(*) FROM copies WHERE sentence = {SENTENCE_ID}"
        return int(self._db.value(query, digest(text)))

    def copies(self) -> Iterator[Sentence]:
        """The corpus as it was imported. What changes during the reading does not show in it."""
        # Not closed here: an export that fails may drop this after the ledger is closed.
        for (body,) in self._db.run("SELECT body FROM copies ORDER BY id"):
            yield load_sentence(body)

    def find(self, text: str) -> Sentence | None:
        body = self._db.value("SELECT body FROM sentences WHERE digest = ?", digest(text))
        return load_text(body) if body else None

    def role(self, text: str) -> Role:
        role: Role = self._db.value("SELECT role FROM sentences WHERE digest = ?", digest(text))
        return role

    def set_role(self, text: str, role: Role) -> None:
        self._db.run("UPDATE sentences SET role = ? WHERE digest = ?", role, digest(text))

    def take(self, text: str) -> bool:
        """Withdraw a text from selection. False if it was already."""
        statement = "UPDATE sentences SET taken = 1 WHERE digest = ? AND NOT taken"
        return bool(self._db.run(statement, digest(text)).rowcount)

    def untaken(self, roles: Sequence[Role], first_key: float = 0) -> Iterator[Sentence]:
        """In random order, from `first_lot` round to it. The caller may write between two."""
        query = (
            "SELECT lot, body FROM sentences WHERE taken = 0 AND lot > ? AND lot <= ?"
            f" AND role IN ({_marks(roles)}) ORDER BY lot LIMIT {_PAGE}"
        )
        for after, last in ((first_key, 1.0), (-1.0, first_key)):
            while rows := self._db.run(query, after, last, *roles).fetchall():
                yield from (load_text(body) for _, body in rows)
                after = rows[-1][0]

    def outside_dev(self, first_key: float) -> Iterator[Sentence]:
        """In random order, asked or not. The lots below `first_lot` are the dev reserve."""
        # Two runs of the index, merged. One query would sort the whole pool.
        run = "SELECT body, lot FROM sentences WHERE taken = {} AND lot >= ?1 AND role != 'dev'"
        query = f"{run.format(0)} UNION ALL {run.format(1)} ORDER BY lot"
        with closing(self._db.run(query, first_key)) as rows:
            yield from (load_text(body) for body, _ in rows)

    def in_no_order(self) -> Iterator[Sentence]:
        """Asked or not. The lots would not do: they decide the seed, the reserve and each draw."""
        with closing(self._db.run("SELECT body FROM sentences ORDER BY digest DESC")) as rows:
            yield from (load_text(body) for (body,) in rows)

    def is_taken(self, text: str) -> bool:
        return bool(self._db.value("SELECT taken FROM sentences WHERE digest = ?", digest(text)))

    def any_untaken(self, roles: Sequence[Role]) -> bool:
        query = f"SELECT 1 FROM sentences WHERE taken = 0 AND role IN ({_marks(roles)}) LIMIT 1"
        return bool(self._db.value(query, *roles))

    def count(self, untaken_only: bool = False) -> int:
        condition = "WHERE taken = 0" * untaken_only
        return int(self._db.value(f"SELECT count(*) FROM sentences {condition}"))

    def tokens(self) -> int:
        query = "SELECT total(json_array_length(body, '$.tokens')) FROM sentences"
        return int(self._db.value(query))

    def imported_whole(self) -> tuple[int, int]:
        """The sentences that came answered and so are never asked, and their tokens."""
        [(sentences, tokens)] = self._db.run(
            "SELECT count(*), total(json_array_length(body, '$.tokens')) FROM sentences"
            " WHERE taken = 1 AND id IN (SELECT sentence FROM answers)"
            f" AND id NOT IN (SELECT sentence FROM requests WHERE round != {AUDIT_ROUND})"
        )
        return sentences, int(tokens)

    def dev_tokens(self) -> int:
        """Of the dev sentences that are answered, or still may be."""
        return int(
            self._db.value(
                "SELECT total(json_array_length(body, '$.tokens')) FROM sentences AS s"
                " WHERE taken = 1 AND role = 'dev' AND NOT EXISTS (SELECT 1 FROM requests"
                " WHERE sentence = s.id AND state IN ('skipped', 'withdrawn')"
                " AND json_extract(body, '$.purpose') = 'dev')"
            )
        )


def _marks(values: Iterable[object]) -> str:
    return ", ".join("?" for _ in values)
