"""`/predict` for the user's own project. No model runs here: the worker has read ahead.

Label Studio keeps whatever it is sent, and asks again only while it has nothing of the version
that `/setup` names. So each model has a version, and a task without a pre-fill gets no prediction.
"""

import sqlite3
import threading
import time
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path
from typing import Any

from ls_partial_al._campaign.campaign import LEDGER_FILE
from ls_partial_al._campaign.signals import is_running
from ls_partial_al._labelstudio.connection import MODEL_VERSION
from ls_partial_al._labelstudio.existing_project.config import ExistingConfig
from ls_partial_al._labelstudio.existing_project.results import ResultWriter
from ls_partial_al._labelstudio.references import is_reference
from ls_partial_al._ledger import Ledger
from ls_partial_al._runtime.prefills import Prefill, Prefills, key_of, wish_for

# Of one request. Label Studio is slow to store them, and sends the other tasks again next time.
_MOST_PREDICTIONS = 200
# An annotator is looking at an empty screen meanwhile.
_WAIT_SECONDS = 3.0
# Most of the server's threads stay free for other requests.
_waiting = threading.Semaphore(2)

# One prediction, or an empty list for none.
Reply = dict[str, Any] | list[Any]


def current_version(folder: Path) -> str:
    """Names the version that `/setup` reports: that of the model in use."""
    with Ledger(folder / LEDGER_FILE) as ledger:
        best = ledger.models.best()
    return _version(best.version if best else 0)


def existing_project_predictions(
    folder: Path, config: ExistingConfig, tasks: Sequence[dict[str, Any]]
) -> list[Reply]:
    """Gives each task its stored pre-fill, and asks the worker for those that are missing."""
    with Ledger(folder / LEDGER_FILE) as ledger:
        best, activity = ledger.models.best(), ledger.notes.get("activity")
        writer = ResultWriter(config, ledger)
    replies: list[Reply] = [[] for _ in tasks]
    if best is None:
        return replies
    is_on_screen = len(tasks) == 1
    given = wished = 0
    try:
        with closing(Prefills(folder, patience=1)) as prefills:
            for n, task in enumerate(tasks):
                value = config.value_in(task.get("data"))
                if not value or (is_reference(value) and not config.by_reference):
                    continue
                prefill = prefills.find(key := key_of(value))
                if not _is_by(prefill, best.version) and wished < _MOST_PREDICTIONS:
                    wish_for(folder, key, "" if config.by_reference else value)
                    wished += 1
                    if is_on_screen and worker_is_free(folder, activity):
                        [prefill] = awaited(prefills, [key], best.version)
                # An older model's is better than a bare screen, but not worth storing in bulk.
                if prefill and (is_on_screen or _is_by(prefill, best.version)):
                    replies[n] = _prediction(writer, prefill)
                    if (given := given + 1) == _MOST_PREDICTIONS:
                        break
    except sqlite3.OperationalError:
        # The worker is making the file just now.
        pass
    return replies


def worker_is_free(folder: Path, activity: dict[str, Any] | None) -> bool:
    """Whether the worker is running, and can leave its job to read a text."""
    return (not activity or activity["job"] == "self-training") and is_running(folder, "worker")


def _version(model: int) -> str:
    return f"{MODEL_VERSION}-{model}"


def _is_by(prefill: Prefill | None, model: int) -> bool:
    return prefill is not None and prefill.model == model


def awaited(prefills: Prefills, keys: Sequence[str], model: int) -> list[Prefill | None]:
    """Waits a moment for this model's pre-fills, and gives whichever there are by then."""
    if _waiting.acquire(blocking=False):
        try:
            deadline = time.monotonic() + _WAIT_SECONDS
            for key in keys:
                while not _is_by(prefills.find(key), model) and time.monotonic() < deadline:
                    time.sleep(0.05)
        finally:
            _waiting.release()
    return [prefills.find(key) for key in keys]


def _prediction(writer: ResultWriter, prefill: Prefill) -> dict[str, Any]:
    result = writer.result(prefill.spans, prefill.links)
    return {"model_version": _version(prefill.model), "score": prefill.score, "result": result}
