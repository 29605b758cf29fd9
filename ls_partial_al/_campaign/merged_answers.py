"""Keeps the merged answers and their counts up to date in the ledger, and reads them back."""

import json
import sqlite3
from collections import Counter
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path

from ls_partial_al._campaign.merging import Merge, merge_answers
from ls_partial_al._campaign.short_steps import in_short_steps
from ls_partial_al._config.settings import Schema
from ls_partial_al._data.sentence import Sentence
from ls_partial_al._ledger import Ledger
from ls_partial_al._ledger.bodies import digest, dump_sentence, load_sentence
from ls_partial_al._ledger.merged import MergedText, TextFacts
from ls_partial_al._tasks import make_task
from ls_partial_al._tasks.base import Task, answered_parts, caveat_message

# The note with the schema that the answers are merged by. A release that merges or counts in
# another way raises the number, and so has them all merged afresh.
_MERGED_BY = "merged_by-1"
_CLASH = "clash"


@dataclass(frozen=True)
class MergedAnswers:
    """The answers that stood at one moment, merged, in the order in which they came."""

    train: list[Sentence]
    dev: list[Sentence]
    last_answer: int
    # Changes whenever `train` does.
    checksum: int
    # By text and `uid`. Under None is what every other copy of the text gets.
    labellings: Mapping[tuple[str, str | None], Sentence]

    def about(self, sentence: Sentence) -> Sentence | None:
        """What has been said of the sentence or, where nothing has, of its copies."""
        own = self.labellings.get((sentence.text, sentence.uid))
        return own or self.labellings.get((sentence.text, None))

    def by_text(self) -> dict[str, Sentence]:
        """For each text, what all the answers about its copies add up to."""
        return {text: said for (text, uid), said in self.labellings.items() if not uid}


