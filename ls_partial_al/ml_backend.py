"""The backend as a `LabelStudioMLBase`, for teams that run label-studio-ml's own server.

Set LS_PARTIAL_AL_CAMPAIGN to the campaign's folder, and LABEL_STUDIO_URL and LABEL_STUDIO_API_KEY.
"""

import functools
import os
import threading
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from flask import request
from flask.typing import ResponseReturnValue
from label_studio_ml import api
from label_studio_ml.model import LabelStudioMLBase
from werkzeug.exceptions import HTTPException

from ls_partial_al._errors import UserError
from ls_partial_al._labelstudio.connection import (
    MODEL_VERSION,
    backend_credentials,
    load_connection,
    load_source,
)
from ls_partial_al._labelstudio.existing_project.predictions import Reply
from ls_partial_al._server import payloads
from ls_partial_al._server.access import Gate
from ls_partial_al._server.backend import Backend
from ls_partial_al._server.serving import Supervisor

__all__ = ["PartialAnnotationBackend"]

_starting = threading.Lock()


@functools.cache
def _start_worker(folder: str) -> None:
    """Starts the worker once a process: that server makes a new model object for each request."""
    Supervisor(Path(folder)).start()


def _folder() -> str:
    if not (folder := os.environ.get("LS_PARTIAL_AL_CAMPAIGN")):
        raise UserError("LS_PARTIAL_AL_CAMPAIGN is not set.", "Set it to the campaign's folder.")
    return folder


def _check_request() -> ResponseReturnValue | None:
    """Applies our rules for hosts and bodies. To ask for a password is left to that server."""
    if request.path in ("/", "/health") and not request.content_length:
        return None
    # With the right password, any host name will do.
    credentials = backend_credentials() if request.authorization else None
    gate = Gate([Path(_folder())], credentials, host="0.0.0.0")
    try:
        gate.check(request)
        payloads.check_size(request)
        if request.method == "POST":
            payloads.check_body(request)
    except HTTPException as error:
        return payloads.as_reply(error)
    gate.learn_from(request)
    return None


# That server has one app, and no hook for a model. Its own first step reads the whole body.
api._server.before_request_funcs.setdefault(None, []).insert(0, _check_request)
# For a chunked body, whose size no header tells.
api._server.config["MAX_CONTENT_LENGTH"] = payloads.LARGE_BODY


class PartialAnnotationBackend(LabelStudioMLBase):  # type: ignore[misc]
    """Serves the campaign in LS_PARTIAL_AL_CAMPAIGN, and keeps its worker running."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        self._backend = Backend(Path(_folder()))
        with _starting:
            _start_worker(_folder())
        super().__init__(*args, **kwargs)

    def setup(self) -> None:
        """Connects the calling project if it is new, and sets the model version."""
        folder, project, version = self._backend.folder, str(self.project_id), MODEL_VERSION
        source = load_source(folder)
        # This runs at every request, and a connected project with our screens needs no checks.
        if not load_connection(folder) or (source and source.is_named(project)):
            version = self._backend.setup(project, self.label_config or "", None, None)
        self.set("model_version", version)

    def predict(
        self, tasks: Sequence[dict[str, Any]], context: Any = None, **kwargs: Any
    ) -> list[Reply]:
        """Gives each task its questions and pre-fills, or an empty list if it has none."""
        return self._backend.predict(tasks)

    def fit(self, event: str, data: Any, **kwargs: Any) -> dict[str, Any]:
        """Wakes the worker, which reads the annotations and trains when it is time."""
        return self._backend.fit(event)

    def process_event(self, event: str, data: Any, *_: Any, **__: Any) -> dict[str, Any]:
        """Calls `fit`, which label-studio-ml 1 knows by this name."""
        return self.fit(event, data)
