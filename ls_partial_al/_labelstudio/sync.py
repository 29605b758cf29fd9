"""The worker's traffic with Label Studio: answers in, requests out."""

from contextlib import ExitStack
from typing import Any

from ls_partial_al._campaign.campaign import Campaign
from ls_partial_al._campaign.guidelines import INHERITED
from ls_partial_al._data.request import Request
from ls_partial_al._errors import UserError, log
from ls_partial_al._labelstudio.claim import Claim
from ls_partial_al._labelstudio.client import Project, Studio
from ls_partial_al._labelstudio.connection import (
    KEY_FIELD,
    MODEL_VERSION,
    Connection,
)
from ls_partial_al._labelstudio.importing import Importer
from ls_partial_al._labelstudio.instructions import publish_guidelines
from ls_partial_al._labelstudio.label_configs import fit_config
from ls_partial_al._labelstudio.queue_order import order_queue, place_in_queue
from ls_partial_al._labelstudio.reconcile import Reconciler
from ls_partial_al._labelstudio.recovery import as_meta
from ls_partial_al._labelstudio.removals import delete_recalled
from ls_partial_al._labelstudio.screens import make_screen
from ls_partial_al._labelstudio.screens.context import context_fields
from ls_partial_al._labelstudio.tasks import prediction

# Small enough that an annotator's submit does not time out behind it on SQLite.
_IMPORT_CHUNK = 50
# The note with the revision of the labels that a project has.
_LABELS_SENT = "labels_sent-1"


class Sync:
    """Carries answers and requests between a campaign and the project with its questions."""

    def __init__(self, campaign: Campaign, connection: Connection) -> None:
        self.connection = connection
        self.campaign = campaign
        self._screen = make_screen(campaign.settings.schema)
        self._studio = Studio(connection.url, connection.api_key())
        self._reconciler = Reconciler(campaign, self._studio, connection)
        self._importer = Importer(campaign.ledger, self._studio, connection)
        self._claim = Claim(campaign.folder, self._studio, connection.project_id)

    def read_answers(self) -> Project:
        """Brings the ledger in line with the project's annotations. Returns the project."""
        project = self._studio.project(self.connection.project_id)
        if project.created_at != self.connection.created_at:
            raise UserError(
                f"project {project.id} at {self.connection.url} is not the one that was connected.",
                "Run `connect` again. The answers so far are kept.",
            )
        self._claim.hold(project.description)
        self._reconciler.reconcile(project.tasks)
        project = self._with_changed_labels(project)
        if lack := self._screen.lack(project.label_config):
            raise UserError(
                f"the labeling interface of project {project.id} lacks {lack}.",
                "Run `connect` again, or paste in the output of `label-config`.",
            )
        self._tell_of_foreign_tasks()
        return project

    def send_requests(self, project: Project) -> None:
        """Makes a task of each open request that has none, and mends those that lack something."""
        self.delete_recalled()
        self._restore_predictions()
        self._overlap()
        order_queue(self.campaign.ledger, self._studio, self.connection)
        self._deliver()
        self._show_predictions(project)
        inherited = self.campaign.ledger.notes.get(INHERITED) or ""
        publish_guidelines(self.campaign.folder, self._studio, project, inherited)
        if problems := list(self._reconciler.problems.values()):
            raise UserError(f"{len(problems)} task(s) cannot be read.", "\n".join(problems[:3]))

    def delete_recalled(self) -> None:
        """Deletes the tasks of the requests that were taken out of the queue."""
        delete_recalled(self.campaign.ledger, self._studio, self.connection)

    def _with_changed_labels(self, project: Project) -> Project:
        """Brings the labeling interface up to date, once after each change of labels."""
        ledger, note = self.campaign.ledger, f"{_LABELS_SENT}/{self.connection.project}"
        if (revision := ledger.label_changes().revision) == (ledger.notes.get(note) or 0):
            return project
        fit_config(self.campaign, self._studio, project, ExitStack())
        ledger.notes.set(note, revision)
        return self._studio.project(project.id)

    def _tell_of_foreign_tasks(self) -> None:
        notes, notice = self.campaign.ledger.notes, None
        if count := len(self._reconciler.foreign):
            notice = (
                f"{count} open task(s) were added in Label Studio. They are asked in full, and may "
                "wait until no question is left. Delete them there, and `import` their text."
            )
            if not notes.get("notice"):
                log.warning("%s", notice)
        notes.set("notice", notice)

    def _restore_predictions(self) -> None:
        """Gives tasks the questions that an import which failed halfway left them without."""
        for task, request in list(self._reconciler.bare.items()):
            with self._studio.calling("store a prediction"):
                self._studio.api.predictions.create(task=task, **self._prediction(request))
            del self._reconciler.bare[task]

    def _overlap(self) -> None:
        """Gives tasks to a second annotator, which an import cannot do for single tasks."""
        for task in sorted(self._reconciler.to_overlap):
            with self._studio.calling("give a task to two annotators"):
                self._studio.api.tasks.update(str(task), overlap=2)
            self._reconciler.to_overlap.remove(task)

    def _deliver(self) -> None:
        ledger, connection = self.campaign.ledger, self.connection
        if self._importer.is_busy() or not (
            pending := ledger.deliveries.pending(connection.project)
        ):
            return
        # An import whose reply we never got may have gone through.
        for key in ledger.deliveries.tasks(connection.project).keys() & pending:
            if task := self._studio.find_task(connection.project_id, key):
                ledger.deliveries.record(connection.project, key, task)
                pending.remove(key)
        for first in range(0, len(pending), _IMPORT_CHUNK):
            if not self._import(pending[first : first + _IMPORT_CHUNK]):
                return

    def _import(self, keys: list[str]) -> bool:
        """False if Label Studio is still at it. The rest must wait, to keep their order."""
        ledger = self.campaign.ledger
        requests = {key: request for key in keys if (request := ledger.requests.get(key))}
        tasks = {
            key: {
                "data": self._screen.data(request)
                | context_fields(
                    *ledger.sentences.neighbours(request.sentence.text, request.sentence.uid)
                )
                | {"round": request.round, KEY_FIELD: key},
                "predictions": [self._prediction(request, n)],
                "meta": as_meta(request),
            }
            for n, (key, request) in enumerate(requests.items())
        }
        if (arrived := self._importer.send(tasks)) is None:
            return False
        # At once: with a short queue a task may be answered before the next pass.
        for key, task in arrived.items():
            if self._reconciler.is_for_two(requests[key]):
                self._reconciler.to_overlap.add(task)
        self._overlap()
        return True

    def _prediction(self, request: Request, place: int = 0) -> dict[str, Any]:
        return prediction(self._screen, request) | {"score": place_in_queue(request, place)}

    def _show_predictions(self, project: Project) -> None:
        """Sets the project's model version. Under another, the questions would be hidden."""
        if not project.shows_predictions:
            self._studio.update_project(project.id, show_collab_predictions=True)
        # Label Studio refuses a version until a prediction has it.
        has_ours = any(self.campaign.ledger.deliveries.tasks(self.connection.project).values())
        if project.model_version != MODEL_VERSION and has_ours:
            self._studio.update_project(project.id, model_version=MODEL_VERSION)
