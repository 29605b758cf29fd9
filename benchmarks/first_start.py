"""Seconds from a fresh clone to the demo's first question, for each of some commits."""

import argparse
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("commits", nargs="+", help="the first is what the others are compared with")
    totals = []
    for commit in parser.parse_args().commits:
        with tempfile.TemporaryDirectory() as folder:
            subprocess.run(["git", "clone", "--quiet", "--no-checkout", ".", folder], check=True)
            subprocess.run(["git", "checkout", "--quiet", commit], cwd=folder, check=True)
            installing, total = _time_demo(Path(folder))
        totals.append(total)
        print(
            f"{commit}: {total:.0f} s, of which installing {installing:.0f}; "
            f"ratio {total / totals[0]:.2f}",
            flush=True,
        )


def _time_demo(clone: Path) -> tuple[float, float]:
    """The seconds until the campaign's folder is there, and until the questions are out."""
    started, times = time.perf_counter(), []
    demo = subprocess.Popen(["scripts/demo.sh", "--dir", "demo"], cwd=clone, stdout=sys.stderr)
    try:
        for sign in ("demo", "demo/demo.json"):
            while not (clone / sign).exists():
                if demo.poll() is not None:
                    sys.exit("The demo did not start.")
                time.sleep(0.2)
            times.append(time.perf_counter() - started)
    finally:
        demo.send_signal(signal.SIGINT)
        demo.wait()
    return times[0], times[1]


if __name__ == "__main__":
    main()
