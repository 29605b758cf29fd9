import json
import signal
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any


@contextmanager
def running_demo(folder: Path, *options: str | Path) -> Iterator[tuple[int, dict[str, Any]]]:
    """The process id of `demo`, and what it wrote to demo.json."""
    command = [sys.executable, "-m", "ls_partial_al", "demo", "--dir", folder, *options]
    demo = subprocess.Popen(list(map(str, command)), stdout=sys.stderr)
    try:
        while not (folder / "demo.json").exists():
            if demo.poll() is not None:
                sys.exit("The demo did not start.")
            time.sleep(1)
        yield demo.pid, json.loads((folder / "demo.json").read_text())
    finally:
        demo.send_signal(signal.SIGINT)
        demo.wait()
