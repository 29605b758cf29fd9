"""Keeps the results of `simulate`: a row for each variant, strategy, seed and round."""

from collections.abc import Mapping
from pathlib import Path

from ls_partial_al._errors import UserError
from ls_partial_al._research.results_file import read_rows, write_rows
from ls_partial_al._research.simulation.plan import CEILING, Job, Row

_NEEDED = {"experiment", "strategy", "seed", "round", "tokens_read", "label_cost", "test_score"}


class Results:
    """The rows of a folder's `results.jsonl`."""

    def __init__(self, folder: Path) -> None:
        self._path = folder / "results.jsonl"
        stored = read_rows(self._path, "simulate", lambda row: row.keys() >= _NEEDED)
        self.rows = [{"variant": ""} | row for _, row in stored]

    def check_identities(self, by_variant: Mapping[str, str]) -> None:
        """Refuses rows that were made with other data or settings than their variant's."""
        for row in self.rows:
            if by_variant.get(name := row["variant"]) != row["experiment"]:
                whose = f"the results of '{name}'" if name else "these results"
                cause = f"{whose} are of other data or settings."
                remedy = "Give the same files and options as before, or name another --out."
                raise UserError(cause, remedy, place=str(self._path))

    def missing(self, job: Job) -> list[tuple[str, int]]:
        """The strategy and round of each row that the job has yet to make."""
        missing = []
        for strategy in job.strategies:
            own = {row["round"]: row for row in self._of(job) if row["strategy"] == strategy}
            ends = [number for number, row in own.items() if row.get("pool_used_up")]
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


def _serves(row: Row | None, job: Job) -> bool:
    if row is None:
        return False
    return row.get("scored", True) or not job.variant.extent.is_scored(row["round"])
