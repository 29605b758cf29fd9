"""Span precision, recall and F1 as conlleval computes them: exact borders and label, micro."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from ls_partial_al._records.sentence import Sentence, Span, overlap


def score_spans(gold: Sequence[Sentence], predicted: Sequence[Sentence]) -> dict[str, Any]:
    wanted: Counter[str] = Counter()
    found: Counter[str] = Counter()
    right: Counter[str] = Counter()
    for truth, guess in zip(gold, predicted, strict=True):
        true_spans, guessed_spans = _comparable(truth, guess)
        wanted.update(label for _, _, label in true_spans)
        found.update(label for _, _, label in guessed_spans)
        right.update(label for _, _, label in true_spans & guessed_spans)
    overall = _measures(right.total(), found.total(), wanted.total())
    labels = {
        label: _measures(right[label], found[label], wanted[label])
        for label in sorted(wanted | found)
    }
    return {"score": overall["f1"], **overall, "labels": labels}


_Keys = set[tuple[int, int, str]]


def _comparable(truth: Sentence, guess: Sentence) -> tuple[_Keys, _Keys]:
    """Both sides' spans, less those that unknown gold can neither confirm nor refute."""
    if truth.spans is None:
        return set(), set()
    unknown = [truth.tokens[n] for n in truth.unknown_tokens]
    vague = [span for span in truth.spans if span.open_start or span.open_end]
    settled = [span for span in truth.spans if span not in vague]
    undecided = [_ink(truth, extent) for extent in (*unknown, *(span.extent for span in vague))]

    def key(sentence: Sentence, span: Span) -> tuple[int, int, str]:
        return *_ink(sentence, span.extent), span.label

    true_spans = {key(truth, span) for span in settled}
    guessed_spans = {
        key(guess, span)
        for span in guess.spans or ()
        if truth.labels_seen is None or span.label in truth.labels_seen
    }
    return true_spans, {
        span
        for span in guessed_spans
        if any(overlap(span[:2], true[:2]) for true in true_spans)
        or not any(overlap(span[:2], extent) for extent in undecided)
    }


def _ink(sentence: Sentence, extent: tuple[int, int]) -> tuple[int, int]:
    """Offsets that skip white space, which formats do not all keep."""
    start, end = (len("".join(sentence.text[:offset].split())) for offset in extent)
    return start, end


def _measures(right: int, found: int, wanted: int) -> dict[str, float]:
    return {
        "precision": 100 * right / found if found else 0.0,
        "recall": 100 * right / wanted if wanted else 0.0,
        "f1": 200 * right / (found + wanted) if right else 0.0,
        "gold": wanted,
        "predicted": found,
        "correct": right,
    }
