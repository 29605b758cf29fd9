"""Trains a campaign's models, scores them on its dev set, and keeps them in its folder."""

import shutil
import time
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from ls_partial_al._campaign.campaign import Campaign
from ls_partial_al._campaign.hours import HOURS_AT, hours_spent
from ls_partial_al._campaign.merged_answers import MergedAnswers
from ls_partial_al._campaign.retrain_policy import model_is_stale, training_fingerprint
from ls_partial_al._campaign.versions import is_worse_beyond_doubt
from ls_partial_al._campaign.weak_start import starting_from_guesses, train_on_answers
from ls_partial_al._data.sentence import Sentence, count_tokens, first_tokens
from ls_partial_al._encoders.devices import release_device
from ls_partial_al._errors import log
from ls_partial_al._learning.model import Model
from ls_partial_al._learning.recipes import train_student
from ls_partial_al._learning.store import load_model, read_card, save_model
from ls_partial_al._learning.trainer import Run
from ls_partial_al._ledger.history import ModelRecord
from ls_partial_al._progress import Progress
from ls_partial_al._tasks.base import Prediction

_TEACHERS_KEPT = 2


class Learner:
    """Trains and loads one campaign's teachers and students."""

    def __init__(self, campaign: Campaign) -> None:
        self._campaign = campaign
        self._checkpoints = campaign.folder / "checkpoints"
        self._loaded: tuple[int, Model] | None = None
        # What the latest models make of each dev sentence, by version.
        self._on_dev: dict[int, dict[Sentence, Prediction]] = {}

    def model(self, record: ModelRecord) -> Model:
        """Loads a model. One stays in memory: the last one used."""
        if not self._loaded or self._loaded[0] != record.version:
            self._loaded = None
            folder = self._campaign.model_folder(record.version)
            self._loaded = (
                record.version,
                load_model(folder, self._campaign.settings.training.device),
            )
        return self._loaded[1]

    def take(self, record: ModelRecord) -> Model:
        """Loads a model for a caller who is going to change it."""
        model, self._loaded = self.model(record), None
        return model

    def on_dev(self, record: ModelRecord, dev: Sequence[Sentence]) -> list[Prediction]:
        """A model's predictions on the dev set. It reads each sentence once, for all purposes."""
        bare = [Sentence(sentence.text, sentence.tokens) for sentence in dev]
        read = self._on_dev.setdefault(record.version, {})
        if new := [sentence for sentence in bare if sentence not in read]:
            read |= zip(new, self.model(record).predict(new), strict=True)
        return [read[sentence] for sentence in bare]

    def teacher(self, progress: Progress) -> ModelRecord:
        """Trains a model on all the answers, or returns the last one if they have not changed."""
        campaign, ledger = self._campaign, self._campaign.ledger
        checkpoints = self._checkpoints / "teacher"
        # A training that was cut off goes on with the answers that it began with.
        resumed_on = ledger.notes.get("training_on") if checkpoints.exists() else None
        merged, previous = campaign.merger.answers(resumed_on), ledger.models.latest_teacher()
        if previous and not model_is_stale(campaign, merged.checksum) and self.has(previous):
            shutil.rmtree(checkpoints, ignore_errors=True)
            return previous
        ledger.notes.set("training_on", merged.last_answer)
        started = time.monotonic()
        self._loaded = None
        run = Run(merged.dev, checkpoints, progress)
        try:
            model = train_on_answers(campaign, merged, run)
        except Exception:
            # An answer may be the cause, and the next try should do without it once it is gone.
            ledger.notes.set("training_on", None)
            raise
        return self._keep(
            model, merged, started, baseline_model=ledger.models.in_use(), teacher=None
        )

    def in_use(self, newest: ModelRecord) -> ModelRecord:
        """The model that picks questions, or `newest` if that one is gone or has other labels."""
        models = self._campaign.ledger.models
        if (record := models.in_use()) and self._campaign.can_use(record.version):
            return record
        models.hold_back(newest.version, None)
        return newest

    def release(self) -> None:
        """Frees the device for another campaign."""
        self._loaded = None
        release_device()

    def wants_student(self) -> bool:
        """Whether the teacher in use is up to date, and has yet to be distilled."""
        models = self._campaign.ledger.models
        teacher = models.in_use()
        if self._campaign.settings.training.self_training == "off" or teacher is None:
            return False
        if models.student_of(teacher) or not self.has(teacher):
            return False
        merged = self._campaign.merger.answers(teacher.last_answer)
        return bool(merged.train) and not model_is_stale(self._campaign, merged.checksum)

    def student(self, teacher: ModelRecord, progress: Progress) -> ModelRecord:
        """Distils a student from the teacher, or returns the one that it has."""
        campaign = self._campaign
        if done := campaign.ledger.models.student_of(teacher):
            return done
        started = time.monotonic()
        # The teacher's answers and no others, so that a student that was cut off can go on.
        merged = campaign.merger.answers(teacher.last_answer)
        unanswered = unanswered_sample(campaign, merged.train)
        run = Run(merged.dev, self._checkpoints / "student", progress)
        training = starting_from_guesses(campaign, run)
        model = train_student(self.model(teacher), training, merged.train, unanswered, run)
        return self._keep(model, merged, started, baseline_model=teacher, teacher=teacher.version)

    def _keep(
        self,
        model: Model,
        merged: MergedAnswers,
        started: float,
        baseline_model: ModelRecord | None,
        teacher: int | None,
    ) -> ModelRecord:
        """Scores and stores a model. The folder comes first; a row then makes it the campaign's."""
        campaign, ledger = self._campaign, self._campaign.ledger
        seconds = time.monotonic() - started
        dev, latest = campaign.merger.dev(), ledger.rounds.latest()
        record = ModelRecord(
            version=len(ledger.models.all()) + 1,
            teacher=teacher,
            round=latest.number if latest else -1,
            last_answer=merged.last_answer,
            fingerprint=training_fingerprint(campaign, merged.checksum),
            dev_score=None,
            baseline_dev_score=None,
            dev_tokens=count_tokens(dev),
            seconds=round(seconds, 1),
        )
        save_model(model, campaign.model_folder(record.version))
        try:
            self._loaded, objection = (record.version, model), None
            if campaign.task.label_counts(dev):
                scores = self._scores(record, dev)
                record = replace(record, dev_score=scores["score"])
                ledger.notes.set(f"label_scores/{record.version}", scores["labels"])
                # The dev set grows, so the older score would be about other sentences.
                if baseline_model and self.has(baseline_model):
                    record = replace(
                        record, baseline_dev_score=self._scores(baseline_model, dev)["score"]
                    )
                    objection = None if teacher else self._objection(record, baseline_model, dev)
            with ledger.transaction():
                ledger.models.add(record)
                ledger.notes.set(f"{HOURS_AT}/{record.version}", hours_spent(campaign) or None)
                ledger.models.hold_back(record.version, objection)
        except BaseException:
            # The next model gets this number.
            self._loaded = None
            self._on_dev.pop(record.version, None)
            raise
        self._loaded = record.version, model
        self._prune()
        score = "" if record.dev_score is None else f", with a dev score of {record.dev_score:.1f}"
        kind = f"self-trained from model {teacher}" if teacher else "trained"
        log.info("Model %d is %s%s.", record.version, kind, score)
        if objection:
            log.warning("Model %d is not used: %s", record.version, objection)
        return record

    def _objection(self, new: ModelRecord, old: ModelRecord, dev: Sequence[Sentence]) -> str | None:
        campaign = self._campaign
        least, gap = (
            campaign.settings.rounds.worse_by,
            (new.baseline_dev_score or 0) - (new.dev_score or 0),
        )
        # A model of other labels or rules is no alternative, however well it scores.
        if (
            not 0 < least <= gap
            or read_card(campaign.model_folder(old.version))[0] != campaign.task.schema
        ):
            return None
        ours, theirs = ([p.sentence for p in self.on_dev(record, dev)] for record in (new, old))
        if not is_worse_beyond_doubt(campaign.task, dev, ours, theirs):
            return None
        return f"its dev score is {gap:.1f} under model {old.version}'s."

    def _scores(self, record: ModelRecord, dev: Sequence[Sentence]) -> dict[str, Any]:
        predicted = [prediction.sentence for prediction in self.on_dev(record, dev)]
        return self._campaign.task.score(dev, predicted)

    def has(self, record: ModelRecord) -> bool:
        """Whether the model's folder is there."""
        return self._campaign.has_model(record.version)

    def _prune(self) -> None:
        records = self._campaign.ledger.models.all()
        teachers = [record for record in records if record.teacher is None]
        promoted = self._campaign.ledger.models.promoted()[-_TEACHERS_KEPT:]
        kept = {record.version for record in (*promoted, *teachers[-1:])}
        for record in records:
            if (record.teacher or record.version) not in kept:
                self._on_dev.pop(record.version, None)
                shutil.rmtree(self._campaign.model_folder(record.version), ignore_errors=True)
        shutil.rmtree(self._checkpoints, ignore_errors=True)


def unanswered_sample(campaign: Campaign, answered: Sequence[Sentence]) -> list[Sentence]:
    """The text that a student draws on, besides those answers."""
    texts = {sentence.text for sentence in answered}
    pool = campaign.ledger.texts.outside_dev(campaign.settings.rounds.dev_share)
    unanswered = (sentence for sentence in pool if sentence.text not in texts)
    return first_tokens(unanswered, campaign.settings.training.distil_tokens)
