"""Computes I_k, the bits that k random answers tell of a structure (Ning et al., 2019).

The structure is drawn evenly from all the valid ones.
"""

from dataclasses import dataclass
from itertools import combinations, permutations
from math import comb, factorial, log, log2, perm

import numpy as np
from numpy.typing import NDArray
from scipy.special import entr

from ls_partial_al._errors import UserError
from ls_partial_al._research.study.estimates import Estimate, estimate
from ls_partial_al._tasks.spans.stage import SpanStage

MOST_TOKENS, MOST_SPAN_TYPES = 200, 30
MOST_ROLES = 1000
MOST_EVENTS_EXACTLY, MOST_EVENTS = 7, 12
_Floats = NDArray[np.float64]


@dataclass(frozen=True)
class Information:
    """I_k of one kind of structure, for each k."""

    title: str
    # For k = 0, 1, ...
    bits: list[Estimate]
    # I_k - I_(k-1), for k = 1, 2, ...
    increments: list[Estimate]


def of_bio(tokens: int, types: int) -> Information:
    """I_k of a BIO sequence, exactly.

    Valid sequences form a Markov chain, so an answer depends only on the answer before it.
    """
    _check(tokens, MOST_TOKENS, "tokens", "--size")
    _check(types, MOST_SPAN_TYPES, "span types", "--labels")
    marginals, steps = _even_chain(tokens, types)
    alone = entr(marginals).sum(1) / log(2)
    # By distance: the entropy of a tag given an earlier one, summed over all such two.
    following = np.zeros(tokens)
    for first in range(tokens):
        joint = np.diag(marginals[first])
        for distance, step in enumerate(steps[first:], 1):
            joint = joint @ step
            following[distance] += entr(joint).sum() / log(2) - alone[first]
    bits = [0.0]
    for k in range(1, tokens + 1):
        # Each term counts with the number of ways for the other answers to lie elsewhere.
        total = sum(comb(tokens - 1 - n, k - 1) * alone[n] for n in range(tokens))
        if k > 1:
            total += sum(comb(tokens - 1 - n, k - 2) * following[n] for n in range(1, tokens))
        bits.append(total / comb(tokens, k))
    return _exact(f"BIO, {tokens} token(s), {types} span type(s)", bits)


def of_assignment(arguments: int, roles: int) -> Information:
    """I_k of giving each argument a role of its own, exactly."""
    _check(arguments, MOST_ROLES, "arguments", "--size")
    _check(roles, MOST_ROLES, "roles", "--labels")
    if roles < arguments:
        cause = f"{arguments} arguments cannot each have their own of {roles} role(s)."
        raise UserError(cause, f"Give --labels {arguments} or more.")
    bits = [log2(perm(roles, k)) for k in range(arguments + 1)]
    return _exact(f"assignment, {arguments} argument(s), {roles} role(s)", bits)


def of_order(events: int, samples: int, seed: int) -> Information:
    """I_k of a total order of events: exact for a few events, and else sampled.

    All total orders are alike, so the true one is taken to be 0, 1, 2, ...
    """
    _check(events, MOST_EVENTS, "events, since counting orders is #P-complete", "--size")
    if events < 2:
        raise UserError("one event has no pair to ask about.", "Give --size 2 or more.")
    title = f"total order, {events} events"
    if events <= MOST_EVENTS_EXACTLY:
        return _exact(title, _order_bits(events))
    runs = sample_order_bits(events, samples, seed)
    bits, increments = ([estimate(each) for each in table.T] for table in (runs, np.diff(runs)))
    return Information(f"{title}, {samples} samples", bits, increments)


def sample_order_bits(events: int, samples: int, seed: int) -> _Floats:
    """The bits [sample, k] after k answers. A sample answers all pairs, in a random order."""
    pairs, rng = np.array(list(combinations(range(events), 2))), np.random.default_rng(seed)
    counts = [_count_extensions(events, rng.permutation(pairs)) for _ in range(samples)]
    bits: _Floats = np.log2(factorial(events) / np.array(counts))
    return bits


def _count_extensions(events: int, pairs: NDArray[np.intp]) -> _Floats:
    """For each k, the total orders that agree with the first k pairs."""
    told = np.zeros((events, len(pairs) + 1), dtype=np.intp)
    told[pairs[:, 1], np.arange(1, len(pairs) + 1)] = 1 << pairs[:, 0]
    # [event, k]: the set of events known to come before it, in bits.
    earlier = told.cumsum(1)
    sets, sizes = np.arange(2**events), _set_sizes(events)
    # [set, k]: the ways for that set of events to open the order.
    ways = np.zeros((len(sets), len(pairs) + 1))
    ways[0] = 1
    for size in range(events):
        reached = sets[sizes == size]
        for event in range(events):
            lacking = reached[reached >> event & 1 == 0]
            is_ready = earlier[event] & ~lacking[:, None] == 0
            ways[lacking | 1 << event] += ways[lacking] * is_ready
    last: _Floats = ways[-1]
    return last


def _order_bits(events: int) -> list[float]:
    pairs = list(combinations(range(events), 2))
    # By set of pairs: the orders that get just those right, and then those that get at least those.
    counts = np.zeros(2 ** len(pairs), dtype=np.int32)
    for place in permutations(range(events)):
        counts[sum(1 << n for n, (a, b) in enumerate(pairs) if place[a] < place[b])] = 1
    for n in range(len(pairs)):
        halves = counts.reshape(-1, 2, 2**n)
        halves[:, 0] += halves[:, 1]
    sizes = _set_sizes(len(pairs))
    means = np.bincount(sizes, np.log2(factorial(events) / counts)) / np.bincount(sizes)
    return list(means)


def _set_sizes(members: int) -> NDArray[np.int8]:
    sizes: NDArray[np.int8] = np.zeros(1, dtype=np.int8)
    for _ in range(members):
        sizes = np.concatenate([sizes, sizes + 1])
    return sizes


def _even_chain(tokens: int, types: int) -> tuple[_Floats, list[_Floats]]:
    """The Markov chain of equally likely BIO sequences: [token, tag], and each [from, to]."""
    can_start, can_follow = SpanStage([str(n) for n in range(types)]).grammar()
    endings = np.ones(len(can_start))
    steps: list[_Floats] = []
    for _ in range(tokens - 1):
        onwards = can_follow * endings
        steps.insert(0, onwards / onwards.sum(1, keepdims=True))
        endings = onwards.sum(1) / onwards.sum()
    marginals = [can_start * endings / (can_start @ endings)]
    for step in steps:
        marginals.append(marginals[-1] @ step)
    return np.array(marginals), steps


def _exact(title: str, bits: list[float]) -> Information:
    values, increments = ([Estimate(float(x)) for x in row] for row in (bits, np.diff(bits)))
    return Information(title, values, increments)


def _check(given: int, most: int, what: str, option: str) -> None:
    if given > most:
        raise UserError(f"the limit is {most} {what}.", f"Give {option} {most} or less.")
