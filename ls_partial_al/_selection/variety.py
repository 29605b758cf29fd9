"""Keeping a batch from saying the same thing twice."""

import heapq
import math
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from ls_partial_al._records.sentence import Sentence
from ls_partial_al._tasks.base import Prediction

# Of the words in either sentence, the share that is in both.
_NEAR = 0.5


def near_duplicates_last(ranked: Iterable[Prediction]) -> Iterator[Prediction]:
    sizes: list[int] = []
    holders: dict[str, list[int]] = {}
    deferred = []
    for prediction in ranked:
        words = _words(prediction.sentence)
        shared = Counter(other for word in words for other in holders.get(word, ()))
        if any(n >= _NEAR * (len(words) + sizes[other] - n) for other, n in shared.items()):
            deferred.append(prediction)
            continue
        for word in words:
            holders.setdefault(word, []).append(len(sizes))
        sizes.append(len(words))
        yield prediction
    yield from deferred


def by_new_words(sentences: Sequence[Sentence]) -> Iterator[Sentence]:
    """Greedily, the sentence that covers the most of the vocabulary for its length."""
    words = [_words(sentence) for sentence in sentences]
    counts = Counter(word for own in words for word in own)

    def gain(n: int) -> float:
        total = math.fsum(math.log1p(counts[word]) for word in words[n])
        return total / (len(sentences[n].tokens) + 5)

    heap = [(-gain(n), n) for n in range(len(sentences))]
    heapq.heapify(heap)
    while heap:
        _, n = heapq.heappop(heap)
        if heap and (-gain(n), n) > heap[0]:
            heapq.heappush(heap, (-gain(n), n))
            continue
        for word in words[n]:
            counts[word] = 0
        yield sentences[n]


def _words(sentence: Sentence) -> set[str]:
    """Lines of a table differ in their numbers alone."""
    return {re.sub(r"\d+", "0", word.casefold()) for word in sentence.words}
