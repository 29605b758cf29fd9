"""Running a stored model over shards on a Ray cluster, whose machines need share no disk."""

import logging
import os
import socket
import sys
import tempfile
import uuid
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator, Mapping
from contextlib import contextmanager, redirect_stdout
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from ls_partial_al._data.sentence import Sentence
from ls_partial_al._encoders.devices import check_device, gpu_fault, warn_of_fallback
from ls_partial_al._errors import Failure, UserError, log
from ls_partial_al._learning.model import Model
from ls_partial_al._learning.store import PackedModel, load_model, pack_model, unpack_model
from ls_partial_al._process import prepare_process
from ls_partial_al._version import __version__

# Sentences, each with a number that was measured on its prediction.
_Done = list[tuple[Sentence, float]]
_Work = Callable[[Model, list[Sentence]], _Done]
# Whose fault the driver warns of, since a worker's own log stays on its machine.
CLUSTER_GPU = "A GPU of the cluster"
RETRIES = 5
_PATIENCE_SECONDS = 120
# In a worker: the model of the job that it last worked on.
_loaded: dict[str, Model] = {}


def on_cluster(
    address: str, folder: Path, device: str, work: _Work, shards: Iterable[list[Sentence]]
) -> Generator[_Done, None, None]:
    """Yields `work`'s result for each shard, in order. A dead worker's shard goes to another."""
    with connected(address, "Nothing was written.") as ray:
        on_gpus = wants_gpus(device, ray.cluster_resources())
        files = ray.put(pack_model(folder))
        job = __version__, uuid.uuid4().hex, files, device if on_gpus else "cpu"
        # Without max_calls=0, a GPU's worker would end after each shard, and its model with it.
        task = ray.remote(num_gpus=int(on_gpus), max_retries=RETRIES, max_calls=0)(_run)
        waiting: deque[Any] = deque()
        for shard in shards:
            waiting.append(task.remote(*job, work, shard))
            slots = ray.cluster_resources().get("GPU" if on_gpus else "CPU", 1)
            while len(waiting) > 2 * slots:
                yield _result(ray, waiting.popleft())
        while waiting:
            yield _result(ray, waiting.popleft())


def _result(ray: Any, task: Any) -> Any:
    while not ray.wait([task], timeout=_PATIENCE_SECONDS)[0]:
        log.warning(
            "Still waiting for the cluster. A shard needs a free core, and a free GPU if the "
            "cluster has any and --device is not cpu. `ray status` shows what is free."
        )
    shard, fault = ray.get(task)
    warn_of_fallback(CLUSTER_GPU, fault)
    return shard


def _run(
    version: str, key: str, files: PackedModel, device: str, work: _Work, shard: list[Sentence]
) -> tuple[_Done, str | None]:
    """On a worker: the shard's result, and why its GPU is not used. `key` names the job."""
    if key not in _loaded:
        _loaded.clear()
        with on_worker(version) as scratch:
            _loaded[key] = load_model(unpack_model(files, scratch), device)
    return work(_loaded[key], shard), gpu_fault(device)


@contextmanager
def on_worker(version: str) -> Iterator[Path]:
    """Sets up a worker that has the driver's `version`, and gives it a temporary folder."""
    if version != __version__:
        raise Failure(f"a worker has ls-partial-al {__version__}, not {version}.")
    prepare_process()
    with tempfile.TemporaryDirectory() as scratch:
        try:
            yield Path(scratch)
        except UserError as error:
            raise Failure(error.cause) from None


def cluster_has_gpus(address: str, device: str) -> bool:
    """Whether work for that device would run on GPUs there."""
    with connected(address, "Nothing was run.") as ray:
        return wants_gpus(device, ray.cluster_resources())


def wants_gpus(device: str, resources: Mapping[str, float]) -> bool:
    """Whether work for this device runs on the GPUs among a cluster's resources."""
    check_device(device, ["cuda"] if "GPU" in resources else [], "the cluster")
    return device != "cpu" and "GPU" in resources


@contextmanager
def connected(address: str, after_failure: str) -> Iterator[Any]:
    """Connects to a cluster and gives the `ray` module. `after_failure` ends any failure's text."""
    os.environ.setdefault("RAY_USAGE_STATS_ENABLED", "0")
    try:
        import ray
    except ImportError:
        raise UserError(
            "--ray needs Ray, which is not installed.",
            "In the project's folder, run: pip install '.[ray]'",
        ) from None
    try:
        _check_reachable(address)
        ray.init(address, logging_level=logging.ERROR, log_to_driver=False)
    except (OSError, ValueError, RuntimeError) as error:
        raise UserError(
            f"no Ray cluster can be used at '{address}': {_gist(error, 0)}",
            "Give the HOST:PORT that `ray start --head` printed, auto for a cluster on this "
            "machine, or local to start one.",
        ) from error
    try:
        # Ray prints its warnings to standard output, which is for the command's result.
        with redirect_stdout(sys.stderr):
            yield ray
    except ray.exceptions.RayError as error:
        raise Failure(
            f"the Ray cluster failed: {_gist(error, -1)}\n"
            "Each of its machines needs this release of ls-partial-al, and memory for a model "
            f"on each core. {after_failure}"
        ) from error
    finally:
        ray.shutdown()


def _check_reachable(address: str) -> None:
    """Fails at once if nothing listens at the address. Ray would keep trying for minutes."""
    if address in ("auto", "local"):
        return
    parts = urlsplit(address if "://" in address else f"//{address}")
    if not (parts.hostname and parts.port):
        raise ValueError("it names no host and port.")
    socket.create_connection((parts.hostname, parts.port), timeout=10).close()


def _gist(error: Exception, line: int) -> str:
    return (str(error).strip() or type(error).__name__).splitlines()[line]
