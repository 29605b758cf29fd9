import json
from collections.abc import Sequence

from ls_partial_al._data.document import DOCUMENT_KEY, place_of
from ls_partial_al._data.sentence import Sentence
from ls_partial_al._ledger.bodies import SENTENCE_ID, digest, dump_sentence, load_sentence
from ls_partial_al._ledger.database import Table
from ls_partial_al._ledger.notes import Notes

# Notes: a changeable document's rows, and when it was made. The 1 is their format version.
_ROWS, _MADE = "rows-1/", "made-1/"


class Documents(Table):
    """A document is a run of rows in `copies` that name it."""

    def neighbours(self, text: str) -> tuple[str | None, str | None]:
        """The texts before and after it, in the first document that has it."""
        row = self._db.value(
            f"SELECT min(id) FROM copies WHERE sentence = {SENTENCE_ID}"
            f" AND json_extract(body, '$.{DOCUMENT_KEY}') NOT NULL",
            digest(text),
        )
        if row is None:
            return None, None
        query = "SELECT id - ?1, body FROM copies WHERE id BETWEEN ?1 - 1 AND ?1 + 1"
        near = {step: load_sentence(body) for step, body in self._db.run(query, row)}
        before = near[-1].text if -1 in near and _touch(near[-1], near[0]) else None
        return before, near[1].text if 1 in near and _touch(near[0], near[1]) else None

    def hand_over(self, name: str, made_at: str | None) -> bool:
        """True if the name was that of a document made at another time, whose sentences stay."""
        notes = Notes(self._db)
        is_another = notes.get(_MADE + name) not in (None, made_at)
        if is_another:
            notes.set(_ROWS + name, None)
        notes.set(_MADE + name, made_at)
        return is_another

    def place(self, name: str, sentences: Sequence[Sentence]) -> bool:
        """A document that can change: these replace the sentences that it had. True if any did."""
        notes, bodies = Notes(self._db), [dump_sentence(s.unlabelled()) for s in sentences]
        earlier = self._db.run(
            "SELECT id, sentence, body FROM copies"
            " WHERE id IN (SELECT value FROM json_each(?)) ORDER BY id",
            json.dumps(notes.get(_ROWS + name) or []),
        ).fetchall()
        if [body for _, _, body in earlier] == bodies:
            return False
        for row, _, _ in earlier:
            self._db.run("DELETE FROM copies WHERE id = ?", row)
        # What `import` has put there already stays the import's.
        added = [
            self._db.run(
                "INSERT OR IGNORE INTO copies (sentence, user_id, occurrence, body)"
                f" VALUES ({SENTENCE_ID}, ?, 1, ?)",
                digest(sentence.text),
                json.dumps(sentence.id),
                body,
            )
            for sentence, body in zip(sentences, bodies, strict=True)
        ]
        notes.set(_ROWS + name, [row.lastrowid for row in added if row.rowcount])
        for _, sentence, _ in earlier:
            self._db.run(
                "UPDATE sentences SET taken = 1"
                " WHERE id = ?1 AND NOT EXISTS (SELECT 1 FROM copies WHERE sentence = ?1)",
                sentence,
            )
        return bool(earlier)

    def release_unanswered(self) -> None:
        """Texts that were never asked, and whose answers are gone, can be selected again."""
        self._db.run(
            "UPDATE sentences SET taken = 0 WHERE taken = 1 AND role != 'dev'"
            " AND id NOT IN (SELECT sentence FROM requests) AND id IN (SELECT sentence FROM copies)"
            " AND id NOT IN (SELECT sentence FROM answers WHERE kind = 'answer'"
            " AND id IN (SELECT max(id) FROM answers GROUP BY origin))"
            " AND json_array_length(body, '$.tokens')"
        )


def _touch(first: Sentence, second: Sentence) -> bool:
    """A file may hold only some of a document's sentences, and two files may use one name."""
    if (one := place_of(first)) and (other := place_of(second)):
        end = one.start + len(first.text)
        return (one.document, end) == (other.document, other.start - len(other.before))
    return first.extra.get(DOCUMENT_KEY) == second.extra.get(DOCUMENT_KEY)
