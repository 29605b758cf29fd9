"""Long jobs on the ledger, done so that answers and top-ups can be written in between."""

import time
from collections.abc import Callable, Iterable
from itertools import chain
from pathlib import Path
from typing import TypeVar

from ls_partial_al._campaign.signals import is_running
from ls_partial_al._ledger import Ledger

# A commit rewrites pages all over the indexes, so steps are long unless someone is waiting.
_STEP_SECONDS, _STEP_SECONDS_ALONE = 0.4, 5.0
# SQLite has no queue for its lock. Whoever waits tries again every tenth of a second.
_PAUSE_SECONDS = 0.11
_Item = TypeVar("_Item")


def in_short_steps(
    folder: Path, ledger: Ledger, items: Iterable[_Item], write: Callable[[_Item], object]
) -> None:
    """Writes the items in many transactions. One item is never split between two."""
    remaining, is_shared = iter(items), False
    for first in remaining:
        if is_shared:
            time.sleep(_PAUSE_SECONDS)
        is_shared = is_running(folder, "worker")
        with ledger.transaction():
            deadline = time.monotonic() + (_STEP_SECONDS if is_shared else _STEP_SECONDS_ALONE)
            for item in chain([first], remaining):
                write(item)
                if time.monotonic() > deadline:
                    break
