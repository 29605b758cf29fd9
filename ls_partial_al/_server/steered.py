"""Carries a command's change to Label Studio at once, where it can be reached."""

from pathlib import Path

from ls_partial_al._campaign.campaign import Campaign
from ls_partial_al._campaign.signals import is_running
from ls_partial_al._errors import UserError, log
from ls_partial_al._labelstudio.connection import load_connection
from ls_partial_al._labelstudio.sync import Sync


def sync_now(folder: Path, what: str) -> bool:
    """Reads the latest answers, and updates the project. If it cannot, it says `what` has to wait.

    The caller is `steering`, so that no worker does the same.
    """
    if not (connection := load_connection(folder)):
        return True
    try:
        with Campaign(folder) as campaign:
            sync = Sync(campaign, connection)
            sync.read_answers()
            sync.delete_recalled()
    except UserError as error:
        if is_running(folder, "server"):
            log.info("%s: `serve` does that in its next pass. Here, %s", what, error.cause)
        else:
            log.warning("%s: that waits until `serve` runs, since %s", what, error.cause)
        return False
    return True
