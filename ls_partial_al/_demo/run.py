"""Starts everything for a campaign folder, says where to go, and keeps it running."""

import json
import os
import time
from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path
from urllib.parse import urlsplit

from ls_partial_al._campaign.campaign import Campaign
from ls_partial_al._campaign.retrain_policy import is_due
from ls_partial_al._demo.local_studio import LocalStudio, local_studio
from ls_partial_al._editor import PATH
from ls_partial_al._errors import Failure, UserError, log
from ls_partial_al._labelstudio.addresses import LOOPBACK, free_port, is_free
from ls_partial_al._labelstudio.client import Studio
from ls_partial_al._labelstudio.connection import KEY_VARIABLE, load_connection
from ls_partial_al._runtime.job_errors import last_error
from ls_partial_al._server.addresses import announce_editor, project_url
from ls_partial_al._server.connect import connect
from ls_partial_al._server.serving import serving, sole_server
from ls_partial_al._stored import write_json

_DETAILS_FILE = "demo.json"


def check_port(port: int | None) -> None:
    """Refuses a port that is in use."""
    if port and not is_free(port):
        raise UserError(f"port {port} is in use.", "Choose another --port, or leave it out.")


def run_demo(folder: Path, port: int | None) -> None:
    """Runs Label Studio and the backend, connects them, and prints how to sign in."""
    studio_port = port or free_port(_earlier_port(folder, "url") or 8080)
    backend_port = free_port(_earlier_port(folder, "backend_url") or 0)
    backend_url = f"http://{LOOPBACK}:{backend_port}"
    if load_connection(folder):
        log.info("Resuming the campaign, and starting Label Studio.")
    else:
        log.info("Starting Label Studio and preparing the first questions: about two minutes.")
    with sole_server(folder), local_studio(folder / "label-studio", studio_port) as studio:
        os.environ[KEY_VARIABLE] = studio.login.token
        # A new campaign trains while Label Studio sets up its database. A connected one would
        # only complain that it is down.
        if load_connection(folder):
            studio.wait_until_up()
        with serving([folder], LOOPBACK, backend_port):
            studio.wait_until_up()
            log.info("Label Studio is up. Waiting for the first questions.")
            # In this order, so that the first screen is neither empty nor a mere top-up.
            _wait_until(folder, studio, lambda c: bool(c.ledger.rounds.latest()) or not is_due(c))
            client = Studio(studio.url, studio.login.token)
            connection = connect(folder, client, None, backend_url)
            editor_url = announce_editor(folder, client, connection, backend_url + PATH, None)
            _wait_until(
                folder, studio, lambda c: not c.ledger.deliveries.pending(connection.project)
            )
            details = {
                "url": studio.url,
                **asdict(studio.login),
                "project_id": connection.project_id,
                "backend_url": backend_url,
                "editor_url": editor_url,
            }
            write_json(folder / _DETAILS_FILE, 1, details)
            print(
                f"\nOpen {project_url(connection)}?labeling=1\n"
                f"or the editor, which is quicker: {editor_url}\n"
                f"  email:    {studio.login.username}\n"
                f"  password: {studio.login.password}\n"
                f"The campaign is in {folder}, and its status page at {backend_url}/status\n"
                "Ctrl+C stops everything; the same command resumes.\n",
                flush=True,
            )
            while True:
                studio.check_alive()
                time.sleep(1)


def _earlier_port(folder: Path, field: str) -> int | None:
    try:
        return urlsplit(json.loads((folder / _DETAILS_FILE).read_bytes())[field]).port or None
    except (OSError, ValueError, KeyError):
        return None


def _wait_until(folder: Path, studio: LocalStudio, ready: Callable[[Campaign], bool]) -> None:
    with Campaign(folder) as campaign:
        while not ready(campaign):
            studio.check_alive()
            if last_error(campaign.ledger, "training"):
                raise Failure("the first questions cannot be prepared: see the error above.")
            time.sleep(0.5)
