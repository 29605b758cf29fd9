"""For each structure: how to build a batch from a seed, and how to score a candidate by hand.

A new structure gets the whole contract suite by being listed in CASES.
"""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise

import torch

from ls_partial_al._structures.chain import Chain
from ls_partial_al._tasks.spans.stage import SpanStage


@dataclass
class Example:
    structure: object
    parameters: list
    parts: list  # for each row of the batch
    values: int
    # (row, a value for each part) to its score, or to None if it is no valid structure.
    score: Callable


def bio_chain(parts, labels, seed, scale):
    generator = torch.Generator().manual_seed(seed)
    names = ["O", *(f"{prefix}-{label}" for label in range(labels) for prefix in "BI")]
    emissions, transitions = (
        (scale * torch.randn(shape, generator=generator, dtype=torch.float64)).requires_grad_()
        for shape in ((len(parts), max(parts), len(names)), (len(names), len(names)))
    )

    def score(row, tags):
        for before, tag in pairwise(["O", *(names[tag] for tag in tags)]):
            if tag[0] == "I" and before[2:] != tag[2:]:
                return None
        return emissions[row, range(len(tags)), tags].sum() + transitions[tags[:-1], tags[1:]].sum()

    grammar = map(torch.tensor, SpanStage([str(label) for label in range(labels)]).grammar())
    chain = Chain.constrained(emissions, transitions, torch.tensor(parts), *grammar)
    return Example(chain, [emissions, transitions], parts, len(names), score)


CASES = {"chain": bio_chain}
