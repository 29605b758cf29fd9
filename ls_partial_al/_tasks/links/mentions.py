"""One kind of mention as a chain of tags. Entities and triggers may overlap each other."""

from collections.abc import Sequence
from dataclasses import replace

from ls_partial_al._records.request import Question
from ls_partial_al._records.sentence import Sentence
from ls_partial_al._settings import TRIGGER
from ls_partial_al._tasks.base import Allowed, Marginals, Prediction
from ls_partial_al._tasks.links.graph import edges_of, in_text_order, is_unconfirmed, with_edges
from ls_partial_al._tasks.links.rules import Kind
from ls_partial_al._tasks.spans.stage import SpanStage
from ls_partial_al._tasks.spans.task import covered

STAGE_OF: dict[Kind, str] = {"entity": "entities", "trigger": "triggers"}


def layer(sentence: Sentence, kind: Kind) -> Sentence:
    """The sentence as the span task would see it, with one kind of mention only."""
    if sentence.spans is None:
        return sentence.unlabelled()
    # A guess that a person has linked is as good as confirmed. One with "no link" is not.
    linked = {end for link in sentence.links or () for end in (link.from_id, link.to_id)}
    seen = sentence.labels_seen
    if seen is not None and kind == "trigger":
        seen = tuple(label.removeprefix(TRIGGER) for label in seen if label.startswith(TRIGGER))
    return replace(
        sentence.unlabelled(),
        spans=tuple(
            span
            for span in sentence.spans
            if span.kind == kind and (span.id in linked or not is_unconfirmed(span, sentence))
        ),
        unknown_tokens=sentence.unknown_tokens,
        labels_seen=seen,
    )


class MentionStage(SpanStage):
    def __init__(self, kind: Kind, labels: Sequence[str], is_last: bool) -> None:
        super().__init__(labels)
        self.name, self._kind, self._is_last = STAGE_OF[kind], kind, is_last

    def allowed(self, frame: Sentence, known: Sentence) -> Allowed:
        return super().allowed(frame, layer(known, self._kind))

    def fill(self, sentence: Sentence, values: Sequence[int], marginals: Marginals) -> Sentence:
        own = super().fill(layer(sentence, self._kind), values, marginals).spans or ()
        spans = [replace(span, kind=self._kind) for span in own]
        spans += [span for span in sentence.spans or () if span.kind != self._kind]
        unknown = sentence.unknown_tokens
        if sentence.spans is None:
            unknown = frozenset(range(len(sentence.tokens)))
        filled = replace(sentence, spans=in_text_order(spans), unknown_tokens=unknown)
        # A token stays unknown until every kind of mention has had its turn.
        if self._is_last:
            guessed = (unknown | sentence.model_tokens) - covered(sentence, spans)
            filled = replace(filled, unknown_tokens=frozenset(), model_tokens=guessed)
        if set(spans) == set(sentence.spans or ()):
            return filled
        # What was said of "all the other pairs" was not said of the new mentions.
        return with_edges(filled, edges_of(sentence))

    def question(self, prediction: Prediction, part: int, whole_unit: bool) -> Question:
        own = replace(prediction, sentence=layer(prediction.sentence, self._kind))
        return super().question(own, part, whole_unit)
