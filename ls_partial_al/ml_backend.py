"""The backend as a `LabelStudioMLBase`, for teams that run label-studio-ml's own server.

Set LS_PARTIAL_AL_CAMPAIGN to the campaign's folder, and LABEL_STUDIO_URL and LABEL_STUDIO_API_KEY.
"""

import functools
import os
import threading
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from label_studio_ml.model import LabelStudioMLBase

from ls_partial_al._errors import UserError
from ls_partial_al._studio.backend import Backend
from ls_partial_al._studio.connection import MODEL_VERSION
from ls_partial_al._studio.serving import Supervisor

__all__ = ["PartialAnnotationBackend"]

_starting = threading.Lock()


@functools.cache
def _started(folder: str) -> Backend:
    """That server makes a new model object for each request, so the worker cannot live in one."""
    backend = Backend(Path(folder))
    Supervisor(backend.folder).start()
    return backend


def _backend() -> Backend:
    if not (folder := os.environ.get("LS_PARTIAL_AL_CAMPAIGN")):
        raise UserError("LS_PARTIAL_AL_CAMPAIGN is not set.", "Set it to the campaign's folder.")
    with _starting:
        return _started(folder)


class PartialAnnotationBackend(LabelStudioMLBase):  # type: ignore[misc]
    def setup(self) -> None:
        self.set("model_version", MODEL_VERSION)
        _backend().setup(str(self.project_id), self.label_config or "", hostname=None, token=None)

    def predict(
        self, tasks: Sequence[dict[str, Any]], context: Any = None, **kwargs: Any
    ) -> list[dict[str, Any]]:
        return _backend().predict(tasks, context, **kwargs)

    def fit(self, event: str, data: Any, **kwargs: Any) -> dict[str, Any]:
        return _backend().fit(event, data, **kwargs)
