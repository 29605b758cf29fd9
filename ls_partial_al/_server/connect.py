"""Makes or adopts a project, with backend and webhook. A failure leaves nothing behind.

A project with an ordinary labeling interface is only read. Its questions go to a companion.
"""

import base64
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, nullcontext
from dataclasses import replace
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from ls_partial_al._campaign.campaign import Campaign
from ls_partial_al._campaign.followed_documents import SOURCE_FILE
from ls_partial_al._campaign.guidelines import INHERITED
from ls_partial_al._campaign.signals import Signal
from ls_partial_al._errors import UserError, log
from ls_partial_al._labelstudio.addresses import LOOPBACK, is_free, is_loopback_url
from ls_partial_al._labelstudio.client import Missing, Project, Refused, Studio, quietly
from ls_partial_al._labelstudio.connection import (
    MODEL_VERSION,
    Connection,
    Source,
    backend_credentials,
    load_connection,
    load_source,
    save_connection,
)
from ls_partial_al._labelstudio.existing_project.config import read_config
from ls_partial_al._labelstudio.existing_project.follower import Follower
from ls_partial_al._labelstudio.importing import give_up_overdue_import
from ls_partial_al._labelstudio.instructions import publish_guidelines
from ls_partial_al._labelstudio.label_configs import fit_config, note_config
from ls_partial_al._labelstudio.reconcile import Reconciler
from ls_partial_al._labelstudio.screens import Screen
from ls_partial_al._process import keep_secret
from ls_partial_al._progress import Progress
from ls_partial_al._server.access import remember_host
from ls_partial_al._server.backend import Backend
from ls_partial_al._server.web import listening

# It must differ from MODEL_VERSION, or Label Studio would call the backend at every view.
BACKEND_TITLE = "ls-partial-al"
_MAX_TITLE = 50
_TASKS_WORTH_A_BAR = 200


def connect(folder: Path, studio: Studio, project_id: int | None, backend_url: str) -> Connection:
    """Connects a campaign to the named project, else to the one it had, else to a new one."""
    backend = Backend(folder)
    studio.log_in()
    project = studio.project(project_id) if project_id else _connected_project(folder, studio)
    theirs, schema = None, backend.schema_with_retired
    if project_id and project and (config := read_config(project.label_config, schema)):
        config.check_labels()
        theirs, project = project, _connected_project(folder, studio)
        if project and project.id == theirs.id:
            project = None
    with Campaign(folder) as campaign, ExitStack() as undo:
        if project:
            fit_config(campaign, studio, project, undo)
        else:
            project = _create_project(studio, folder, backend.screen, undo)
            note_config(campaign, backend.screen.label_config())
        with _answering(backend, backend_url, project.id):
            earlier_url = _attach_backend(studio, project.id, backend_url, undo)
        _attach_webhook(studio, project.id, backend_url, earlier_url, undo)
        remember_host(folder, urlsplit(backend_url).hostname or "")
        give_up_overdue_import(campaign.ledger)
        connection = Connection(studio.url, project.id, project.created_at)
        if project.tasks and load_connection(folder) != connection:
            _take_back(folder, studio, connection, project.tasks)
        inherited = theirs.instructions if theirs else campaign.ledger.notes.get(INHERITED)
        publish_guidelines(folder, studio, project, inherited or "")
        with _following(folder, studio, theirs) if theirs else nullcontext():
            save_connection(folder, connection)
        undo.pop_all()
    if (source := load_source(folder)) and source.project == connection.project:
        (folder / SOURCE_FILE).unlink()
    Signal(folder, "sync").send()
    return connection


def _take_back(folder: Path, studio: Studio, connection: Connection, tasks: int) -> None:
    """Takes in the questions and answers of a project that we filled before."""
    with Campaign(folder) as campaign, campaign.ledger.transaction():
        before = campaign.merger.counts()["answers"]
        Reconciler(campaign, studio, connection).reconcile(tasks)
        if gained := campaign.merger.counts()["answers"] - before:
            log.info("The campaign has taken %d answers from the project.", gained)


@contextmanager
def _following(folder: Path, studio: Studio, project: Project) -> Iterator[None]:
    """Reads an existing project in one transaction, so that no round opens on half of it."""
    source, earlier = Source(studio.url, project.id, project.created_at), load_source(folder)
    with Campaign(folder) as campaign, campaign.ledger.transaction():
        follower = Follower(campaign, studio, source)
        follower.read(Progress(shown=project.tasks > _TASKS_WORTH_A_BAR))
        if follower.problems and not follower.counts:
            raise UserError(
                f"no task of project {project.id} can be read.", min(follower.problems.items())[1]
            )
        follower.tell_of_problems()
        yield
        if earlier and earlier.project == source.project:
            source = replace(source, served_config=earlier.served_config)
        save_connection(folder, source)
    log.info(
        "Project %d stays as it is. The campaign has %d sentences and %d annotations from %d of "
        "its tasks; %d are left out. The questions are asked in a companion project.",
        project.id,
        sum(sentences for sentences, _ in follower.counts.values()),
        sum(annotations for _, annotations in follower.counts.values()),
        len(follower.counts),
        len(follower.problems.keys() - follower.counts.keys()),
    )


