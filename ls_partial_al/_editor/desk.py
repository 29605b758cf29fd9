"""One person's work on a campaign: tasks from Label Studio's queue, and annotations back."""

import json
import uuid
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from werkzeug.exceptions import Forbidden, Gone, UnprocessableEntity

from ls_partial_al._campaign.campaign import LEDGER_FILE
from ls_partial_al._campaign.queue import RAN_DRY
from ls_partial_al._campaign.signals import EDITOR_USED, Signal
from ls_partial_al._config.settings import Schema
from ls_partial_al._data.request import Request
from ls_partial_al._data.sentence import Sentence
from ls_partial_al._data.tokenizer import tokenize
from ls_partial_al._editor.accounts import Account, Refusal
from ls_partial_al._editor.drawings import Drawing
from ls_partial_al._editor.sheets import Json, request_json
from ls_partial_al._editor.translation import drawing_of, edits_of
from ls_partial_al._formats.label_studio.tasks import is_copied_prediction
from ls_partial_al._labelstudio.connection import KEY_FIELD, Connection
from ls_partial_al._labelstudio.recovery import request_carried_by
from ls_partial_al._labelstudio.references import is_reference
from ls_partial_al._labelstudio.retired_labels import in_todays_names
from ls_partial_al._labelstudio.screens import make_screen
from ls_partial_al._labelstudio.screens.context import context_in
from ls_partial_al._labelstudio.screens.lines import with_free_lines
from ls_partial_al._labelstudio.tasks import request_shown_by
from ls_partial_al._ledger import Ledger

# Tasks that someone else put in the project, and that the page cannot show, are passed over.
_MOST_PASSED = 20


