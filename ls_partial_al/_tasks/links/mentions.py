"""One kind of mention as a stage. Entities and triggers may overlap each other."""

from collections.abc import Sequence
from dataclasses import replace

from ls_partial_al._config.settings import TRIGGER
from ls_partial_al._data.request import Question
from ls_partial_al._data.sentence import Sentence, Span, in_text_order
from ls_partial_al._tasks.base import Allowed, Items, Marginals, Prediction
from ls_partial_al._tasks.links.graph import Edge, edges_of, repaired, with_edges
from ls_partial_al._tasks.links.rules import Kind
from ls_partial_al._tasks.spans.base import MentionFinder
from ls_partial_al._tasks.spans.nested_stage import NestedStage
from ls_partial_al._tasks.spans.stage import SpanStage
from ls_partial_al._tasks.spans.task import covered, known_tokens

STAGE_OF: dict[Kind, str] = {"entity": "entities", "trigger": "triggers"}


def layer(sentence: Sentence, kind: Kind) -> Sentence:
    """The sentence as the span task would see it, with one kind of mention only."""
    if sentence.spans is None:
        return sentence.unlabelled()
    seen = sentence.labels_seen
    if seen is not None and kind == "trigger":
        seen = tuple(label.removeprefix(TRIGGER) for label in seen if label.startswith(TRIGGER))
    return replace(
        sentence.unlabelled(),
        spans=tuple(
            span
            for span in sentence.spans
            if span.kind == kind and not sentence.is_unconfirmed(span)
        ),
        unknown_tokens=sentence.unknown_tokens,
        labels_seen=seen,
    )


class OneKind(MentionFinder):
    """A mixin that limits the stage after it to one kind of mention: entities, or triggers."""

    def __init__(self, kind: Kind, labels: Sequence[str], is_last: bool) -> None:
        super().__init__(labels)
        self.name, self._kind, self._is_last = STAGE_OF[kind], kind, is_last

    def allowed(self, decoded: Sentence, known: Sentence) -> Allowed:
        """The values that agree with the answers on this kind of mention."""
        allowed = super().allowed(decoded, layer(known, self._kind))  # type: ignore[safe-super]
        # Whoever links a guess says that something is there, if not what.
        linked = {end for link in known.links or () for end in (link.from_id, link.to_id)}
        for span in known.spans or ():
            if span.id in linked and span.kind == self._kind and known.is_unconfirmed(span):
                self.require_mention(allowed, known, span.extent)
        return allowed

    def fill(self, sentence: Sentence, values: Sequence[int], marginals: Marginals) -> Sentence:
        """Adds the decoded mentions, and moves links to an end whose borders have changed."""
        own = super().fill(layer(sentence, self._kind), values, marginals).spans or ()  # type: ignore[safe-super]
        spans = [replace(span, kind=self._kind) for span in own]
        spans += [span for span in sentence.spans or () if span.kind != self._kind]
        unknown = frozenset(range(len(sentence.tokens))) - known_tokens(sentence)
        filled = replace(sentence, spans=in_text_order(spans), unknown_tokens=unknown)
        # A token stays unknown until every kind of mention has had its turn.
        if self._is_last:
            guessed = (unknown | sentence.model_tokens) - covered(sentence, spans)
            filled = replace(filled, unknown_tokens=frozenset(), model_tokens=guessed)
        if set(spans) == set(sentence.spans or ()):
            return filled

        def now(end: Span) -> Span:
            """An open or unconfirmed end may have got other borders, and its links follow."""
            return end if end in spans else repaired(end, spans, sentence) or end

        # What was said of "all the other pairs" was not said of the new mentions.
        edges = edges_of(sentence)
        return with_edges(
            filled, (Edge(now(e.source), now(e.target), e.link) if e.link else e for e in edges)
        )

    def items(self, sentence: Sentence) -> Items:
        """The mentions of this kind."""
        own = tuple(span for span in sentence.spans or () if span.kind == self._kind)
        return super().items(replace(sentence, spans=own))

    def question(self, prediction: Prediction, part: int, whole_unit: bool) -> Question:
        """A question on a token, or on the mention of this kind around it."""
        own = replace(prediction, sentence=layer(prediction.sentence, self._kind))
        return super().question(own, part, whole_unit)  # type: ignore[safe-super]


class MentionStage(OneKind, SpanStage):
    """One kind of mention as a chain of tags."""


class NestedMentionStage(OneKind, NestedStage):
    """One kind of mention as spans that may nest."""
