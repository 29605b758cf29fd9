"""Span precision, recall and F1 as conlleval computes them: exact borders and label, micro."""

from collections.abc import Iterable, Sequence

from ls_partial_al._data.sentence import (
    Extent,
    Sentence,
    Span,
    cannot_nest,
    inner_spans,
    lies_in,
    overlap,
)
from ls_partial_al._tasks.measures import Tally, ink

_Mention = tuple[str, Extent]


def tally_spans(gold: Iterable[Sentence], predicted: Iterable[Sentence], nested: bool) -> Tally:
    """Counts both sides' spans, less those that unknown gold can neither confirm nor refute."""
    tally = Tally()
    for truth, guess in zip(gold, predicted, strict=True):
        tally.add(*_scored(truth, guess, nested))
    return tally


def nesting_scores(
    gold: Sequence[Sentence], predicted: Sequence[Sentence], nested: bool
) -> dict[str, dict[str, float]]:
    """With nested mentions, the measures of those that lie inside another, as `inner`.

    A right mention counts as inner if it is so in gold, and a wrong one if it is so as predicted.
    """
    if not nested:
        return {}
    tally = Tally()
    for truth, guess in zip(gold, predicted, strict=True):
        wanted, found = _scored(truth, guess, nested)
        inner, found_inner = (_mentions(s, inner_spans(s.spans or ())) for s in (truth, guess))
        tally.add(wanted & inner, found & (inner | found_inner - wanted))
    return {"inner": tally.overall()}


def _scored(truth: Sentence, guess: Sentence, nested: bool) -> tuple[set[_Mention], set[_Mention]]:
    """A sentence's gold mentions, and the predicted ones that gold can judge."""
    if truth.spans is None:
        return set(), set()
    unknown = [truth.tokens[n] for n in truth.unknown_tokens]
    vague = [span for span in truth.spans if span.open_start or span.open_end]
    undecided = [ink(truth, extent) for extent in (*unknown, *(span.extent for span in vague))]
    unasked = [ink(truth, span.extent) for span in truth.spans if nested and span.open_inside]
    wanted = _mentions(truth, (span for span in truth.spans if span not in vague))
    clash = cannot_nest if nested else overlap
    found = {
        (label, place)
        for label, place in _mentions(guess, guess.spans or ())
        if truth.labels_seen is None or label in truth.labels_seen
        if any(clash(place, true) for _, true in wanted)
        or not (
            any(overlap(place, e) for e in undecided) or any(lies_in(place, e) for e in unasked)
        )
    }
    return wanted, found


def _mentions(sentence: Sentence, spans: Iterable[Span]) -> set[_Mention]:
    return {(span.label, ink(sentence, span.extent)) for span in spans}
