"""`results.jsonl` of `study espa`: a line for each arm, seed and budget."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, fields
from pathlib import Path

from ls_partial_al._errors import UserError
from ls_partial_al._research.results_file import NAME_ANOTHER_FOLDER, Row, read_rows, write_rows


@dataclass(frozen=True)
class Result:
    """The outcome of one arm, for one seed and budget."""

    task: str
    arm: str
    seed: int
    budget: int  # in percent of the pool's parts
    initial_parts: int
    pool_parts: int
    asked: int
    # Parts that were not asked, and that the answers leave one value.
    implied: int
    score: float
    # Structures that inference completed, the test set's too, and those of them that are invalid.
    inferred: int
    broken: int


def read_results(path: Path, experiment: str) -> Iterator[Result]:
    """The stored results, which must all be of the experiment that has this fingerprint."""
    for place, row in read_rows(path, "study espa", _is_result):
        if row.get("experiment") != experiment:
            cause = "this result is of other data or settings."
            raise UserError(cause, NAME_ANOTHER_FOLDER, place=place)
        yield Result(**{field.name: row[field.name] for field in fields(Result)})


def write_results(path: Path, results: Sequence[Result], experiment: str) -> None:
    """Stores the results with their experiment's fingerprint."""
    write_rows(path, (asdict(result) | {"experiment": experiment} for result in results))


def _is_result(row: Row) -> bool:
    return all(type(row.get(field.name)) is field.type for field in fields(Result))