def _connected_project(folder: Path, studio: Studio) -> Project | None:
    """Finds the project that the campaign is connected to, if it is still there."""
    if not (known := load_connection(folder)):
        return None
    try:
        project = studio.project(known.project_id)
    except Missing:
        return None
    return project if project.created_at == known.created_at else None


def _create_project(studio: Studio, folder: Path, screen: Screen, undo: ExitStack) -> Project:
    with studio.calling("make a project"):
        made = studio.api.projects.create(
            title=f"{folder.resolve().name[: _MAX_TITLE - 16]} (ls-partial-al)",
            label_config=screen.label_config(),
            model_version=MODEL_VERSION,
            show_collab_predictions=True,
        )
    undo.callback(quietly, studio.api.projects.delete, made.id)
    return studio.project(made.id)


@contextmanager
def _answering(backend: Backend, url: str, project_id: int) -> Iterator[None]:
    """Stands in for `serve` while it is not up: Label Studio takes only a backend that answers."""
    signal = Signal(backend.folder, f"connecting-{project_id}")
    with ExitStack() as stack:
        port = urlsplit(url).port or 80
        if is_loopback_url(url) and is_free(port):
            stack.enter_context(listening([backend], LOOPBACK, port))
        signal.send()
        stack.callback(signal.take)
        yield


def webhook_headers() -> dict[str, str]:
    """Gives the backend's credentials as headers, which Label Studio does not send by itself."""
    if not (credentials := backend_credentials()):
        return {}
    keep_secret(encoded := base64.b64encode(":".join(credentials).encode()).decode())
    return {"Authorization": f"Basic {encoded}"}


def _attach_backend(studio: Studio, project_id: int, url: str, undo: ExitStack) -> str:
    """Adds the backend to the project, or updates it. Returns the address that it had till now."""
    api, credentials = studio.api, backend_credentials()
    fields = {"url": url, "project": project_id, "title": BACKEND_TITLE, "auth_method": "NONE"}
    if credentials:
        fields |= {"auth_method": "BASIC_AUTH"}
        fields |= {"basic_auth_user": credentials[0], "basic_auth_pass": credentials[1]}
    try:
        with studio.calling("connect the backend"):
            backends = api.ml.list(project=project_id)
            old = next((b for b in backends if b.title == BACKEND_TITLE or b.url == url), None)
            if old:
                api.ml.update(old.id, **fields)
                return str(old.url).rstrip("/")
            # Label Studio can fail after it has stored the backend.
            undo.callback(quietly, _detach_backend, studio, project_id, url)
            api.ml.create(**fields)
            return url
    except Refused as error:
        if error.status in (401, 429):
            raise
        if error.status == 403:
            remedy = (
                "Label Studio blocks backends at local addresses. Start it with "
                "ML_BLOCK_LOCAL_IP=false and SSRF_PROTECTION_ENABLED=false."
            )
        else:
            remedy = (
                f"Label Studio cannot use {url}. "
                "Start `serve` first, and give as --backend-url an address that it can reach. "
                "If Label Studio has an http_proxy, add that host to its no_proxy."
            )
        raise UserError(error.cause, remedy) from error


def _attach_webhook(
    studio: Studio, project_id: int, url: str, earlier_url: str, undo: ExitStack
) -> None:
    """Adds the webhook, or updates it. The sync also polls, so a refusal is only a warning."""
    api, wanted = studio.api, f"{url}/webhook"
    with studio.calling("list the webhooks"):
        hooks = {hook.url: hook for hook in api.webhooks.list(project=project_id)}
    old = hooks.get(wanted) or hooks.get(f"{earlier_url}/webhook")
    fields: dict[str, Any] = {"url": wanted, "headers": webhook_headers(), "is_active": True}
    try:
        with studio.calling("add the webhook"):
            if old:
                api.webhooks.update(old.id, **fields)
            else:
                made = api.webhooks.create(project=project_id, **fields)
                undo.callback(quietly, api.webhooks.delete, made.id)
    except Refused as error:
        if error.status not in (400, 403):
            raise
        if old and old.url != wanted:
            # It would go on sending annotations, and the password, to where the backend was.
            quietly(api.webhooks.delete, old.id)
        log.warning(
            "%s\nIt works without one, and reads each answer within five seconds. %s",
            error.cause,
            "For a webhook, give a --backend-url whose host name has a dot, or is an IP address."
            if error.status == 400
            else "For a webhook, start Label Studio with SSRF_PROTECTION_ENABLED=false.",
        )


def _detach_backend(studio: Studio, project_id: int, url: str) -> None:
    for backend in studio.api.ml.list(project=project_id):
        if backend.url == url:
            studio.api.ml.delete(backend.id)
