"""Chunking: a BIO tag for each token, where I goes on only from a tag of its own type."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np
import torch
from torch import Tensor

from ls_partial_al._data.sentence import Sentence, outermost
from ls_partial_al._errors import UserError
from ls_partial_al._research.study.examples import UNKNOWN, Examples, Values, agreeing, f1, numbered
from ls_partial_al._structures.linear_chain import LinearChainCRF
from ls_partial_al._tasks.base import Allowed
from ls_partial_al._tasks.spans.base import OUTSIDE
from ls_partial_al._tasks.spans.stage import SpanStage


class Chunking:
    """The `Problem` whose parts are tokens, and whose values are BIO tags."""

    name, parts_name, score_name = "chunking", "tokens", "chunk F1"

    def __init__(self, train: Sequence[Sentence], test: Sequence[Sentence]) -> None:
        types, learnt = numbered(
            *([span.label for s in split for span in s.spans or ()] for split in (train, test))
        )
        self.train, self.test = _examples(train, types), _examples(test, types)
        if not learnt:
            raise UserError("the training set has no chunk.", "Name a gold file with B- tags.")
        self._can_start, self._can_follow = SpanStage(list(types)[:learnt]).grammar()
        self.values = len(self._can_start)

    def structure(self, examples: Examples, scores: Tensor) -> LinearChainCRF:
        """A chain that allows only valid BIO sequences."""
        facts = map(torch.from_numpy, (examples.sizes, self._can_start, self._can_follow))
        return LinearChainCRF(scores, torch.zeros(self.values, self.values), *facts)

    def possible(self, examples: Examples, answers: Values) -> Allowed:
        """The tags that fit each token's answered neighbours.

        A neighbour that is not answered can always be the B that is needed.
        """
        before, after = _previous(examples, answers), np.roll(answers, -1)
        after[examples.starts - 1] = UNKNOWN
        return np.asarray(
            agreeing(answers, self.values)
            & (self._can_follow[before] | (before == UNKNOWN)[:, None])
            & (self._can_follow.T[after] | (after == UNKNOWN)[:, None])
        )

    def count_broken(self, examples: Examples, values: Values) -> int:
        """Counts the sentences with an I that goes on from no tag of its type."""
        other_type = (_previous(examples, values) + 1) // 2 != values // 2
        return len(np.unique(examples.owners[_is_inside(values) & other_type]))

    def score(self, examples: Examples, values: Values) -> float:
        """F1 of whole chunks."""
        gold, predicted = _chunks(examples.gold), _chunks(values)
        return f1(len(gold & predicted), len(predicted), len(gold))


def _previous(examples: Examples, tags: Values) -> Values:
    before = np.roll(tags, 1)
    before[examples.starts] = OUTSIDE
    return before


def _is_inside(tags: Values) -> Allowed:
    is_inside: Allowed = (tags != OUTSIDE) & (tags % 2 == 0)
    return is_inside


def _chunks(tags: Values) -> set[tuple[int, int, int]]:
    starts = np.flatnonzero(~_is_inside(tags))
    runs = zip(
        starts.tolist(), [*starts[1:].tolist(), len(tags)], tags[starts].tolist(), strict=True
    )
    return {run for run in runs if run[2] != OUTSIDE}


def _examples(sentences: Sequence[Sentence], types: Mapping[str, int]) -> Examples:
    sentences = [sentence for sentence in sentences if sentence.tokens]
    gold = [_tags(sentence, types) for sentence in sentences]
    return Examples.of((each for sentence in sentences for each in _features(sentence)), gold)


def _tags(sentence: Sentence, types: Mapping[str, int]) -> list[int]:
    if sentence.spans is None or sentence.unknown_tokens:
        cause = "this sentence is not tagged in full, and the study answers from gold."
        raise UserError(cause, "Tag all its tokens, or remove it.", place=sentence.place)
    tags = [OUTSIDE] * len(sentence.tokens)
    for span in outermost(sentence.spans):
        for place, token in enumerate(sentence.tokens_in(span.extent)):
            tags[token] = 2 * types[span.label] + 1 + (place > 0)
    return tags


def _features(sentence: Sentence) -> Iterator[list[str]]:
    """Each token's features: words and parts of speech, two to each side."""
    given = [columns[0] if columns else "" for columns in sentence.columns or ()]
    words = ["<", "<", *(word.lower() for word in sentence.words), ">", ">"]
    tags = ["<", "<", *(given or [""] * len(sentence.tokens)), ">", ">"]
    for n in range(2, len(words) - 2):
        yield [
            "",
            *words[n - 2 : n + 3],
            *tags[n - 2 : n + 3],
            *(" ".join(tags[start : start + 2]) for start in range(n - 2, n + 2)),
            *(" ".join(tags[start : start + 3]) for start in range(n - 2, n + 1)),
            f"{words[n - 1]} {tags[n]}",
            f"{tags[n - 1]} {words[n]}",
        ]
