import uuid
from collections.abc import Iterable
from dataclasses import replace
from typing import Literal

from ls_partial_al._data.request import AUDIT_ROUND, Request
from ls_partial_al._ledger.bodies import SENTENCE_ID, digest, dump_request, load_request
from ls_partial_al._ledger.database import Table

State = Literal["open", "answered", "skipped", "withdrawn"]
_ABOUT = f"sentence = {SENTENCE_ID} AND round != {AUDIT_ROUND}"
_ASKED = f"SELECT sentence FROM requests WHERE state != 'withdrawn' AND round != {AUDIT_ROUND}"


class Requests(Table):
    def add(self, request: Request, round_number: int, key: str = "") -> Request:
        # Not the row's number: a restored ledger must not take old tasks for its new requests.
        key = key or uuid.uuid4().hex[:16]
        self._db.run(
            "INSERT INTO requests (key, sentence, round, body, state)"
            f" VALUES (?, {SENTENCE_ID}, ?, ?, 'open')",
            key,
            digest(request.sentence.text),
            round_number,
            dump_request(request),
        )
        return replace(request, key=key, round=round_number)

    def get(self, key: str) -> Request | None:
        return next(iter(self._where("key = ?", key)), None)

    def latest_for(self, text: str) -> Request | None:
        return next(reversed(self.all_for(text)), None)

    def all_for(self, text: str) -> list[Request]:
        """But for an audit's."""
        return self._where(_ABOUT, digest(text))

    def at_both_ends(self) -> list[Request]:
        """The first and the last."""
        return self._where("id IN ((SELECT min(id) FROM requests), (SELECT max(id) FROM requests))")

    def any_open_for(self, text: str) -> bool:
        return bool(self._where(f"{_ABOUT} AND state = 'open'", digest(text)))

    def state_of(self, key: str) -> State | None:
        state: State | None = self._db.value("SELECT state FROM requests WHERE key = ?", key)
        return state

    def tokens_asked(self) -> int:
        """Each sentence once, and none for an audit."""
        tokens = "total(json_array_length(body, '$.tokens'))"
        return int(self._db.value(f"SELECT {tokens} FROM sentences WHERE id IN ({_ASKED})"))

    def texts_asked(self) -> set[bytes]:
        """The digests of the sentences that `tokens_asked` counts."""
        rows = self._db.run(f"SELECT digest FROM sentences WHERE id IN ({_ASKED})")
        return {text for (text,) in rows}

    def in_state(self, state: State) -> list[Request]:
        return self._where("state = ?", state)

    def count(self, state: State) -> int:
        return int(self._db.value("SELECT count(*) FROM requests WHERE state = ?", state))

    def count_closed(self, round_number: int) -> int:
        query = "SELECT count(*) FROM requests WHERE round = ? AND state != 'open'"
        return int(self._db.value(query, round_number))

    def set_state(self, key: str, state: State) -> None:
        self._db.run("UPDATE requests SET state = ? WHERE key = ?", state, key)

    def withdraw(self, key: str) -> None:
        """No one will be shown the request. An answer that it has stays."""
        self._db.run(
            "UPDATE requests SET state = 'withdrawn' WHERE key = ? AND state = 'open'", key
        )

    def reopen(self, key: str) -> None:
        self._db.run(
            "UPDATE requests SET state = 'open' WHERE key = ? AND state = 'withdrawn'", key
        )

    def replace_spares(self, spares: Iterable[Request]) -> None:
        self._db.run("DELETE FROM spares")
        for spare in spares:
            statement = f"INSERT INTO spares (sentence, body) VALUES ({SENTENCE_ID}, ?)"
            self._db.run(statement, digest(spare.sentence.text), dump_request(spare))

    def spares(self, limit: int = -1) -> list[Request]:
        rows = self._db.run(
            "SELECT spares.body FROM spares JOIN sentences ON sentences.id = sentence"
            " WHERE NOT taken AND role != 'dev' ORDER BY spares.id LIMIT ?",
            limit,
        )
        return [load_request(body) for (body,) in rows]

    def _where(self, condition: str, *values: object) -> list[Request]:
        query = f"SELECT body, key, round FROM requests WHERE {condition} ORDER BY id"
        return [load_request(*row) for row in self._db.run(query, *values)]
