"""A Label Studio in memory, which an old release and the present code can both talk to."""

import json
import threading
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta

from flask import Flask, request
from werkzeug.serving import make_server

_START = datetime(2026, 1, 1, tzinfo=UTC)
# All ids have eight digits, so that a search and replace finds them in a ledger's dump.
_FIRST_ID = 70_000_000


class MemoryStudio:
    """Its `state` is plain JSON: the projects, and the tasks with all that they hold."""

    def __init__(self, state=None):
        self.state = state or {"ticks": 0, "projects": [], "tasks": []}
        self.url = None

    @contextmanager
    def running(self):
        server = make_server("127.0.0.1", 0, self._app(), threaded=True)
        thread = threading.Thread(target=server.serve_forever, args=(0.01,))
        thread.start()
        self.url = f"http://127.0.0.1:{server.port}"
        try:
            yield self
        finally:
            server.shutdown()
            thread.join()
            server.server_close()

    def add_project(self, fields):
        self.state["projects"].append(project := fields | self._new_record())
        return project

    def add_task(self, project, fields):
        predictions = [each | self._new_record() for each in fields.get("predictions", ())]
        own = {"project": project, "predictions": predictions, "annotations": [], "overlap": 1}
        self.state["tasks"].append(task := fields | own | self._new_record())
        return task

    def annotate(self, task, fields):
        annotation = {"was_cancelled": False, "completed_by": 1} | fields | self._new_record()
        task["annotations"].append(annotation)
        self.touch(task)
        return annotation

    def touch(self, *records):
        moment = self._new_record()["updated_at"]
        for record in records:
            record["updated_at"] = moment

    def tasks(self, project):
        return [task for task in self.state["tasks"] if task["project"] == project]

    def _new_record(self):
        self.state["ticks"] += 1
        moment = (_START + timedelta(seconds=self.state["ticks"])).isoformat()
        return {"id": _FIRST_ID + self.state["ticks"], "created_at": moment, "updated_at": moment}

    def _app(self):
        app = Flask(__name__)
        app.url_map.strict_slashes = False
        routes = {
            "GET version": lambda: {"edition": "Community"},
            "GET current-user/whoami": lambda: {"email": "user@example.com"},
            "POST projects": lambda: self.add_project(request.json),
            "GET projects/<int:number>": self._project,
            "PATCH projects/<int:number>": self._project,
            "POST projects/<int:number>/import": self._import,
            "GET tasks": self._list_tasks,
            "GET ml": list,
            "POST ml": lambda: {"id": 1},
            "GET webhooks": list,
            "POST webhooks": lambda: {"id": 1},
        }
        for route, view in routes.items():
            method, path = route.split()
            app.add_url_rule(f"/api/{path}/", route, view, methods=[method])
        return app

    def _project(self, number):
        [project] = [each for each in self.state["projects"] if each["id"] == number]
        if request.method == "PATCH":
            project |= request.json
        return project | {"task_number": len(self.tasks(number))}

    def _import(self, number):
        return {"task_ids": [self.add_task(number, task)["id"] for task in request.json]}, 201

    def _list_tasks(self):
        """Filters are ignored: the callers check what they get."""
        tasks = self.tasks(int(request.args["project"]))
        if selected := json.loads(request.args["query"]).get("selectedItems"):
            tasks = [task for task in tasks if task["id"] in selected["included"]]
        size, page = int(request.args["page_size"]), int(request.args["page"])
        return {"tasks": tasks[(page - 1) * size : page * size], "total": len(tasks)}
