"""Holds the forecast of the hours left, given halfway, against simulated campaigns.

python -m benchmarks.hours_left --score test_score experiments/results/*/results.jsonl

A run's target is the score that it ends with, and the real figure the work until it first reaches
that. The forecast is made at the round nearest to half of that work. Work is modelled hours or,
in results without those, thousands of tokens read.
"""

import argparse
import json
from collections import defaultdict
from pathlib import Path

from ls_partial_al._reporting.forecast import hours_to_target

Curve = list[tuple[float, float]]
# Three rounds to forecast from, and one to come.
_LEAST_ROUNDS = 4


def curves_in(path: Path, score: str) -> dict[str, Curve]:
    """Each run's work and scores."""
    curves: dict[str, Curve] = defaultdict(list)
    for row in map(json.loads, path.read_text(encoding="utf-8").splitlines()):
        if row.get(score) and "tokens_read_with_dev" in row:
            name = " ".join(str(row.get(key, "")) for key in ("variant", "strategy", "seed"))
            work = row.get("annotator_seconds", 0) / 3600 or row["tokens_read_with_dev"] / 1000
            curves[f"{path.parent.name} {name}"].append((work, row[score]))
    return {name: sorted(curve) for name, curve in curves.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", type=Path, nargs="+")
    parser.add_argument("--score", default="corpus_estimate")
    arguments, held = parser.parse_args(), []
    for path in arguments.results:
        for name, curve in curves_in(path, arguments.score).items():
            target = curve[-1][1]
            curve = curve[: 1 + next(n for n, (_, score) in enumerate(curve) if score >= target)]
            if len(curve) < _LEAST_ROUNDS:
                continue
            end = curve[-1][0]
            last = min(range(2, len(curve) - 1), key=lambda n: abs(curve[n][0] - end / 2))
            real, found = end - curve[last][0], hours_to_target(curve[: last + 1], target)
            held.append(found is not None and found.low <= real <= found.high)
            said = f"{found.low:.2f} to {found.high:.2f}" if found else "none"
            print(f"{name}: at {curve[last][0]:.2f}, {real:.2f} were left; forecast {said}")
    print(f"The interval held the real figure in {sum(held)} of {len(held)} runs.")


if __name__ == "__main__":
    main()
