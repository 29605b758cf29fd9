"""Pre-fills for whole documents: the worker makes them ahead, and the web process looks them up."""

import json
import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import astuple, dataclass
from pathlib import Path

from ls_partial_al._campaign.campaign import LEDGER_FILE
from ls_partial_al._campaign.signals import run_folder
from ls_partial_al._data.sentence import Sentence, Span
from ls_partial_al._ledger import Ledger
from ls_partial_al._ledger.bodies import digest
from ls_partial_al._stored import write_private
from ls_partial_al._tasks.base import full_label

# The format version is in the name: all of it is made again if the file is not there.
_FILE, _WISHES = "run/prefills-1.sqlite", "run/wishes"
_SCHEMA = """
PRAGMA journal_mode = WAL;
PRAGMA synchronous = NORMAL;
CREATE TABLE IF NOT EXISTS tasks (task INTEGER PRIMARY KEY, key TEXT NOT NULL, is_open INTEGER);
CREATE TABLE IF NOT EXISTS documents (key TEXT PRIMARY KEY, model INTEGER, prefill TEXT, text TEXT);
"""
# A span's start, end, text, label and confidence.
SpanRow = tuple[int, int, str, str, float | None]
# The numbers of two spans, and a label.
LinkRow = tuple[int, int, str]


@dataclass(frozen=True)
class Prefill:
    """One model's labels for a whole document."""

    model: int
    spans: Sequence[SpanRow]
    score: float
    links: Sequence[LinkRow] = ()


def as_rows(placed: Iterable[tuple[int, Sentence]]) -> tuple[list[SpanRow], list[LinkRow]]:
    """A document's labels, from its sentences and their offsets. In a tree each word is a span."""
    spans: list[SpanRow] = []
    links: list[LinkRow] = []
    for at, sentence in placed:
        own_spans, own_links = _as_graph(sentence)
        links += [(len(spans) + one, len(spans) + other, label) for one, other, label in own_links]
        spans += [
            (at + s.start, at + s.end, sentence.text[s.start : s.end], full_label(s), s.confidence)
            for s in own_spans
        ]
    return spans, links


def _as_graph(sentence: Sentence) -> tuple[Sequence[Span], list[LinkRow]]:
    if sentence.heads and sentence.deprels:
        relations = [relation or "" for relation in sentence.deprels]
        words = [Span(*token, x) for token, x in zip(sentence.tokens, relations, strict=True)]
        return words, [(head - 1, n, relations[n]) for n, head in enumerate(sentence.heads) if head]
    numbers = {span.id: n for n, span in enumerate(sentence.spans or ())}
    links = [(numbers[x.from_id], numbers[x.to_id], x.label) for x in sentence.links or ()]
    return sentence.spans or (), links


def key_of(value: str) -> str:
    """Names a document by what its task holds: the text, or the text's address."""
    return digest(value).hex()


def are_wanted(folder: Path) -> bool:
    """Whether anyone has asked this campaign for pre-fills."""
    return (folder / _FILE).exists()


class Prefills:
    """The store of pre-fills, and of the tasks that wait for them."""

    def __init__(self, folder: Path, patience: float = 60) -> None:
        run_folder(folder)
        self._db = sqlite3.connect(folder / _FILE, timeout=patience)
        self._db.executescript(_SCHEMA)
        self.close = self._db.close

    def find(self, key: str) -> Prefill | None:
        """The document's pre-fill, if it has one."""
        query = "SELECT prefill FROM documents WHERE key = ? AND prefill NOT NULL"
        found = self._db.execute(query, [key]).fetchall()
        return Prefill(*json.loads(found[0][0])) if found else None

    def text(self, key: str) -> str | None:
        """The document's text, if it is known."""
        found = self._db.execute("SELECT text FROM documents WHERE key = ?", [key]).fetchall()
        return found[0][0] if found else None

    def store(self, key: str, text: str, prefill: Prefill) -> None:
        """Stores a document's pre-fill, in place of an older one."""
        with self._db:
            row = key, prefill.model, json.dumps(astuple(prefill)), text
            self._db.execute("REPLACE INTO documents VALUES (?, ?, ?, ?)", row)

    def note_task(self, task: int, key: str, text: str, is_open: bool) -> None:
        """Notes which document a task shows, and whether it is still to be annotated."""
        with self._db:
            self._db.execute("REPLACE INTO tasks VALUES (?, ?, ?)", [task, key, is_open])
            if self.text(key) != text:
                self._db.execute("REPLACE INTO documents VALUES (?, 0, NULL, ?)", [key, text])

    def forget_task(self, task: int) -> None:
        """Forgets a task that was deleted."""
        with self._db:
            self._db.execute("DELETE FROM tasks WHERE task = ?", [task])

    def start_over(self) -> None:
        """Forgets all tasks, which are about to be noted again. Their pre-fills stay."""
        with self._db:
            self._db.execute("DELETE FROM documents WHERE key NOT IN (SELECT key FROM tasks)")
            self._db.execute("DELETE FROM tasks")

    def stale(self, model: int, among_next: int, limit: int) -> dict[str, str]:
        """By key, the texts of open tasks that this model has not read, in the queue's order."""
        query = (
            "SELECT key, text FROM (SELECT * FROM tasks WHERE is_open ORDER BY task LIMIT ?)"
            " CROSS JOIN documents USING (key) WHERE model != ? LIMIT ?"
        )
        return dict(self._db.execute(query, [among_next, model, limit]).fetchall())

    def changes_by_others(self) -> int:
        """A number that stays the same until another connection writes."""
        return int(self._db.execute("PRAGMA data_version").fetchall()[0][0])


def wish_for(folder: Path, key: str, text: str) -> None:
    """Asks the worker to read this document first. Without a text, it has to know the key."""
    with Ledger(folder / LEDGER_FILE) as ledger:
        if ledger.erasure.has_text(text):
            return
    run_folder(folder)
    (folder / _WISHES).mkdir(exist_ok=True)
    write_private(folder / _WISHES / key, json.dumps(text))


def take_wishes(folder: Path) -> Iterator[tuple[str, str]]:
    """Removes and yields the key and text of each document that was wished for."""
    for path in sorted((folder / _WISHES).glob("[!.]*")):
        text = path.read_text(encoding="utf-8")
        path.unlink()
        yield path.name, json.loads(text)
