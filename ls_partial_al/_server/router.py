"""Which of a backend's campaigns a call from Label Studio is for."""

from collections.abc import Sequence

from ls_partial_al._campaign.signals import Signal
from ls_partial_al._errors import UserError
from ls_partial_al._labelstudio.connection import load_connection, load_projects
from ls_partial_al._server.backend import Backend


class Router:
    """Finds the campaign that a call is for, among those that one server has."""

    def __init__(self, backends: Sequence[Backend]) -> None:
        self._backends = backends
        self.by_name = {backend.folder.resolve().name: backend for backend in backends}

    def concerned(self, project: str) -> Sequence[Backend]:
        """Lists the campaigns of a project, named ID or ID.TIMESTAMP. A sole one gets all calls."""
        if len(self._backends) == 1:
            return self._backends
        return [
            backend
            for backend in self._backends
            if any(known.is_named(project) for known in load_projects(backend.folder))
        ]

    def serving(self, project: str) -> Backend:
        """Finds the campaign that is connected to a project."""
        if not (found := self.concerned(project)):
            raise UserError(
                "the request names no project that a campaign here is connected to.",
                "Send `project`, or run `ls-partial-al connect` for it.",
            )
        return found[0]

    def to_set_up(self, project: str, label_config: str) -> Backend:
        """Finds the campaign for `/setup`: the project's own, else the one free one that fits."""
        number = project.partition(".")[0]
        connecting = [
            backend
            for backend in self._backends
            if number.isdecimal() and Signal(backend.folder, f"connecting-{number}").is_waiting()
        ]
        if found := connecting or self.concerned(project):
            return found[0]
        free = [backend for backend in self._backends if not load_connection(backend.folder)]
        fitting = [backend for backend in free if not backend.screen.lack(label_config)]
        if len(fitting or free) != 1:
            raise UserError(
                "this backend has several campaigns, and cannot tell which the project is for.",
                f"Run: ls-partial-al connect DIR --url URL --project {number}",
            )
        return (fitting or free)[0]
