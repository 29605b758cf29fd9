"""The table of answers."""

import json
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Literal, NamedTuple

from ls_partial_al._data.request import AUDIT_ROUND, Answer, Request
from ls_partial_al._data.sentence import Sentence
from ls_partial_al._ledger.bodies import TEXT_ID, digest, dump_sentence, load_request, load_sentence
from ls_partial_al._ledger.database import Database, Table
from ls_partial_al._ledger.label_changes import LabelChanges
from ls_partial_al._ledger.notes import Notes

# Is the row `a` the last word of its origin?
_IS_CURRENT = (
    "a.kind != 'retraction' AND NOT EXISTS"
    " (SELECT 1 FROM answers AS later WHERE later.origin = a.origin AND later.id > a.id{limit})"
)
STANDS = _IS_CURRENT.format(limit="")
# The note with the annotators whose answers do not count.
EXCLUDED = "excluded-1"
COUNTS = (
    "NOT EXISTS (SELECT 1 FROM notes, json_each(notes.value) AS excluded"
    f" WHERE name = '{EXCLUDED}' AND excluded.value = a.annotator)"
)
# Begins the origin of an answer that relabels a search's match. Like a review, it overrules.
RELABELLED = "relabelled/"
# The earlier rows of `a`'s origin, back to its last retraction.
_HISTORY = (
    "(SELECT json_group_array(json_array(e.id, e.given_at, e.body)) FROM answers AS e"
    " WHERE e.origin = a.origin AND e.id < a.id AND e.kind = 'answer' AND e.text = a.text"
    " AND NOT EXISTS (SELECT 1 FROM answers AS cut WHERE cut.origin = a.origin"
    " AND cut.kind = 'retraction' AND cut.id BETWEEN e.id AND a.id))"
)
_COLUMNS = "kind, text, request_key, body, annotator, given_at, seconds, raw, uid"
_INSERT = f"INSERT INTO answers (origin, replaces, {_COLUMNS})"
# For the first two columns of an insert whose first value is the origin.
_ORIGIN = "?1, (SELECT max(id) FROM answers WHERE origin = ?1)"
_UNDER = "origin >= ?1 AND origin < ?1 || char(0x10ffff)"
# More than a team gives in a day. The table has no index by time.
_A_DAYS_ANSWERS = 20_000
# Why an answer was retracted, in the retraction's `raw`. Another row stands for a replaced one.
Why = Literal["withdrawn", "replaced"]


class Row(NamedTuple):
    """A row of the table, without its labels."""

    id: int
    origin: str
    kind: Literal["answer", "skip", "retraction"]
    # The digest of its text.
    text: bytes
    request_key: str | None
    given_at: float
    # None but for a retraction, and for one that was stored without a reason.
    why: Why | None


class StoredAnswer(NamedTuple):
    """An answer that stands, with what is needed to merge it."""

    id: int
    body: str
    uid: str | None
    # The annotator or, where none is known, the annotation.
    author: str
    # That of its request.
    purpose: str | None
    request_key: str | None
    given_at: float
    is_ground_truth: bool
    # In JSON: the id, time and body of each row that it replaced.
    history: str
    annotator: str | None
    changes: LabelChanges

    @property
    def sentence(self) -> Sentence:
        """What it says."""
        return self.changes.sentence(load_sentence(self.body, self.uid))

    @property
    def earlier_versions(self) -> list[tuple[float, Sentence]]:
        """What the annotation said before each of its edits, and since when. The oldest first."""
        versions = sorted(json.loads(self.history))
        return [(at, self.changes.sentence(load_sentence(body))) for _, at, body in versions]


class Work(NamedTuple):
    """An answer with its request, its author, and its seconds if it was timed."""

    request: Request
    answer: Sentence
    seconds: float | None
    annotator: str | None


@contextmanager
def changing_answers(database: Database) -> Iterator[None]:
    """Within a transaction, lifts the rule that answers are never changed."""
    name = "answers_are_never_changed"
    trigger = database.value("SELECT sql FROM sqlite_master WHERE name = ?", name)
    database.run(f"DROP TRIGGER {name}")
    yield
    database.run(trigger)


