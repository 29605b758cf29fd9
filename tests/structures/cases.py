"""For each structure: how to build a batch from a seed, and how to score a candidate by hand.

A new structure gets the whole contract suite by being listed in CASES, or the part on
`argmax` and `given` by being listed in WITHOUT_SUMS.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from itertools import pairwise

import torch

from ls_partial_al._structures.assignment import PADDING, Assignment
from ls_partial_al._structures.linear_chain import LinearChainCRF
from ls_partial_al._structures.nested_spans import NestedSpanCRF
from ls_partial_al._structures.order import RELATIONS, EventGraph, Order
from ls_partial_al._structures.pairs import IndependentLabels
from ls_partial_al._structures.spanning_tree import SpanningTreeCRF
from ls_partial_al._tasks.spans.stage import SpanStage


@dataclass
class Example:
    structure: object
    parameters: list
    parts: list  # for each row of the batch
    values: int
    # (row, a value for each part) to its score, or to None if it is no valid structure.
    score: Callable


def random_scores(seed, scale, *shapes):
    generator = torch.Generator().manual_seed(seed)
    return [
        (scale * torch.randn(shape, generator=generator, dtype=torch.float64)).requires_grad_()
        for shape in shapes
    ]


def bio_chain(parts, labels, seed, scale, kind=LinearChainCRF):
    names = ["O", *(f"{prefix}-{label}" for label in range(labels) for prefix in "BI")]
    emissions, transitions = random_scores(
        seed, scale, (len(parts), max(parts), len(names)), (len(names), len(names))
    )

    def score(row, tags):
        for before, tag in pairwise(["O", *(names[tag] for tag in tags)]):
            if tag[0] == "I" and before[2:] != tag[2:]:
                return None
        return emissions[row, range(len(tags)), tags].sum() + transitions[tags[:-1], tags[1:]].sum()

    grammar = map(torch.tensor, SpanStage([str(label) for label in range(labels)]).grammar())
    chain = kind(emissions, transitions, torch.tensor(parts), *grammar)
    return Example(chain, [emissions, transitions], parts, len(names), score)


class SteppedChain(LinearChainCRF):
    """As a chain with many tags is computed."""

    log_partition = LinearChainCRF._forward_pass


def is_tree(heads):
    """One root, which every word reaches."""
    reached = {0}
    while more := {word for word, head in enumerate(heads, 1) if head in reached} - reached:
        reached |= more
    return heads.count(0) == 1 and len(reached) == len(heads) + 1


def tree(parts, labels, seed, scale, root_relation=None):
    labels = max(labels, 1 if root_relation is None else 2)
    (scores,) = random_scores(seed, scale, (len(parts), max(parts), max(parts) + 1, labels))

    def score(row, values):
        arcs = [divmod(value, labels) for value in values]
        if root_relation is not None and any((h == 0) != (r == root_relation) for h, r in arcs):
            return None
        if not is_tree([head for head, _ in arcs]):
            return None
        return scores[row].flatten(1)[range(len(values)), values].sum()

    structure = SpanningTreeCRF(scores, torch.tensor(parts), root_relation)
    return Example(structure, [scores], parts, (max(parts) + 1) * labels, score)


def pairs(parts, labels, seed, scale):
    (scores,) = random_scores(seed, scale, (len(parts), max(parts), labels + 1))
    structure = IndependentLabels(scores, parts)

    def score(row, values):
        return scores[row, range(len(values)), values].sum()

    return Example(structure, [scores], parts, labels + 1, score)


def assignment(parts, labels, seed, scale):
    """Value 0 may repeat. Every third part is in a second group."""
    (scores,) = random_scores(seed, scale, (len(parts), max(parts), labels + 1))
    places = torch.arange(max(parts))
    groups = torch.where(places < torch.tensor(parts).unsqueeze(1), 7 * (places % 3 == 1), PADDING)

    def score(row, values):
        taken = [(part % 3 == 1, value) for part, value in enumerate(values) if value]
        if len(set(taken)) < len(taken):
            return None
        return scores[row, range(len(values)), values].sum()

    structure = Assignment(scores, groups, torch.arange(labels + 1) > 0)
    return Example(structure, [scores], parts, labels + 1, score)


def nested_spans(lengths, labels, seed, scale, max_width=None):
    def spans(length):
        every = [(a, b) for b in range(length + 1) for a in reversed(range(b))]
        return [(a, b) for a, b in every if b - a <= (max_width or length)]

    table = spans(max(lengths))
    (scores,) = random_scores(seed, scale, (len(lengths), len(table), labels + 1))

    def score(row, values):
        chosen = [span for span, value in zip(table, values, strict=False) if value]
        if any(a < c < b < d for a, b in chosen for c, d in chosen):
            return None
        return scores[row, range(len(values)), values].sum()

    structure = NestedSpanCRF(scores, lengths, max_width)
    return Example(structure, [scores], [len(spans(n)) for n in lengths], labels + 1, score)


def few_nested_spans(parts, labels, seed, scale):
    """Spans outnumber tokens, so short rows are narrowed until brute force is quick."""
    if max(parts) == 4:
        return nested_spans(parts, 1, seed, scale, max_width=2)
    return nested_spans(parts, labels if len(parts) == 1 else 1, seed, scale, 5)


def is_transitive(pairs, values):
    """All that follows from the relations, by chains of any length, leaves each as it is."""
    no_later = set()
    for (one, other), value in zip(pairs, values, strict=True):
        no_later |= {(one, other)} if RELATIONS[value] in ("BEFORE", "EQUAL") else set()
        no_later |= {(other, one)} if RELATIONS[value] in ("AFTER", "EQUAL") else set()
    stated = set(no_later)
    while more := {(a, d) for a, b in no_later for c, d in no_later if b == c} - no_later:
        no_later |= more
    return all((way in no_later) == (way in stated) for pair in pairs for way in (pair, pair[::-1]))


def order(parts, labels, seed, scale):
    """With one label a triangle comes first, and with two a cycle of four that has no chord."""
    every = [(0, 1), (1, 2), (0, 2), (3, 2)] if labels == 1 else [(0, 1), (2, 1), (2, 3), (0, 3)]
    (scores,) = random_scores(seed, scale, (len(parts), max(parts), len(RELATIONS)))

    def score(row, values):
        if not is_transitive(every[: len(values)], values):
            return None
        return scores[row, range(len(values)), values].sum()

    structure = Order(scores, [EventGraph(every[:count]) for count in parts])
    return Example(structure, [scores], parts, len(RELATIONS), score)


CASES = {
    "chain": bio_chain,
    "chain with many tags": partial(bio_chain, kind=SteppedChain),
    "tree": tree,
    "tree with a root relation": partial(tree, root_relation=1),
    "pairs": pairs,
    "assignment": assignment,
    "nested spans": few_nested_spans,
}
# With a best structure, but no sums.
WITHOUT_SUMS = {"order": order}
