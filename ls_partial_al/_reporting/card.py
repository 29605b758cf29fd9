"""The data card: what an exported corpus holds, who made which part, and how good it is."""

import glob
import html
import json
import re
import time
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict
from pathlib import Path

from ls_partial_al._campaign.campaign import Campaign
from ls_partial_al._campaign.guesses import guesses_status
from ls_partial_al._config.settings import TrainingSettings
from ls_partial_al._data.sentence import Sentence
from ls_partial_al._formats.io.output import write_lines
from ls_partial_al._reporting.agreement import agreement
from ls_partial_al._reporting.audit import CORPUS_FILE, latest_audit
from ls_partial_al._reporting.findings import findings
from ls_partial_al._reporting.sampling import kind_of
from ls_partial_al._reporting.wording import agreement_summary, audit_summary, audit_table
from ls_partial_al._tasks.base import answered_parts
from ls_partial_al._version import __version__

FORMAT_VERSION = 1
# What Markdown would take for formatting, a link or a table's border. Inside a word, _ is none.
_MARKUP = re.compile(r"[\\`*\[\]|~$]|(?<![^\W_])_|_(?![^\W_])")


def card_path(corpus: Path) -> Path:
    """Where the card of an exported corpus goes."""
    corpus = corpus.resolve()
    return corpus.parent / f"{corpus.name}.card.md"


