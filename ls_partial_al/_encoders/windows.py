"""Cut a sentence into overlapping windows, so that every word is read with context."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple


class Window(NamedTuple):
    """A run of words that the encoder reads at once."""

    reads: range
    # The words that take their vector from this window.
    owns: range


def cut_windows(piece_counts: Sequence[int], room: int) -> list[Window]:
    """Windows of at most `room` sub-words, overlapping by about half. Each word must fit in one."""
    if sum(piece_counts) <= room:
        return [Window(range(len(piece_counts)), range(len(piece_counts)))]
    before = [0, *accumulate(piece_counts)]
    reads = [range(bisect_right(before, room) - 1)]
    while reads[-1].stop < len(piece_counts):
        last = reads[-1]
        far_enough = bisect_left(before, before[last.stop + 1] - room)
        start = max((last.start + last.stop + 1) // 2, far_enough)
        reads.append(range(start, bisect_right(before, before[start] + room) - 1))
    middles = [(left.stop + right.start) // 2 for left, right in pairwise(reads)]
    borders = [0, *middles, len(piece_counts)]
    return [Window(read, range(borders[n], borders[n + 1])) for n, read in enumerate(reads)]
