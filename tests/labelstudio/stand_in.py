"""A small Label Studio on loopback, for what the free edition cannot be made to do.

Its imports wait in a queue until the test lets them run, and it can answer 429.
"""

import json
import threading
from contextlib import contextmanager

from flask import Flask, abort, request
from werkzeug.serving import make_server

from ls_partial_al._labelstudio.addresses import free_port

MOMENT = "2026-01-01T00:00:00Z"


@contextmanager
def on_loopback(app):
    """Serves a WSGI app, and gives its address."""
    server = make_server("127.0.0.1", 0, app, threaded=True)
    thread = threading.Thread(target=server.serve_forever, args=(0.01,))
    thread.start()
    try:
        yield f"http://127.0.0.1:{server.port}"
    finally:
        server.shutdown()
        thread.join()
        server.server_close()


@contextmanager
def recording(status="404 Not Found", headers=()):
    """A server that notes all it is sent. Gives its address, and the list of those texts."""
    heard = []

    def app(environ, start_response):
        body = environ["wsgi.input"].read(int(environ.get("CONTENT_LENGTH") or 0))
        heard.append(f"{environ.get('HTTP_AUTHORIZATION')} {body.decode()}")
        start_response(status, list(headers))
        return [b"{}"]

    with on_loopback(app) as url:
        yield url, heard


class StandIn:
    def __init__(self):
        self.project, self.tasks, self.imports = {}, [], []
        self.runs_imports_at_once = True
        # Called before each request. What it returns is the reply instead.
        self.intercept = lambda: None
        self.app = app = Flask(__name__)
        app.url_map.strict_slashes = False
        app.before_request(lambda: self.intercept())
        routes = {
            "GET version": lambda: {"edition": "Enterprise"},
            "GET current-user/whoami": lambda: {"email": "user@example.com"},
            "POST projects": self._change_project,
            "PATCH projects/1": self._change_project,
            "GET projects/1": lambda: self.project | {"task_number": len(self.tasks)},
            "GET ml": list,
            "POST ml": lambda: {"id": 1},
            "GET webhooks": list,
            "POST webhooks": lambda: {"id": 1},
            "POST projects/1/import": self.queue_import,
            "GET projects/1/imports/<int:number>": lambda number: self.imports[number - 1],
            "GET tasks": self._list_tasks,
        }
        for route, view in routes.items():
            method, path = route.split()
            app.add_url_rule(f"/api/{path}/", route, view, methods=[method])

    def connect(self, cli, campaign, *options, expect=0):
        addresses = "--url", self.url, "--backend-url", f"http://127.0.0.1:{free_port()}"
        return cli("connect", campaign.folder, *addresses, *options, expect=expect)

    def queue_import(self):
        self.imports.append({"status": "created", "tasks": request.json})
        if self.runs_imports_at_once:
            self.run_imports()
        return {"import": len(self.imports)}, 201

    def run_imports(self):
        for job in self.imports:
            if job["status"] == "created":
                ids = [len(self.tasks) + n + 1 for n in range(len(job["tasks"]))]
                for number, task in zip(ids, job["tasks"], strict=True):
                    predictions = [each | {"id": number} for each in task["predictions"]]
                    stored = {"id": number, "updated_at": MOMENT, "predictions": predictions}
                    self.tasks.append(task | stored | {"annotations": [], "overlap": 1})
                job |= {"status": "completed", "task_ids": ids}

    def keys(self):
        return [task["data"]["pal_key"] for task in self.tasks]

    def _change_project(self):
        self.project |= {"id": 1, "created_at": MOMENT} | request.json
        self.project["label_config"] = self.project["label_config"].strip()
        return self.project

    def _list_tasks(self):
        query, tasks = json.loads(request.args["query"]), self.tasks
        if selected := query.get("selectedItems"):
            tasks = [task for task in tasks if task["id"] in selected["included"]]
        for item in query.get("filters", {}).get("items", ()):
            if item["filter"].endswith("pal_key"):
                tasks = [task for task in tasks if task["data"]["pal_key"] == item["value"]]
        size = min(int(request.args["page_size"]), 10)
        first = (int(request.args["page"]) - 1) * size
        if first and first >= len(tasks):
            abort(404)
        return {"tasks": tasks[first : first + size], "total": len(tasks)}