class Merger:
    """Merges a text's answers once, when they change. Each method sees all answers so far."""

    def __init__(self, folder: Path, ledger: Ledger, task: Task) -> None:
        self._folder, self._ledger, self._task = folder, ledger, task
        self._has_set_schema = False
        # By a row's labellings, which a round reads several times.
        self._loaded: dict[str, list[tuple[Sentence, bool]]] = {}

    def update(self) -> None:
        """Merges the texts that have changed. On a full disk, the counts stay as they were."""
        ledger = self._ledger
        with suppress(sqlite3.OperationalError):
            schema = json.loads(json.dumps(asdict(self._task.schema)))
            # Only once: a worker that has the old labels must not undo what a new process did.
            if not self._has_set_schema and ledger.notes.get(_MERGED_BY) != schema:
                with ledger.transaction():
                    ledger.notes.set(_MERGED_BY, schema)
                    ledger.merged.start_over()
            self._has_set_schema = True
            if texts := ledger.merged.unmerged():
                task = make_task(Schema.from_json(ledger.notes.get(_MERGED_BY) or schema))
                in_short_steps(self._folder, ledger, texts, lambda text: self._store(task, text))

    def counts(self) -> Counter[str]:
        """The sums that `status` reports. `_counts` has their names."""
        self.update()
        return self._ledger.merged.totals()

    def label_counts(self) -> Counter[str]:
        """The examples of each label, without the dev set."""
        counts = self.counts().items()
        return Counter({n.removeprefix("label/"): v for n, v in counts if n.startswith("label/")})

    def clashes(self) -> list[str]:
        """The texts on which answers disagree."""
        self.update()
        return self._ledger.merged.remarked(_CLASH)

    def caveats(self) -> list[str]:
        """What training cannot use of the answers, in words."""
        counts = self.counts()
        return [
            caveat_message(what, counts[f"sentences/{what}"], counts[f"cases/{what}"], repr(first))
            for what in self._task.caveats(Sentence("", ()))
            for first in self._ledger.merged.remarked(what, limit=1)
        ]

    def dev(self) -> list[Sentence]:
        """The dev set, without reading the other answers."""
        self.update()
        return self._read(self._ledger.merged.rows(dev_only=True), 0).dev

    def answers(self, last_answer: int | None = None) -> MergedAnswers:
        """All merged answers: now, or when `last_answer` was the newest."""
        ledger = self._ledger
        last = ledger.answers.last_id() if last_answer is None else last_answer
        self.update()
        # In this order, so that no answer which comes meanwhile is half seen.
        outdated, rows = set(ledger.merged.unmerged()), ledger.merged.rows(dev_only=False)
        outdated |= ledger.answers.texts_answered(after=last)
        rows = [row for row in rows if row.text not in outdated]
        self._loaded = {
            row.labellings: loaded for row in rows if (loaded := self._loaded.get(row.labellings))
        }
        return self._read(rows + [self._merge(self._task, t, last)[0] for t in outdated], last)

    def answers_about(self, texts: set[int], last_answer: int) -> MergedAnswers:
        """The merged answers about some rows of the texts, when `last_answer` was the newest."""
        return self._read([self._merge(self._task, t, last_answer)[0] for t in texts], last_answer)

    def _merge(self, task: Task, text: int, last: int) -> tuple[MergedText, Merge, TextFacts]:
        ledger, facts = self._ledger, self._ledger.merged.facts(text)
        merge = merge_answers(task, ledger.answers.current(last, text), ledger.requests.get)
        learnt = set(map(id, merge.distinct))
        labellings = [
            (uid, dump_sentence(said), id(said) in learnt and bool(uid) == bool(merge.own))
            for uid, said in [(None, merge.shared), *merge.own.items()]
            if said
        ]
        row = MergedText(text, facts.is_dev, merge.position, json.dumps(labellings))
        return row, merge, facts

    def _store(self, task: Task, text: int) -> None:
        row, merge, facts = self._merge(task, text, self._ledger.answers.last_id())
        counts = _counts(task, row, merge, facts)
        remarks = [_CLASH] if merge.has_clash else []
        for sentence in merge.distinct:
            for what, cases in task.caveats(sentence).items():
                if cases:
                    counts.update({f"sentences/{what}": 1, f"cases/{what}": cases})
                    remarks.append(what)
        self._ledger.merged.store(row, counts, remarks)

    def _read(self, rows: list[MergedText], last_answer: int) -> MergedAnswers:
        train: list[Sentence] = []
        dev: list[Sentence] = []
        labellings = {}
        for row in sorted(rows, key=lambda row: (row.is_dev, row.position)):
            if row.labellings not in self._loaded:
                self._loaded[row.labellings] = [
                    (load_sentence(body, uid), is_learnt)
                    for uid, body, is_learnt in json.loads(row.labellings)
                ]
            for said, is_learnt in self._loaded[row.labellings]:
                labellings[said.text, said.uid] = said
                if is_learnt:
                    (dev if row.is_dev else train).append(said)
        checksum = sum(_checksum(row) for row in rows if not row.is_dev)
        return MergedAnswers(train, dev, last_answer, checksum, labellings)


def _counts(task: Task, row: MergedText, merge: Merge, facts: TextFacts) -> Counter[str]:
    """One text's share of each count."""
    side, counts = "dev" if facts.is_dev else "train", Counter({"answers": merge.answers})
    counts[f"{side}_checksum"] = _checksum(row)
    if facts.is_asked:
        counts["tokens_asked"] = facts.tokens
    if facts.came_whole:
        counts.update(whole_texts=1, whole_tokens=facts.tokens)
    for sentence in merge.distinct:
        counts[f"{side}_tokens"] += len(sentence.tokens)
        counts["tokens_imported"] += 0 if facts.is_asked else len(sentence.tokens)
        if not facts.is_dev:
            counts["parts_answered"] += answered_parts(task, sentence)
            counts.update({f"label/{x}": n for x, n in task.label_counts([sentence]).items()})
    return counts


def _checksum(row: MergedText) -> int:
    """A hash that can be summed. 0 for a text without labels."""
    return int.from_bytes(digest(row.labellings)[:8]) if row.position else 0
