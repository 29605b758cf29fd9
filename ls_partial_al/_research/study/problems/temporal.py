"""Temporal relations: a label for each listed pair of a document's events, under transitivity."""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray
from torch import Tensor

from ls_partial_al._errors import UserError
from ls_partial_al._research.study.corpora.matres import Timeline
from ls_partial_al._research.study.corpora.timeml import Document, Event
from ls_partial_al._research.study.examples import UNKNOWN, Examples, Indices, Values, f1
from ls_partial_al._structures.order import NO_LATER, RELATIONS, EventGraph, Order
from ls_partial_al._tasks.base import Allowed

_VAGUE = RELATIONS.index("VAGUE")
_CONNECTIVES = frozenset(
    (
        "after",
        "and",
        "as",
        "because",
        "before",
        "but",
        "if",
        "since",
        "that",
        "until",
        "when",
        "while",
    )
)
_MODALS = frozenset(("can", "could", "may", "might", "must", "should", "to", "will", "would"))


class Temporal:
    """The `Problem` whose parts are pairs of events, and whose values are their relations."""

    name, parts_name, score_name = "temporal", "pairs", "F1 without VAGUE"
    values = len(RELATIONS)

    def __init__(self, train: Sequence[Timeline], test: Sequence[Timeline]) -> None:
        timelines = [*train, *test]
        self._graphs = [_graph(timeline) for timeline in timelines]
        every = Examples.of(
            (features for timeline in timelines for features in _features(timeline)),
            [[RELATIONS.index(label) for *_, label in each.relations] for each in timelines],
        )
        self.train, self.test = map(every.take, np.split(every.numbers, [len(train)]))
        for timeline, (pairs, gold) in zip(
            train, self._each(self.train, self.train.gold), strict=True
        ):
            if len(wrong := _contradicted(pairs, gold)):
                first, second, label = timeline.relations[wrong[0]]
                cause = f"this document's other pairs rule out that {first} is {label} {second}."
                raise UserError(cause, "Correct or remove that pair.", place=timeline.place)

    def structure(self, examples: Examples, scores: Tensor) -> Order:
        """An order of each document's events that keeps transitivity."""
        return Order(scores, [self._graphs[number] for number in examples.numbers])

    def possible(self, examples: Examples, answers: Values) -> Allowed:
        """The relations that each pair can have, given what follows from the answers."""
        return np.concatenate([_possible(*each) for each in self._each(examples, answers)])

    def count_broken(self, examples: Examples, values: Values) -> int:
        """Counts the documents whose relations contradict each other."""
        return sum(len(_contradicted(*each)) > 0 for each in self._each(examples, values))

    def score(self, examples: Examples, values: Values) -> float:
        """F1 in which VAGUE counts as no relation, as is usual on MATRES."""
        predicted, gold = values != _VAGUE, examples.gold != _VAGUE
        return f1((gold & (values == examples.gold)).sum(), predicted.sum(), gold.sum())

    def _each(self, examples: Examples, values: Values) -> Iterator[tuple[Indices, Values]]:
        for number, start, size in zip(
            examples.numbers, examples.starts, examples.sizes, strict=True
        ):
            yield self._graphs[number].pairs, values[start : start + size]


def _possible(pairs: Indices, answers: Values) -> Allowed:
    holds, denied = _facts(pairs, answers)
    # To add "a no later than b" joins all that comes before a to all that comes after b.
    ruled_out = holds.T @ denied @ holds.T
    both_ways = pairs, pairs[:, ::-1]
    can_hold, can_fail = (table[both_ways] == 0 for table in (ruled_out, holds))
    return np.asarray(np.where(NO_LATER, can_hold[:, None], can_fail[:, None]).all(2))


def _contradicted(pairs: Indices, values: Values) -> Indices:
    """The pairs that deny what follows from the others."""
    holds, denied = _facts(pairs, values)
    return np.flatnonzero((holds * denied)[pairs, pairs[:, ::-1]].any(1))


def _facts(pairs: Indices, values: Values) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
    """Two tables [event, event]: where "no later than" follows, and where a label denies it."""
    known, events = pairs[values != UNKNOWN], pairs.max() + 1
    said = NO_LATER[values[values != UNKNOWN]]
    holds, denied = np.eye(events, dtype=np.float32), np.zeros((events, events), dtype=np.float32)
    holds[known, known[:, ::-1]], denied[known, known[:, ::-1]] = said, ~said
    while (further := np.minimum(holds @ holds, 1)).sum() > holds.sum():
        holds = further
    return holds, denied


def _graph(timeline: Timeline) -> EventGraph:
    numbers: dict[str, int] = {}
    return EventGraph(
        [
            (numbers.setdefault(first, len(numbers)), numbers.setdefault(second, len(numbers)))
            for first, second, _ in timeline.relations
        ]
    )


def _features(timeline: Timeline) -> Iterator[list[str]]:
    """Each pair's features: of each event and of both, with TimeML's tense, aspect and class."""
    document = timeline.document
    for first, second, _ in timeline.relations:
        one, other = document.instances[first], document.instances[second]
        own, others = _described(one, document), _described(other, document)
        place = f"{np.clip(other.sentence - one.sentence, -2, 2)} {one.word < other.word}"
        start, end = sorted((one.word, other.word))
        between = [word.lower() for word in document.words[start + 1 : end]]
        connective = next((word for word in reversed(between) if word in _CONNECTIVES), "")
        yield [
            place,
            *own,
            *others,
            *(f"{a} {b}" for a, b in zip(own[:5], others[:5], strict=True)),
            f"{place} {own[1]} {others[1]}",
            f"{place} {own[2]} {others[2]}",
            f"{place} {connective}",
            f"{place} {len(between).bit_length()}",
        ]


def _described(event: Event, document: Document) -> list[str]:
    tense, aspect, kind, polarity = (
        event.attributes.get(key, "") for key in ("tense", "aspect", "class", "polarity")
    )
    before = [word.lower() for word in document.words[max(0, event.word - 5) : event.word]]
    return [
        event.text.lower(),
        f"{tense} {aspect}",
        kind,
        " ".join(word for word in before[-3:] if word in _MODALS),
        f"{tense} {kind}",
        polarity,
        " ".join(word for word in before if word in _CONNECTIVES),
        " ".join(before[-1:]),
        " ".join(document.words[event.word + 1 : event.word + 2]).lower(),
    ]
