"""Spans as a chain of BIO tags. A part is one token's tag."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from ls_partial_al._data.request import Candidate, Question
from ls_partial_al._data.sentence import Extent, Sentence, Span, outermost, overlap
from ls_partial_al._tasks.base import Allowed, LabelAxes, Marginals, Prediction
from ls_partial_al._tasks.spans.base import CANDIDATES, OUTSIDE, MentionFinder, completed

if TYPE_CHECKING:
    from torch import nn


class SpanStage(MentionFinder):
    """Tags each token. Tag 0 is O; then each label has its B and, one higher, its I."""

    needs_lengths_only = True

    def __init__(self, labels: Sequence[str]) -> None:
        super().__init__(labels)
        self.begin = {label: 2 * n + 1 for n, label in enumerate(labels)}
        self._tags = 2 * len(labels) + 1

    def grammar(self) -> tuple[Allowed, Allowed]:
        """The tags that can start a sentence, and [from, to] those that can follow another."""
        can_start = np.ones(self._tags, dtype=bool)
        can_start[2::2] = False
        can_follow = np.tile(can_start, (self._tags, 1))
        for begin in self.begin.values():
            can_follow[begin : begin + 2, begin + 1] = True
        return can_start, can_follow

    def head(self, width: int) -> "nn.Module":
        """Makes the linear-chain CRF's layers."""
        from ls_partial_al._tasks.spans.head import CRFHead

        return CRFHead(width, *self.grammar())

    def label_axes(self) -> LabelAxes:
        """The head's weights that go by tag."""
        tags = ["O", *((place, label) for label in self.labels for place in "BI")]
        return {
            "emit.1.weight": {0: tags},
            "emit.1.bias": {0: tags},
            "transitions": {0: tags, 1: tags},
        }

    def allowed(self, decoded: Sentence, known: Sentence) -> Allowed:
        """The tags that agree with the labels in `known`, [token, tag]."""
        allowed = np.ones((len(known.tokens), self._tags), dtype=bool)
        if known.spans is None:
            return allowed
        outside = [n for n in range(len(known.tokens)) if n not in known.unknown_tokens]
        for label, begin in self.begin.items():
            # "Not an entity" says nothing of a label that was not on offer.
            if known.labels_seen is None or label in known.labels_seen:
                allowed[outside, begin : begin + 2] = False

        spans = self._learnable(known.spans)
        # The other spans cannot be tagged, but their tokens are not O either.
        for span in set(known.spans) - set(spans):
            allowed[known.tokens_in(span.extent)] = True
        for span in spans:
            tokens, begin = known.tokens_in(span.extent), self.begin[span.label]
            allowed[tokens] = False
            allowed[tokens[0], begin] = True
            allowed[tokens[0 if span.open_start else 1 :], begin + 1] = True
        for span in spans:
            after = known.tokens_in(span.extent).stop
            if not span.open_end and after < len(known.tokens):
                allowed[after, self.begin[span.label] + 1] = False
        return allowed

    def require_mention(self, allowed: Allowed, known: Sentence, extent: Extent) -> None:
        """Bars O on the unknown tokens there."""
        allowed[sorted(known.unknown_tokens.intersection(known.tokens_in(extent))), OUTSIDE] = False

    def parts_of(self, sentence: Sentence, extent: Extent) -> Sequence[int]:
        """The tokens of this text."""
        return sentence.tokens_in(extent)

    def fill(self, sentence: Sentence, values: Sequence[int], marginals: Marginals) -> Sentence:
        """Adds the spans of the decoded tags, marked as the model's, and closes open ones."""
        given = sentence.spans or ()
        by_place = {(span.extent, span.label): span for span in given}
        flat = self._learnable(given)
        spans = [span for span in given if span not in flat]
        for tokens, label in self._mentions(values):
            extent = sentence.extent_of(tokens)
            if known := by_place.get((extent, label)):
                if known in flat:
                    spans.append(replace(known, open_start=False, open_end=False))
                continue
            if any(overlap(s.extent, extent) for s in given if s.label not in self.begin):
                continue
            confidence = round(float(min(marginals[n, values[n]] for n in tokens)), 4)
            # An open span that ran on keeps its id, which links may point to.
            span_id = next((span.id for span in flat if overlap(span.extent, extent)), None)
            spans.append(Span(*extent, label, "model", confidence, span_id))
        return completed(sentence, spans, [tag == OUTSIDE for tag in values])

    def refutes(self, answer: Sentence, question: Question) -> bool | None:
        """Whether the mentions on the question's words are others than its guess."""
        extent, guess = question.extents[0], question.guess
        if answer.spans is None or not answer.unknown_tokens.isdisjoint(answer.tokens_in(extent)):
            return None
        there = [item for item in self.items(answer).items() if overlap(item[0][0], extent)]
        return (question.extents, guess) not in there if guess and guess.label else bool(there)

    def units(self, prediction: Prediction) -> NDArray[np.intp]:
        """The tokens that, supposing they are in a mention, are likelier to begin it."""
        marginals = prediction.marginals[self.name]
        begins = marginals[:, 1::2].sum(1) >= marginals[:, 2::2].sum(1)
        return np.flatnonzero(begins)

    def question(self, prediction: Prediction, part: int, whole_unit: bool) -> Question:
        """Asks about a token, or about the mention that it is likeliest to be in."""
        sentence, marginals = prediction.sentence, prediction.marginals[self.name]
        extent = sentence.tokens[part]
        likeliest = (
            sentence.extent_of(_likeliest_mention(marginals, part)) if whole_unit else extent
        )
        # A guess that holds the token, or that may run on into it, is the likelier whole.
        guesses = (
            s for e in (extent, likeliest) for s in sentence.spans or () if overlap(s.extent, e)
        )
        guess = next(guesses, None)
        if whole_unit:
            extent = guess.extent if guess else likeliest
        by_tag = marginals[sentence.tokens_in(extent)].sum(0)
        ranked = np.argsort(-(by_tag[1::2] + by_tag[2::2]), kind="stable")[:CANDIDATES]
        candidates = tuple(Candidate(self.labels[label]) for label in ranked)
        question = Question(self.name, (extent,), candidates=candidates)
        # A piece of a longer guess is not guessed to be a mention.
        if guess and guess.extent != extent:
            return question
        return replace(question, guess=Candidate(guess.label if guess else None))

    def _learnable(self, spans: Sequence[Span]) -> list[Span]:
        return outermost(span for span in spans if span.label in self.begin)

    def _mentions(self, tags: Sequence[int]) -> Iterator[tuple[range, str]]:
        for first, tag in enumerate(tags):
            if tag % 2:
                stop = first + 1
                while stop < len(tags) and tags[stop] == tag + 1:
                    stop += 1
                yield range(first, stop), self.labels[tag // 2]


def _likeliest_mention(marginals: Marginals, token: int) -> range:
    """Supposing that the token is in a mention, grow it while going on is likelier than not."""
    inside = marginals[:, 2::2]
    within = marginals[:, 1::2] + inside
    label = within[token].argmax()
    first = last = token
    while first > 0 and inside[first, label] > within[first, label] / 2:
        first -= 1
    while last + 1 < len(marginals) and inside[last + 1, label] > within[last, label] / 2:
        last += 1
    return range(first, last + 1)
