"""Takes open requests out of the queue, and puts them back."""

from collections.abc import Collection

from ls_partial_al._ledger import Ledger

# The note with the requests whose tasks have yet to be deleted.
_RECALLED = "recalled-1"


def recall(ledger: Ledger, keys: Collection[str]) -> None:
    """Withdraws the requests that are open. The next sync deletes their tasks."""
    with ledger.transaction():
        waiting = [key for key in keys if ledger.requests.state_of(key) == "open"]
        for key in waiting:
            ledger.requests.withdraw(key)
        ledger.notes.set(_RECALLED, sorted({*recalled(ledger), *waiting}) or None)


def put_back(ledger: Ledger, keys: Collection[str]) -> None:
    """Opens recalled requests again. Those whose tasks are gone get new ones."""
    with ledger.transaction():
        for key in keys:
            ledger.requests.reopen(key)
        note_dealt_with(ledger, keys)


def recalled(ledger: Ledger) -> list[str]:
    """The keys of the recalled requests that may still have a task."""
    return list(ledger.notes.get(_RECALLED) or ())


def note_dealt_with(ledger: Ledger, keys: Collection[str]) -> None:
    """Notes that these requests' tasks are no longer to be deleted."""
    with ledger.transaction():
        ledger.notes.set(_RECALLED, sorted(set(recalled(ledger)).difference(keys)) or None)
