"""Spans that may nest but not cross. A part is one span, and its value a label or none."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from ls_partial_al._data.request import Candidate, Question
from ls_partial_al._data.sentence import (
    Extent,
    Sentence,
    Span,
    cannot_nest,
    cross,
    without_crossing,
)
from ls_partial_al._structures.span_table import first_spans, span_table, tokens_with
from ls_partial_al._tasks.base import Allowed, LabelAxes, Marginals, PerPart, Prediction
from ls_partial_al._tasks.spans.base import CANDIDATES, OUTSIDE, MentionFinder, completed

if TYPE_CHECKING:
    from torch import nn

# The most tokens in a mention that is learnt and found. A stored head has a weight for each.
MAX_WIDTH = 32


class NestedStage(MentionFinder):
    """Gives each span of up to `MAX_WIDTH` tokens a label, or none."""

    is_quadratic = True

    def head(self, width: int) -> "nn.Module":
        """Makes the span scorer."""
        from ls_partial_al._tasks.spans.nested_head import NestedHead

        return NestedHead(width, len(self.labels), MAX_WIDTH)

    def label_axes(self) -> LabelAxes:
        """The head's weights that go by label."""
        names = (f"{n}.{w}" for n in ("first", "last", "inside") for w in ("weight", "bias"))
        first_axis = {name: {0: self.labels} for name in names}
        return first_axis | {name: {1: self.labels} for name in ("widths", "biaffine.weight")}

    def allowed(self, decoded: Sentence, known: Sentence) -> Allowed:
        """The values that agree with the labels in `known`, [span, value]."""
        starts, stops = span_table(len(known.tokens), MAX_WIDTH)
        allowed = np.ones((len(starts), len(self.labels) + 1), dtype=bool)
        if known.spans is None:
            return allowed
        # "No mention" says nothing of a label that was not on offer.
        seen = known.labels_seen
        is_seen = [False, *(seen is None or label in seen for label in self.labels)]
        allowed[ruled_out(known, starts, stops)[:, None] & np.array(is_seen)] = False
        for span in without_crossing(known.spans):
            is_open = _is_open(known, span)
            if not is_open:
                allowed[_crossing(known.tokens_in(span.extent), starts, stops), 1:] = False
            for part in self.parts_of(known, span.extent):
                allowed[part] = span.label not in self.labels
                if span.label in self.labels:
                    allowed[part, self.labels.index(span.label) + 1] = True
                    allowed[part, OUTSIDE] = is_open
        return allowed

    def require_mention(self, allowed: Allowed, known: Sentence, extent: Extent) -> None:
        """Bars the value of no mention there, unless an answer has barred the labels."""
        for part in self.parts_of(known, extent):
            if allowed[part, 1:].any():
                table = span_table(len(known.tokens), MAX_WIDTH)
                allowed[_crossing(known.tokens_in(extent), *table), 1:] = False
                allowed[part, OUTSIDE] = False

    def parts_of(self, sentence: Sentence, extent: Extent) -> Sequence[int]:
        """The one span on this text, or none if it is too wide."""
        tokens = sentence.tokens_in(extent)
        if not 0 < len(tokens) <= MAX_WIDTH:
            return []
        return [int(first_spans(tokens[-1], MAX_WIDTH)[-1]) + len(tokens) - 1]

    def extent_of(self, sentence: Sentence, part: int) -> Extent:
        """The text of a span."""
        stop = tokens_with(part + 1, MAX_WIDTH)
        width = part + 1 - int(first_spans(stop - 1, MAX_WIDTH)[-1])
        return sentence.extent_of(range(stop - width, stop))

    def fill(self, sentence: Sentence, values: Sequence[int], marginals: Marginals) -> Sentence:
        """Adds the decoded spans, marked as the model's, and closes open ones."""
        found = []
        for part in np.flatnonzero(values).tolist():
            label = self.labels[values[part] - 1]
            confidence = round(float(marginals[part, values[part]]), 4)
            found.append(Span(*self.extent_of(sentence, part), label, "model", confidence))
        given = [_closed(sentence, span, found) for span in sentence.spans or ()]
        spans = given + [
            span for span in found if not any(cannot_nest(span.extent, g.extent) for g in given)
        ]
        outside = replace(sentence, spans=tuple(spans)).tokens_outside_spans()
        return completed(sentence, spans, [n in outside for n in range(len(sentence.tokens))])

    def refutes(self, answer: Sentence, question: Question) -> bool | None:
        """Whether the question's very span has another label than its guess, or none."""
        guess = question.guess or Candidate(None)
        if said := self.items(answer).get(question.extents):
            return said != guess
        tokens = answer.tokens_in(question.extents[0])
        if answer.spans is None or not ruled_out(
            answer, *np.array([[tokens.start], [tokens.stop]])
        ):
            return None
        return guess.label is not None

    def units(self, prediction: Prediction) -> NDArray[np.intp]:
        """The spans that end at one token, since they are mostly one mention's alternatives."""
        return first_spans(len(prediction.sentence.tokens), MAX_WIDTH)[:-1]

    def unit_extents(self, prediction: Prediction, units: Sequence[int]) -> list[Extent]:
        """The least certain span of each."""
        parts = self.deciding_parts(1 - prediction.marginals[self.name].max(1))
        return [self.extent_of(prediction.sentence, int(parts[unit])) for unit in units]

    def deciding_parts(self, uncertainties: PerPart) -> NDArray[np.intp]:
        """Of the spans that end at each token, the least certain. The others are mostly absurd."""
        tokens = tokens_with(len(uncertainties), MAX_WIDTH)
        by_stop = np.lexsort((-uncertainties, span_table(tokens, MAX_WIDTH)[1]))
        return np.asarray(by_stop[first_spans(tokens, MAX_WIDTH)[:-1]])

    def pooled(self, decoded: Sentence, uncertainties: PerPart) -> float:
        """The mean over tokens of the most uncertain span that ends there."""
        firsts = first_spans(len(decoded.tokens), MAX_WIDTH)[:-1]
        return float(np.maximum.reduceat(uncertainties, firsts).mean())

    def question(self, prediction: Prediction, part: int, whole_unit: bool) -> Question:
        """Asks about a span or, if it crosses a guess, about that guess."""
        sentence, marginals = prediction.sentence, prediction.marginals[self.name]
        extent = self.extent_of(sentence, part)
        if rivals := [span.extent for span in sentence.spans or () if cross(span.extent, extent)]:
            extent = rivals[0]
        own = marginals[[part, *self.parts_of(sentence, extent)], 1:].sum(0)
        ranked = np.argsort(-own, kind="stable")[:CANDIDATES]
        return Question(
            self.name,
            (extent,),
            candidates=tuple(Candidate(self.labels[label]) for label in ranked),
            guess=self.items(sentence).get((extent,), Candidate(None)),
        )


