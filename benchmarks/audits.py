"""Simulated audits of a campaign's corpus, with gold as the auditor: their coverage and their cost.

python -m benchmarks.audits CAMPAIGN GOLD

The baseline draws each kind of sentence in proportion, as a94e282 did. Seconds are modelled.
"""

import argparse
import random
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from statistics import fmean

import numpy as np

from ls_partial_al._campaign.campaign import Campaign
from ls_partial_al._campaign.loop import Loop
from ls_partial_al._effort import PROFILES
from ls_partial_al._formats import stream_sentences
from ls_partial_al._process import prepare_process
from ls_partial_al._progress import Progress
from ls_partial_al._reporting.audit import corpus_with_errors
from ls_partial_al._reporting.intervals import Counts, Estimate, Stratum, counts_of, estimates
from ls_partial_al._reporting.sampling import Band, Design, Member, member_of
from ls_partial_al._research.simulation.measures import effort, from_blank

Sample = list[tuple[Band, list[int]]]


def in_proportion(members: Sequence[Member], size: int, rng: random.Random) -> Sample:
    kinds = {
        kind: [m.line for m in members if m.kind == kind] for kind in {m.kind for m in members}
    }
    kinds = dict(sorted(kinds.items()))
    counts = {kind: min(len(own), max(2, size // 10)) for kind, own in kinds.items()}
    for _ in range(min(size, len(members)) - sum(counts.values())):
        counts[min(counts, key=lambda kind: counts[kind] / len(kinds[kind]))] += 1
    return [(Band(kind, len(own)), rng.sample(own, counts[kind])) for kind, own in kinds.items()]


def audited(
    draw: Callable[[random.Random], Sample],
    counts: Sequence[Counts],
    seconds: Sequence[float],
    audits: int,
) -> tuple[list[dict[str, Estimate]], float]:
    """Each audit's estimates, and their mean seconds."""
    samples = [draw(random.Random(n)) for n in range(audits)]
    found = [
        estimates([Stratum([counts[n] for n in own], b.size, b.error_share) for b, own in sample])
        for sample in samples
    ]
    return found, fmean(sum(seconds[n] for _, own in sample for n in own) for sample in samples)


def compare(
    members: Sequence[Member],
    counts: Sequence[Counts],
    seconds: Sequence[float],
    sizes: Sequence[int],
    audits: int,
) -> None:
    truths, design = estimates([Stratum(counts, len(counts))]), Design(members)
    headline = "las" if "las" in truths else "f1"
    print(f"{len(members)} sentences; planned with {design.efficiency:.0%} of the baseline's")

    def half_width(found: Sequence[dict[str, Estimate]]) -> float:
        return fmean((each[headline].high - each[headline].low) / 2 for each in found)

    # The baseline's seconds for any width are interpolated between these sizes.
    grid = np.geomspace(min(sizes) * 0.8, min(len(members) * 0.8, max(sizes) * 4), 8).astype(int)
    before = [
        audited(partial(in_proportion, members, n), counts, seconds, audits // 5) for n in grid
    ]
    widths, costs = np.log([(half_width(found), cost) for found, cost in reversed(before)]).T
    for size in sizes:
        found, cost = audited(partial(design.draw, size), counts, seconds, audits)
        width = half_width(found)
        baseline = np.exp(np.interp(np.log(width), widths, costs))
        hours = f"{cost / 3600:.2f} h, {cost / baseline:.0%} of the baseline's"
        print(f"{size} sentences: ± {width:.2f} in {hours}")
        for name, (true, _, _) in truths.items():
            held = fmean(each[name].low <= true <= each[name].high for each in found)
            mean = fmean(each[name].value for each in found)
            print(f"  {name} {true:.2f}: estimated {mean:.2f} on average, held {held:.1%}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("campaign", type=Path)
    parser.add_argument("gold", type=Path)
    parser.add_argument("--audits", type=int, default=500)
    parser.add_argument("--sizes", type=int, nargs="+", default=[100, 200, 400])
    arguments = parser.parse_args()
    prepare_process()
    gold, progress = {s.text: s for s in stream_sentences(arguments.gold)}, Progress(shown=True)
    with Campaign(arguments.campaign) as campaign:
        # A simulation leaves no model behind.
        Loop(campaign).retrain(progress, insist=True)
        task, corpus = campaign.task, list(corpus_with_errors(campaign, "auto", progress))
    corpus = [(sentence, errors) for sentence, errors in corpus if sentence.text in gold]
    truths = [gold[sentence.text] for sentence, _ in corpus]
    members = [member_of(task, line, *each) for line, each in enumerate(corpus)]
    counts = [counts_of(task, truth, each[0]) for truth, each in zip(truths, corpus, strict=True)]
    seconds = [
        effort(task, PROFILES["editor"], [each])["annotator_seconds"]
        for each in from_blank(task, truths)
    ]
    compare(members, counts, seconds, arguments.sizes, arguments.audits)


if __name__ == "__main__":
    main()
