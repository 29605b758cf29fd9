"""Changes to a campaign that is being served. Its worker stops for them, and starts afresh."""

import shutil
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from filelock import Timeout

from ls_partial_al._campaign.campaign import Campaign
from ls_partial_al._campaign.signals import Signal, is_running, process_lock
from ls_partial_al._errors import UserError

UPDATES_FILE = "updates.safetensors"
# The exit status of a worker that has stopped for a change.
MADE_WAY = 75
# By lock: the seconds to wait for it, and who has it then.
_LOCKS = {
    "steering": (2, "another command is changing this campaign"),
    "import": (2, "an import is under way"),
    "worker": (60, "a program is training or selecting for this campaign"),
}


@contextmanager
def steering(campaign: Campaign) -> Iterator[None]:
    """Has the campaign to itself for as long as the block lasts. Annotators can go on."""
    with ExitStack() as locks:
        for name, (seconds, holder) in _LOCKS.items():
            try:
                locks.enter_context(process_lock(campaign.folder, name).acquire(seconds))
            except Timeout:
                remedy = "Run the command again once that is done."
                raise UserError(f"{holder}.", remedy, place=str(campaign.folder)) from None
        campaign.ledger.notes.set("activity", None)
        yield
    Signal(campaign.folder, "sync").send()


def is_being_steered(folder: Path) -> bool:
    """Whether a command is waiting for the worker to stop."""
    return is_running(folder, "steering")


def reconsider_answers(campaign: Campaign) -> None:
    """Drops all that was worked out from the answers, after a change to which count, or how."""
    with campaign.ledger.transaction():
        campaign.ledger.merged.start_over()
        for note in ("best_estimate", "training_on"):
            campaign.ledger.notes.set(note, None)
    (campaign.folder / UPDATES_FILE).unlink(missing_ok=True)
    shutil.rmtree(campaign.folder / "checkpoints", ignore_errors=True)
