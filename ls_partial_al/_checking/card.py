"""The data card: what an exported corpus holds, who made which part, and how good it is."""

import time
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict
from pathlib import Path

from ls_partial_al._checking.agreement import agreement
from ls_partial_al._checking.audit import CORPUS_FILE, latest_audit
from ls_partial_al._checking.findings import findings
from ls_partial_al._checking.sampling import kind_of
from ls_partial_al._checking.wording import agreement_summary, audit_summary, audit_table
from ls_partial_al._formats.output import write_lines
from ls_partial_al._loop.campaign import Campaign
from ls_partial_al._records.sentence import Sentence
from ls_partial_al._version import __version__

FORMAT_VERSION = 1


class Card:
    def __init__(self, campaign: Campaign, is_completed: bool) -> None:
        self._campaign, self._is_completed = campaign, is_completed
        # Before the corpus is written: a damaged audit should not cost an hour's work.
        audit = latest_audit(campaign)
        self._found = audit and findings(campaign, audit)
        self._model = campaign.ledger.models.best()
        self._sentences: Counter[str] = Counter()
        self._tokens: Counter[str] = Counter()
        self._labels: Counter[str] = Counter()
        self._by_people: Counter[str] = Counter()

    def counting(self, corpus: Iterable[Sentence]) -> Iterator[Sentence]:
        task = self._campaign.task
        for sentence in corpus:
            kind: str = kind_of(task, sentence)
            kind = "unlabelled" if kind == "model only" and not self._is_completed else kind
            self._sentences[kind] += 1
            self._tokens[kind] += len(sentence.tokens)
            self._labels += task.label_counts([sentence])
            self._by_people += task.label_counts([task.answers_only(sentence)])
            yield sentence

    def write_beside(self, corpus: Path) -> Path:
        corpus = corpus.resolve()
        path = corpus.with_name(f"{corpus.name}.card.md")
        sections = [self._head(corpus), self._contents(), self._audit(), self._making()]
        write_lines((line for section in sections for line in (*section, "")), path)
        return path

    def _head(self, corpus: Path) -> list[str]:
        what = "answers, completed by a model" if self._is_completed else "answers alone"
        return [
            f"<!-- format_version: {FORMAT_VERSION} -->",
            f"# Data card: {corpus.name}",
            "",
            f"Task `{self._campaign.task.schema.task}`: {what}. Exported on "
            f"{time.strftime('%Y-%m-%d')} by ls-partial-al {__version__}.",
        ]

    def _contents(self) -> list[str]:
        kinds = [[kind, f"{n:,}", f"{self._tokens[kind]:,}"] for kind, n in self._sentences.items()]
        labels = [
            [label, f"{self._by_people[label]:,}", f"{n - self._by_people[label]:,}"]
            for label, n in self._labels.most_common()
        ]
        return [
            *("## Contents", ""),
            *_table([["kind", "sentences", "tokens"], *sorted(kinds)]),
            "",
            *_table([["label", "answered or imported", "by the model"], *labels]),
            "",
            "The dev set is included. Imported labels count as answers, even a model's.",
        ]

    def _audit(self) -> list[str]:
        lines = ["## Quality", ""]
        if not (found := self._found):
            lines.append("Not audited: its error rate is unknown.")
        else:
            lines += [audit_summary(found), "", *_table(audit_table(found))]
            if not (self._is_completed and found["is_of_current_corpus"]):
                frozen = f"audits/{found['number']}/{CORPUS_FILE}"
                lines += [
                    "",
                    f"**The audit is not of this file**, but of the campaign's `{frozen}`.",
                ]
        if alike := agreement(self._campaign):
            lines += ["", agreement_summary(alike)]
        return lines

    def _making(self) -> list[str]:
        settings, lines = self._campaign.settings, []
        if self._is_completed and (model := self._model):
            score = "none" if model.dev_score is None else f"{model.dev_score:.1f}"
            kind = (
                f"self-trained from version {model.teacher}"
                if model.teacher
                else "trained on the answers"
            )
            lines += [
                *("## Model", ""),
                f"Version {model.version}: `{settings.training.encoder}`, {kind}. Dev score: "
                f"{score}, on {model.dev_tokens:,} tokens.",
                "",
            ]
        values = {"preset": settings.preset} | asdict(settings.training) | asdict(settings.rounds)
        rows = [[name, f"`{value}`"] for name, value in values.items() if value != ""]
        return [*lines, "## Settings", "", *_table([["setting", "value"], *rows])]


def _table(rows: Sequence[Sequence[str]]) -> list[str]:
    ruled = [*rows[:1], *(["---"] * len(head) for head in rows[:1]), *rows[1:]]
    return ["| " + " | ".join(cell.replace("|", "\\|") for cell in row) + " |" for row in ruled]