def nested_caveats(sentence: Sentence) -> dict[str, int]:
    """The mentions that a model of nested ones cannot learn, as `Task.caveats` gives them."""
    spans = sentence.spans or ()
    by_kind = ([span for span in spans if span.kind == kind] for kind in ("entity", "trigger"))
    return {
        "have mentions that cross, or share all their words. All are kept; training uses the "
        "longer or the first": len(spans) - sum(len(without_crossing(own)) for own in by_kind),
        f"have mentions of more than {MAX_WIDTH} tokens, {{}} in all. They are kept, but the "
        "model finds only those inside them": sum(
            len(sentence.tokens_in(span.extent)) > MAX_WIDTH for span in spans
        ),
    }


def ruled_out(
    answer: Sentence, starts: NDArray[np.intp], stops: NDArray[np.intp]
) -> NDArray[np.bool_]:
    """For each span of tokens, whether the answer would have it, if it were a mention.

    A mention says nothing of one around it that reaches unknown tokens, nor of an open inside.
    """

    def holds_any(tokens: Iterable[int]) -> NDArray[np.bool_]:
        before = np.bincount([n + 1 for n in tokens], minlength=len(answer.tokens) + 1).cumsum()
        return np.asarray(before[stops] > before[starts])

    spans = answer.spans or ()
    vague = (n for s in spans if _is_open(answer, s) for n in answer.tokens_in(s.extent))
    is_out = ~holds_any([*answer.unknown_tokens, *vague])
    # The wider first, so that the narrowest mention around a span has the last word.
    for span in sorted(spans, key=lambda span: span.start - span.end):
        if not _is_open(answer, span):
            tokens = answer.tokens_in(span.extent)
            is_out[(tokens.start <= starts) & (stops <= tokens.stop)] = not span.open_inside
            is_out |= _crossing(tokens, starts, stops)
    return is_out | holds_any(answer.tokens_outside_spans() - answer.unknown_tokens)


def _crossing(
    tokens: range, starts: NDArray[np.intp], stops: NDArray[np.intp]
) -> NDArray[np.bool_]:
    from_left = (starts < tokens.start) & (tokens.start < stops) & (stops < tokens.stop)
    return from_left | (tokens.start < starts) & (starts < tokens.stop) & (tokens.stop < stops)


def _is_open(answer: Sentence, span: Span) -> bool:
    """Whether the span has an open side, with an unknown token to run on into."""
    if not (span.open_start or span.open_end):
        return False
    tokens, unknown = answer.tokens_in(span.extent), answer.unknown_tokens
    return (span.open_start and tokens.start - 1 in unknown) or (
        span.open_end and tokens.stop in unknown
    )


def _closed(answer: Sentence, span: Span, found: Sequence[Span]) -> Span:
    """The span with closed sides. If it was open, as the narrowest found one that it is part of."""
    wholes = [whole for whole in found if _is_open(answer, span) and span.is_piece_of(whole)]
    whole = min(wholes, key=lambda whole: whole.end - whole.start, default=span)
    if whole.extent == span.extent:
        return replace(span, open_start=False, open_end=False)
    # It keeps its id, which links may point to.
    return replace(whole, id=span.id)
