from ls_partial_al._formats.mentions import DOCUMENT_KEY
from ls_partial_al._ledger.bodies import SENTENCE_ID, digest, load_sentence
from ls_partial_al._ledger.database import Table

_DOCUMENT = f"json_extract(body, '$.{DOCUMENT_KEY}')"


class Documents(Table):
    """A document is a run of rows in `copies` that name it."""

    def neighbours(self, text: str) -> tuple[str | None, str | None]:
        """The texts before and after it, in the first document that has it."""
        found = self._db.run(
            f"SELECT id, {_DOCUMENT} AS document FROM copies"
            f" WHERE sentence = {SENTENCE_ID} AND document IS NOT NULL ORDER BY id LIMIT 1",
            digest(text),
        ).fetchall()
        if not found:
            return None, None
        row, document = found[0]
        query = f"SELECT body FROM copies WHERE id = ? AND {_DOCUMENT} = ?"
        before, after = (self._db.value(query, row + step, document) for step in (-1, 1))
        return before and load_sentence(before).text, after and load_sentence(after).text
