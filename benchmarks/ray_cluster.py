"""`annotate` in one process, and on two Ray workers of which one is killed midway."""

import argparse
import os
import secrets
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from unittest.mock import patch

import psutil


@contextmanager
def on_this_machine() -> Iterator[None]:
    """Keeps a Ray cluster that is started within from contacting any other host."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder, patch.dict(os.environ):
        # Without this file in HOME, Ray asks the clouds' metadata servers which one it runs on.
        Path(folder, "ray_bootstrap_config.yaml").write_text("{}")
        os.environ.update(
            HOME=folder,
            RAY_TMPDIR=folder,
            RAY_AUTH_TOKEN=secrets.token_hex(),
            RAY_USAGE_STATS_ENABLED="0",
            # Or it would report that its reports are off.
            RAY_USAGE_STATS_REPORT_URL="",
            # Despite its name, this keeps Ray to the loopback address on Linux too.
            RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER="0",
        )
        yield


@contextmanager
def two_workers() -> Iterator[str]:
    """The address of a cluster on this machine, whose processes are children of this one."""
    with on_this_machine():
        from ray.cluster_utils import Cluster

        head = {"num_cpus": 2, "include_dashboard": False, "object_store_memory": 10**9}
        head |= {"no_monitor": True, "include_log_monitor": False}
        cluster = Cluster(initialize_head=True, head_node_args=head)
        try:
            yield cluster.address
        finally:
            cluster.shutdown()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("model", "corpus", "folder"):
        parser.add_argument(name, type=Path)
    arguments = parser.parse_args()
    arguments.folder.mkdir(exist_ok=True)
    alone, shared = arguments.folder / "alone.jsonl", arguments.folder / "shared.jsonl"
    command = [sys.executable, "-m", "ls_partial_al", "annotate", arguments.model, arguments.corpus]
    command += ["--ignore-labels", "--to=jsonl"]

    started = time.perf_counter()
    subprocess.run([*command, "-o", alone], check=True)
    spent = time.perf_counter() - started
    print(f"one process: {spent:.0f} s")
    with two_workers() as address:
        started = time.perf_counter()
        driver = subprocess.Popen([*command, "-o", shared, "--ray", address])
        time.sleep(spent * 0.6)
        while not (busy := _busy_workers()):
            if driver.poll() is not None:
                sys.exit("The run ended before a worker could be killed. Give a larger corpus.")
            time.sleep(0.1)
        busy[0].kill()
        if driver.wait():
            sys.exit("The run on the cluster failed.")
        print(f"two workers, one of them killed: {time.perf_counter() - started:.0f} s")
    both = list(zip(*(path.read_bytes().splitlines() for path in (alone, shared)), strict=True))
    different = sum(one != other for one, other in both)
    print(f"sentences that differ: {different} of {len(both)}")
    sys.exit(bool(different))


def _busy_workers() -> list[psutil.Process]:
    children = psutil.Process().children(recursive=True)
    return [child for child in children if "ray::_run" in "".join(child.cmdline())]


if __name__ == "__main__":
    main()
