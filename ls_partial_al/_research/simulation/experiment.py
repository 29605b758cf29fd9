"""Runs an experiment into `results.jsonl` and a report. A second run does what is missing."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from filelock import FileLock, Timeout

from ls_partial_al._data.fingerprint import fingerprint
from ls_partial_al._errors import UserError, log
from ls_partial_al._learning.cluster import cluster_has_gpus
from ls_partial_al._learning.store import is_model
from ls_partial_al._progress import Progress
from ls_partial_al._research.simulation.on_ray import run_on_ray, train_source_on_ray
from ls_partial_al._research.simulation.plan import Corpus, Experiment, Job, Row, jobs_of
from ls_partial_al._research.simulation.report import write_report
from ls_partial_al._research.simulation.results import Results
from ls_partial_al._research.simulation.run import run_job, source_settings, train_source
from ls_partial_al._research.simulation.time_left import TimeLeft

_PROGRESS = Progress(shown=True)


def run_experiment(
    folder: Path, experiment: Experiment, only: Collection[str], ray: str | None
) -> Path:
    """Runs the variants named in `only`, and returns the path of a report on all results."""
    corpus, runs = experiment.corpus, folder / "runs"
    with _locked(runs):
        results = Results(folder)
        results.check_identities(experiment := results.resumed(experiment))
        jobs = [
            job
            for variant in experiment.variants
            if variant.name in only
            for job in jobs_of(variant, corpus)
            if results.missing(job)
        ]
        if not jobs:
            log.info("These results are all there already. Only the report is written.")
        # Whole seeds first, so that what is there after an interruption can be compared.
        jobs.sort(key=lambda job: job.seed)
        sources = {
            job: _source(runs, corpus, job, ray) for job in jobs if job.variant.conditions.transfer
        }
        clock = TimeLeft(corpus, [(job, *row) for job in jobs for row in results.missing(job)])
        rows = _run_here(runs, corpus, jobs, results, sources, clock)
        if ray and jobs:
            rows = run_on_ray(ray, runs, corpus, jobs, results.missing, sources)
        for job, row in rows:
            results.add(job, row)
            _tell(job, row, clock.after(job, row["strategy"], row["round"]))
        return write_report(folder, results.rows, experiment)


def _run_here(
    runs: Path,
    corpus: Corpus,
    jobs: Sequence[Job],
    results: Results,
    sources: Mapping[Job, Path],
    clock: TimeLeft,
) -> Iterator[tuple[Job, Row]]:
    for job in jobs:
        wanted = results.missing(job)
        results.share_seed_round(job)
        missing = results.missing(job)
        clock.drop(job, set(wanted) - set(missing))
        if missing:
            for row in run_job(runs / job.name, corpus, job, missing, sources.get(job), _PROGRESS):
                yield job, row


def _source(runs: Path, corpus: Corpus, job: Job, ray: str | None) -> Path:
    """The folder of the model to transfer from, which is trained if it is not there."""
    schema, training = source_settings(corpus, job)
    identity = fingerprint((schema, replace(training, device="")), corpus.source)
    if not is_model(folder := runs / f"source-{identity[:6]}"):
        log.info("Training the model to transfer from.")
        if ray and ray != "local" and cluster_has_gpus(ray, training.device):
            train_source_on_ray(ray, folder, corpus, job)
        else:
            train_source(folder, corpus, job, _PROGRESS)
    return folder


def _tell(job: Job, row: Row, progress: str) -> None:
    score = "" if row["test_score"] is None else f", test score {row['test_score']:.1f}"
    log.info(
        "%s, seed %d, round %d: %d tokens read in %.1f modelled hours%s. %s.",
        *(f"{job.variant.name} {row['strategy']}".strip(), job.seed, row["round"]),
        *(row["tokens_read"], row["annotator_seconds"] / 3600, score, progress),
    )
    if row.get("pool_used_up"):
        log.info("That was this run's last round: the pool is used up.")
    elif row.get("budget_spent"):
        log.info("That was this run's last round: its hours are spent.")


@contextmanager
def _locked(runs: Path) -> Iterator[None]:
    runs.mkdir(parents=True, exist_ok=True)
    try:
        lock = FileLock(runs / "lock").acquire(blocking=False)
    except Timeout:
        raise UserError(
            "another `simulate` is writing here.",
            "Wait for it, or name another --out. To run jobs side by side, use --ray local.",
            place=str(runs.parent),
        ) from None
    with lock:
        yield
