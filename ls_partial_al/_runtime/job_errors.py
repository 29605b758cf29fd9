"""A background job's error: logged once, and shown by `status` until the job succeeds."""

import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from ls_partial_al._encoders.gpu_errors import GpuFailure
from ls_partial_al._errors import Failure, UserError, is_disk_full, log
from ls_partial_al._ledger import Ledger
from ls_partial_al._process import without_secrets

# The note that says why the worker trains on another device than it should.
DEVICE_NOTICE = "device_notice"
_JOBS = ("following", "syncing", "training")
_DISK_FULL = (
    "the disk is full.\n"
    "Free some space: the work then goes on by itself. Label Studio keeps the answers meanwhile."
)
# A model, and the checkpoint of the next.
_NEEDED_BYTES = 2 * 2**30


class JobErrors:
    """Keeps one job's current error in the ledger."""

    def __init__(self, ledger: Ledger, job: str) -> None:
        assert job in _JOBS
        self._notes, self._name = ledger.notes, f"error/{job}"
        self.present: str | None = None

    @contextmanager
    def watching(self) -> Iterator[None]:
        """Swallows the block's error: the job will be tried again. A failed GPU's is passed on."""
        try:
            yield
        except GpuFailure as error:
            self.report(str(error))
            raise
        except (UserError, Failure) as error:
            self.report(str(error))
        except Exception as error:
            if is_disk_full(error):
                self.report(_DISK_FULL)
                return
            self.report(f"{type(error).__name__}: {error}", unexpected=error)
        else:
            self.report(None)

    def report(self, message: str | None, unexpected: Exception | None = None) -> None:
        """Logs and stores an error, unless it is the last one again. None clears it."""
        message = message and without_secrets(message)
        if message and message != self.present:
            log.error("%s", message, exc_info=unexpected)
        elif self.present and not message:
            log.info("Working again.")
        self.present = message
        # The ledger itself may be the trouble, as on a full disk.
        with suppress(sqlite3.Error):
            self._notes.set(self._name, message)


def lack_of_space(folder: Path) -> str | None:
    """A warning if the disk is nearly full. Not stored, since a full disk takes no note."""
    if (free := shutil.disk_usage(folder).free) >= _NEEDED_BYTES:
        return None
    return f"Only {free / 2**30:.1f} GB of the disk are free, and a training may need 2. Free some."


def last_error(ledger: Ledger, *jobs: str) -> str | None:
    """The current errors of these jobs, or of all."""
    errors = (ledger.notes.get(f"error/{job}") for job in jobs or _JOBS)
    return "\n".join(filter(None, errors)) or None


def clear_errors(ledger: Ledger) -> None:
    """Forgets the errors of an earlier run."""
    for job in _JOBS:
        ledger.notes.set(f"error/{job}", None)
