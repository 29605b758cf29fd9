"""The table of requests, and the spares that are held ready to become requests."""

import uuid
from collections.abc import Iterable
from dataclasses import replace
from typing import Any, Literal

from ls_partial_al._data.request import AUDIT_ROUND, Request
from ls_partial_al._ledger.bodies import TEXT_ID, digest, dump_request, load_request
from ls_partial_al._ledger.database import Table
from ls_partial_al._ledger.label_changes import LabelChanges
from ls_partial_al._ledger.notes import Notes

State = Literal["open", "answered", "skipped", "withdrawn"]
_ABOUT = f"text = {TEXT_ID} AND round != {AUDIT_ROUND}"


class Requests(Table):
    """Every request ever made, with its state."""

    def add(self, request: Request, round_number: int, key: str = "") -> Request:
        """Stores an open request. Returns it with its key and its round."""
        # Not the row's number: a restored ledger must not take old tasks for its new requests.
        key = key or uuid.uuid4().hex[:16]
        self._db.run(
            "INSERT INTO requests (key, text, round, body, state)"
            f" VALUES (?, {TEXT_ID}, ?, ?, 'open')",
            key,
            digest(request.sentence.text),
            round_number,
            dump_request(request),
        )
        return replace(request, key=key, round=round_number)

    def get(self, key: str) -> Request | None:
        """The request with that key, if there is one."""
        return next(iter(self._where("key = ?", key)), None)

    def latest_for(self, text: str) -> Request | None:
        """The newest request about a text."""
        return next(reversed(self.all_for(text)), None)

    def all_for(self, text: str) -> list[Request]:
        """The requests about a text, the oldest first. An audit's are left out."""
        return self._where(_ABOUT, digest(text))

    def any_open_for(self, text: str) -> bool:
        """Whether a request about the text waits for its answer."""
        return bool(self._where(f"{_ABOUT} AND state = 'open'", digest(text)))

    def state_of(self, key: str) -> State | None:
        """The request's state, or None if there is no such request."""
        state: State | None = self._db.value("SELECT state FROM requests WHERE key = ?", key)
        return state

    def in_state(self, state: State) -> list[Request]:
        """The requests in a state, the oldest first."""
        return self._where("state = ?", state)

    def in_round(self, number: int) -> list[Request]:
        """A round's requests, the oldest first."""
        return self._where("round = ?", number)

    def prefillers(self) -> dict[str, str]:
        """By text, the other system whose labels an annotator was shown, and answered on."""
        shown = self._where("state = 'answered' AND json_extract(body, '$.prefilled_by') NOT NULL")
        return {request.sentence.text: str(request.prefilled_by) for request in shown}

    def count(self, state: State) -> int:
        """How many requests are in a state."""
        return int(self._db.value("SELECT count(*) FROM requests WHERE state = ?", state))

    def count_closed(self, round_number: int) -> int:
        """How many of a round's requests no longer wait."""
        query = "SELECT count(*) FROM requests WHERE round = ? AND state != 'open'"
        return int(self._db.value(query, round_number))

    def count_left_over(self, round_number: int) -> int:
        """How many requests of the rounds before this one still wait."""
        query = "SELECT count(*) FROM requests WHERE state = 'open' AND +round BETWEEN 0 AND ?"
        return int(self._db.value(query, round_number - 1))

    def set_state(self, key: str, state: State) -> None:
        """Sets a request's state, whatever it was."""
        self._db.run("UPDATE requests SET state = ? WHERE key = ?", state, key)

    def withdraw(self, key: str) -> None:
        """Closes an open request that no one will be shown."""
        self._db.run(
            "UPDATE requests SET state = 'withdrawn' WHERE key = ? AND state = 'open'", key
        )

    def reopen(self, key: str) -> None:
        """Opens a withdrawn request again."""
        self._db.run(
            "UPDATE requests SET state = 'open' WHERE key = ? AND state = 'withdrawn'", key
        )

    def replace_spares(self, spares: Iterable[Request]) -> None:
        """Stores what a model would ask next, in place of the last model's choices."""
        self._db.run("DELETE FROM spares")
        for spare in spares:
            statement = f"INSERT INTO spares (text, body) VALUES ({TEXT_ID}, ?)"
            self._db.run(statement, digest(spare.sentence.text), dump_request(spare))

    def spares(self, limit: int = -1) -> list[Request]:
        """The spares that can still be asked, the most uncertain first."""
        rows = self._db.run(
            "SELECT spares.body FROM spares JOIN texts ON texts.id = text"
            " WHERE NOT taken AND role != 'dev' ORDER BY spares.id LIMIT ?",
            limit,
        )
        return self._loaded(rows)

    def _where(self, condition: str, *values: object) -> list[Request]:
        query = f"SELECT body, key, round FROM requests WHERE {condition} ORDER BY id"
        return self._loaded(self._db.run(query, *values))

    def _loaded(self, rows: Iterable[Any]) -> list[Request]:
        changes = LabelChanges.stored_in(Notes(self._db))
        return [changes.request(load_request(*row)) for row in rows]
