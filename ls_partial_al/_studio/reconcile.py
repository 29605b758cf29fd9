"""Bring the ledger's answers in line with Label Studio's annotations, which are the truth."""

import json
import re
import time
from datetime import datetime, timedelta
from typing import Any

from ls_partial_al._errors import UserError, log
from ls_partial_al._loop.campaign import Campaign
from ls_partial_al._loop.intake import add_text, file_as_answered
from ls_partial_al._records.request import Answer, Request
from ls_partial_al._records.sentence import Sentence
from ls_partial_al._records.tokenizer import tokenize
from ls_partial_al._studio.backend import request_shown_by
from ls_partial_al._studio.client import Studio
from ls_partial_al._studio.connection import KEY_FIELD, MODEL_VERSION, Connection
from ls_partial_al._studio.screens import make_screen

# A change is stamped a little before others can see it.
_SLACK = timedelta(seconds=30)
_SECONDS_BETWEEN_SWEEPS = 600
_REFERENCE = re.compile(r"(\w+://|/data/)\S+")


class Reconciler:
    def __init__(self, campaign: Campaign, studio: Studio, connection: Connection) -> None:
        self._campaign, self._studio, self._connection = campaign, studio, connection
        self._screen = make_screen(campaign.settings.schema)
        # Empty after a restart, so that everything is read once more.
        self._stamps: dict[int, datetime] = {}
        self._swept_at: float | None = None
        # By task: why one of its annotations cannot be read.
        self.problems: dict[int, str] = {}
        # By task: the request whose prediction it lacks.
        self.bare: dict[int, Request] = {}
        # Open tasks that someone else added.
        self.foreign: set[int] = set()

    def reconcile(self, task_count: int) -> None:
        """Read the tasks that changed. A deleted one leaves no trace but in the project's count."""
        project_id = self._connection.project_id
        if self._swept_at and time.monotonic() - self._swept_at < _SECONDS_BETWEEN_SWEEPS:
            newest = max(self._stamps.values(), default=None)
            self._read_changed(self._studio.stamps(project_id, newest and newest - _SLACK))
            if task_count == len(self._stamps):
                return
        stamps = self._studio.stamps(project_id)
        self._read_changed(stamps)
        self._drop_deleted(set(stamps))
        self._swept_at = time.monotonic()

    def _read_changed(self, stamps: dict[int, datetime]) -> None:
        changed = sorted(task for task, stamp in stamps.items() if self._stamps.get(task) != stamp)
        for task in self._studio.tasks(self._connection.project_id, changed):
            self._read(task)
        self._stamps |= stamps

    def _read(self, task: dict[str, Any]) -> None:
        campaign, prefix = self._campaign, self._prefix(task["id"])
        annotations = {f"{prefix}{each['id']}": each for each in task["annotations"] or ()}
        ours = {p["id"] for p in task["predictions"] or () if p["model_version"] == MODEL_VERSION}
        self._forget(task["id"])
        with campaign.ledger.transaction():
            if request := request_shown_by(campaign.ledger, task["data"], by_text_too=False):
                campaign.ledger.deliveries.adopt(self._connection.project, request.key, task["id"])
                if not annotations and not ours:
                    self.bare[task["id"]] = request
            elif not annotations:
                self.foreign.add(task["id"])
            for origin in campaign.ledger.answers.origins(prefix) - annotations.keys():
                campaign.retract(origin)
            for origin, annotation in annotations.items():
                try:
                    from_ours = annotation.get("parent_prediction") in ours
                    self._submit(origin, annotation, task["data"], from_ours)
                except UserError as error:
                    self._set_aside(origin, task, str(error))
                except (TypeError, ValueError, AttributeError):
                    self._set_aside(origin, task, "an annotation is malformed.\nDelete it.")

    def _set_aside(self, origin: str, task: dict[str, Any], problem: str) -> None:
        """Label Studio will not show the task again, so it must not hold a place in the queue."""
        self.problems[task["id"]] = f"Label Studio task {task['id']}: {problem}"
        self._campaign.retract(origin)
        self._campaign.ledger.requests.withdraw(str(task["data"].get(KEY_FIELD)))

    def _submit(
        self, origin: str, annotation: dict[str, Any], data: dict[str, Any], from_ours: bool
    ) -> None:
        campaign, result = self._campaign, annotation["result"] or []
        had_questions = self._screen.had_questions(result)
        by_text_too = had_questions and self._screen.goes_by_text
        request = request_shown_by(campaign.ledger, data, by_text_too)
        skipped = bool(annotation["was_cancelled"])
        if skipped and not request:
            campaign.retract(origin)
            return
        sentence = None
        if not skipped:
            shown = request or self._adopt(data, had_questions)
            sentence = self._screen.read(result, shown, from_ours)
        given_at = annotation.get("updated_at") or annotation["created_at"]
        answer = Answer(
            origin,
            sentence,
            annotator=str(annotation.get("completed_by")),
            given_at=datetime.fromisoformat(given_at).timestamp(),
            seconds=annotation.get("lead_time"),
            raw=json.dumps({"result": result, "was_cancelled": skipped}, sort_keys=True),
        )
        if campaign.submit(answer, request) and sentence and not request:
            file_as_answered(campaign, sentence)

    def _adopt(self, data: dict[str, Any], had_questions: bool) -> Request:
        """Someone added this task in Label Studio. Its screen asked for it in full."""
        text = data.get("text")
        if had_questions or KEY_FIELD in data or not self._screen.goes_by_text:
            raise UserError(
                "it has an annotation, but its text or its questions are not this campaign's.",
                "Undo any edit of its text, or delete the task. Its annotation is not used.",
            )
        if not isinstance(text, str) or not text.strip() or _REFERENCE.fullmatch(text.strip()):
            raise UserError(
                "it has an annotation, but its `text` is empty or a link to a file.",
                "Import the text itself with `ls-partial-al import`, and delete the task.",
            )
        stored = self._campaign.ledger.sentences
        sentence = stored.find(text) or Sentence(text, tokenize(text))
        if add_text(self._campaign, sentence):
            stored.add_copy(sentence, 1)
        return Request(sentence, "random", self._campaign.task.schema.all_labels)

    def _drop_deleted(self, listed: set[int]) -> None:
        campaign, connection = self._campaign, self._connection
        delivered = campaign.ledger.deliveries.tasks(connection.project)
        origins = campaign.ledger.answers.origins(f"{connection.project}/")
        expected = {int(origin.split("/")[1]) for origin in origins} | set(self._stamps)
        missing = (expected | {task for task in delivered.values() if task}) - listed
        # A listing can lose a task between its pages, so ask for each by name before believing it.
        missing -= {
            task["id"] for task in self._studio.tasks(connection.project_id, sorted(missing))
        }
        if gone := [origin for origin in origins if int(origin.split("/")[1]) in missing]:
            log.warning("%d answer(s) no longer count: their tasks were deleted.", len(gone))
        with campaign.ledger.transaction():
            for task in missing:
                self._stamps.pop(task, None)
                self._forget(task)
                for origin in campaign.ledger.answers.origins(self._prefix(task)):
                    campaign.retract(origin)
            for key, shown_by in delivered.items():
                if shown_by in missing:
                    campaign.ledger.requests.withdraw(key)

    def _forget(self, task: int) -> None:
        self.problems.pop(task, None)
        self.bare.pop(task, None)
        self.foreign.discard(task)

    def _prefix(self, task: int) -> str:
        return f"{self._connection.project}/{task}/"