class Card:
    """Counts a corpus while it is exported, and then writes its card."""

    def __init__(
        self,
        campaign: Campaign,
        is_completed: bool,
        has_guesses: bool = False,
        split: str | None = None,
        fully_answered: bool = False,
    ) -> None:
        self._split, self._fully_answered, self._splits = split, fully_answered, Counter[str]()
        self._campaign, self._is_completed, self._has_guesses = campaign, is_completed, has_guesses
        # Before the corpus is written: a damaged audit should not cost an hour's work.
        audit = latest_audit(campaign)
        self._found = audit and findings(campaign, audit)
        self._model = campaign.ledger.models.best()
        # Now, too: `serve` may have pruned the model by the end.
        self._trained_with = self._training_settings() if is_completed else None
        self._sentences: Counter[str] = Counter()
        self._tokens: Counter[str] = Counter()
        self._labels: Counter[str] = Counter()
        self._by_people: Counter[str] = Counter()

    @property
    def is_empty(self) -> bool:
        """Whether it has counted no sentence."""
        return not self._sentences

    def counting(self, corpus: Iterable[Sentence], split: str = "") -> Iterator[Sentence]:
        """Passes the sentences on, and counts them."""
        task = self._campaign.task
        for sentence in corpus:
            kind: str = kind_of(task, sentence)
            if kind == "model only" and not self._is_completed:
                kind = kind if answered_parts(task, sentence) else "unlabelled"
            self._sentences[kind] += 1
            self._splits[split] += 1
            self._tokens[kind] += len(sentence.tokens)
            self._labels += task.label_counts([sentence])
            self._by_people += task.label_counts([task.answers_only(sentence)])
            yield sentence

    def write(self, path: Path, corpus: Path, hub_files: Mapping[str, str] | None = None) -> None:
        """Writes the corpus's card. With its files' names by split, in the form of the Hub."""
        sections = [
            self._for_the_hub(corpus.resolve(), hub_files) if hub_files else [],
            self._head(corpus.resolve()),
            self._contents(),
            self._about_splits(),
            self._guesses(),
            self._audit(),
            self._about_model(),
            self._rounds(),
        ]
        write_lines((line for section in sections if section for line in (*section, "")), path)

    def _for_the_hub(self, corpus: Path, files: Mapping[str, str]) -> list[str]:
        """The metadata by which the Hugging Face Hub and `datasets` find the splits."""
        data_files = [
            {"split": "validation" if split == "dev" else split, "path": glob.escape(name)}
            for split, name in files.items()
        ]
        metadata = {
            "pretty_name": corpus.name,
            "task_categories": ["token-classification"],
            "language": [self._campaign.settings.training.language or "en"],
            "configs": [{"config_name": "default", "data_files": data_files}],
        }
        # JSON is YAML.
        return ["---", *(f"{key}: {json.dumps(value)}" for key, value in metadata.items()), "---"]

    def _about_splits(self) -> list[str]:
        of = "The dev and test splits have" if self._split == "all" else "It has"
        lines = (
            [f"{of} only sentences that people answered in full."] if self._fully_answered else []
        )
        if self._split:
            sizes = ", ".join(f"{name or self._split} {n:,}" for name, n in self._splits.items())
            lines.insert(
                0, f"The corpus is split by document, 80:10:10. Sentences here: {sizes or 'none'}."
            )
        if lines:
            lines.append(
                "Most answered sentences were chosen for being hard, and the campaign's models "
                "have learnt them in every split."
            )
        return ["## Splits", "", " ".join(lines)] if lines else []

    def _training_settings(self) -> TrainingSettings | None:
        """As the model's folder records them. campaign.toml may have been edited since."""
        from ls_partial_al._learning.store import read_card

        if self._model and self._campaign.has_model(self._model.version):
            return read_card(self._campaign.model_folder(self._model.version))[1]
        return None

    def _head(self, corpus: Path) -> list[str]:
        what = "answers, completed by a model" if self._is_completed else "answers alone"
        what = "answers, and other systems' guesses for the rest" if self._has_guesses else what
        return [
            f"<!-- format_version: {FORMAT_VERSION} -->",
            f"# Data card: {_escaped(corpus.name)}",
            "",
            f"Task `{self._campaign.task.schema.task}`: {what}. Exported on "
            f"{time.strftime('%Y-%m-%d')} by ls-partial-al {__version__}.",
        ]

    def _contents(self) -> list[str]:
        kinds = [[kind, f"{n:,}", f"{self._tokens[kind]:,}"] for kind, n in self._sentences.items()]
        labels = [
            [_escaped(label), f"{self._by_people[label]:,}", f"{n - self._by_people[label]:,}"]
            for label, n in self._labels.most_common()
        ]
        return [
            *("## Contents", ""),
            *_table([["kind", "sentences", "tokens"], *sorted(kinds)]),
            "",
            *_table([["label", "answered or imported", "by a model"], *labels]),
            "",
            "The dev set is included. Imported labels count as answers, unless their file marks "
            "them as a model's.",
        ]

    def _guesses(self) -> list[str]:
        if not (found := guesses_status(self._campaign)):
            return []
        shown = Counter(self._campaign.ledger.requests.prefillers().values())
        rows = [
            [_escaped(source), f"{each['sentences']:,}", f"{shown[source]:,}"]
            for each in found["sources"]
            for source in [each["source"]]
        ]
        return [
            *("## Guesses", ""),
            *_table(
                [["source", "sentences guessed", "shown to an annotator, and answered"], *rows]
            ),
            "",
            "Models learn from these too, while that helps. None counts as an answer.",
        ]

    def _audit(self) -> list[str]:
        lines = ["## Quality", ""]
        if not (found := self._found):
            lines.append("Not audited: its error rate is unknown.")
        else:
            lines += [audit_summary(found), "", *_table(audit_table(found))]
            is_whole = self._split in (None, "all") and not self._fully_answered
            if not (self._is_completed and is_whole and found["is_of_current_corpus"]):
                frozen = f"audits/{found['number']}/{CORPUS_FILE}"
                lines += [
                    "",
                    f"**The audit is not of this file**, but of the campaign's `{frozen}`.",
                ]
        if alike := agreement(self._campaign):
            lines += ["", agreement_summary(alike)]
        return lines

    def _about_model(self) -> list[str]:
        if not (model := self._model) or not (settings := self._trained_with):
            return []
        score = "none" if model.dev_score is None else f"{model.dev_score:.1f}"
        kind = (
            f"self-trained from version {model.teacher}"
            if model.teacher
            else "trained on the answers"
        )
        about = f"{kind}. Dev score: {score}, on {model.dev_tokens:,} tokens"
        about = "the final one, which has learnt the dev set too" if model.is_final else about
        return [
            *("## Model", ""),
            f"Version {model.version}: {_code(settings.encoder)}, {about}. "
            "It was trained with these settings.",
            "",
            *_settings_table(asdict(settings)),
        ]

    def _rounds(self) -> list[str]:
        settings = self._campaign.settings
        return [
            *("## Settings", ""),
            "How questions are chosen, as of this export. Earlier rounds may have had others.",
            "",
            *_settings_table({"preset": settings.preset} | asdict(settings.rounds)),
        ]


def _settings_table(values: Mapping[str, object]) -> list[str]:
    rows = [[name, _code(str(value))] for name, value in values.items() if value != ""]
    return _table([["setting", "value"], *rows])


def _table(rows: Sequence[Sequence[str]]) -> list[str]:
    ruled = [*rows[:1], *(["---"] * len(head) for head in rows[:1]), *rows[1:]]
    return ["| " + " | ".join(row) + " |" for row in ruled]


def _escaped(text: str) -> str:
    """A user's text as one line of Markdown that shows just that text."""
    return _MARKUP.sub(r"\\\g<0>", html.escape(" ".join(text.split()), quote=False))


def _code(text: str) -> str:
    """In backticks, unless it could break out of them or of a table's cell."""
    return _escaped(text) if re.search(r"[`|<\r\n]", text) else f"`{text}`"
