"""`results.jsonl` of `study espa`: a line for each arm, seed and budget."""

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass, fields
from pathlib import Path

from ls_partial_al._errors import UserError
from ls_partial_al._formats.io.output import write_lines

FORMAT_VERSION = 1
_ELSEWHERE = "Name another --out, or delete that folder."


@dataclass(frozen=True)
class Result:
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


def read_results(path: Path, experiment: str) -> list[Result]:
    lines = path.read_bytes().splitlines() if path.exists() else []
    return [
        _result(line, experiment, f"{path}, line {number}")
        for number, line in enumerate(lines, 1)
        if line.strip()
    ]


def write_results(path: Path, results: Sequence[Result], experiment: str) -> None:
    stamp = {"experiment": experiment, "format_version": FORMAT_VERSION}
    path.parent.mkdir(parents=True, exist_ok=True)
    write_lines((json.dumps(asdict(result) | stamp) for result in results), path)


def _result(line: bytes, experiment: str, place: str) -> Result:
    try:
        row = json.loads(line)
    except ValueError:
        row = None
    row = row if isinstance(row, dict) else {}
    if (version := row.get("format_version", FORMAT_VERSION)) != FORMAT_VERSION:
        cause = f"this result has format {version!r}; this release reads {FORMAT_VERSION}."
        raise UserError(cause, "Upgrade ls-partial-al, or name another --out.", place=place)
    if any(type(row.get(field.name)) is not field.type for field in fields(Result)):
        raise UserError("this is no result of `study espa`.", _ELSEWHERE, place=place)
    if row.get("experiment") != experiment:
        raise UserError("this result is of other data or settings.", _ELSEWHERE, place=place)
    return Result(**{field.name: row[field.name] for field in fields(Result)})
