"""Jobs on a Ray cluster, whose machines need share no disk.

A worker sends its ledger home with every row, and whoever takes the job up again starts from it.
"""

import shutil
import sqlite3
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import Any

from ls_partial_al._campaign.campaign import LEDGER_FILE
from ls_partial_al._encoders.devices import gpu_fault, warn_of_fallback
from ls_partial_al._errors import UserError, log
from ls_partial_al._learning.cluster import CLUSTER_GPU, RETRIES, connected, on_worker, wants_gpus
from ls_partial_al._learning.store import PackedModel, pack_model, unpack_model
from ls_partial_al._progress import Progress
from ls_partial_al._research.simulation.plan import Corpus, Job, Row
from ls_partial_al._research.simulation.run import Missing, run_job, train_source
from ls_partial_al._version import __version__

_PATIENCE_SECONDS = 1800


def run_on_ray(
    address: str,
    runs: Path,
    corpus: Corpus,
    jobs: Sequence[Job],
    missing: Callable[[Job], Missing],
    sources: Mapping[Job, Path],
) -> Iterator[tuple[Job, Row]]:
    """Runs the jobs' missing rows side by side, and yields each row as it arrives."""
    with connected(address, "The same command goes on from the finished rounds.") as ray:
        on_gpus = wants_gpus(jobs[0].settings.training.device, ray.cluster_resources())
        task = ray.remote(num_gpus=int(on_gpus), max_retries=0)(_run)
        shared_corpus = ray.put(corpus)
        models = {folder: ray.put(pack_model(folder)) for folder in set(sources.values())}

        def start(job: Job) -> Any:
            ledger = _ledger_in(runs / job.name)
            source = models[sources[job]] if job in sources else {}
            placed = job if on_gpus else _on_cpu(job)
            return task.remote(__version__, shared_corpus, placed, missing(job), ledger, source)

        running, deaths = {start(job): job for job in jobs}, Counter[Job]()
        while running:
            ready, _ = ray.wait(list(running), timeout=_PATIENCE_SECONDS)
            if not ready:
                log.warning("No round has ended for half an hour. `ray status` shows what is free.")
                continue
            job = running.pop(stream := ready[0])
            try:
                row, ledger, fault, refusal = ray.get(next(stream))
            except StopIteration:
                continue
            except ray.exceptions.RayError as error:
                deaths[job] += 1
                if isinstance(error, ray.exceptions.RayTaskError) or deaths[job] > RETRIES:
                    raise
                log.warning("The worker of %s died. Another goes on from its last round.", job.name)
                if missing(job):
                    running[start(job)] = job
                continue
            running[stream] = job
            warn_of_fallback(CLUSTER_GPU, fault)
            if refusal:
                raise UserError(refusal[0], refusal[1], place=refusal[2])
            _put_ledger(runs / job.name, ledger)
            yield job, row


def train_source_on_ray(address: str, folder: Path, corpus: Corpus, job: Job) -> None:
    """Trains the model to transfer from on a GPU of the cluster, and brings it to `folder`."""
    with connected(address, "No round was run.") as ray:
        task = ray.remote(num_gpus=1, max_retries=RETRIES)(_train_source)
        files = ray.get(task.remote(__version__, corpus, job))
    unfinished = unpack_model(files, folder.with_suffix(".tmp"))
    shutil.rmtree(folder, ignore_errors=True)
    unfinished.replace(folder)


def _train_source(version: str, corpus: Corpus, job: Job) -> PackedModel:
    with on_worker(version) as scratch:
        train_source(scratch, corpus, job, Progress())
        return pack_model(scratch)


def _run(
    version: str, corpus: Corpus, job: Job, missing: Missing, ledger: bytes, source: PackedModel
) -> Iterator[tuple[Row | None, bytes, str | None, tuple[str, str, str | None] | None]]:
    """On a worker: each row, with the ledger and why the GPU is not used; or a UserError's text."""
    with on_worker(version) as scratch:
        _put_ledger(folder := scratch / "run", ledger)
        source_folder = unpack_model(source, scratch / "source") if source else None
        rows = run_job(folder, corpus, job, missing, source_folder, Progress())
        try:
            for row in rows:
                yield row, _ledger_in(folder), gpu_fault(job.settings.training.device), None
        except UserError as error:
            yield None, b"", None, (error.cause, error.remedy, error.place)


def _on_cpu(job: Job) -> Job:
    settings = job.variant.settings
    settings = replace(settings, training=replace(settings.training, device="cpu"))
    return replace(job, variant=replace(job.variant, settings=settings))


def _ledger_in(folder: Path) -> bytes:
    if not (folder / LEDGER_FILE).exists():
        return b""
    with closing(sqlite3.connect(folder / LEDGER_FILE)) as database:
        return database.serialize()


def _put_ledger(folder: Path, content: bytes) -> None:
    if content:
        folder.mkdir(parents=True, exist_ok=True)
        for stale in folder.glob(f"{LEDGER_FILE}-*"):
            stale.unlink()
        (unfinished := folder / "ledger.tmp").write_bytes(content)
        unfinished.replace(folder / LEDGER_FILE)