class Desk:
    """The calls that the page makes for one account. Label Studio checks each of them."""

    def __init__(
        self, folder: Path, schema: Schema, connection: Connection, account: Account
    ) -> None:
        self._folder, self._schema, self._screen = folder, schema, make_screen(schema)
        self._connection, self._account = connection, account
        self._project = f"/api/projects/{connection.project_id}"

    def project(self) -> Json:
        """Reads the project, which proves that the account may see it."""
        if not (found := self._account.call("GET", f"{self._project}/", lacking=(403, 404))):
            raise Forbidden("Your account cannot see this campaign's project in Label Studio.")
        return {"title": found["title"], "instructions": found.get("expert_instruction") or ""}

    def next_item(self, held: Sequence[int]) -> Json | None:
        """Takes and locks the next task that the page does not hold. None if there is none."""
        excluded = list(held)
        for _ in range(_MOST_PASSED):
            # In the body, this query would choose a queue that ignores other people's locks.
            query = json.dumps({"selectedItems": {"all": True, "excluded": excluded}})
            path, options = f"{self._project}/next/", {"query": query}
            if not (task := self._account.call("GET", path, lacking=(404,), params=options)):
                break
            if request := self._request_in(task):
                return self._item(task, request)
            excluded.append(task["id"])
        self._ask_for_more()
        return None

    def item(self, task_id: int) -> Json:
        """Reopens a task with the person's own answer or, if there is none, the latest."""
        task, request = self._task(task_id)
        own, given = self._own_answer(task), _answers(task)
        if not (annotation := own or next(reversed(given), None)):
            return self._item(task, request)
        from_ours = bool(annotation.get("parent_prediction"))
        with Ledger(self._folder / LEDGER_FILE) as ledger:
            result = in_todays_names(
                annotation["result"] or [], self._schema, ledger.label_changes()
            )
        edits = self._screen.edits(result, request, from_ours)
        return self._item(task, request) | {
            "drawing": drawing_of(self._schema, request, edits).to_json(),
            "seconds": (own and own.get("lead_time")) or 0,
            "isAnothers": not own,
        }

    def store(self, task_id: int, stamp: object, given: object, seconds: float) -> None:
        """Stores a drawing, or a skip for None, as the person's one annotation of the task."""
        task, request = self._task(task_id)
        if stamp != _stamp(task):
            raise Gone("Label Studio now has another sentence under this task's number.")
        result = [] if given is None else self._result(task, request, given)
        with suppress(OSError):
            Signal(self._folder, EDITOR_USED).send()
        fields = {"result": result, "lead_time": seconds, "was_cancelled": given is None}
        try:
            if not (own := self._own_answer(task)):
                if self._create(task, fields) or given is None:
                    return
                # An earlier try has arrived after all, or the answer has been made a skip since.
                task, _ = self._task(task_id)
                mine = (each for each in task["annotations"] if _author(each) == self._account.id)
                if not (own := self._own_answer(task) or next(mine, None)):
                    raise Refusal(409)
            if given is not None and (own["result"], own["was_cancelled"]) != (result, False):
                self._account.call("PATCH", f"/api/annotations/{own['id']}/", json=fields)
        except Refusal as error:
            if error.status in (400, 403):
                raise UnprocessableEntity(error.description) from error
            raise

    def _create(self, task: Json, fields: Json) -> bool:
        """Adds an annotation. False if the person has one of that kind, answer or skip, already."""
        name = self._connection.project, _stamp(task), self._account.id, fields["was_cancelled"]
        unique = {"unique_id": str(uuid.uuid5(uuid.NAMESPACE_OID, json.dumps(name)))}
        path = f"/api/tasks/{task['id']}/annotations/"
        return bool(self._account.call("POST", path, (409,), json=fields | unique))

    def _result(self, task: Json, request: Request, given: object) -> list[Json]:
        try:
            drawing = Drawing.from_json(given, self._schema, request)
        except ValueError as error:
            raise UnprocessableEntity(f"The answer cannot be read: {error}.") from None
        edits = edits_of(self._schema, request, drawing)
        # Label Studio's screen has only so many spare lines, and must show the whole answer.
        lines = task["data"].get("lines", "")
        if (more := with_free_lines(lines, sum(a.row is None for a in edits.arrows))) != lines:
            data = task["data"] | {"lines": more}
            self._account.call("PATCH", f"/api/tasks/{task['id']}/", (403,), json={"data": data})
        return list(self._screen.written(edits, request))

    def _task(self, task_id: int) -> tuple[Json, Request]:
        options = {"resolve_uri": "false"}
        task = self._account.call("GET", f"/api/tasks/{task_id}/", (403, 404), params=options)
        if not task or task.get("project") != self._connection.project_id:
            raise Gone(f"The campaign's project has no task {task_id}. It may have been deleted.")
        if not (request := self._request_in(task)):
            raise Gone(f"Task {task_id} is not this campaign's, or its text has been edited.")
        return task, request

    def _request_in(self, task: Json) -> Request | None:
        data, text = task["data"], task["data"].get("text")
        with Ledger(self._folder / LEDGER_FILE) as ledger:
            request = request_shown_by(ledger, data, by_text_too=False) or request_carried_by(task)
            if request or KEY_FIELD in data or not self._screen.goes_by_text:
                return request if request and request.sentence.text == text else None
            if not isinstance(text, str) or not text.strip() or is_reference(text):
                return None
            # Someone added it in Label Studio, where it is asked from blank too.
            sentence = ledger.texts.find(text) or Sentence(text, tokenize(text))
        return Request(sentence, "random", self._schema.all_labels)

    def _item(self, task: Json, request: Request) -> Json:
        before, after = context_in(task["data"])
        place = {"task": task["id"], "stamp": _stamp(task), "before": before, "after": after}
        return request_json(self._schema, request) | place

    def _own_answer(self, task: Json) -> Json | None:
        own = (each for each in reversed(_answers(task)) if _author(each) == self._account.id)
        return next(own, None)

    def _ask_for_more(self) -> None:
        """Tells the worker that the open tasks are all taken, unless more are on their way."""
        with Ledger(self._folder / LEDGER_FILE) as ledger, suppress(OSError):
            if not ledger.deliveries.pending(self._connection.project):
                Signal(self._folder, RAN_DRY).send()


def _stamp(task: Json) -> str:
    """Tells a task from another that a restored Label Studio has given the same id."""
    return f"{task['id']}/{task['data'].get(KEY_FIELD) or task['created_at']}"


def _answers(task: Json) -> list[Json]:
    """The task's annotations that a person gave, the oldest first."""
    given = (a for a in task["annotations"] if not (a["was_cancelled"] or is_copied_prediction(a)))
    return sorted(given, key=lambda annotation: annotation["updated_at"])


def _author(annotation: Json) -> Any:
    author = annotation["completed_by"]
    return author["id"] if isinstance(author, dict) else author
