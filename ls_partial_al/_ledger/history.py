"""The rounds and the models that a campaign has had."""

import json
from dataclasses import astuple, dataclass, field

from ls_partial_al._ledger.database import Table
from ls_partial_al._ledger.notes import Notes

# The note that the campaign is finished: the requests that were `recalled`, and its final `model`.
FINISHED = "finished-1"


@dataclass(frozen=True)
class Round:
    """A batch of requests, with the model that chose it and its ratios by stage."""

    number: int
    model: int | None = None
    size: int = 0
    ratios: dict[str, float] = field(default_factory=dict)
    predicted_errors: dict[str, float] = field(default_factory=dict)
    note: str | None = None


@dataclass(frozen=True)
class ModelRecord:
    """A trained model. `teacher` is what a student learnt from, or a final model's own version."""

    version: int
    teacher: int | None
    round: int
    last_answer: int
    fingerprint: str
    dev_score: float | None
    baseline_dev_score: float | None
    dev_tokens: int
    seconds: float

    @property
    def is_final(self) -> bool:
        """Whether `finish` trained it. It has seen the dev set, and so never picks questions."""
        return self.teacher == self.version


class Rounds(Table):
    """The rounds so far."""

    def add(self, opened: Round) -> None:
        """Stores a new round."""
        row = [json.dumps(cell) if isinstance(cell, dict) else cell for cell in astuple(opened)]
        self._db.run("INSERT INTO rounds VALUES (?, ?, ?, ?, ?, ?)", *row)

    def all(self) -> list[Round]:
        """Every round, in order."""
        rows = self._db.run("SELECT * FROM rounds ORDER BY number")
        return [
            Round(number, model, size, json.loads(ratios), json.loads(errors), note)
            for number, model, size, ratios, errors, note in rows
        ]

    def latest(self) -> Round | None:
        """The newest round, or None before the seed."""
        return next(reversed(self.all()), None)

    def current_number(self) -> int:
        """The round that a request joins when it comes between two. Before the first, the seed."""
        return latest.number if (latest := self.latest()) else 0


class Models(Table):
    """The models so far, and which of them are in use."""

    def add(self, record: ModelRecord) -> None:
        """Stores a new model's record."""
        self._db.run("INSERT INTO models VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", *astuple(record))

    def add_final(self, record: ModelRecord) -> None:
        """Stores a finished campaign's model, which completes the corpus from now on."""
        notes = Notes(self._db)
        with self._db.transaction():
            self.add(record)
            notes.set(FINISHED, notes.get(FINISHED) | {"model": record.version})

    def restamp(self, record: ModelRecord, fingerprint: str) -> None:
        """Gives another fingerprint to a model, and to its student."""
        statement = "UPDATE models SET fingerprint = ? WHERE fingerprint = ?"
        self._db.run(statement, fingerprint, record.fingerprint)

    def all(self) -> list[ModelRecord]:
        """Every model, in order."""
        return [ModelRecord(*row) for row in self._db.run("SELECT * FROM models ORDER BY version")]

    def latest_teacher(self) -> ModelRecord | None:
        """The newest model that was trained on the answers alone, in use or not."""
        return next((model for model in reversed(self.all()) if model.teacher is None), None)

    def hold_back(self, version: int, reason: str | None) -> None:
        """Keeps a teacher and its student out of use. A reason of None lets them be used."""
        Notes(self._db).set(f"held_back/{version}", reason)

    def why_held_back(self, model: ModelRecord) -> str | None:
        """Why the model is not used, or None if it may be."""
        reason: str | None = Notes(self._db).get(f"held_back/{model.teacher or model.version}")
        return reason

    def promoted(self) -> list[ModelRecord]:
        """The teachers that are not held back."""
        return [m for m in self.all() if m.teacher is None and not self.why_held_back(m)]

    def in_use(self) -> ModelRecord | None:
        """The teacher that picks the questions."""
        teachers = (model for model in reversed(self.all()) if model.teacher is None)
        return next((model for model in teachers if not self.why_held_back(model)), None)

    def student_of(self, teacher: ModelRecord) -> ModelRecord | None:
        """The model that was distilled from the teacher, if any."""
        return next((model for model in self.all() if model.teacher == teacher.version), None)

    def final(self) -> ModelRecord | None:
        """The final model, for as long as the campaign is finished."""
        version = (Notes(self._db).get(FINISHED) or {}).get("model")
        return next((m for m in self.all() if m.version == version), None) if version else None

    def best(self) -> ModelRecord | None:
        """The model that completes the corpus: the final one, or the teacher or its student."""
        if final := self.final():
            return final
        teacher = self.in_use()
        student = teacher and self.student_of(teacher)
        if student and (student.dev_score or 0) >= (student.baseline_dev_score or 0):
            return student
        return teacher
