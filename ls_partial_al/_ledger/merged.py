"""The tables that are derived from the answers: each text's merged labels, and all counts."""

import json
from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from ls_partial_al._data.request import AUDIT_ROUND
from ls_partial_al._ledger.database import Table
from ls_partial_al._ledger.notes import Notes

# The note with the sums of all texts' counts. The 1 is its format version.
_TOTALS = "totals-1"
_REQUESTS = f"SELECT 1 FROM requests WHERE text = texts.id AND +round != {AUDIT_ROUND}"


class TextFacts(NamedTuple):
    """What the counts need to know of a text, besides its answers."""

    tokens: int
    is_dev: bool
    # It has a request that was not withdrawn.
    is_asked: bool
    # It came fully answered, and so is never asked.
    came_whole: bool


class MergedText(NamedTuple):
    """A row of `merged`, but for its counts."""

    text: int
    is_dev: bool
    position: str
    labellings: str


class Merged(Table):
    """Stores what `_campaign.merging` makes of each text's answers."""

    def unmerged(self) -> list[int]:
        """The texts whose answers, requests or role have changed since they were merged."""
        return [text for (text,) in self._db.run("SELECT text FROM unmerged")]

    def facts(self, text: int) -> TextFacts:
        """How the text stands now."""
        rows = self._db.run(
            f"SELECT tokens, role = 'dev', EXISTS ({_REQUESTS} AND +state != 'withdrawn'),"
            f" taken AND tokens AND NOT EXISTS ({_REQUESTS})"
            " AND EXISTS (SELECT 1 FROM answers WHERE text = ?1) FROM texts WHERE id = ?1",
            text,
        )
        return TextFacts(*rows.fetchall()[0])

    def store(self, row: MergedText, counts: Counter[str], remarks: Iterable[str]) -> None:
        """Replaces a text's row, and moves the totals by the change in its counts."""
        totals = self.totals()
        earlier = self._db.value("SELECT counts FROM merged WHERE text = ?", row.text)
        totals.subtract(json.loads(earlier or "{}"))
        totals.update(counts)
        Notes(self._db).set(_TOTALS, +totals)
        self._db.run("REPLACE INTO merged VALUES (?, ?, ?, ?, ?)", *row, json.dumps(+counts))
        for table in ("remarks", "unmerged"):
            self._db.run(f"DELETE FROM {table} WHERE text = ?", row.text)
        for what in remarks:
            position = f"{row.is_dev:d}/{row.position}"
            self._db.run("INSERT INTO remarks VALUES (?, ?, ?)", what, position, row.text)

    def start_over(self) -> None:
        """Marks every text to be merged afresh."""
        self._db.run("INSERT INTO unmerged SELECT text FROM merged")

    def totals(self) -> Counter[str]:
        """Each count, summed over all texts."""
        return Counter(Notes(self._db).get(_TOTALS))

    def rows(self, dev_only: bool) -> list[MergedText]:
        """The merged texts."""
        query = "SELECT text, is_dev, position, labellings FROM merged WHERE is_dev >= ?"
        return [MergedText(*row) for row in self._db.run(query, dev_only)]

    def remarked(self, what: str, limit: int = -1) -> list[str]:
        """The texts that have a remark, in the order of their first answers."""
        rows = self._db.run(
            "SELECT json_extract(body, '$.text') FROM remarks JOIN texts ON id = text"
            " WHERE what = ? ORDER BY position LIMIT ?",
            what,
            limit,
        )
        return [text for (text,) in rows]
