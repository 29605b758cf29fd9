"""The worker process: one thread trains while another keeps Label Studio's queue full."""

import os
import sqlite3
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path

from ls_partial_al._campaign.campaign import Campaign
from ls_partial_al._campaign.signals import Signal, process_lock
from ls_partial_al._campaign.steering import MADE_WAY, is_being_steered
from ls_partial_al._encoders.gpu_errors import GpuFailure
from ls_partial_al._errors import UserError, log
from ls_partial_al._process import prepare_process, stamp_log
from ls_partial_al._runtime.device_lock import DeviceLock
from ls_partial_al._runtime.subprocesses import end_with_parent, lower_priority


def main(folder: Path, device_lock: DeviceLock | None) -> None:
    """Runs a campaign's worker until it is killed."""
    # One worker a campaign. A spare one, as under several web processes, waits here.
    with process_lock(folder, "worker").acquire(poll_interval=0.5), Campaign(folder) as campaign:
        threading.Thread(target=_make_way, args=[folder], name="steering", daemon=True).start()
        # A full disk is for the jobs to report.
        with suppress(sqlite3.OperationalError):
            campaign.ledger.notes.set("activity", None)

        from ls_partial_al._server.exchange import exchange_forever

        def sync() -> None:
            try:
                exchange_forever(folder)
            except Exception:
                log.exception("The sync with Label Studio failed.")
            # A worker that only trains would look alive. It is started again.
            os._exit(1)

        threading.Thread(target=sync, name="sync", daemon=True).start()
        # Training gets the time that Label Studio, the web process and the browser leave over.
        lower_priority()

        from ls_partial_al._encoders.devices import leave_a_core
        from ls_partial_al._runtime.worker import Worker

        leave_a_core()
        Worker(campaign, Signal(folder, "sync").send, device_lock).run_forever()


def _make_way(folder: Path) -> None:
    """Ends the worker when a command wants to change the campaign. The next one waits for it."""
    while not is_being_steered(folder):
        time.sleep(0.3)
    os._exit(MADE_WAY)


if __name__ == "__main__":
    end_with_parent()
    prepare_process()
    own, *shared = map(Path, sys.argv[1:])
    stamp_log(own.resolve().name if shared else "")
    try:
        main(own, DeviceLock(shared[0]) if shared else None)
    except UserError as error:
        log.error("%s", error)
        sys.exit(2)
    except GpuFailure:
        # It is logged already. An orderly exit would call CUDA again, which may hang.
        os._exit(1)
