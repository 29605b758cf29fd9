"""label-studio-ml's routes, on a Flask app and a production server."""

import hmac
import logging
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import waitress
from flask import Flask, jsonify, request
from flask.typing import ResponseReturnValue
from waitress import wasyncore
from werkzeug.exceptions import BadRequest, HTTPException, NotFound

from ls_partial_al._errors import UserError, log
from ls_partial_al._process import keep_secret
from ls_partial_al._studio.backend import Backend
from ls_partial_al._studio.connection import backend_credentials
from ls_partial_al._studio.metrics import exposition
from ls_partial_al._studio.status_page import status_page
from ls_partial_al._studio.switchboard import Switchboard

_MAX_BODY_BYTES = 256 * 2**20
_METRICS_TYPES = "text/plain", "application/openmetrics-text"


def create_app(*backends: Backend) -> Flask:
    app, switchboard = Flask(__name__), Switchboard(backends)
    app.config["MAX_CONTENT_LENGTH"] = _MAX_BODY_BYTES
    credentials = backend_credentials()

    @app.before_request
    def check_credentials() -> ResponseReturnValue | None:
        if not credentials or request.endpoint == "health":
            return None
        given = request.authorization
        offered = f"{given.username}:{given.password}" if given else ""
        if hmac.compare_digest(offered.encode(), ":".join(credentials).encode()):
            return None
        challenge = {"WWW-Authenticate": 'Basic realm="ls-partial-al"'}
        return {"error": "Send BASIC_AUTH_USER and BASIC_AUTH_PASS."}, 401, challenge

    @app.get("/")
    @app.get("/health")
    def health() -> ResponseReturnValue:
        return {"status": "UP", "model_class": "PartialAnnotationBackend"}

    @app.get("/status")
    @app.get("/status/<name>")
    def status(name: str | None = None) -> ResponseReturnValue:
        if name is not None and name not in switchboard.by_name:
            raise NotFound(f"The campaigns here are: {', '.join(switchboard.by_name)}.")
        backend = switchboard.by_name[name] if name else backends[0]
        others = list(switchboard.by_name) if len(backends) > 1 else []
        # The page quotes users' text, and needs nothing from anywhere.
        policy = {"Content-Security-Policy": "default-src 'none'; style-src 'unsafe-inline'"}
        return status_page(backend.folder, others), policy

    @app.get("/metrics")
    def metrics() -> ResponseReturnValue:
        # label-studio-ml answers {}, and so do we to whoever does not ask as Prometheus does.
        if not any(kind.startswith(_METRICS_TYPES) for kind, _ in request.accept_mimetypes):
            return {}
        folders = {name: backend.folder for name, backend in switchboard.by_name.items()}
        return exposition(folders), {"Content-Type": "text/plain; version=0.0.4; charset=utf-8"}

    @app.post("/setup")
    def setup() -> ResponseReturnValue:
        body = _body()
        project, schema = str(body.get("project")), _optional_text(body, "schema") or ""
        hostname, token = _optional_text(body, "hostname"), _optional_text(body, "access_token")
        keep_secret(token)
        backend = switchboard.to_set_up(project, schema)
        return {"model_version": backend.setup(project, schema, hostname, token)}

    @app.post("/predict")
    def predict() -> ResponseReturnValue:
        tasks = (body := _body()).get("tasks")
        if not isinstance(tasks, list) or not all(isinstance(task, dict) for task in tasks):
            raise BadRequest("`tasks` must be a list of tasks.")
        named = body.get("project") or (tasks[0].get("project") if tasks else None)
        return {"results": switchboard.serving(str(named)).predict(tasks)}

    @app.post("/webhook")
    def webhook() -> ResponseReturnValue:
        body = _body()
        action = _optional_text(body, "action")
        if not action or not action.isidentifier():
            raise BadRequest("`action` must name an event.")
        project = body.get("project")
        for backend in switchboard.concerned(
            str(project.get("id") if isinstance(project, dict) else project)
        ):
            backend.fit(action, body)
        return {"status": "ok", "result": {"recorded": action}}, 201

    @app.errorhandler(UserError)
    def refuse(error: UserError) -> ResponseReturnValue:
        log.error("%s", error)
        # Of an error, Label Studio shows its user the status line alone.
        line = " ".join(str(error).split()).encode("ascii", "replace").decode()
        response = jsonify(error=str(error))
        response.status = f"409 {line}"
        return response

    @app.errorhandler(HTTPException)
    def explain(error: HTTPException) -> ResponseReturnValue:
        return {"error": error.description}, error.code or 500

    return app


@contextmanager
def listening(backends: Sequence[Backend], host: str, port: int) -> Iterator[None]:
    logging.getLogger("waitress").setLevel(logging.ERROR)
    app = create_app(*backends)
    channels: dict[int, Any] = {}
    try:
        server = waitress.create_server(
            app, channels, host=host, port=port, threads=8, max_request_body_size=_MAX_BODY_BYTES
        )
    except (OSError, ValueError) as error:
        raise UserError(
            f"the backend cannot listen on {host}:{port} ({getattr(error, 'strerror', error)}).",
            "Stop what uses that port, or choose another --host or --port.",
        ) from error
    stopping = threading.Event()

    def run() -> None:
        while not stopping.is_set():
            wasyncore.loop(timeout=0.2, map=channels, count=1)

    thread = threading.Thread(target=run, name="web", daemon=True)
    thread.start()
    try:
        yield
    finally:
        stopping.set()
        thread.join()
        server.task_dispatcher.shutdown()
        wasyncore.close_all(channels)


def _body() -> dict[str, Any]:
    body = request.get_json()
    if not isinstance(body, dict):
        raise BadRequest("The body must be a JSON object.")
    return body


def _optional_text(body: dict[str, Any], name: str) -> str | None:
    value = body.get(name)
    if not isinstance(value, str | None):
        raise BadRequest(f"`{name}` must be text.")
    return value
