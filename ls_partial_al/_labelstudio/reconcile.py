"""Bring the ledger's answers in line with the annotations of the project with the questions."""

from collections import defaultdict
from typing import Any

from ls_partial_al._campaign.campaign import Campaign
from ls_partial_al._data.request import Request
from ls_partial_al._errors import UserError
from ls_partial_al._labelstudio.annotations import AnnotationReader
from ls_partial_al._labelstudio.client import Studio
from ls_partial_al._labelstudio.connection import KEY_FIELD, MODEL_VERSION, Connection
from ls_partial_al._labelstudio.recovery import is_first_opinion, recover_request
from ls_partial_al._labelstudio.removals import Forgotten
from ls_partial_al._labelstudio.tasks import request_shown_by
from ls_partial_al._labelstudio.watcher import Watcher
from ls_partial_al._ledger.bodies import digest


class Reconciler(Watcher):
    """Reads the changed tasks of the project with the questions."""

    def __init__(self, campaign: Campaign, studio: Studio, connection: Connection) -> None:
        super().__init__(campaign, studio, connection.project_id)
        self._connection = connection
        self._reader = AnnotationReader(campaign)
        self._forgotten = Forgotten(campaign.ledger, studio)
        # By task: why one of its annotations cannot be read.
        self.problems: dict[int, str] = {}
        # By task: the request whose prediction it lacks.
        self.bare: dict[int, Request] = {}
        # Open tasks that someone else added.
        self.foreign: set[int] = set()
        # Open tasks that are to get a second annotator, and do not know it yet.
        self.to_overlap: set[int] = set()
        # By task, the keys of the requests that it was given. Read once in a pass.
        self._delivered: dict[int | None, list[str]] | None = None

    def reconcile(self, task_count: int) -> bool:
        """Reconciles as the watcher does, with the deliveries read afresh."""
        self._delivered = None
        any_lost = super().reconcile(task_count)
        self._forgotten.clear()
        return any_lost

    def _catch_up(self, task_count: int) -> bool:
        # A task that went before any pass saw it does not even show in the count.
        delivered = self._campaign.ledger.deliveries.open_tasks(self._connection.project)
        return super()._catch_up(task_count) and delivered <= self._stamps.keys()

    def _read(self, task: dict[str, Any]) -> None:
        campaign, prefix = self._campaign, self._prefix(task["id"])
        annotations = {f"{prefix}{each['id']}": each for each in task["annotations"] or ()}
        ours = {p["id"] for p in task["predictions"] or () if p["model_version"] == MODEL_VERSION}
        self._forget(task["id"])
        if self._forgotten.notice(task):
            return
        with campaign.ledger.transaction():
            self._check_identity(task)
            recover_request(campaign, task)
            if request := request_shown_by(campaign.ledger, task["data"], by_text_too=False):
                campaign.ledger.deliveries.adopt(self._connection.project, request.key, task["id"])
                if not annotations and not ours:
                    self.bare[task["id"]] = request
                if not annotations and task.get("overlap") == 1 and self.is_for_two(request):
                    self.to_overlap.add(task["id"])
            elif not annotations:
                self.foreign.add(task["id"])
            self._vanished.compare(prefix, task, annotations)
            texts = [str(task["data"].get("text"))]
            for origin, annotation in annotations.items():
                try:
                    if self._vanished.admit(origin, annotation, texts):
                        from_ours = annotation.get("parent_prediction") in ours
                        self._reader.store(origin, annotation, task["data"], from_ours)
                        self._vanished.is_back(origin, annotation, texts)
                except UserError as error:
                    self._set_aside(origin, task, str(error))
                except (TypeError, ValueError, AttributeError):
                    self._set_aside(origin, task, "an annotation is malformed.\nDelete it.")

    def _check_identity(self, task: dict[str, Any]) -> None:
        """Notices a task whose id a restored database has given to another."""
        others = set(self._keys_of(task["id"])) - {str(task["data"].get(KEY_FIELD))}
        if not others:
            return
        ledger = self._campaign.ledger
        for key in others:
            self._vanished.request_lost_its_task(key)
        ledger.deliveries.lose(others)
        rows = ledger.answers.standing(self._prefix(task["id"]))
        self._vanished.displace([row for row in rows if row.request_key in others])

    def _keys_of(self, task: int) -> list[str]:
        if self._delivered is None:
            self._delivered = defaultdict(list)
            deliveries = self._campaign.ledger.deliveries.tasks(self._connection.project)
            for key, shown_by in deliveries.items():
                self._delivered[shown_by].append(key)
        return self._delivered.get(task, [])

    def is_for_two(self, request: Request) -> bool:
        """Whether the request is among the share that two annotators get."""
        random_key = int.from_bytes(digest(request.sentence.text)[:4]) / 2**32
        return (
            is_first_opinion(request) and random_key < self._campaign.settings.rounds.overlap_share
        )

    def _set_aside(self, origin: str, task: dict[str, Any], problem: str) -> None:
        """Reports an unreadable annotation, and frees its task's place in the queue."""
        self.problems[task["id"]] = f"Label Studio task {task['id']}: {problem}"
        self._vanished.is_unreadable(origin, str(task["data"].get(KEY_FIELD)))

    def _recorded_tasks(self) -> set[int]:
        ledger, project = self._campaign.ledger, self._connection.project
        answered = {int(origin.split("/")[1]) for origin in ledger.answers.origins(f"{project}/")}
        return answered | {task for task in ledger.deliveries.tasks(project).values() if task}

    def _drop(self, deleted: set[int]) -> None:
        for task in deleted:
            self._forget(task)
            self._vanished.task_is_gone(self._prefix(task))
            for key in self._keys_of(task):
                self._vanished.request_lost_its_task(key)

    def _forget(self, task: int) -> None:
        self.problems.pop(task, None)
        self.bare.pop(task, None)
        self.foreign.discard(task)
        self.to_overlap.discard(task)

    def _prefix(self, task: int) -> str:
        return f"{self._connection.project}/{task}/"
