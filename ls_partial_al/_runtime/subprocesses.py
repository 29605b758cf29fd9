"""Child processes that cannot outlive us, however we end."""

import os
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

from ls_partial_al._errors import log

_NICENESS = 10


def start_child(
    module: str,
    arguments: Sequence[str],
    environment: Mapping[str, str] | None = None,
    output: IO[Any] | None = None,
) -> subprocess.Popen[bytes]:
    """The module must call `end_with_parent`. In its own session, Ctrl+C reaches only us."""
    return subprocess.Popen(
        [sys.executable, "-m", module, *arguments],
        stdin=subprocess.PIPE,
        stdout=output,
        stderr=output,
        env=environment,
        start_new_session=True,
    )


def stop_child(child: subprocess.Popen[bytes]) -> None:
    child.terminate()
    try:
        child.wait(10)
    except subprocess.TimeoutExpired:
        child.kill()
        child.wait()
    if child.stdin:
        child.stdin.close()


def end_with_parent() -> None:
    """Our standard input is a pipe from the parent, which closes even if it is killed."""
    # On Windows, loading SciPy looks at the standard input, and waits for any read of it to end.
    pipe = os.dup(0)
    with Path(os.devnull).open("rb") as nothing:
        os.dup2(nothing.fileno(), 0)

    def watch() -> None:
        while os.read(pipe, 1):
            pass
        os._exit(0)

    threading.Thread(target=watch, name="parent", daemon=True).start()


def lower_priority() -> None:
    """Has this thread, and those that it starts, yield the processor to other programs.

    With autogroups, Linux shares the time among sessions first, so ours is lowered too.
    """
    if not hasattr(os, "nice"):
        return
    os.nice(_NICENESS)
    # Any other session is the user's terminal.
    if os.getsid(0) != os.getpid():
        return
    for _ in range(20):
        try:
            Path("/proc/self/autogroup").write_text(str(_NICENESS))
        except BlockingIOError:
            # The kernel takes ten such changes a second.
            time.sleep(0.1)
        except OSError:
            return
        else:
            return


@contextmanager
def until_stopped() -> Iterator[None]:
    """Ctrl+C, a closed terminal and `kill` all unwind the block once, and are no error."""
    numbers = [getattr(signal, n) for n in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, n)]
    before = {number: signal.getsignal(number) for number in numbers}

    def stop(*_: object) -> None:
        for number in numbers:
            signal.signal(number, signal.SIG_IGN)
        raise KeyboardInterrupt

    for number in numbers:
        # Under nohup a closed terminal is meant to change nothing.
        if number in (signal.SIGINT, signal.SIGTERM) or before[number] != signal.SIG_IGN:
            signal.signal(number, stop)
    try:
        yield
    except KeyboardInterrupt:
        log.info("Stopped.")
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
