"""Each part takes one value, and a unique value goes to at most one part of a group."""

import numpy as np
import torch
from numpy.typing import NDArray
from scipy.optimize import linear_sum_assignment
from torch import Tensor

from ls_partial_al._structures.base import IMPOSSIBLE
from ls_partial_al._structures.checks import check_mask, check_tensor
from ls_partial_al._structures.scored import Distribution

PADDING = -1
# The partition is a permanent, and its cost doubles with each unique value. Past this many, the
# sums let a group's least contested values repeat. `argmax` never does.
MOST_IN_SUMS = 8


class Assignment(Distribution):
    """A distribution over labellings in which some values go to at most one part of a group.

    An example is a predicate's arguments, of which no two take the same core role. `argmax` solves
    the assignment problem, and is exact. The sums are exact for up to 8 unique values; past that,
    they let a group's least contested values repeat.

    - `scores` is [batch, part, value].
    - `groups` is [batch, part]: a whole number from 0 that a group's parts share, or -1 on padding.
    - `unique` is a boolean [value]: the values that cannot repeat within a group.

    >>> import torch
    >>> from ls_partial_al import Assignment
    >>> scores = torch.tensor([[[0.0, 3.0], [0.0, 2.0], [0.0, 1.0]]])  # all favour value 1
    >>> Assignment(scores, torch.tensor([[0, 0, 1]]), unique=torch.tensor([False, True])).argmax()
    tensor([[1, 0, 1]])
    """

    def __init__(self, scores: Tensor, groups: Tensor, unique: Tensor) -> None:
        self.scores = check_tensor("scores", scores, "batch, part, value", [None] * 3).double()
        self.groups = check_tensor("groups", groups, "batch, part", scores.shape[:2])
        self.unique = check_mask("unique", unique, "value", scores.shape[2:])

    def log_partition(self) -> Tensor:
        """The log-partition, [batch], by dynamic programming over subsets of unique values."""
        members = self._members()
        if not len(members):
            return self.scores.sum((1, 2)) * 0
        scores, real = self.scores.flatten(0, 1)[members], members != PADDING
        contested = self._contested(scores, real).unsqueeze(1).expand(-1, members.shape[1], -1)
        taking = scores.gather(2, contested).masked_fill(~real.unsqueeze(2), IMPOSSIBLE)
        passing = scores.scatter(2, contested, IMPOSSIBLE).logsumexp(2, keepdim=True)
        moves = torch.cat([passing * real.unsqueeze(2), taking], 2)
        rows = members[:, 0] // self.scores.shape[1]
        return self.scores.new_zeros(len(self.scores)).index_add(0, rows, _sum_over_subsets(moves))

    @torch.no_grad()
    def argmax(self) -> Tensor:
        """The best values, [batch, part]. Only groups with a clash need a matching."""
        scores, unique = self.scores.flatten(0, 1).cpu().numpy(), self.unique.cpu().numpy()
        best, members = scores.argmax(1), self._members().cpu().numpy()
        wanted = np.sort(np.where((members != PADDING) & unique[best[members]], best[members], -1))
        clashes = ((wanted[:, 1:] == wanted[:, :-1]) & (wanted[:, 1:] >= 0)).any(1)
        for group in members[clashes]:
            parts = group[group != PADDING]
            best[parts] = _best_matching(scores[parts], unique)
        return torch.from_numpy(best).view_as(self.groups).to(self.groups.device)

    def _members(self) -> Tensor:
        """[group, member]: places among all the batch's parts, or PADDING."""
        places = (self.groups.flatten() != PADDING).nonzero().squeeze(1)
        if not len(places):
            return places.view(0, 1)
        rows = places // self.groups.shape[1]
        keys, order = (self.groups.flatten()[places] * len(self.groups) + rows).sort(stable=True)
        sizes = keys.unique_consecutive(return_counts=True)[1]
        real = torch.arange(int(sizes.max()), device=sizes.device) < sizes.unsqueeze(1)
        return torch.full_like(real, PADDING, dtype=torch.long).masked_scatter(real, places[order])

    @torch.no_grad()
    def _contested(self, scores: Tensor, real: Tensor) -> Tensor:
        """[group, n]: the unique values that parts besides their keenest taker want most."""
        wishes = scores.softmax(2) * real.unsqueeze(2)
        rivalry = (wishes.sum(1) - wishes.amax(1)).masked_fill(~self.unique, -1)
        return rivalry.topk(min(int(self.unique.sum()), MOST_IN_SUMS)).indices


def _sum_over_subsets(moves: Tensor) -> Tensor:
    """Sums over the ways to hand out unique values: [group] from [group, member, move].

    Move 0 takes no unique value, and move n the nth.
    """
    subsets = torch.arange(2 ** (moves.shape[2] - 1), device=moves.device).unsqueeze(1)
    taken = 2 ** torch.arange(moves.shape[2], device=moves.device) // 2
    before, is_possible = subsets ^ taken, subsets & taken == taken
    totals = moves.new_full((len(moves), len(subsets)), IMPOSSIBLE)
    totals[:, 0] = 0
    for member in moves.unbind(1):
        ways = totals[:, before] + member.unsqueeze(1)
        totals = ways.masked_fill(~is_possible, IMPOSSIBLE).logsumexp(2)
    return totals.logsumexp(1)


def _best_matching(scores: NDArray[np.float64], unique: NDArray[np.bool_]) -> NDArray[np.intp]:
    """The best value of each part, [part], from `scores` [part, value].

    Beside the unique values, each part has a column of its own: its best other value. SciPy solves
    it as in Crouse (2016), "On implementing 2D rectangular assignment algorithms".
    """
    others = np.where(unique, IMPOSSIBLE, scores)
    own = np.where(np.eye(len(scores), dtype=bool), others.max(1), -np.inf)
    _, columns = linear_sum_assignment(np.hstack([scores[:, unique], own]), maximize=True)
    best: NDArray[np.intp] = np.concatenate([np.flatnonzero(unique), others.argmax(1)])[columns]
    return best
