"""The linear-chain CRF."""

from dataclasses import dataclass, replace
from typing import Self

import torch
from torch import Tensor

from ls_partial_al._structures.base import IMPOSSIBLE
from ls_partial_al._structures.products import by_columns, by_rows, log_matmul, log_products

# A product of matrices costs the cube of the tags; a step of the forward pass, their square.
# A GPU has the arithmetic to spare, and pays for each step that it has to launch.
_MOST_TAGS_FOR_PRODUCTS = {"cpu": 11, "cuda": 65}


@dataclass(frozen=True)
class LinearChainCRF:
    emissions: Tensor  # [batch, position, tag]
    transitions: Tensor  # [batch, from tag, to tag]
    lengths: Tensor  # [batch], each at least 1

    @classmethod
    def constrained(
        cls,
        emissions: Tensor,
        transitions: Tensor,  # [from tag, to tag], like can_follow
        lengths: Tensor,
        can_start: Tensor,  # [tag]
        can_follow: Tensor,
    ) -> Self:
        # In float32 the margins of confident parts round to 1, and the ratio needs their logs.
        emissions = emissions.double()
        first = emissions[:, :1].masked_fill(~can_start, IMPOSSIBLE)
        transitions = transitions.double().masked_fill(~can_follow, IMPOSSIBLE)
        return cls(
            torch.cat([first, emissions[:, 1:]], dim=1),
            transitions.expand(len(emissions), -1, -1),
            lengths,
        )

    def given(self, allowed: Tensor) -> Self:
        return replace(self, emissions=self.emissions.masked_fill(~allowed, IMPOSSIBLE))

    def log_partition(self) -> Tensor:
        if self.emissions.shape[2] > _MOST_TAGS_FOR_PRODUCTS[self.emissions.device.type]:
            return self._forward_pass()
        positions = torch.arange(self.emissions.shape[1], device=self.lengths.device)
        rows, places = (positions < self.lengths.unsqueeze(1)).nonzero(as_tuple=True)
        # No transition leads to the first tag, so all rows of a sentence's product are equal.
        steps = self.transitions.index_select(0, rows) * (places > 0)[:, None, None]
        steps = steps + self.emissions[rows, places].unsqueeze(1)
        return log_products(steps, self.lengths.tolist())[:, 0].logsumexp(1)

    def _forward_pass(self) -> Tensor:
        columns, transitions = self.emissions.split(1, dim=1), by_columns(self.transitions)
        forward = [columns[0]]
        for column in columns[1:]:
            forward.append(log_matmul(by_rows(forward[-1]), transitions) + column)
        return self._at_last_position(forward).logsumexp((1, 2))

    def marginals(self) -> Tensor:
        return self._factor_marginals()[0]

    def cross_entropy(self, teacher: Self) -> Tensor:
        tags, tag_pairs = teacher._factor_marginals()
        expected = (tags * self.emissions).sum((1, 2)) + (tag_pairs * self.transitions).sum((1, 2))
        return self.log_partition() - expected

    @torch.no_grad()
    def argmax(self) -> Tensor:
        best, came_from = [self.emissions[:, 0]], []
        for column in self.emissions.unbind(1)[1:]:
            score, previous = (best[-1].unsqueeze(2) + self.transitions).max(1)
            best.append(score + column)
            came_from.append(previous)
        path = [self._at_last_position(best).argmax(1)]
        for position in range(len(came_from), 0, -1):
            previous = came_from[position - 1].gather(1, path[-1].unsqueeze(1)).squeeze(1)
            path.append(torch.where(position < self.lengths, previous, path[-1]))
        return torch.stack(path[::-1], dim=1)

    def _at_last_position(self, by_position: list[Tensor]) -> Tensor:
        rows = torch.arange(len(self.lengths), device=self.lengths.device)
        return torch.stack(by_position)[self.lengths - 1, rows]

    def _factor_marginals(self) -> tuple[Tensor, Tensor]:
        """Expected counts of each tag at each position, and of each transition."""
        with torch.enable_grad():
            factors = [
                factor.detach().clone().requires_grad_()
                for factor in (self.emissions, self.transitions)
            ]
            chain = replace(self, emissions=factors[0], transitions=factors[1])
            total = chain.log_partition().sum()
            tags, tag_pairs = torch.autograd.grad(total, factors, materialize_grads=True)
        return tags, tag_pairs
