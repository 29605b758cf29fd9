"""`doctor`: tries each link between a campaign and its annotators in turn."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal
from urllib.parse import urlsplit

import httpx

from ls_partial_al._campaign.campaign import Campaign
from ls_partial_al._campaign.signals import is_running
from ls_partial_al._campaign.withdrawals import unconfirmed_notice, withdrawals, withdrawn_notice
from ls_partial_al._encoders.fit import misfit
from ls_partial_al._errors import UserError
from ls_partial_al._labelstudio.claim import Claim
from ls_partial_al._labelstudio.client import Studio
from ls_partial_al._labelstudio.connection import Connection, Source, load_projects
from ls_partial_al._labelstudio.existing_project.config import source_config
from ls_partial_al._labelstudio.screens import make_screen
from ls_partial_al._labelstudio.transport import web_client
from ls_partial_al._process import without_secrets
from ls_partial_al._reporting.status import serve_command
from ls_partial_al._runtime.job_errors import lack_of_space, last_error
from ls_partial_al._server.connect import BACKEND_TITLE, webhook_headers

_TIMEOUT_SECONDS = 15


@dataclass(frozen=True)
class Finding:
    """The outcome of one check."""

    check: str
    result: Literal["ok", "warning", "failed", "skipped"]
    detail: str
    remedy: str | None = None


def examine(campaign: Campaign) -> Iterator[Finding]:
    """Runs the checks, and skips those that depend on one that failed."""
    patient = _Examination(campaign)
    # Each with the check that it depends on.
    checks: list[tuple[str, Callable[[], str], str | None]] = [
        ("ledger", patient.ledger, None),
        ("answers", patient.answers, "ledger"),
        ("disk", patient.disk, None),
        ("device", patient.device, None),
        ("encoder", patient.encoder, None),
        ("language", patient.language, "encoder"),
        ("backend", patient.backend, None),
        ("address", patient.address, None),
        ("key", patient.key, "address"),
        ("project", patient.project, "key"),
        ("other copies", patient.other_copies, "project"),
        ("label config", patient.label_config, "project"),
        ("calls from Label Studio", patient.way_back, "project"),
        ("webhook", patient.webhook, "project"),
    ]
    passed = set()
    for name, check, needs in checks:
        if needs and needs not in passed:
            yield Finding(name, "skipped", f"it needs the {needs}")
            continue
        try:
            yield Finding(name, "ok", check())
            passed.add(name)
        except UserError as error:
            result: Literal["warning", "failed"] = "warning" if name == "language" else "failed"
            yield Finding(name, result, without_secrets(error.cause), error.remedy)


class _Examination:
    """The checks. Each says what it found, or raises a `UserError`."""

    _connection: Connection
    _studio: Studio
    _label_config: str

    def __init__(self, campaign: Campaign) -> None:
        self._campaign, self._folder = campaign, campaign.folder
        self._registered: Any = None

    def ledger(self) -> str:
        """Checks that the ledger is not damaged."""
        if damage := self._campaign.ledger.damage():
            remedy = "Restore a backup, or rebuild the campaign from its project."
            raise UserError(f"it is damaged: {damage}.", remedy)
        return f"{self._campaign.ledger.texts.sizes().texts:,} sentences"

    def answers(self) -> str:
        """Checks that no vanished answer waits for a decision."""
        gone = withdrawals(self._campaign.ledger)
        if notice := unconfirmed_notice(self._folder, gone):
            raise UserError(*notice)
        count = sum(each.state == "withdrawn" for each in gone)
        return withdrawn_notice(self._folder, count) if count else "none is withdrawn"

    def disk(self) -> str:
        """Checks that the disk has room."""
        if lack := lack_of_space(self._folder):
            raise UserError(lack, "Old models are pruned already; look for other files.")
        return "enough room"

    def device(self) -> str:
        """Checks that the device can train."""
        from ls_partial_al._runtime.device_check import check_device

        return check_device(self._campaign.settings)

    def encoder(self) -> str:
        """Checks that the encoder can be loaded."""
        from ls_partial_al._encoders.pretrained import check_encoder
        from ls_partial_al._learning.store import encoder_of

        training = self._campaign.training
        start = training.start_from
        check_encoder(encoder_of(Path(start)) if start else training.encoder)
        return training.encoder

    def language(self) -> str:
        """Checks that the encoder fits the text. A campaign runs without that, only worse."""
        training = self._campaign.settings.training
        if found := misfit(training, self._campaign.ledger.texts.in_no_order()):
            raise UserError(*found)
        return "no sign that the encoder is for another"

    def backend(self) -> str:
        """Checks that the worker runs, and that none of its jobs fails."""
        if not is_running(self._folder, "worker"):
            raise UserError("it is not running.", f"Run: {serve_command(self._campaign)}")
        if error := last_error(self._campaign.ledger):
            cause, _, remedy = error.partition("\n")
            raise UserError(cause, remedy or "See its log.")
        return "running"

    def address(self) -> str:
        """Checks that there is a project, and that its Label Studio answers."""
        if not (projects := load_projects(self._folder)):
            remedy = f"Run: ls-partial-al connect {self._folder} --url URL"
            raise UserError("the campaign has no project.", remedy)
        self._connection = connection = projects[0]
        try:
            with web_client(connection.url, _TIMEOUT_SECONDS) as web:
                web.get(f"{connection.url}/health").raise_for_status()
        except httpx.HTTPError as error:
            detail = (str(error) or type(error).__name__).splitlines()[0]
            raise UserError(
                f"Label Studio does not answer at {connection.url} ({detail}).",
                "Start it. If it has moved, run `connect` with its new --url.",
            ) from error
        return connection.url

    def key(self) -> str:
        """Checks that Label Studio accepts the API key."""
        self._studio = Studio(self._connection.url, self._connection.api_key(), _TIMEOUT_SECONDS)
        self._studio.log_in()
        return "accepted"

    def project(self) -> str:
        """Checks that the project is still the one that was connected."""
        project = self._studio.project(self._connection.project_id)
        if project.created_at != self._connection.created_at:
            cause = f"project {project.id} is not the one that was connected."
            raise UserError(cause, f"{self._connect_again()} The answers so far are kept.")
        self._label_config = project.label_config
        return f"number {project.id}, with {project.tasks:,} tasks"

    def other_copies(self) -> str:
        """Checks that no other copy of the campaign serves the project."""
        if isinstance(self._connection, Source):
            return "they do no harm, since no questions are asked"
        claim = Claim(self._folder, self._studio, self._connection.project_id)
        if not (is_running(self._folder, "worker") and claim.names_own_path()):
            claim.check()
        return "none is served"

    def label_config(self) -> str:
        """Checks that the labeling interface fits the campaign."""
        schema = self._campaign.settings.schema
        if isinstance(self._connection, Source):
            source_config(self._label_config, schema)
            return "fits"
        screen = make_screen(schema)
        if lack := screen.lack(self._label_config):
            raise UserError(f"the labeling interface lacks {lack}.", self._connect_again())
        if not screen.is_current(self._label_config):
            return f"fits, but is from an older release. {self._connect_again()}"
        return "fits"

    def way_back(self) -> str:
        """Checks that Label Studio can call the backend."""
        # Listing them makes Label Studio call each one's /health and /setup.
        with self._studio.calling("list the backends"):
            backends = self._studio.api.ml.list(project=self._connection.project_id)
        ours = [backend for backend in backends if backend.title == BACKEND_TITLE] or backends
        if not ours:
            raise UserError("the project has no backend.", self._connect_again())
        self._registered = backend = ours[0]
        if backend.state != "CO":
            detail = " ".join(str(backend.error_message or "no answer").split())[:300]
            raise UserError(
                f"it cannot use {backend.url} ({detail}).",
                "Start `serve` there. If the address or the password has changed, run `connect` "
                "again, with --backend-url.",
            )
        return f"it reaches {backend.url}"

    def webhook(self) -> str:
        """Checks that the backend's webhook is there, is on, and sends the password."""
        with self._studio.calling("list the webhooks"):
            hooks = self._studio.api.webhooks.list(project=self._connection.project_id)
        address = f"{self._registered.url.rstrip('/')}/webhook" if self._registered else None
        if not (hook := next((hook for hook in hooks if hook.url == address), None)):
            host = urlsplit(address or "").hostname
            if host and host != "localhost" and not {".", ":"} & set(host):
                return "none, since Label Studio takes no host without a dot; answers are polled"
            raise UserError("the project has none for the backend.", self._connect_again())
        if not hook.is_active:
            raise UserError("it is switched off.", self._connect_again())
        if not webhook_headers().items() <= (hook.headers or {}).items():
            raise UserError("it does not send the backend's password.", self._connect_again())
        return str(hook.url)

    def _connect_again(self) -> str:
        if isinstance(self._connection, Source):
            return "Connect the backend again, under the project's Settings, Model."
        backend = f" --backend-url {self._registered.url}" if self._registered else ""
        return f"Run: ls-partial-al connect {self._folder} --url {self._connection.url}{backend}"
