"""Passes the label that people gave a name on to its repeats, as the model's guess."""

from abc import ABC, abstractmethod
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from typing import Generic, TypeVar

import numpy as np
from numpy.typing import NDArray

from ls_partial_al._data.sentence import Sentence, cross, lies_in
from ls_partial_al._tasks.base import Marginals, Prediction
from ls_partial_al._tasks.spans.base import OUTSIDE, MentionFinder
from ls_partial_al._tasks.spans.nested_stage import NestedStage
from ls_partial_al._tasks.spans.stage import SpanStage

_Name = tuple[str, ...]
_Found = Sequence[tuple[_Name, range]]
_LONGEST = 6
# The share of a name's answers that must agree on its label.
_AGREEMENT = 0.9
# A context is a like one if the model gives the label at least this probability there.
_PLAUSIBLE = 0.05
# What is left of the model's uncertainty about a name, for each of the first answers on it.
_UNCERTAINTY_LEFT, _MOST_ANSWERS = 0.3, 3
_Stage = TypeVar("_Stage", bound=MentionFinder)


class _Repeats(ABC, Generic[_Stage]):
    """The names on whose label the answers agree."""

    def __init__(self, stage: _Stage, answers: Sequence[Sentence]) -> None:
        self._stage, self._names = stage, _agreed_names(answers, stage.labels)

    def __call__(self, known: Sentence, prediction: Prediction) -> Prediction:
        """The model's prediction for `known`, with the names that it finds plausible there."""
        stage, guess = self._stage, prediction.sentence
        if not (found := list(_found(guess, self._names))):
            return prediction
        marginals = prediction.marginals[stage.name].copy()
        guessed = stage.allowed(guess, guess).argmax(1)
        values = guessed.copy()
        self._pass_on(guess, found, values, marginals)
        if (values != guessed).any():
            guess = stage.fill(known, values.tolist(), marginals)
        return replace(prediction, sentence=guess, marginals={stage.name: marginals})

    @abstractmethod
    def _pass_on(
        self, guess: Sentence, found: _Found, values: NDArray[np.intp], marginals: Marginals
    ) -> None:
        """Writes the names that were found into the guess's values and marginals."""


class Repeats(_Repeats[SpanStage]):
    """Passes names on in a chain of tags."""

    def _pass_on(
        self, guess: Sentence, found: _Found, tags: NDArray[np.intp], marginals: Marginals
    ) -> None:
        for name, tokens in found:
            label, left = self._names[name]
            begin = self._stage.begin[label]
            own = [begin] + [begin + 1] * (len(tokens) - 1)
            around = _with_mentions(tags, tokens)
            new = np.full(len(around), OUTSIDE)
            new[tokens.start - around.start : tokens.stop - around.start] = own
            is_in_longer = _is_inside(tokens, around) and tags[around.start] % 2
            is_in_longer &= bool((tags[around[1:]] == tags[around.start] + 1).all())
            # A marginal of 0 is an answer's, and stays.
            if (
                is_in_longer
                or marginals[tokens, own].min() < _PLAUSIBLE
                or not marginals[around, new].all()
            ):
                continue
            marginals[around] *= left
            marginals[around, new] += 1 - left
            tags[around] = new


class NestedRepeats(_Repeats[NestedStage]):
    """Passes names on among nested mentions, where no guess is around them or in their way."""

    def _pass_on(
        self, guess: Sentence, found: _Found, values: NDArray[np.intp], marginals: Marginals
    ) -> None:
        stage, taken = self._stage, [span.extent for span in guess.spans or ()]
        for name, tokens in reversed(found):
            (label, left), extent = self._names[name], guess.extent_of(tokens)
            [part], value = stage.parts_of(guess, extent), stage.labels.index(label) + 1
            is_in_the_way = any(cross(extent, other) or lies_in(extent, other) for other in taken)
            if marginals[part, value] >= _PLAUSIBLE and not is_in_the_way:
                marginals[part] *= left
                marginals[part, value] += 1 - left
                values[part] = value
                taken.append(extent)


def _agreed_names(
    answers: Sequence[Sentence], labels: Sequence[str]
) -> dict[_Name, tuple[str, float]]:
    """The names on whose label the answers agree: that label, and the uncertainty that is left."""
    marked = [
        {s.tokens_in(span.extent): span.label for span in s.spans or () if span.source == "human"}
        for s in answers
    ]
    names = {_name(s, tokens) for s, own in zip(answers, marked, strict=True) for tokens in own}
    votes: dict[_Name, Counter[str | None]] = defaultdict(Counter)
    for answer, own in zip(answers, marked, strict=True):
        for name, tokens in _found(answer, names) if answer.spans is not None else ():
            is_inside = any(_is_inside(tokens, other) for other in own)
            if answer.unknown_tokens.isdisjoint(tokens) and not is_inside:
                votes[name][own.get(tokens)] += 1
    return {
        name: (label, _UNCERTAINTY_LEFT ** min(count, _MOST_ANSWERS))
        for name, own in votes.items()
        for label, count in own.most_common(1)
        if label and label in labels and count >= _AGREEMENT * own.total()
    }


def _name(sentence: Sentence, tokens: range) -> _Name:
    return tuple(sentence.text[slice(*sentence.tokens[n])].casefold() for n in tokens)


def _found(sentence: Sentence, names: Collection[_Name]) -> Iterator[tuple[_Name, range]]:
    """Where the names occur, the shorter first."""
    words = _name(sentence, range(len(sentence.tokens)))
    for length in range(1, _LONGEST + 1):
        for first in range(len(words) - length + 1):
            if (name := words[first : first + length]) in names:
                yield name, range(first, first + length)


def _is_inside(inner: range, outer: range) -> bool:
    return inner != outer and outer.start <= inner.start and inner.stop <= outer.stop


def _with_mentions(tags: NDArray[np.intp], tokens: range) -> range:
    """The tokens, and the rest of the mentions that they touch."""
    goes_on = [tag != OUTSIDE and tag % 2 == 0 for tag in tags]
    start, stop = tokens.start, tokens.stop
    while start and goes_on[start]:
        start -= 1
    while stop < len(tags) and goes_on[stop]:
        stop += 1
    return range(start, stop)
