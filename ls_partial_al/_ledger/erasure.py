"""Erases a document from every table, and remembers it by digests so that it stays away."""

import json
import uuid
from typing import NamedTuple

from ls_partial_al._data.sentence import Sentence
from ls_partial_al._ledger.answers import changing_answers
from ls_partial_al._ledger.bodies import digest, dump_sentence, load_sentence
from ls_partial_al._ledger.database import Table
from ls_partial_al._ledger.notes import Notes

# The note that anything was erased. Those below it: a document, a text, and a text that remains
# in another document.
_ANY = "forgotten-1"
_DOCUMENT, _TEXT, _COPY = (f"{_ANY}/{kind}/" for kind in ("document", "text", "copy"))
_IN = "IN (SELECT value FROM json_each(?))"
_NO_TEXT = dump_sentence(Sentence("", ()))


class Contents(NamedTuple):
    """What a ledger has of one document."""

    name: str
    # By their rows.
    sentences: dict[int, Sentence]
    # By their rows, the texts that no other document has.
    texts: dict[int, str]
    answers: int


class Erasure(Table):
    """Finds and erases documents. A sentence that is in none is one, by its `id` or its `uid`."""

    def find(self, name: str) -> Contents | None:
        """What there is of the document, if anything."""
        document = self._db.value("SELECT id FROM documents WHERE name = ?", name)
        rows = self._db.run(
            "SELECT id, text, body, uid FROM sentences WHERE iif(?1 NOT NULL, document = ?1,"
            " document ISNULL AND ?2 IN (uid, CAST(json_extract(body, '$.id') AS TEXT)))",
            document,
            name,
        ).fetchall()
        if not (rows or document):
            return None
        # A followed document may have had other sentences before an edit.
        own = self._db.run(
            f"SELECT id, json_extract(body, '$.text') FROM texts WHERE (id {_IN} OR document = ?)"
            f" AND NOT EXISTS (SELECT 1 FROM sentences WHERE text = texts.id AND id NOT {_IN})",
            json.dumps([text for _, text, _, _ in rows]),
            document,
            json.dumps([row for row, _, _, _ in rows]),
        )
        texts = dict(own.fetchall())
        query = f"SELECT count(DISTINCT origin) FROM answers WHERE kind = 'answer' AND text {_IN}"
        answers = self._db.value(query, json.dumps(list(texts)))
        return Contents(name, {row: load_sentence(*rest) for row, _, *rest in rows}, texts, answers)

    def erase(self, found: Contents) -> None:
        """Erases it. Answers and texts leave blank rows, so that no number is used twice."""
        run, notes = self._db.run, Notes(self._db)
        rows, texts = json.dumps(list(found.sentences)), json.dumps(list(found.texts))
        with self._db.transaction():
            self._remember(found)
            with changing_answers(self._db):
                run(
                    "UPDATE answers SET kind = 'retraction', raw = json_quote('replaced'),"
                    f" body = NULL, request_key = NULL, uid = NULL WHERE text {_IN}",
                    texts,
                )
            keys = f"SELECT key FROM requests WHERE text {_IN}"
            run(f"DELETE FROM deliveries WHERE request_key IN ({keys})", texts)
            for table in ("requests", "spares"):
                run(f"DELETE FROM {table} WHERE text {_IN}", texts)
            run(f"DELETE FROM sentences WHERE id {_IN}", rows)
            notes.drop_from_lists("rows-1/", set(found.sentences))
            self._blank_texts(texts)
            document = self._db.value("SELECT id FROM documents WHERE name = ?", found.name)
            run(
                "UPDATE texts SET document ="
                " (SELECT min(document) FROM sentences WHERE text = texts.id) WHERE document = ?",
                document,
            )
            run("UPDATE documents SET name = ? WHERE id = ?", uuid.uuid4().hex, document)

    def has_any(self) -> bool:
        """Whether anything was ever erased."""
        return bool(Notes(self._db).get(_ANY))

    def has_document(self, name: str | None) -> bool:
        """Whether a document of this name was erased."""
        return name is not None and bool(Notes(self._db).get(_DOCUMENT + digest(name).hex()))

    def has_text(self, text: str) -> bool:
        """Whether this text was erased, however it is spaced."""
        return bool(Notes(self._db).get(_TEXT + _mark(text)))

    def had_copy(self, text: str) -> bool:
        """Whether an erased document had this text too, and so may have lent it its neighbours."""
        return bool(Notes(self._db).get(_COPY + _mark(text)))

    def _remember(self, found: Contents) -> None:
        notes, own = Notes(self._db), set(found.texts.values())
        shared = {sentence.text for sentence in found.sentences.values()} - own
        marks = [_TEXT + _mark(text) for text in own if text.strip()]
        if len(found.sentences) > 1:
            # As the user's own project sends it.
            marks.append(_TEXT + _mark("".join(s.text for _, s in sorted(found.sentences.items()))))
        marks += (_COPY + _mark(text) for text in shared)
        for name in (_ANY, _DOCUMENT + digest(found.name).hex(), *marks):
            notes.set(name, True)

    def _blank_texts(self, texts: str) -> None:
        self._db.run(
            "UPDATE sizes SET (texts, tokens) = (SELECT sizes.texts - count(*),"
            f" sizes.tokens - coalesce(sum(t.tokens), 0) FROM texts AS t WHERE id {_IN})",
            texts,
        )
        self._db.run(
            "UPDATE texts SET digest = randomblob(16), body = ?, tokens = 0, random_key = 0,"
            f" role = 'pool', taken = 1, document = NULL WHERE id {_IN}",
            _NO_TEXT,
            texts,
        )


def _mark(text: str) -> str:
    return digest("".join(text.split())).hex()
