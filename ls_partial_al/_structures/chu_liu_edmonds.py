"""The maximum spanning tree with one root.

Chu and Liu (1965), "On the shortest arborescence of a directed graph"; Edmonds (1967), "Optimum
branchings".
"""

import numpy as np
from numpy.typing import NDArray

from ls_partial_al._data.sentence import head_cycles

# More than any second root could gain, and far less than an impossible arc costs.
_ROOT_TOLL = 1e6


def best_heads(arcs: NDArray[np.float64]) -> list[int]:
    """Each word's head in the best tree. `arcs` is [word, head]; head 0 is the root."""
    scores = np.vstack([np.zeros(arcs.shape[1]), arcs])
    heads = _arborescence(scores)[1:].tolist()
    if heads.count(0) > 1:
        scores[:, 0] -= _ROOT_TOLL
        heads = _arborescence(scores)[1:].tolist()
    return list(heads)


def _arborescence(scores: NDArray[np.float64]) -> NDArray[np.intp]:
    """Each node's best head, by contracting cycles. `scores` is [node, head]; node 0 is root."""
    np.fill_diagonal(scores[1:, 1:], -np.inf)
    heads: NDArray[np.intp] = scores.argmax(1)
    cycle = np.array(next(head_cycles(heads[1:].tolist()), []), dtype=np.intp)
    if not len(cycle):
        return heads
    rest = np.setdiff1d(np.arange(len(scores)), cycle)
    # The cycle becomes the last node. To enter it, one member gives up its head.
    entering = scores[np.ix_(cycle, rest)] - scores[cycle, heads[cycle]][:, None]
    leaving = scores[np.ix_(rest, cycle)]
    contracted = np.zeros((len(rest) + 1, len(rest) + 1))
    contracted[:-1, :-1] = scores[np.ix_(rest, rest)]
    contracted[:-1, -1], contracted[-1, :-1] = leaving.max(1), entering.max(0)
    outer = _arborescence(contracted)
    for node, head in enumerate(outer[:-1]):
        heads[rest[node]] = rest[head] if head < len(rest) else cycle[leaving[node].argmax()]
    heads[cycle[entering[:, outer[-1]].argmax()]] = rest[outer[-1]]
    return heads
