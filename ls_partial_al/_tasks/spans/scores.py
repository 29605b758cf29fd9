"""Span precision, recall and F1 as conlleval computes them: exact borders and label, micro."""

from collections.abc import Iterable

from ls_partial_al._data.sentence import Sentence, overlap
from ls_partial_al._tasks.measures import Tally, ink


def tally_spans(gold: Iterable[Sentence], predicted: Iterable[Sentence]) -> Tally:
    """Counts both sides' spans, less those that unknown gold can neither confirm nor refute."""
    tally = Tally()
    for truth, guess in zip(gold, predicted, strict=True):
        if truth.spans is None:
            continue
        unknown = [truth.tokens[n] for n in truth.unknown_tokens]
        vague = [span for span in truth.spans if span.open_start or span.open_end]
        undecided = [ink(truth, extent) for extent in (*unknown, *(span.extent for span in vague))]
        wanted = {(s.label, ink(truth, s.extent)) for s in truth.spans if s not in vague}
        found = {
            (span.label, place)
            for span in guess.spans or ()
            if truth.labels_seen is None or span.label in truth.labels_seen
            for place in [ink(guess, span.extent)]
            if any(overlap(place, true) for _, true in wanted)
            or not any(overlap(place, extent) for extent in undecided)
        }
        tally.add(wanted, found)
    return tally
