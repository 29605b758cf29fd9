"""A background job's error: logged once, and shown by `status` until the job succeeds."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from ls_partial_al._errors import UserError, log
from ls_partial_al._ledger import Ledger

_JOBS = ("following", "syncing", "training")


class Trouble:
    def __init__(self, ledger: Ledger, job: str) -> None:
        assert job in _JOBS
        self._notes, self._name = ledger.notes, f"error/{job}"
        self.present: str | None = None

    @contextmanager
    def watching(self) -> Iterator[None]:
        """Swallows the block's error: the job will be tried again."""
        try:
            yield
        except UserError as error:
            self.report(str(error))
        except Exception as error:
            self.report(f"{type(error).__name__}: {error}", unexpected=error)
        else:
            self.report(None)

    def report(self, message: str | None, unexpected: Exception | None = None) -> None:
        if message and message != self.present:
            log.error("%s", message, exc_info=unexpected)
        elif self.present and not message:
            log.info("Working again.")
        self.present = message
        # The ledger itself may be the trouble, as on a full disk.
        with suppress(sqlite3.Error):
            self._notes.set(self._name, message)


def last_error(ledger: Ledger, *jobs: str) -> str | None:
    errors = (ledger.notes.get(f"error/{job}") for job in jobs or _JOBS)
    return "\n".join(filter(None, errors)) or None


def clear_errors(ledger: Ledger) -> None:
    """Those of an earlier run say nothing about the next."""
    for job in _JOBS:
        ledger.notes.set(f"error/{job}", None)
