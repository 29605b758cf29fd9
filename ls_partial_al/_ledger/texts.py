"""The table of distinct texts, from which sentences are drawn and selected."""

from collections.abc import Iterator, Sequence
from contextlib import closing
from typing import Any, Literal, NamedTuple

from ls_partial_al._data.sentence import Sentence
from ls_partial_al._ledger.answers import COUNTS
from ls_partial_al._ledger.bodies import digest, dump_sentence, load_text
from ls_partial_al._ledger.database import Table

# `reserved` is set aside for the dev set. It becomes `dev` once it, or its document, is asked.
Role = Literal["pool", "reserved", "dev"]
_PAGE = 500


class Sizes(NamedTuple):
    """The size of the corpus. `tokens` and `untaken` are of the distinct texts."""

    texts: int
    tokens: int
    untaken: int
    sentences: int


class Texts(Table):
    """The texts, without labels. All the sentences that have one text share its row."""

    def add(self, sentence: Sentence, random_key: float, role: Role, document: int | None) -> bool:
        """Adds the sentence's text, unless it is there. A document's role overrules `role`."""
        added = self._db.run(
            "INSERT OR IGNORE INTO texts (digest, body, tokens, random_key, role, taken, document)"
            " SELECT ?, ?, ?, ?, coalesce((SELECT role FROM documents WHERE id = ?7), ?5), ?6, ?7",
            digest(sentence.text),
            dump_sentence(Sentence(sentence.text, sentence.tokens)),
            len(sentence.tokens),
            random_key,
            role,
            # It has its place in the corpus, but there is nothing to ask.
            not sentence.tokens,
            document,
        )
        return bool(added.rowcount)

    def sizes(self) -> Sizes:
        """The counts, which the ledger keeps up to date."""
        return Sizes(*self._db.run("SELECT * FROM sizes").fetchall()[0])

    def find(self, text: str) -> Sentence | None:
        """The text with its tokens, if the campaign has it."""
        body = self._column("body", text)
        return load_text(body) if body else None

    def role(self, text: str) -> Role:
        """Whether the text is for training, is reserved, or is of the dev set."""
        role: Role = self._column("role", text)
        return role

    def set_role(self, text: str, role: Role) -> None:
        """Gives the role to this text alone."""
        self._db.run("UPDATE texts SET role = ? WHERE digest = ?", role, digest(text))

    def take(self, text: str, asked_as: Role | None = None) -> bool:
        """Withdraws a text from selection. False if it was already.

        `asked_as` becomes its role, and that of its whole document if that is reserved.
        """
        statement = "UPDATE texts SET taken = 1, role = coalesce(?, role) WHERE digest = ?"
        if not self._db.run(f"{statement} AND NOT taken", asked_as, digest(text)).rowcount:
            return False
        reserved = "SET role = ? WHERE role = 'reserved' AND"
        own = asked_as and self._column("document", text)
        if own and self._db.run(f"UPDATE documents {reserved} id = ?", asked_as, own).rowcount:
            self._db.run(f"UPDATE texts {reserved} document = ?", asked_as, own)
        return True

    def is_taken(self, text: str) -> bool:
        """Whether the text is withdrawn from selection."""
        return bool(self._column("taken", text))

    def untaken(self, roles: Sequence[Role], first_key: float = 0) -> Iterator[Sentence]:
        """The texts left, in random order from `first_key` round to it. The caller may write."""
        query = (
            "SELECT random_key, body FROM texts INDEXED BY texts_by_key WHERE taken = 0"
            f" AND random_key > ? AND random_key <= ? AND role IN ({','.join('?' * len(roles))})"
            f" ORDER BY random_key LIMIT {_PAGE}"
        )
        for after, last in ((first_key, 1.0), (-1.0, first_key)):
            while rows := self._db.run(query, after, last, *roles).fetchall():
                yield from (load_text(body) for _, body in rows)
                after = rows[-1][0]

    def outside_dev(self, first_key: float) -> Iterator[Sentence]:
        """The pool in random order, asked or not. The keys below `first_key` are left out."""
        # Two runs of the index, merged. One query would sort the whole pool.
        run = (
            "SELECT body, random_key AS k FROM texts WHERE taken = {} AND k >= ?1 AND role = 'pool'"
        )
        query = f"{run.format(0)} UNION ALL {run.format(1)} ORDER BY k"
        with closing(self._db.run(query, first_key)) as rows:
            yield from (load_text(body) for body, _ in rows)

    def in_no_order(self) -> Iterator[Sentence]:
        """All texts, shuffled. The random keys would not do: they decide the seed and each draw."""
        with closing(self._db.run("SELECT body FROM texts ORDER BY digest DESC")) as rows:
            yield from (load_text(body) for (body,) in rows)

    def dev_tokens(self) -> int:
        """The tokens of the dev sentences that are answered, or still may be."""
        return int(
            self._db.value(
                "SELECT total(tokens) FROM texts INDEXED BY dev_texts WHERE taken = 1"
                " AND role = 'dev' AND NOT EXISTS (SELECT 1 FROM requests WHERE text = texts.id"
                " AND +state IN ('skipped', 'withdrawn')"
                " AND json_extract(body, '$.purpose') = 'dev')"
            )
        )

    def release_unanswered(self) -> None:
        """Returns to selection the texts that were never asked, and whose answers are gone."""
        self._db.run(
            "UPDATE texts SET taken = 0 WHERE taken = 1 AND role != 'dev' AND tokens"
            " AND id NOT IN (SELECT text FROM requests) AND id IN (SELECT text FROM sentences)"
            f" AND id NOT IN (SELECT text FROM answers AS a WHERE kind = 'answer' AND {COUNTS}"
            " AND id IN (SELECT max(id) FROM answers GROUP BY origin))"
        )

    def _column(self, name: str, text: str) -> Any:
        return self._db.value(f"SELECT {name} FROM texts WHERE digest = ?", digest(text))
