"""Puts follow-ups at the front of Label Studio's queue, which otherwise goes by import order.

The only order that a backend can set is that of uncertainty sampling: the lowest prediction score
first. So a score here is no confidence, but a place in the queue.
"""

import time

from ls_partial_al._data.request import Request
from ls_partial_al._labelstudio.client import Studio
from ls_partial_al._labelstudio.connection import KEY_FIELD, MODEL_VERSION, Connection
from ls_partial_al._labelstudio.screens.rows import MARKUP_FIELDS
from ls_partial_al._ledger import Ledger

_BY_IMPORT, _BY_SCORE = "Sequential sampling", "Uncertainty sampling"
# Follow-ups lie below this, and the tasks of older releases just above it.
_OLDER_TASKS = 0.1


def place_in_queue(request: Request, number: int = 0) -> float:
    """Gives the score for a request's prediction. `number` orders those sent together."""
    moment = (time.time() + number / 10_000) / 1e10
    return moment * _OLDER_TASKS if request.is_follow_up else moment


def order_queue(ledger: Ledger, studio: Studio, connection: Connection) -> None:
    """Makes a project go by the scores. Only once, so that its owner can choose otherwise."""
    note, project = f"queue_ordered/{connection.project}", connection.project_id
    if ledger.notes.get(note):
        return
    with studio.calling("order the queue"):
        # Other editions draw at random under uncertainty sampling, once there are two annotators.
        is_free_edition = studio.api.versions.get().edition == "Community"
        if is_free_edition and studio.api.projects.get(project).sampling == _BY_IMPORT:
            _score_open_tasks(ledger, studio, connection)
            studio.update_project(project, sampling=_BY_SCORE)
            _add_tab(studio, project)
    ledger.notes.set(note, True)


def _score_open_tasks(ledger: Ledger, studio: Studio, connection: Connection) -> None:
    """Scores the open tasks that have no score, whose place would depend on the database."""
    delivered = ledger.deliveries.tasks(connection.project)
    waiting = [n for r in ledger.requests.in_state("open") if (n := delivered.get(r.key))]
    for task in studio.tasks(connection.project_id, waiting):
        for each in task["predictions"] or ():
            if each["model_version"] == MODEL_VERSION and each["score"] is None:
                studio.api.predictions.update(each["id"], score=_OLDER_TASKS + task["id"] / 1e12)


def _add_tab(studio: Studio, project: int) -> None:
    """Sorts the task list like the queue, and hides its columns of markup.

    A link straight into the label stream goes by the first tab's order, whatever the sampling.
    """
    if not studio.api.views.list(project=project):
        hidden = [f"tasks:data.{field}" for field in (*MARKUP_FIELDS, KEY_FIELD)]
        tab = {"title": "Queue", "type": "list", "ordering": ["tasks:predictions_score"]}
        tab_columns = {"hiddenColumns": {"explore": hidden, "labeling": hidden}}
        studio.api.views.create(project=project, data=tab | tab_columns)
