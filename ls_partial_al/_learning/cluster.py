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
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar
from urllib.parse import urlsplit

import numpy as np
from numpy.typing import NDArray

from ls_partial_al._encoders.devices import gpu_fault, warn_of_fallback
from ls_partial_al._errors import Failure, UserError, log
from ls_partial_al._learning.model import Model
from ls_partial_al._learning.store import load_model, model_files
from ls_partial_al._process import prepare_process
from ls_partial_al._version import __version__

_Shard = TypeVar("_Shard")
_RETRIES = 5
_PATIENCE_SECONDS = 120
# In a worker: the model of the job that it last worked on.
_loaded: dict[str, Model] = {}


@dataclass(frozen=True)
class _Job:
    key: str
    version: str
    device: str
    # Arrays, which a machine's workers read from one copy in shared memory.
    files: Mapping[str, NDArray[np.uint8]]


def on_cluster(
    address: str,
    folder: Path,
    device: str,
    work: Callable[[Model, _Shard], _Shard],
    shards: Iterable[_Shard],
) -> Generator[_Shard, None, None]:
    """The results in order. Ray gives the shard of a worker that dies to another."""
    with connected(address, "Nothing was written.") as ray:
        on_gpus = wants_gpus(device, ray.cluster_resources())
        files = {name: np.fromfile(folder / name, np.uint8) for name in model_files(folder)}
        job = ray.put(_Job(uuid.uuid4().hex, __version__, device if on_gpus else "cpu", files))
        del files
        # Without max_calls=0, a GPU's worker would end after each shard, and its model with it.
        task = ray.remote(num_gpus=int(on_gpus), max_retries=_RETRIES, max_calls=0)(_run)
        waiting: deque[Any] = deque()
        for shard in shards:
            waiting.append(task.remote(job, work, shard))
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
    tell_of_fallback(fault)
    return shard


def tell_of_fallback(fault: str | None) -> None:
    """A worker's own log stays on its machine."""
    if fault:
        warn_of_fallback("A GPU of the cluster", fault)


def _run(
    job: _Job, work: Callable[[Model, _Shard], _Shard], shard: _Shard
) -> tuple[_Shard, str | None]:
    """The shard's result, and why this worker's GPU is not used."""
    if job.version != __version__:
        raise Failure(f"a worker has ls-partial-al {__version__}, not {job.version}.")
    if job.key not in _loaded:
        _loaded.clear()
        prepare_process()
        with tempfile.TemporaryDirectory() as folder:
            for name, content in job.files.items():
                (path := Path(folder, name)).parent.mkdir(parents=True, exist_ok=True)
                content.tofile(path)
            try:
                _loaded[job.key] = load_model(Path(folder), job.device)
            except UserError as error:
                raise Failure(error.cause) from None
    return work(_loaded[job.key], shard), gpu_fault(job.device)


def cluster_has_gpus(address: str, device: str) -> bool:
    """Whether work for that device would run on GPUs there."""
    with connected(address, "Nothing was run.") as ray:
        return wants_gpus(device, ray.cluster_resources())


def wants_gpus(device: str, resources: Mapping[str, float]) -> bool:
    available = ["auto", "cpu", *["cuda"] * ("GPU" in resources)]
    if device not in available:
        raise UserError(
            f"there is no device '{device}' on the cluster.", f"Use one of: {', '.join(available)}."
        )
    return device != "cpu" and "GPU" in resources


@contextmanager
def connected(address: str, after_failure: str) -> Iterator[Any]:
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
    """Ray would keep trying for minutes."""
    if address in ("auto", "local"):
        return
    parts = urlsplit(address if "://" in address else f"//{address}")
    if not (parts.hostname and parts.port):
        raise ValueError("it names no host and port.")
    socket.create_connection((parts.hostname, parts.port), timeout=10).close()


def _gist(error: Exception, line: int) -> str:
    return (str(error).strip() or type(error).__name__).splitlines()[line]