class Answers(Table):
    """Every answer ever given. Append only: a change is a new row, and so is a deletion."""

    def append(self, answer: Answer, about: Sentence) -> bool:
        """Stores an answer. False if the origin's last word is this very answer."""
        body = answer.sentence and dump_sentence(answer.sentence)
        # What the person gave decides. Our reading of it varies with the campaign's labels.
        column, content = ("raw", answer.raw) if answer.raw else ("body", body)
        query = f"SELECT 1 FROM answers AS a WHERE origin = ? AND {column} IS ? AND {STANDS}"
        if self._db.value(query, answer.origin, content):
            return False
        self._db.run(
            f"{_INSERT} VALUES ({_ORIGIN}, ?, {TEXT_ID}, ?, ?, ?, ?, ?, ?, ?)",
            answer.origin,
            "answer" if answer.sentence else "skip",
            digest(about.text),
            answer.request_key,
            body,
            answer.annotator,
            answer.given_at,
            answer.seconds,
            answer.raw,
            about.uid,
        )
        return True

    def retract(self, origin: str, why: Why) -> str | None:
        """Takes an answer back. Returns the key of the request that it answered, if any."""
        self._db.run(
            "INSERT INTO answers (origin, replaces, kind, text, request_key, given_at, raw)"
            " SELECT origin, id, 'retraction', text, request_key, ?, json_quote(?)"
            f" FROM answers AS a WHERE origin = ? AND {STANDS}",
            time.time(),
            why,
            origin,
        )
        query = "SELECT request_key FROM answers WHERE origin = ? ORDER BY id DESC LIMIT 1"
        key: str | None = self._db.value(query, origin)
        return key

    def copy(self, row: int, origin: str) -> None:
        """Stores the row's answer again, with its author and its time, under another origin."""
        self._db.run(
            f"{_INSERT} SELECT {_ORIGIN}, {_COLUMNS} FROM answers WHERE id = ?", origin, row
        )

    def origins(self, prefix: str) -> set[str]:
        """The origins that begin so, and whose answer or skip stands."""
        query = f"SELECT origin FROM answers AS a WHERE {_UNDER} AND {STANDS}"
        return {origin for (origin,) in self._db.run(query, prefix)}

    def standing(self, prefix: str) -> list[Row]:
        """The answers and skips that stand, of the origins that begin so."""
        return sorted(self._rows(f"{_UNDER} AND {STANDS}", prefix))

    def last_word(self, origin: str) -> Row | None:
        """The origin's answer or skip, if one stands."""
        return next(iter(self._rows(f"origin = ? AND {STANDS}", origin)), None)

    def revised(self, prefix: str) -> list[Row]:
        """All rows of the origins that begin so, or had more than an edit. The oldest first."""
        upset = (
            "SELECT a.origin FROM answers AS a INDEXED BY replacing_answers"
            " CROSS JOIN answers AS old ON old.id = a.replaces WHERE a.replaces NOT NULL"
            " AND (a.kind != 'answer' OR a.text != old.text OR a.given_at < old.given_at)"
        )
        return self._rows(
            f"origin IN ({upset} UNION SELECT origin FROM answers WHERE {_UNDER})", prefix
        )

    def any_replaced(self, up_to: int, after: int) -> bool:
        """Whether a row `up_to` that id has been edited or retracted `after` the other."""
        query = "SELECT 1 FROM answers INDEXED BY replacing_answers WHERE replaces <= ? AND id > ?"
        return bool(self._db.value(query, up_to, after))

    def any_retracted(self, up_to: int, after: int) -> bool:
        """Whether an answer `up_to` that id has been taken back `after` the other."""
        query = (
            "SELECT 1 FROM answers AS a INDEXED BY replacing_answers CROSS JOIN answers AS old"
            " ON old.id = a.replaces WHERE a.replaces <= ? AND a.id > ?"
            " AND a.kind != 'answer' AND old.kind = 'answer'"
        )
        return bool(self._db.value(query, up_to, after))

    def last_under(self, prefix: str) -> int:
        """The newest row with an answer, of the origins that begin so."""
        query = f"SELECT max(id) FROM answers WHERE {_UNDER} AND kind = 'answer'"
        return int(self._db.value(query, prefix) or 0)

    def sentence_of(self, row: int) -> Sentence:
        """What the answer in that row says."""
        body = self._db.value("SELECT body FROM answers WHERE id = ?", row)
        return self._changes().sentence(load_sentence(body))

    def _changes(self) -> LabelChanges:
        return LabelChanges.stored_in(Notes(self._db))

    def _rows(self, condition: str, *values: object) -> list[Row]:
        rows = self._db.run(
            "SELECT a.id, origin, kind, digest, request_key, given_at,"
            " CASE kind WHEN 'retraction' THEN json_extract(raw, '$') END"
            " FROM answers AS a JOIN texts ON texts.id = a.text"
            f" WHERE {condition} ORDER BY origin, a.id",
            *values,
        )
        return [Row(*row) for row in rows]

    def kinds_for(self, request_key: str) -> set[str]:
        """Whether the request has an `answer`, a `skip`, or both."""
        query = f"SELECT kind FROM answers AS a WHERE request_key = ? AND {STANDS}"
        return {kind for (kind,) in self._db.run(query, request_key)}

    def last_id(self) -> int:
        """The id of the newest row, or 0."""
        return int(self._db.value("SELECT max(id) FROM answers") or 0)

    def texts_answered(self, after: int, to_requests: bool = False) -> set[int]:
        """The rows of the texts that have had an answer, a skip or a retraction after that id."""
        query = "SELECT text FROM answers WHERE id > ? AND (request_key NOT NULL OR NOT ?)"
        return {text for (text,) in self._db.run(query, after, to_requests)}

    def current(
        self, last_id: int, text: int | None = None, of_all: bool = False
    ) -> list[StoredAnswer]:
        """The answers that stood when `last_id` was the newest, the oldest first.

        With `text`, only those about the text in that row. An audit's are left out and,
        unless `of_all`, those of excluded annotators.
        """
        rows = self._db.run(
            "SELECT a.id, a.body, uid, coalesce(annotator, origin),"
            f" iif(origin GLOB '{RELABELLED}*', 'review', json_extract(r.body, '$.purpose')),"
            " request_key, given_at,"
            f" coalesce(json_extract(a.raw, '$.ground_truth'), 0), {_HISTORY}, annotator"
            " FROM answers AS a LEFT JOIN requests AS r ON r.key = request_key"
            f" WHERE kind = 'answer' AND r.round IS NOT {AUDIT_ROUND} AND a.id <= ?1"
            f" AND {'a.text = ?2' if text else '?2 IS NULL'} AND {'1' if of_all else COUNTS}"
            f" AND {_IS_CURRENT.format(limit=' AND later.id <= ?1')} ORDER BY given_at, a.id",
            last_id,
            text,
        )
        changes = self._changes()
        return [StoredAnswer._make((*row, changes)) for row in rows]

    def to_request(self, key: str) -> list[Sentence]:
        """The answers to a request and to those about its slips, the oldest first."""
        query = (
            "SELECT body FROM answers AS a WHERE request_key BETWEEN ?1 AND ?1 || 'z'"
            f" AND kind = 'answer' AND {STANDS} AND {COUNTS} ORDER BY given_at, id"
        )
        changes = self._changes()
        return [changes.sentence(load_sentence(body)) for (body,) in self._db.run(query, key)]

    def latest_with_requests(self, limit: int = -1, of_all: bool = False) -> list[Work]:
        """The newest answers to requests. Unless `of_all`, without excluded annotators'."""
        rows = self._db.run(
            "SELECT r.body, r.key, r.round, a.body, CASE WHEN typeof(seconds) = 'real'"
            " AND seconds > 0 AND seconds < 1e9 THEN seconds END, annotator"
            " FROM answers AS a CROSS JOIN requests AS r ON r.key = request_key"
            f" WHERE kind = 'answer' AND {STANDS} AND {'1' if of_all else COUNTS}"
            " ORDER BY a.id DESC LIMIT ?",
            limit,
        )
        changes = self._changes()
        return [
            Work(
                changes.request(load_request(*row[:3])),
                changes.sentence(load_sentence(row[3])),
                *row[4:],
            )
            for row in rows
        ]

    def count_by(self, annotator: str, since: float) -> int:
        """How many of the latest answers that stand are this person's, and given since then."""
        query = (
            "SELECT count(*) FROM answers AS a WHERE id > ? AND kind = 'answer'"
            f" AND annotator = ? AND given_at >= ? AND origin NOT GLOB 'import/*' AND {STANDS}"
        )
        return int(self._db.value(query, self.last_id() - _A_DAYS_ANSWERS, annotator, since))

    def timings(self, after: int) -> list[tuple[int, float, int, int]]:
        """Of each timed screen after that id: its id, seconds, tokens, and uncertain parts."""
        return self._db.run(
            "SELECT a.id, seconds, json_array_length(r.body, '$.sentence.tokens'),"
            " coalesce(json_array_length(r.body, '$.questions'), 0)"
            " + coalesce(json_array_length(r.body, '$.uncertain'), 0)"
            " FROM answers AS a INDEXED BY timed_answers CROSS JOIN requests AS r"
            " ON r.key = request_key WHERE kind = 'answer' AND a.id > ? AND seconds > 0"
            f" AND typeof(seconds) = 'real' AND seconds < 1e9 AND {STANDS} ORDER BY a.id",
            after,
        ).fetchall()
