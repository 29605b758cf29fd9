"""Strategies by seeds, into `results.jsonl` and a report. A second run does what is missing."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from ls_partial_al._errors import UserError, log
from ls_partial_al._records.fingerprint import fingerprint
from ls_partial_al._settings import Settings
from ls_partial_al._simulation.report import write_report
from ls_partial_al._simulation.run import Corpus, Row, active, settings_for, supervised

FORMAT_VERSION = 1


def run_experiment(
    folder: Path, corpus: Corpus, base: Settings, strategies: Sequence[str], seeds: int, rounds: int
) -> Path:
    # What must be equal for two runs' rows to stand in one plot.
    shared = replace(base, training=replace(base.training, seed=0, device=""))
    sizes = len(corpus.train), len(corpus.dev)
    experiment = fingerprint((shared, sizes), [*corpus.train, *corpus.dev, *corpus.test])[:16]
    results = folder / "results.jsonl"
    rows = _earlier_rows(results, experiment)
    folder.mkdir(parents=True, exist_ok=True)

    for seed in range(base.training.seed, base.training.seed + seeds):
        for strategy in strategies:
            run = {"strategy": strategy, "seed": seed}
            done = {row["round"] for row in rows if run.items() <= row.items()}
            own = folder / "runs" / f"{strategy}-{seed}-{experiment[:6]}"
            settings = settings_for(base, strategy, seed)
            new_rows: Iterable[Row] = ()
            if strategy == "super":
                new_rows = () if done else [supervised(own, corpus, settings)]
            elif rounds not in done:
                new_rows = active(own, corpus, settings, rounds, done)
            for row in new_rows:
                done.add(row["round"])
                rows.append(
                    run | row | {"experiment": experiment, "format_version": FORMAT_VERSION}
                )
                _write_rows(results, rows)
                log.info(
                    "%s, seed %d, round %d: %d tokens read, test score %s.",
                    *(strategy, seed, row["round"], row["tokens_read"]),
                    "none" if row["test_score"] is None else f"{row['test_score']:.1f}",
                )
    return write_report(folder / "report.html", rows, base, corpus)


def _earlier_rows(results: Path, experiment: str) -> list[Row]:
    remedy = "Name another --out, or delete that folder."
    if not results.exists():
        return []
    try:
        rows = [json.loads(line) for line in results.read_text(encoding="utf-8").splitlines()]
        same = all(row["experiment"] == experiment for row in rows)
    except (ValueError, KeyError, TypeError) as error:
        raise UserError("these are not our results.", remedy, place=str(results)) from error
    if not same:
        raise UserError("these results are of other data or settings.", remedy, place=str(results))
    return rows


def _write_rows(results: Path, rows: Sequence[Row]) -> None:
    unfinished = results.with_suffix(".tmp")
    unfinished.write_text("".join(json.dumps(row) + "\n" for row in rows), encoding="utf-8")
    unfinished.replace(results)
