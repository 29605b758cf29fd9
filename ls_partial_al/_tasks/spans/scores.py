"""Span precision, recall and F1 as conlleval computes them: exact borders and label, micro."""

from collections.abc import Iterable

from ls_partial_al._data.sentence import Extent, Sentence, overlap
from ls_partial_al._tasks.measures import Tally, ink


def tally_spans(gold: Iterable[Sentence], predicted: Iterable[Sentence]) -> Tally:
    tally = Tally()
    for truth, guess in zip(gold, predicted, strict=True):
        tally.add(*_comparable(truth, guess))
    return tally


_Keys = set[tuple[str, Extent]]


def _comparable(truth: Sentence, guess: Sentence) -> tuple[_Keys, _Keys]:
    """Both sides' spans, less those that unknown gold can neither confirm nor refute."""
    if truth.spans is None:
        return set(), set()
    unknown = [truth.tokens[n] for n in truth.unknown_tokens]
    vague = [span for span in truth.spans if span.open_start or span.open_end]
    undecided = [ink(truth, extent) for extent in (*unknown, *(span.extent for span in vague))]
    true_spans = {(s.label, ink(truth, s.extent)) for s in truth.spans if s not in vague}
    guessed_spans = {
        (span.label, ink(guess, span.extent))
        for span in guess.spans or ()
        if truth.labels_seen is None or span.label in truth.labels_seen
    }
    return true_spans, {
        (label, place)
        for label, place in guessed_spans
        if any(overlap(place, true) for _, true in true_spans)
        or not any(overlap(place, extent) for extent in undecided)
    }
