"""The ML backend. It only reads the ledger and leaves signals, so no job holds it up."""

import os
import threading
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from ls_partial_al._campaign.campaign import LEDGER_FILE, SETTINGS_FILE, Campaign
from ls_partial_al._campaign.followed_documents import asks_no_questions
from ls_partial_al._campaign.signals import Signal
from ls_partial_al._config.campaign_file import read_settings
from ls_partial_al._config.settings import Schema
from ls_partial_al._errors import UserError, log
from ls_partial_al._labelstudio.client import Refused, Studio, studio_url
from ls_partial_al._labelstudio.connection import (
    KEY_FIELD,
    KEY_VARIABLE,
    MODEL_VERSION,
    URL_VARIABLE,
    Connection,
    Source,
    key_from_environment,
    load_connection,
    load_source,
    save_connection,
)
from ls_partial_al._labelstudio.existing_project import predictions
from ls_partial_al._labelstudio.existing_project.config import read_config, source_config
from ls_partial_al._labelstudio.existing_project.predictions import Reply
from ls_partial_al._labelstudio.screens import Screen, make_screen
from ls_partial_al._labelstudio.tasks import prediction, request_shown_by
from ls_partial_al._ledger import Ledger
from ls_partial_al._server.adhoc_predict import guesses_for

# Label Studio gives /setup three seconds in all.
_CALL_BACK_SECONDS = 2
# Of one request. The others get no prediction, so Label Studio sends them again next time.
_MOST_TASKS = 1000


class Backend:
    """Answers Label Studio's calls for one campaign."""

    def __init__(self, folder: Path) -> None:
        self.folder, self._threads = folder, threading.local()
        self._revision, self._schema = self._read_schema()

    @property
    def schema(self) -> Schema:
        """The campaign's schema, which is read again after a change of labels."""
        if self._ledger().label_changes().revision != self._revision:
            self._revision, self._schema = self._read_schema()
        return self._schema

    @property
    def schema_with_retired(self) -> Schema:
        """The schema with the old names of labels too, which a project of the user's own keeps."""
        return self._ledger().label_changes().with_retired(self.schema)

    @property
    def screen(self) -> Screen:
        """The screen for today's labels."""
        return make_screen(self.schema)

    def _read_schema(self) -> tuple[int, Schema]:
        # The revision first: the settings file is written before it is raised.
        with Campaign(self.folder) as campaign:
            revision = campaign.ledger.label_changes().revision
        return revision, read_settings(self.folder / SETTINGS_FILE).schema

    def predict(self, tasks: Sequence[dict[str, Any]]) -> list[Reply]:
        """Gives each task the prediction that its round stored, so its questions never change."""
        if tasks and (served_config := self._existing_config(tasks[0])):
            config = source_config(served_config, self.schema_with_retired)
            return predictions.existing_project_predictions(self.folder, config, tasks)
        ledger, screen = self._ledger(), self.screen
        served = tasks[:_MOST_TASKS]
        requests = [
            request_shown_by(ledger, task.get("data"), screen.goes_by_text) for task in served
        ]
        replies: list[Reply] = [prediction(screen, request) for request in requests]
        unknown = {n: task.get("data") for n, task in enumerate(served) if not requests[n]}
        for n, result in guesses_for(self.folder, ledger, self.schema, unknown).items():
            replies[n] = {"model_version": MODEL_VERSION, "result": result}
        return replies + [[] for _ in tasks[_MOST_TASKS:]]

    def _ledger(self) -> Ledger:
        """Gives this thread's ledger. To open one takes longer than all the rest of a request."""
        if not hasattr(self._threads, "ledger"):
            self._threads.ledger = Ledger(self.folder / LEDGER_FILE)
        ledger: Ledger = self._threads.ledger
        return ledger

    def _existing_config(self, task: dict[str, Any]) -> str | None:
        """Gives the label config of an existing project's task. Ours cost no look at a file."""
        if isinstance(data := task.get("data"), dict) and KEY_FIELD in data:
            return None
        source = load_source(self.folder)
        if not source or not source.served_config:
            return None
        if task.get("project") != source.project_id and not asks_no_questions(self.folder):
            return None
        return source.served_config

    def fit(self, event: str) -> dict[str, Any]:
        """Notes the event and wakes the worker, which reads the annotations from Label Studio."""
        # Even a tiny write can wait half a second for a disk that is busy with a checkpoint.
        threading.Thread(target=self._wake_worker, args=(event,), daemon=False).start()
        return {"recorded": event}

    def _wake_worker(self, event: str) -> None:
        # On a full disk the hint is lost, and the worker, which polls, says why.
        with suppress(OSError):
            if event == "START_TRAINING":
                Signal(self.folder, "start-training").send()
            Signal(self.folder, "sync").send(event)

    def setup(
        self, project: str, label_config: str, hostname: str | None, token: str | None
    ) -> str:
        """Gives the model version. The first call connects a project that was set up by hand."""
        project_id = project.partition(".")[0]
        if not project_id.isdecimal():
            raise UserError("the request names no project.", "Send `project` as ID.TIMESTAMP.")
        if Signal(self.folder, f"connecting-{project_id}").is_waiting():
            return MODEL_VERSION
        known, source = load_connection(self.folder), load_source(self.folder)
        if source and source.is_named(project):
            return self._serve_existing_project(source, label_config)
        if known and not known.is_named(project):
            raise self._taken_by(known, project_id)
        if not known and (config := read_config(label_config, self.schema_with_retired)):
            if source:
                raise self._taken_by(source, project_id)
            config.check_labels()
            source = Source(**vars(_call_back(int(project_id), hostname, token)))
            log.info("Connected to project %s at %s, to pre-fill it.", project_id, source.url)
            return self._serve_existing_project(source, label_config)
        if lack := self.screen.lack(label_config):
            raise UserError(
                f"the project's labeling interface lacks {lack}.",
                f"Paste in the output of: ls-partial-al label-config {self.folder}",
            )
        if known:
            return MODEL_VERSION
        with Ledger(self.folder / LEDGER_FILE) as ledger:
            if not ledger.texts.sizes().texts:
                raise UserError(
                    "the campaign has no text to ask about.",
                    f"Run: ls-partial-al import {self.folder} FILE",
                )
        connection = _call_back(int(project_id), hostname, token)
        save_connection(self.folder, connection)
        log.info("Connected to project %s at %s.", project_id, connection.url)
        Signal(self.folder, "sync").send()
        return MODEL_VERSION

    def _serve_existing_project(self, source: Source, label_config: str) -> str:
        if source.served_config != label_config:
            source_config(label_config, self.schema)
            save_connection(self.folder, replace(source, served_config=label_config))
            Signal(self.folder, "sync").send()
        return predictions.current_version(self.folder)

    def _taken_by(self, known: Connection, project_id: str) -> UserError:
        return UserError(
            f"this backend serves another project, number {known.project_id}.",
            f"To move it here, run: ls-partial-al connect {self.folder} --url URL "
            f"--project {project_id}",
        )


def _call_back(project_id: int, hostname: str | None, token: str | None) -> Connection:
    """Finds an address and a key with which the worker can reach the calling project."""
    configured = os.environ.get(URL_VARIABLE)
    if not configured and not hostname:
        raise UserError("the backend has no address for Label Studio.", f"Set {URL_VARIABLE}.")
    url = studio_url(configured or hostname or "", URL_VARIABLE if configured else "hostname")
    # The user's key goes to no address that a caller merely names, even on this machine.
    own_key = bool(os.environ.get(KEY_VARIABLE) and configured)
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
