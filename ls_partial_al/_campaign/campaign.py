"""A campaign's folder, and the answers that go into it. The caller drives the loop."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

from ls_partial_al._campaign.merging import statements
from ls_partial_al._campaign.task_check import TASK_NOTE, check_task
from ls_partial_al._config.campaign_file import read_settings, write_settings
from ls_partial_al._config.schema import check_schema
from ls_partial_al._config.settings import Settings, TrainingSettings
from ls_partial_al._data.request import Answer, Request
from ls_partial_al._data.sentence import Sentence
from ls_partial_al._errors import UserError
from ls_partial_al._ledger import Ledger
from ls_partial_al._ledger.answers import Row, StoredAnswer, Why
from ls_partial_al._tasks import make_task
from ls_partial_al._tasks.base import answered_parts

SETTINGS_FILE, LEDGER_FILE, CONNECTION_FILE = "campaign.toml", "ledger.sqlite", "connection.json"


@dataclass(frozen=True)
class MergedAnswers:
    """The answers that stand, merged into one for each text."""

    train: list[Sentence]
    dev: list[Sentence]
    # How many answers went into those, and the texts on which they disagreed.
    answers: int
    clashes: list[str]
    last_answer: int

    def by_text(self) -> dict[str, Sentence]:
        return {sentence.text: sentence for sentence in (*self.train, *self.dev)}


class Campaign:
    def __init__(self, folder: Path) -> None:
        if not (folder / SETTINGS_FILE).is_file():
            raise UserError(
                f"this is not a campaign: it has no {SETTINGS_FILE}.",
                "Check the path, or make one with `ls-partial-al init`.",
                place=str(folder),
            )
        self.folder = folder
        self.settings = read_settings(folder / SETTINGS_FILE)
        self.task = make_task(self.settings.schema)
        self.ledger = Ledger(folder / LEDGER_FILE)
        try:
            check_task(self.ledger, folder / SETTINGS_FILE, self.settings.schema)
        except UserError:
            self.ledger.close()
            raise
        # By the answer's row, which never changes. A round asks for the knowledge several times.
        self._said: dict[int, Sentence | None] = {}

    @classmethod
    @contextmanager
    def creating(cls, folder: Path, settings: Settings) -> Iterator[Self]:
        """A new campaign, which leaves no trace if the block fails."""
        check_schema(settings.schema)
        check_vacant(folder)
        made_folder = not folder.exists()
        folder.mkdir(parents=True, exist_ok=True)
        try:
            with Ledger(folder / LEDGER_FILE, create=True) as ledger:
                ledger.notes.set(TASK_NOTE, settings.schema.task)
            write_settings(settings, folder / SETTINGS_FILE)
            with cls(folder) as campaign:
                yield campaign
        except BaseException:
            (folder / SETTINGS_FILE).unlink(missing_ok=True)
            (folder / LEDGER_FILE).unlink(missing_ok=True)
            if made_folder:
                shutil.rmtree(folder)
            raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.ledger.close()

    @property
    def training(self) -> TrainingSettings:
        """The settings as a trainer needs them: `start_from` may be a path within the folder."""
        own = self.settings.training
        return replace(own, start_from=str(self.folder / own.start_from)) if own.start_from else own

    def model_folder(self, version: int) -> Path:
        return self.folder / "models" / str(version)

    def has_model(self, version: int) -> bool:
        return self.model_folder(version).is_dir()

    def open_requests(self) -> list[Request]:
        return self.ledger.requests.in_state("open")

    def submit(self, answer: Answer, request: Request | None = None) -> bool:
        """Record an answer or a skip. False if it is there already."""
        sentence = answer.sentence
        if sentence and sentence.labels_seen is None:
            on_offer = request.labels if request else self.task.schema.all_labels
            seen = dict.fromkeys([*on_offer, *self.task.label_counts([sentence])])
            sentence = replace(sentence, labels_seen=tuple(seen))
        about = request.sentence if request else sentence
        if about is None:
            return False
        answer = replace(answer, sentence=sentence, request_key=request.key if request else None)
        with self.ledger.transaction():
            if not self.ledger.answers.append(answer, about.text):
                return False
            if request:
                self._settle(request.key)
        return True

    def retract(self, origin: str, why: Why = "withdrawn") -> None:
        """An annotation was deleted. Its request is open again unless another answers it."""
        with self.ledger.transaction():
            if key := self.ledger.answers.retract(origin, why):
                self._settle(key)

    def reinstate(self, answer: Row, origin: str) -> None:
        """An earlier answer counts as it was given, under a new origin."""
        with self.ledger.transaction():
            self.ledger.answers.copy(answer.id, origin)
            if answer.request_key:
                self._settle(answer.request_key)

    def knowledge(
        self, last_answer: int | None = None, asked_after: int | None = None
    ) -> MergedAnswers:
        """Where two answers about one text disagree, the later wins."""
        if last_answer is None:
            last_answer = self.ledger.answers.last_id()
        train: dict[str, Sentence] = {}
        dev: dict[str, Sentence] = {}
        clashes: dict[str, None] = {}
        answers = 0
        standing = self.ledger.answers.current(last_answer, asked_after)
        for _, given, sentence, is_edit in statements(self.task, standing, self._read):
            merged = dev if given.is_dev else train
            if given.purpose == "again" and not is_edit:
                self._reopen(merged, str(given.request_key))
            if not sentence:
                continue
            answers += not is_edit
            if older := merged.get(sentence.text):
                sentence, clash = self.task.merge(older, sentence)
                # A review is there to overrule.
                if given.purpose == "review":
                    clashes.pop(sentence.text, None)
                elif clash:
                    clashes[sentence.text] = None
            merged[sentence.text] = sentence
        return MergedAnswers([*train.values()], [*dev.values()], answers, [*clashes], last_answer)

    def _read(self, given: StoredAnswer) -> Sentence | None:
        if given.id not in self._said:
            self._said[given.id] = self._if_informative(given.sentence)
        return self._said[given.id]

    def _reopen(self, merged: dict[str, Sentence], request_key: str) -> None:
        """What is asked again gives way to the new answer, even if that is "can't tell"."""
        request = self.ledger.requests.get(request_key)
        if request and request.questions and (older := merged.get(request.sentence.text)):
            merged[older.text] = self.task.reopened(older, request.questions)

    def _if_informative(self, answer: Sentence) -> Sentence | None:
        if set(self.task.schema.all_labels).issubset(answer.labels_seen or ()):
            answer = replace(answer, labels_seen=None)
        says_something = answered_parts(self.task, answer) or self.task.label_counts([answer])
        return answer if says_something else None

    def _settle(self, key: str) -> None:
        kinds = self.ledger.answers.kinds_for(key)
        self.ledger.requests.set_state(
            key, "answered" if "answer" in kinds else "skipped" if kinds else "open"
        )


def check_vacant(folder: Path) -> None:
    if folder.exists() and not folder.is_dir():
        raise UserError("this is a file.", "Name a folder.", place=str(folder))
    if (folder / SETTINGS_FILE).exists() or (folder / LEDGER_FILE).exists():
        raise UserError(
            "there is a campaign here already.",
            f"Name another folder, or edit its {SETTINGS_FILE}.",
            place=str(folder),
        )
