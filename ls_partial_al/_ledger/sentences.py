"""The table of the corpus's sentences, in the order of import."""

import json
from collections.abc import Iterator, Sequence

from ls_partial_al._data.document import DOCUMENT_KEY, UNNAMED, document_id, place_of, uid_of
from ls_partial_al._data.sentence import Sentence
from ls_partial_al._ledger.bodies import TEXT_ID, digest, dump_sentence, load_sentence
from ls_partial_al._ledger.database import Table
from ls_partial_al._ledger.notes import Notes

# Notes: a changeable document's rows, and when it was made. The 1 is their format version.
_ROWS, _MADE = "rows-1/", "made-1/"
_COPIES = f"sentences AS s LEFT JOIN documents AS d ON d.id = s.document WHERE text = {TEXT_ID}"


class Sentences(Table):
    """Each sentence as it was imported, without labels. Those of one text are its copies."""

    def add(self, sentence: Sentence, uid: str, document: int | None = None) -> int | None:
        """Adds a sentence whose text is stored. Returns its row, or None if it was there."""
        added = self._db.run(
            f"INSERT OR IGNORE INTO sentences VALUES (NULL, {TEXT_ID}, ?, ?, ?)",
            digest(sentence.text),
            uid,
            document,
            dump_sentence(sentence.unlabelled()),
        )
        return added.lastrowid if added.rowcount else None

    def all(self) -> Iterator[Sentence]:
        """The whole corpus. What changes during the reading does not show in it."""
        # Not closed here: an export that fails may drop this after the ledger is closed.
        for body, uid in self._db.run("SELECT body, uid FROM sentences ORDER BY id"):
            yield load_sentence(body, uid)

    def find(self, text: str, uid: str | None = None) -> Sentence | None:
        """The sentence with that id or, without one, the text's first copy."""
        query = f"SELECT body, uid FROM sentences WHERE text = {TEXT_ID}"
        rows = (
            self._db.run(f"{query} AND uid = ?", digest(text), uid)
            if uid
            else self._db.run(f"{query} ORDER BY id LIMIT 1", digest(text))
        )
        return next((load_sentence(*row) for row in rows.fetchall()), None)

    def document_of(self, sentence: Sentence) -> str | None:
        """The name of the document that a stored sentence is in, if any."""
        query = f"SELECT name FROM {_COPIES} AND uid = coalesce(?, uid) ORDER BY s.id"
        name: str | None = self._db.value(query, digest(sentence.text), sentence.uid)
        return name

    def count(self, text: str) -> int:
        """The number of the text's copies."""
        return int(self._db.value(f"SELECT count(*) FROM {_COPIES}", digest(text)))

    def nth_copy(self, text: str, n: int, document: str | None = None) -> str | None:
        """The id of the text's nth copy, from 1.

        With `document`, among those in it. `UNNAMED` stands for all that have no `doc_id`.
        """
        query = (
            f"SELECT uid FROM {_COPIES} AND (?2 IS NULL OR ?2 = iif(name NOT LIKE ?3, name, ?4))"
        )
        values = digest(text), document, f"{UNNAMED}%", UNNAMED, n - 1
        uid: str | None = self._db.value(f"{query} ORDER BY s.id LIMIT 1 OFFSET ?5", *values)
        return uid

    def first_in_a_document(self, text: str) -> str | None:
        """The id of the copy that is asked about. None if no document has the text."""
        query = f"SELECT uid FROM {_COPIES} AND name NOT NULL ORDER BY s.id LIMIT 1"
        uid: str | None = self._db.value(query, digest(text))
        return uid

    def neighbours(self, text: str, uid: str | None = None) -> tuple[str | None, str | None]:
        """The texts before and after a sentence or, without an id, the first in a document."""
        row = self._db.value(
            f"SELECT min(id) FROM sentences WHERE text = {TEXT_ID} AND uid = coalesce(?, uid)"
            f" AND json_extract(body, '$.{DOCUMENT_KEY}') NOT NULL",
            digest(text),
            uid,
        )
        query = "SELECT id - ?1, body FROM sentences WHERE id BETWEEN ?1 - 1 AND ?1 + 1"
        near = {step: load_sentence(body) for step, body in self._db.run(query, row)}
        before = near[-1].text if -1 in near and _touch(near[-1], near[0]) else None
        return before, near[1].text if 1 in near and _touch(near[0], near[1]) else None

    def hand_over(self, name: str, made_at: str | None) -> bool:
        """Notes when a changeable document was made.

        True if the name was that of a document made at another time, whose sentences stay.
        """
        notes = Notes(self._db)
        is_another = notes.get(_MADE + name) not in (None, made_at)
        if is_another:
            notes.set(_ROWS + name, None)
        notes.set(_MADE + name, made_at)
        return is_another

    def replace(self, name: str, sentences: Sequence[Sentence], document: int | None) -> bool:
        """Puts these in place of the sentences that a changeable document had. True if any went."""
        notes = Notes(self._db)
        earlier = self._db.run(
            "SELECT id, text, body FROM sentences"
            " WHERE id IN (SELECT value FROM json_each(?)) ORDER BY id",
            json.dumps(notes.get(_ROWS + name) or []),
        ).fetchall()
        if [body for _, _, body in earlier] == [dump_sentence(s.unlabelled()) for s in sentences]:
            return False
        for row, _, _ in earlier:
            self._db.run("DELETE FROM sentences WHERE id = ?", row)
        # What `import` has put there already stays the import's.
        added = [self.add(sentence, uid_of(sentence), document) for sentence in sentences]
        notes.set(_ROWS + name, [row for row in added if row])
        for _, text, _ in earlier:
            self._db.run(
                "UPDATE texts SET taken = 1"
                " WHERE id = ?1 AND NOT EXISTS (SELECT 1 FROM sentences WHERE text = ?1)",
                text,
            )
        return bool(earlier)


def _touch(first: Sentence, second: Sentence) -> bool:
    """Whether one follows the other. A file may hold only some of a document's sentences."""
    if (one := place_of(first)) and (other := place_of(second)):
        end = one.start + len(first.text)
        return (one.document, end) == (other.document, other.start - len(other.before))
    return document_id(first) == document_id(second)
