"""Keeps the results of `simulate`: a row for each variant, strategy, seed and round."""

from dataclasses import replace
from pathlib import Path

from ls_partial_al._errors import UserError
from ls_partial_al._research.results_file import read_rows, write_rows
from ls_partial_al._research.simulation.plan import CEILING, LIVE_STRATEGIES, Experiment, Job, Row

_NEEDED = {"experiment", "strategy", "seed", "round", "tokens_read", "label_cost", "test_score"}


class Results:
    """The rows of a folder's `results.jsonl`."""

    def __init__(self, folder: Path) -> None:
        self._path = folder / "results.jsonl"
        stored = read_rows(self._path, "simulate", lambda row: row.keys() >= _NEEDED)
        self.rows = [{"variant": ""} | row for _, row in stored]

    def resumed(self, experiment: Experiment) -> Experiment:
        """The experiment, tokenised word by word if these rows were, as by an earlier release."""
        by_word = replace(experiment, variants=[v.by_word() for v in experiment.variants])
        return by_word if self._misfits(experiment) and not self._misfits(by_word) else experiment

    def check_identities(self, experiment: Experiment) -> None:
        """Refuses rows that were made with other data or settings than their variant's."""
        if names := self._misfits(experiment):
            whose = f"the results of '{names[0]}'" if names[0] else "these results"
            cause = f"{whose} are of other data or settings."
            remedy = "Give the same files and options as before, or name another --out."
            raise UserError(cause, remedy, place=str(self._path))

    def _misfits(self, experiment: Experiment) -> list[str]:
        """The variants whose rows are not of this experiment."""
        variants = {variant.name: variant for variant in experiment.variants}
        kinds = {(row["variant"], _family(row["strategy"]), row["experiment"]) for row in self.rows}
        return [
            name
            for name, family, identity in sorted(kinds)
            if name not in variants
            or variants[name].identity(experiment.corpus, family) != identity
        ]

    def missing(self, job: Job) -> list[tuple[str, int]]:
        """The strategy and round of each row that the job has yet to make."""
        missing = []
        for strategy in job.strategies:
            own = {row["round"]: row for row in self._of(job) if row["strategy"] == strategy}
            ends = [number for number, row in own.items() if ends_run(row)]
            missing += [
                (strategy, number)
                for number in range(min([job.last_round, *ends]) + 1)
                if not _serves(own.get(number), job)
            ]
        return missing

    def share_seed_round(self, job: Job) -> None:
        """Copies round 0 from another strategy: all begin with the same seed set and model."""
        for strategy, number in self.missing(job):
            for row in self._of(job) if number == 0 and strategy != CEILING else ():
                is_alike = row["strategy"].endswith("+st") == strategy.endswith("+st")
                # A live strategy has another dev set, and an older row no hours.
                is_alike &= row["experiment"] == job.identity and "annotator_seconds" in row
                if is_alike and row["round"] == 0 and row["strategy"] != CEILING:
                    if _serves(row, job):
                        self.add(job, row | {"strategy": strategy})
                    break

    def add(self, job: Job, row: Row) -> None:
        """Stores a row, in place of any earlier one for the same round."""
        key = {"variant": job.variant.name, "strategy": row["strategy"], "seed": job.seed}
        key["round"] = row["round"]
        self.rows = [other for other in self.rows if not key.items() <= other.items()]
        self.rows.append(key | row | {"experiment": job.identity})
        write_rows(self._path, self.rows)

    def _of(self, job: Job) -> list[Row]:
        return [r for r in self.rows if (r["variant"], r["seed"]) == (job.variant.name, job.seed)]


def ends_run(row: Row) -> bool:
    """Whether no round can follow the row's."""
    return bool(row.get("pool_used_up") or row.get("budget_spent"))


def _family(strategy: str) -> str:
    """The paper's strategies share their settings."""
    return strategy if strategy in LIVE_STRATEGIES else ""


def _serves(row: Row | None, job: Job) -> bool:
    if row is None:
        return False
    is_last = row["round"] == job.last_round or ends_run(row)
    wants_final = job.variant.extent.final_model and row["strategy"] == job.strategies[-1]
    if is_last and wants_final and not job.is_ceiling and "final_corpus_score" not in row:
        return False
    return row.get("scored", True) or not job.variant.extent.is_scored(row["round"])
