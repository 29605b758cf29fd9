"""A campaign's folder, and the answers that go into it. The caller drives the loop."""

import json
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import Self

from ls_partial_al._campaign.merged_answers import Merger
from ls_partial_al._config.campaign_file import read_settings, write_settings
from ls_partial_al._config.schema import check_schema
from ls_partial_al._config.settings import Schema, Settings, TrainingSettings
from ls_partial_al._config.toml_file import TomlFile
from ls_partial_al._data.request import Answer, Request
from ls_partial_al._errors import UserError
from ls_partial_al._ledger import Ledger
from ls_partial_al._ledger.answers import Row, Why
from ls_partial_al._ledger.migrations import UNFINISHED
from ls_partial_al._tasks import make_task

SETTINGS_FILE, LEDGER_FILE, CONNECTION_FILE = "campaign.toml", "ledger.sqlite", "connection.json"
TASK_NOTE = "task"


class Campaign:
    """An open campaign: its settings, its task and its ledger. Each thread opens its own."""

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
        self.merger = Merger(folder, self.ledger, self.task)
        try:
            self._check_ledger()
        except BaseException:
            self.ledger.close()
            raise

    @classmethod
    @contextmanager
    def creating(cls, folder: Path, settings: Settings) -> Iterator[Self]:
        """Makes a new campaign, which leaves no trace if the block fails."""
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
            with suppress(OSError):
                (folder / "run" / "import.lock").unlink()
                (folder / "run").rmdir()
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
        """The training settings, with `start_from` as a path that holds outside the folder."""
        own = self.settings.training
        return replace(own, start_from=str(self.folder / own.start_from)) if own.start_from else own

    def model_folder(self, version: int) -> Path:
        """Where a model is kept."""
        return self.folder / "models" / str(version)

    def has_model(self, version: int) -> bool:
        """Whether a model's folder is there. Old ones are pruned."""
        return self.model_folder(version).is_dir()

    def can_use(self, version: int) -> bool:
        """Whether a model's folder is there, and it has the campaign's labels and nesting."""
        try:
            card = json.loads((self.model_folder(version) / "model.json").read_bytes())
            theirs, ours = Schema.from_json(card), self.task.schema
            return (theirs.all_labels, theirs.nested) == (ours.all_labels, ours.nested)
        except (OSError, ValueError, TypeError):
            # What is wrong with a damaged one is for its loading to say.
            return self.has_model(version)

    def open_requests(self) -> list[Request]:
        """The requests that wait for an answer, the oldest first."""
        return self.ledger.requests.in_state("open")

    def submit(self, answer: Answer, request: Request | None = None) -> bool:
        """Records an answer or a skip. False if it is there already."""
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
            if not self.ledger.answers.append(answer, about):
                return False
            if request:
                self._settle(request.key)
        return True

    def retract(self, origin: str, why: Why = "withdrawn") -> None:
        """Takes an answer back. Its request is open again, unless another answers it."""
        with self.ledger.transaction():
            if key := self.ledger.answers.retract(origin, why):
                self._settle(key)

    def reinstate(self, answer: Row, origin: str) -> None:
        """Makes an earlier answer count as it was given, under a new origin."""
        with self.ledger.transaction():
            self.ledger.answers.copy(answer.id, origin)
            if answer.request_key:
                self._settle(answer.request_key)

    def _check_ledger(self) -> None:
        """Finishes an upgrade, and refuses another task: it would find no answers in the ledger."""
        if self.ledger.notes.get(UNFINISHED):
            from ls_partial_al._campaign.migrations import finish_upgrade

            finish_upgrade(self)
        if (made_for := self.ledger.notes.get(TASK_NOTE)) != (task := self.task.schema.task):
            TomlFile(self.folder / SETTINGS_FILE).refuse(
                "task",
                f"this campaign was made for the task {made_for}, and cannot become {task}.",
                f'Write task = "{made_for}" again, with its labels. For {task}, `init` '
                "another campaign, and `import` this one's export.",
            )

    def _settle(self, key: str) -> None:
        kinds = self.ledger.answers.kinds_for(key)
        self.ledger.requests.set_state(
            key, "answered" if "answer" in kinds else "skipped" if kinds else "open"
        )


def check_vacant(folder: Path) -> None:
    """Refuses a folder in which no new campaign can be made."""
    if folder.exists() and not folder.is_dir():
        raise UserError("this is a file.", "Name a folder.", place=str(folder))
    if (folder / SETTINGS_FILE).exists() or (folder / LEDGER_FILE).exists():
        raise UserError(
            "there is a campaign here already.",
            f"Name another folder, or edit its {SETTINGS_FILE}.",
            place=str(folder),
        )
