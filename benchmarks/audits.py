"""Simulated audits of a completed corpus, with gold as the auditor: do the intervals hold?

python -m benchmarks.audits TASK GOLD COMPLETED.jsonl
"""

import argparse
import random
from pathlib import Path
from statistics import fmean

from ls_partial_al._formats import stream_sentences
from ls_partial_al._reporting.intervals import Stratum, counts_of, estimates
from ls_partial_al._reporting.sampling import Kind, draw, kind_of
from ls_partial_al._tasks import make_task, schema_of


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("task")
    parser.add_argument("gold", type=Path)
    parser.add_argument("completed", type=Path)
    parser.add_argument("--audits", type=int, default=500)
    parser.add_argument("--sizes", type=int, nargs="+", default=[100, 400])
    arguments = parser.parse_args()
    gold, corpus = (list(stream_sentences(p)) for p in (arguments.gold, arguments.completed))
    task = make_task(schema_of(arguments.task, gold))
    counts = [counts_of(task, *pair) for pair in zip(gold, corpus, strict=True)]
    members: dict[Kind, list[int]] = {}
    for line, sentence in enumerate(corpus):
        members.setdefault(kind_of(task, sentence), []).append(line)
    print({kind: len(own) for kind, own in members.items()})
    truths = estimates([Stratum(counts, len(counts))])
    for size in arguments.sizes:
        samples = (draw(members, size, random.Random(n)) for n in range(arguments.audits))
        audits = [
            estimates([Stratum([counts[n] for n in own], len(members[k])) for k, own in s.items()])
            for s in samples
        ]
        for name, (true, _, _) in truths.items():
            found = [audit[name] for audit in audits]
            half_widths = [(each.high - each.low) / 2 for each in found]
            print(
                f"{size} sentences, {name} {true:.2f}: "
                f"held {fmean(each.low <= true <= each.high for each in found):.1%}, "
                f"± {fmean(half_widths):.2f} on average and {max(half_widths):.2f} at most"
            )


if __name__ == "__main__":
    main()
