"""label-studio-ml's routes, on a Flask app and a production server."""

import threading
from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext

from flask import Flask, Response, jsonify, request
from flask.typing import ResponseReturnValue
from werkzeug.exceptions import HTTPException, NotFound
from werkzeug.wrappers import Request

from ls_partial_al._editor.routes import editor_routes
from ls_partial_al._errors import UserError, log
from ls_partial_al._labelstudio.addresses import LOOPBACK
from ls_partial_al._labelstudio.connection import backend_credentials
from ls_partial_al._process import keep_secret
from ls_partial_al._server import payloads
from ls_partial_al._server.access import Gate
from ls_partial_al._server.backend import Backend
from ls_partial_al._server.http_server import running
from ls_partial_al._server.metrics import exposition
from ls_partial_al._server.router import Router
from ls_partial_al._server.status_page import status_page

_METRICS_TYPES = "text/plain", "application/openmetrics-text"
_LONGEST_STATUS_LINE = 1000


def create_app(*backends: Backend, gate: Gate | None = None) -> Flask:
    """Makes the Flask app that serves these campaigns."""
    app, router = Flask(__name__), Router(backends)
    app.config["MAX_CONTENT_LENGTH"] = payloads.LARGE_BODY
    gate = gate or _gate(backends)
    # Parsed, a body takes several times its size, so the large ones take turns.
    large_body = threading.Lock()

    @app.before_request
    def check_headers() -> None:
        gate.check(request)
        payloads.check_size(request)

    @app.after_request
    def learn_host(response: Response) -> Response:
        if response.status_code < 300:
            gate.learn_from(request)
        return response

    @app.get("/")
    @app.get("/health")
    def health() -> ResponseReturnValue:
        return {"status": "UP", "model_class": "PartialAnnotationBackend"}

    @app.get("/status")
    @app.get("/status/<name>")
    def status(name: str | None = None) -> ResponseReturnValue:
        if name is not None and name not in router.by_name:
            raise NotFound(f"The campaigns here are: {', '.join(router.by_name)}.")
        backend = router.by_name[name] if name else backends[0]
        others = list(router.by_name) if len(backends) > 1 else []
        # The page quotes users' text, and needs nothing from anywhere.
        policy = {"Content-Security-Policy": "default-src 'none'; style-src 'unsafe-inline'"}
        return status_page(backend.folder, others), policy

    @app.get("/metrics")
    def metrics() -> ResponseReturnValue:
        # label-studio-ml answers {}, and so do we to whoever does not ask as Prometheus does.
        if not any(kind.startswith(_METRICS_TYPES) for kind, _ in request.accept_mimetypes):
            return {}
        folders = {name: backend.folder for name, backend in router.by_name.items()}
        return exposition(folders), {"Content-Type": "text/plain; version=0.0.4; charset=utf-8"}

    @app.post("/setup")
    def setup() -> ResponseReturnValue:
        call = payloads.read_setup(request)
        keep_secret(call.token)
        backend = router.to_set_up(call.project, call.label_config)
        return {"model_version": backend.setup(*call)}

    @app.post("/predict")
    def predict() -> ResponseReturnValue:
        with large_body if payloads.is_large(request) else nullcontext():
            project, tasks = payloads.read_predict(request)
            return {"results": router.serving(project).predict(tasks)}

    @app.post("/webhook")
    def webhook() -> ResponseReturnValue:
        project, action = payloads.read_webhook(request)
        if project is None and len(backends) > 1:
            # Each may be meant. To look for news is harmless, and to end a round is not.
            concerned = () if action == "START_TRAINING" else backends
        else:
            concerned = tuple(router.concerned(str(project)))
        for backend in concerned:
            backend.fit(action)
        return {"status": "ok", "result": {"recorded": action}}, 201

    @app.errorhandler(UserError)
    def refuse(error: UserError) -> ResponseReturnValue:
        log.error("%s", error)
        # Of an error, Label Studio shows its user the status line alone.
        line = " ".join(str(error).split()).encode("ascii", "replace").decode()
        response = jsonify(error=str(error))
        response.status = f"409 {line[:_LONGEST_STATUS_LINE]}"
        return response

    app.register_blueprint(editor_routes(router.by_name))
    app.register_error_handler(HTTPException, payloads.as_reply)
    return app


def listening(backends: Sequence[Backend], host: str, port: int) -> AbstractContextManager[None]:
    """Serves the campaigns' routes for as long as the block lasts."""
    gate = _gate(backends, host, port)

    def admits(head: Request) -> bool:
        try:
            gate.check(head)
            payloads.check_size(head)
        except HTTPException:
            return False
        return True

    return running(create_app(*backends, gate=gate), host, port, admits)


def _gate(backends: Sequence[Backend], host: str = LOOPBACK, port: int | None = None) -> Gate:
    return Gate([backend.folder for backend in backends], backend_credentials(), host, port)
