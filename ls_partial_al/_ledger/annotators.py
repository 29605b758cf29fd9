"""Who gave the answers, and whose do not count."""

from ls_partial_al._ledger.answers import EXCLUDED, STANDS
from ls_partial_al._ledger.database import Table
from ls_partial_al._ledger.notes import Notes

_NAME = "annotator_name-1/"


class Annotators(Table):
    """The annotators, by the ids that their answers carry."""

    def seconds(self) -> dict[str, list[float | None]]:
        """By annotator, the seconds of each answer that stands. None where it was not timed."""
        found: dict[str, list[float | None]] = {}
        for annotator, seconds in self._db.run(
            "SELECT annotator,"
            " CASE WHEN typeof(seconds) = 'real' AND seconds > 0 AND seconds < 1e9 THEN seconds END"
            f" FROM answers AS a WHERE annotator NOT NULL AND kind = 'answer' AND {STANDS}"
            " ORDER BY id"
        ):
            found.setdefault(annotator, []).append(seconds)
        return found

    def shared_texts(self, limit: int = -1) -> list[int]:
        """The rows of the texts that several annotators have answered, the latest first."""
        rows = self._db.run(
            "SELECT text FROM answers GROUP BY text HAVING count(DISTINCT annotator) > 1"
            " ORDER BY max(id) DESC LIMIT ?",
            limit,
        )
        return [text for (text,) in rows]

    def answered_by(self, annotator: str, after: int = 0) -> list[tuple[int, str | None]]:
        """The row and the request's key of each of their answers and skips after that id."""
        query = (
            f"SELECT id, request_key FROM answers AS a WHERE id > ? AND annotator = ? AND {STANDS}"
        )
        return self._db.run(
            f"{query} AND (kind = 'answer' OR request_key NOT NULL)", after, annotator
        ).fetchall()

    def of_request(self, key: str) -> set[str | None]:
        """Those who have answered a request."""
        query = "SELECT annotator FROM answers AS a WHERE request_key = ? AND kind = 'answer'"
        return {annotator for (annotator,) in self._db.run(f"{query} AND {STANDS}", key)}

    def excluded(self) -> list[str]:
        """Those whose answers do not count."""
        return list(Notes(self._db).get(EXCLUDED) or ())

    def set_excluded(self, annotator: str, is_excluded: bool) -> None:
        """Has their answers count, or not."""
        others = [other for other in self.excluded() if other != annotator]
        Notes(self._db).set(EXCLUDED, ([*others, annotator] if is_excluded else others) or None)

    def name(self, annotator: str) -> str | None:
        """What Label Studio calls them."""
        name: str | None = Notes(self._db).get(_NAME + annotator)
        return name

    def set_name(self, annotator: str, name: str) -> None:
        """Stores what Label Studio calls them."""
        Notes(self._db).set(_NAME + annotator, name)
