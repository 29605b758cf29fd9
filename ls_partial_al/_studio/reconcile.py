"""Bring the ledger's answers in line with Label Studio's annotations, which are the truth."""

from typing import Any

from ls_partial_al._errors import UserError, log
from ls_partial_al._ledger.bodies import digest
from ls_partial_al._loop.campaign import Campaign
from ls_partial_al._records.request import Request
from ls_partial_al._studio.annotations import AnnotationReader
from ls_partial_al._studio.backend import request_shown_by
from ls_partial_al._studio.client import Studio
from ls_partial_al._studio.connection import KEY_FIELD, MODEL_VERSION, Connection
from ls_partial_al._studio.recovery import recover_request
from ls_partial_al._studio.watcher import Watcher


class Reconciler(Watcher):
    def __init__(self, campaign: Campaign, studio: Studio, connection: Connection) -> None:
        super().__init__(studio, connection.project_id)
        self._campaign, self._connection = campaign, connection
        self._reader = AnnotationReader(campaign)
        # By task: why one of its annotations cannot be read.
        self.problems: dict[int, str] = {}
        # By task: the request whose prediction it lacks.
        self.bare: dict[int, Request] = {}
        # Open tasks that someone else added.
        self.foreign: set[int] = set()
        # Open tasks that are to get a second annotator, and do not know it yet.
        self.to_overlap: set[int] = set()

    def _read(self, task: dict[str, Any]) -> None:
        campaign, prefix = self._campaign, self._prefix(task["id"])
        annotations = {f"{prefix}{each['id']}": each for each in task["annotations"] or ()}
        ours = {p["id"] for p in task["predictions"] or () if p["model_version"] == MODEL_VERSION}
        self._forget(task["id"])
        with campaign.ledger.transaction():
            recover_request(campaign, task)
            if request := request_shown_by(campaign.ledger, task["data"], by_text_too=False):
                campaign.ledger.deliveries.adopt(self._connection.project, request.key, task["id"])
                if not annotations and not ours:
                    self.bare[task["id"]] = request
                if not annotations and task.get("overlap") == 1 and self.is_for_two(request):
                    self.to_overlap.add(task["id"])
            elif not annotations:
                self.foreign.add(task["id"])
            for origin in campaign.ledger.answers.origins(prefix) - annotations.keys():
                campaign.retract(origin)
            for origin, annotation in annotations.items():
                try:
                    from_ours = annotation.get("parent_prediction") in ours
                    self._reader.store(origin, annotation, task["data"], from_ours)
                except UserError as error:
                    self._set_aside(origin, task, str(error))
                except (TypeError, ValueError, AttributeError):
                    self._set_aside(origin, task, "an annotation is malformed.\nDelete it.")

    def is_for_two(self, request: Request) -> bool:
        is_first_opinion = request.purpose in ("random", "dev", "search", "selected")
        lot = int.from_bytes(digest(request.sentence.text)[:4]) / 2**32
        return is_first_opinion and lot < self._campaign.settings.rounds.overlap_share

    def _set_aside(self, origin: str, task: dict[str, Any], problem: str) -> None:
        """Label Studio will not show the task again, so it must not hold a place in the queue."""
        self.problems[task["id"]] = f"Label Studio task {task['id']}: {problem}"
        self._campaign.retract(origin)
        self._campaign.ledger.requests.withdraw(str(task["data"].get(KEY_FIELD)))

    def _recorded_tasks(self) -> set[int]:
        ledger, project = self._campaign.ledger, self._connection.project
        answered = {int(origin.split("/")[1]) for origin in ledger.answers.origins(f"{project}/")}
        return answered | {task for task in ledger.deliveries.tasks(project).values() if task}

    def _drop(self, deleted: set[int]) -> None:
        campaign, ledger = self._campaign, self._campaign.ledger
        gone = [origin for task in deleted for origin in ledger.answers.origins(self._prefix(task))]
        if gone:
            log.warning("%d answer(s) no longer count: their tasks were deleted.", len(gone))
        with ledger.transaction():
            for task in deleted:
                self._forget(task)
            for origin in gone:
                campaign.retract(origin)
            for key, shown_by in ledger.deliveries.tasks(self._connection.project).items():
                if shown_by in deleted:
                    ledger.requests.withdraw(key)

    def _forget(self, task: int) -> None:
        self.problems.pop(task, None)
        self.bare.pop(task, None)
        self.foreign.discard(task)
        self.to_overlap.discard(task)

    def _prefix(self, task: int) -> str:
        return f"{self._connection.project}/{task}/"
