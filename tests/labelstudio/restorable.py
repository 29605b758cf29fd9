"""One project of a stand-in for Label Studio, whose database can be saved and restored."""

import copy
import json
import threading
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from functools import partial

import flask
from werkzeug.serving import make_server

from ls_partial_al._labelstudio.connection import Connection, save_connection
from ls_partial_al._labelstudio.screens import make_screen
from ls_partial_al._labelstudio.sync import Sync
from ls_partial_al._server.exchange import exchange

_CREATED_AT = 1_700_000_000


def now(**ahead):
    return (datetime.now(UTC) + timedelta(**ahead)).isoformat()


class Restorable:
    url = None

    def __init__(self):
        self.restore({"tasks": {}, "last_task": 0, "last_annotation": 0, "project": {}})

    def save(self):
        return copy.deepcopy(self._database)

    def restore(self, saved):
        self._database = copy.deepcopy(saved)
        self.tasks, self.project = self._database["tasks"], self._database["project"]

    def connection(self, kind=Connection):
        return kind(self.url, 1, _CREATED_AT, "a-token")

    def add(self, data, **fields):
        number = self._next("last_task")
        stamps = {"created_at": now(), "updated_at": now()}
        blank = {"annotations": [], "predictions": []}
        self.tasks[number] = {"id": number, "data": data, **stamps, **blank, **fields}
        return number

    def annotate(self, task, result=(), skip=False):
        made = {"id": self._next("last_annotation"), "created_at": now(), "completed_by": 1}
        self.tasks[task]["annotations"].append(made | {"was_cancelled": skip})
        self.edit(task, result)

    def edit(self, task, result):
        self.tasks[task]["annotations"][-1] |= {"result": list(result), "updated_at": now()}
        self.tasks[task]["updated_at"] = now()

    def delete_annotations(self, *tasks):
        for task in tasks:
            self.tasks[task] |= {"annotations": [], "updated_at": now()}

    def delete_tasks(self, *tasks):
        for task in tasks:
            del self.tasks[task]

    def open_texts(self):
        return sorted(t["data"]["text"] for t in self.tasks.values() if not t["annotations"])

    def _next(self, counter):
        self._database[counter] += 1
        return self._database[counter]

    def _app(self):
        app = flask.Flask(__name__)
        app.url_map.strict_slashes = False
        app.add_url_rule("/health", "health", lambda: {"status": "UP"})
        app.add_url_rule("/api/version", "version", lambda: {"edition": "Community"})
        app.add_url_rule("/api/current-user/whoami", "user", lambda: {"email": "a@example.com"})

        @app.route("/api/projects/1/", methods=["GET", "PATCH"])
        def project():
            self.project |= flask.request.get_json(silent=True) or {}
            created = datetime.fromtimestamp(_CREATED_AT, UTC).isoformat()
            return {"id": 1, "created_at": created, "task_number": len(self.tasks), **self.project}

        @app.post("/api/projects/1/import")
        def import_tasks():
            tasks = flask.request.json
            for task in tasks:
                task["predictions"][0]["id"] = 1
            return {"task_ids": [self.add(**task) for task in tasks]}, 201

        @app.get("/api/tasks/")
        def list_tasks():
            query, tasks = json.loads(flask.request.args["query"]), list(self.tasks.values())
            if selected := query.get("selectedItems"):
                tasks = [task for task in tasks if task["id"] in selected["included"]]
            for item in query.get("filters", {}).get("items", ()):
                if item["filter"].endswith("updated_at"):
                    since = datetime.fromisoformat(item["value"])
                    tasks = [t for t in tasks if datetime.fromisoformat(t["updated_at"]) > since]
            return {"tasks": tasks, "total": len(tasks)}

        return app

    @contextmanager
    def running(self):
        server = make_server("127.0.0.1", 0, self._app(), threaded=True)
        self.url = f"http://127.0.0.1:{server.port}"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield self
        finally:
            server.shutdown()
            server.server_close()


def connect_to(studio, campaign):
    """Gives the project the campaign's interface. Returns what runs one pass of the sync."""
    studio.project["label_config"] = make_screen(campaign.settings.schema).label_config()
    save_connection(campaign.folder, studio.connection())
    return partial(exchange, Sync(campaign, studio.connection()))
