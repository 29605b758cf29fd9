"""The ML backend proper. It only reads the ledger and leaves signals, so it never waits."""

import os
import threading
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ls_partial_al._errors import UserError, log
from ls_partial_al._ledger import Ledger
from ls_partial_al._loop.campaign import LEDGER_FILE, Campaign
from ls_partial_al._loop.signals import Signal
from ls_partial_al._records.request import Request
from ls_partial_al._studio.addresses import is_loopback_url
from ls_partial_al._studio.client import Refused, Studio, checked_url
from ls_partial_al._studio.connection import (
    KEY_FIELD,
    KEY_VARIABLE,
    MODEL_VERSION,
    URL_VARIABLE,
    Connection,
    key_from_environment,
    load_connection,
    save_connection,
)
from ls_partial_al._studio.screens import Screen, make_screen

# Label Studio gives /setup three seconds in all.
_CALL_BACK_SECONDS = 2


def prediction(screen: Screen, request: Request | None) -> dict[str, Any]:
    """Without a request the sentence stays bare, and the screen asks for it in full."""
    return {"model_version": MODEL_VERSION, "result": screen.result(request) if request else []}


def request_shown_by(ledger: Ledger, data: Any, by_text_too: bool) -> Request | None:
    """The request behind a task's data, unless someone has edited the text since."""
    text = data.get("text") if isinstance(data, dict) else None
    if not isinstance(text, str):
        return None
    request = ledger.requests.get(key) if (key := str(data.get(KEY_FIELD))).isalnum() else None
    if request and request.sentence.text == text:
        return request
    return ledger.requests.latest_for(text) if by_text_too else None


class Backend:
    def __init__(self, folder: Path) -> None:
        with Campaign(folder) as campaign:
            self.screen = make_screen(campaign.settings.schema)
        self.folder = folder

    def predict(
        self, tasks: Sequence[dict[str, Any]], context: Any = None, **kwargs: Any
    ) -> list[dict[str, Any]]:
        """What the task's round stored: an open task's questions never change."""
        with Ledger(self.folder / LEDGER_FILE) as ledger:
            by_text_too = self.screen.goes_by_text
            requests = [request_shown_by(ledger, task.get("data"), by_text_too) for task in tasks]
        return [prediction(self.screen, request) for request in requests]

    def fit(self, event: str, data: Any, **kwargs: Any) -> dict[str, Any]:
        """Note the event and wake the worker, which reads the annotations from Label Studio."""
        # Even a tiny write can wait half a second for a disk that is busy with a checkpoint.
        threading.Thread(target=self._wake_worker, args=(event,), daemon=False).start()
        return {"recorded": event}

    def _wake_worker(self, event: str) -> None:
        if event == "START_TRAINING":
            Signal(self.folder, "start-training").send()
        Signal(self.folder, "sync").send(event)

    def setup(
        self, project: str, label_config: str, hostname: str | None, token: str | None
    ) -> str:
        """The model version. Called often; the first call connects a project set up by hand."""
        project_id, _, created_at = project.partition(".")
        if not project_id.isdecimal():
            raise UserError("the request names no project.", "Send `project` as ID.TIMESTAMP.")
        if Signal(self.folder, f"connecting-{project_id}").is_waiting():
            return MODEL_VERSION
        known = load_connection(self.folder)
        if known and (
            known.project_id != int(project_id) or created_at not in ("", str(known.created_at))
        ):
            raise UserError(
                f"this backend serves another project, number {known.project_id}.",
                f"To move it here, run: ls-partial-al connect {self.folder} --url URL "
                f"--project {project_id}",
            )
        if lack := self.screen.lack(label_config):
            raise UserError(
                f"the project's labeling interface lacks {lack}.",
                f"Paste in the output of: ls-partial-al label-config {self.folder}",
            )
        if known:
            return MODEL_VERSION
        with Ledger(self.folder / LEDGER_FILE) as ledger:
            if not ledger.sentences.count():
                raise UserError(
                    "the campaign has no text to ask about.",
                    f"Run: ls-partial-al import {self.folder} FILE",
                )
        connection = _call_back(int(project_id), hostname, token)
        save_connection(self.folder, connection)
        log.info("Connected to project %s at %s.", project_id, connection.url)
        Signal(self.folder, "sync").send()
        return MODEL_VERSION


def _call_back(project_id: int, hostname: str | None, token: str | None) -> Connection:
    """Find an address and a key with which the worker can reach the calling project."""
    configured = os.environ.get(URL_VARIABLE)
    if not configured and not hostname:
        raise UserError("the backend has no address for Label Studio.", f"Set {URL_VARIABLE}.")
    url = checked_url(configured or hostname or "", URL_VARIABLE if configured else "hostname")
    # The user's key goes to no address that a caller merely names.
    own_key = bool(os.environ.get(KEY_VARIABLE)) and (bool(configured) or is_loopback_url(url))
    try:
        key = key_from_environment() if own_key or not token else token
        if not own_key and not token:
            raise UserError("the backend has no address for its key.", f"Set {URL_VARIABLE}.")
        project = Studio(url, key, _CALL_BACK_SECONDS).project(project_id)
    except UserError as error:
        if own_key and isinstance(error, Refused):
            raise
        raise UserError(
            f"the backend cannot use Label Studio's API: {error.cause}",
            f"Start `serve` with {URL_VARIABLE} and {KEY_VARIABLE} set, and connect again.",
        ) from error
    return Connection(url, project.id, project.created_at, None if own_key else token)
