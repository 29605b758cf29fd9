"""Temporal relations between pairs of events, under transitivity.

A relation is two facts: whether the first event starts no later than the second, and the reverse.
BEFORE and AFTER hold one of them, EQUAL both and VAGUE neither. A labelling is valid if "no later
than" can be transitive: it is then part of a partial order with ties. The task is that of Ning et
al. (2019), "Partial or complete, that's the question".
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations, permutations

import numpy as np
import torch
from numpy.typing import NDArray
from scipy.optimize import Bounds, LinearConstraint, milp
from scipy.sparse import csr_array, eye_array, kron
from torch import Tensor

from ls_partial_al._errors import Failure
from ls_partial_al._structures.base import IMPOSSIBLE
from ls_partial_al._structures.scored import Scored

RELATIONS = ("BEFORE", "AFTER", "EQUAL", "VAGUE")
# [relation, direction]: whether it says "no later than" of its pair, and of the pair reversed.
NO_LATER = np.array([[1, 0], [0, 1], [1, 1], [0, 0]], dtype=bool)


class EventGraph:
    """One document's pairs of events, and their rules of transitivity. No pair may come twice."""

    def __init__(self, pairs: Sequence[tuple[int, int]]) -> None:
        self.pairs = np.array(pairs, dtype=np.intp).reshape(-1, 2)
        # A cycle with no chord would escape the triangles, so unscored pairs are added as chords.
        facts = {}
        triangles, chords = _triangulated(pairs)
        for n, (one, other) in enumerate([*pairs, *chords]):
            facts[one, other], facts[other, one] = 2 * n, 2 * n + 1
        self.size_with_chords = len(facts) // 2
        # [triangle, rule, 3]: of three facts, the first two together force the third.
        orders = (order for triangle in triangles for order in permutations(triangle))
        rules = [(facts[a, b], facts[b, c], facts[a, c]) for a, b, c in orders]
        self.rules = np.array(rules, dtype=np.intp).reshape(-1, 6, 3)


@dataclass
class Order(Scored):
    """Scores over transitive labellings. It has no distribution: to sum them is #P-complete."""

    scores: Tensor  # [batch, pair, relation]
    graphs: Sequence[EventGraph]

    def argmax(self) -> Tensor:
        """The best relations, [batch, pair], by an integer program for each document."""
        scores = self.scores.detach().cpu().numpy()
        best = np.zeros(scores.shape[:2], dtype=np.int64)
        for row, graph in enumerate(self.graphs):
            count = len(graph.pairs)
            own = np.zeros((graph.size_with_chords, len(RELATIONS)))
            own[:count] = scores[row, :count]
            best[row, :count] = _best_relations(own, graph.rules)[:count]
        return torch.from_numpy(best).to(self.scores.device)


def _triangulated(
    pairs: Sequence[tuple[int, int]],
) -> tuple[list[tuple[int, int, int]], list[tuple[int, int]]]:
    """All triangles, and the chords added, from removing the events one by one."""
    near: dict[int, set[int]] = defaultdict(set)
    for one, other in pairs:
        near[one].add(other)
        near[other].add(one)

    def gaps(event: int) -> list[tuple[int, int]]:
        return [(a, b) for a, b in combinations(sorted(near[event]), 2) if b not in near[a]]

    triangles, chords = [], []
    while near:
        by_degree = sorted(near, key=lambda event: len(near[event]))
        event = next((each for each in by_degree if not gaps(each)), by_degree[0])
        for one, other in gaps(event):
            chords.append((one, other))
            near[one].add(other)
            near[other].add(one)
        triangles += [(event, *others) for others in combinations(sorted(near[event]), 2)]
        for other in near.pop(event):
            near[other].remove(event)
    return triangles, chords


def _best_relations(scores: NDArray[np.float64], rules: NDArray[np.intp]) -> NDArray[np.intp]:
    """The best relation of each pair, [pair], from `scores` [pair, relation].

    Few triangles ever break, so the program holds only those that did, and grows until none does.
    """
    best: NDArray[np.intp] = scores.argmax(1)
    held = np.zeros(len(rules), dtype=bool)
    while True:
        facts = NO_LATER[best].ravel()[rules]
        broken = (facts[..., 0] & facts[..., 1] & ~facts[..., 2]).any(1)
        if not broken.any():
            return best
        # To mend a triangle tends to break the next, so those that share a pair come with it.
        held |= np.isin(rules[:, 0] // 2, rules[broken, 0] // 2).any(1)
        pairs, numbers = np.unique(rules[held] // 2, return_inverse=True)
        own_rules = 2 * numbers.reshape(-1, 3) + rules[held].reshape(-1, 3) % 2
        best[pairs] = _solve(scores[pairs], own_rules)


def _solve(scores: NDArray[np.float64], rules: NDArray[np.intp]) -> NDArray[np.intp]:
    """The integer program, with a 0 or 1 for each relation of each pair."""
    each_pair, allowed = eye_array(len(scores)), scores > IMPOSSIBLE / 2
    signs, starts = np.tile([1.0, 1.0, -1.0], len(rules)), np.arange(0, rules.size + 1, 3)
    on_facts = csr_array((signs, rules.ravel(), starts), shape=(len(rules), 2 * len(scores)))
    constraints = [
        LinearConstraint(kron(each_pair, np.ones((1, len(RELATIONS)))), 1, 1),
        LinearConstraint(on_facts @ kron(each_pair, NO_LATER.T.astype(float)), ub=1),
    ]
    # Without the demand for whole numbers it is several times as quick, and mostly gives them.
    for integrality in (0, 1):
        solved = milp(
            -(scores * allowed).ravel(),
            constraints=constraints,
            integrality=integrality,
            bounds=Bounds(0, allowed.ravel()),
            options={"mip_rel_gap": 0},
        )
        if not solved.success:
            raise Failure(f"no temporal order was found that fits the answers: {solved.message}")
        if np.allclose(solved.x, solved.x.round(), atol=1e-6):
            break
    best: NDArray[np.intp] = solved.x.reshape(scores.shape).argmax(1)
    return best
