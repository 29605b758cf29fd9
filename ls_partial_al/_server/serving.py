"""Running campaigns: the web server here, and each one's worker in a process of its own."""

import threading
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from pathlib import Path

from filelock import Timeout

from ls_partial_al._campaign.campaign import Campaign
from ls_partial_al._campaign.signals import process_lock
from ls_partial_al._campaign.steering import MADE_WAY
from ls_partial_al._campaign.withdrawals import warn_of_unconfirmed
from ls_partial_al._errors import UserError, log
from ls_partial_al._labelstudio.claim import Claim
from ls_partial_al._labelstudio.client import Refused, Studio, Unreachable
from ls_partial_al._labelstudio.connection import load_connection
from ls_partial_al._runtime.job_errors import clear_errors
from ls_partial_al._runtime.subprocesses import start_child, stop_child

_RESTART_SECONDS = 5
_CLAIM_TIMEOUT_SECONDS = 10


class Supervisor(threading.Thread):
    """Keeps a worker running, and starts another if it dies."""

    def __init__(self, folder: Path, device_lock_folder: Path | None = None) -> None:
        """Campaigns that share a device keep its lock in the folder of one of them."""
        super().__init__(name="supervisor", daemon=True)
        self._arguments = [str(path) for path in (folder, device_lock_folder) if path]
        self._stopping = threading.Event()

    def run(self) -> None:
        """Starts the worker, and again whenever it ends, until stopped."""
        while not self._stopping.is_set():
            worker = start_child("ls_partial_al._server.worker_process", self._arguments)
            while worker.poll() is None and not self._stopping.wait(0.2):
                pass
            stop_child(worker)
            if worker.returncode == MADE_WAY:
                log.info("The campaign is being changed. The worker then starts afresh.")
            elif not self._stopping.is_set():
                log.warning("The worker ended with status %d; starting another.", worker.returncode)
                self._stopping.wait(_RESTART_SECONDS)

    def stop(self) -> None:
        """Stops the worker, and waits for it to end."""
        self._stopping.set()
        self.join()


def sole_server(folder: Path) -> AbstractContextManager[object]:
    """Takes the lock that only one server of a campaign can have, until the block ends."""
    try:
        return process_lock(folder, "server").acquire(timeout=1)
    except Timeout:
        raise UserError(
            "this campaign is being served already.",
            "Use that server, or stop it first.",
            place=str(folder),
        ) from None


@contextmanager
def serving(folders: Sequence[Path], host: str, port: int) -> Iterator[None]:
    """Runs the web server and each campaign's worker for as long as the block lasts."""
    # Not at the top: label-studio-ml's server uses the supervisor with a Flask of its own.
    from ls_partial_al._server.backend import Backend
    from ls_partial_al._server.web import listening

    with listening([Backend(folder) for folder in folders], host, port), ExitStack() as stack:
        for folder in folders:
            _claim_project(folder)
        for folder in folders:
            with Campaign(folder) as campaign:
                clear_errors(campaign.ledger)
                warn_of_unconfirmed(campaign)
            supervisor = Supervisor(folder, folders[0] if len(folders) > 1 else None)
            supervisor.start()
            stack.callback(supervisor.stop)
        yield


def _claim_project(folder: Path) -> None:
    """Refuses a second copy before its worker starts. If Label Studio is down, the sync does."""
    if not (connection := load_connection(folder)):
        return
    with suppress(Refused, Unreachable):
        studio = Studio(connection.url, connection.api_key(), _CLAIM_TIMEOUT_SECONDS)
        project = studio.project(connection.project_id)
        if project.created_at == connection.created_at:
            Claim(folder, studio, project.id).hold(project.description)
