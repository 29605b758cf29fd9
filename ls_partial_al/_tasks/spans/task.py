"""The `ner` task: one stage of spans, flat or nested."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

from ls_partial_al._config.settings import Schema
from ls_partial_al._data.request import Question, Request
from ls_partial_al._data.sentence import (
    Extent,
    Sentence,
    Span,
    cannot_nest,
    in_text_order,
    lies_in,
    outermost,
    overlap,
)
from ls_partial_al._tasks.base import Cost, PassOn, Task, full_label
from ls_partial_al._tasks.spans.nested_stage import NestedStage, nested_caveats
from ls_partial_al._tasks.spans.repeats import NestedRepeats, Repeats
from ls_partial_al._tasks.spans.scores import nesting_scores, tally_spans
from ls_partial_al._tasks.spans.stage import SpanStage

# The first paper charges a full annotation only for the words that could be a name.
_NAME_LIKE_TAGS = ("PROPN", "ADJ", "NNP", "JJ")


class SpanTask(Task):
    """Named entities, or any other spans."""

    def __init__(self, schema: Schema) -> None:
        self.schema = schema
        self._stage = NestedStage(schema.labels) if schema.nested else SpanStage(schema.labels)

    @property
    def stages(self) -> list[NestedStage | SpanStage]:
        return [self._stage]

    def label_counts(self, sentences: Iterable[Sentence]) -> Counter[str]:
        return Counter(span.label for sentence in sentences for span in sentence.spans or ())

    def caveats(self, sentence: Sentence) -> dict[str, int]:
        spans = sentence.spans or ()
        flat = {
            "have spans that overlap. All are kept; training uses the outer one": (
                len(spans) - len(outermost(spans))
            )
        }
        return (nested_caveats(sentence) if self.schema.nested else flat) | {
            "have labels whose source is `model`. Those are taken as unknown": (
                len(sentence.model_tokens) + sum(span.source == "model" for span in spans)
            ),
            "have a label that is not among the labels. It is kept, but not learnt": sum(
                span.label not in self.schema.labels and span.source == "human" for span in spans
            ),
            "have links or a tree. Those are kept for the export, but not learnt": bool(
                sentence.links or sentence.heads
            ),
        }

    def answers_only(self, sentence: Sentence) -> Sentence:
        if sentence.spans is None:
            return sentence.unlabelled()
        human = [span for span in sentence.spans if span.source == "human"]
        if self.schema.nested:
            guesses = [span for span in sentence.spans if span.source == "model"]
            human = [
                with_open_inside(span, [g.extent for g in guesses if g.kind == span.kind])
                for span in human
            ]
        guessed = covered(sentence, sentence.spans) - covered(sentence, human)
        known = known_tokens(sentence) - guessed - sentence.model_tokens
        return partly_known(sentence, human, known)

    def merge(self, older: Sentence, newer: Sentence) -> tuple[Sentence, bool]:
        older, newer = older.sharing_tokens(newer.tokens), newer.sharing_tokens(older.tokens)
        if older.spans is None or newer.spans is None:
            return (newer if older.spans is None else older), False

        new_spans = {(span.extent, span.label) for span in newer.spans}
        old_spans = {(span.extent, span.label) for span in older.spans}
        new_known, old_known = known_tokens(newer), known_tokens(older)
        kept, overruled, clash = [], [], False
        for span in older.spans:
            if (span.extent, span.label) in new_spans:
                continue
            if _speaks_against(newer, new_known, span):
                overruled.append(span)
                clash |= not any(map(span.is_piece_of, newer.spans))
            else:
                kept.append(span)
        clash |= any(
            (span.extent, span.label) not in old_spans
            and _speaks_against(older, old_known - covered(older, overruled + kept), span)
            for span in newer.spans
        )
        known = new_known | (old_known - covered(older, overruled))
        # Where an older O survives, so does its ignorance of the labels added since.
        old_outside = old_known - covered(older, older.spans) - new_known
        seen = [s.labels_seen for s in (newer, older)[: 2 if old_outside else 1] if s.labels_seen]
        added = [span for span in newer.spans if not any(map(span.is_piece_of, kept))]
        # An inside that the newer answer leaves open is still known from the older.
        closed = {span.extent for span in older.spans if not span.open_inside}
        added = [replace(s, open_inside=False) if s.extent in closed else s for s in added]
        merged = partly_known(newer, [*added, *_without_taken_ids(kept, added)], known)
        return replace(merged, labels_seen=min(seen, key=len, default=None)), clash

    def changes(self, earlier: Sentence, later: Sentence) -> Sentence:
        earlier, later = earlier.sharing_tokens(later.tokens), later.sharing_tokens(earlier.tokens)
        old, new = (
            {(s.extent, full_label(s), s.open_inside) for s in v.spans or ()}
            for v in (earlier, later)
        )
        changed = {n for extent, _, _ in old ^ new for n in later.tokens_in(extent)}
        changed |= known_tokens(later) - known_tokens(earlier)
        spans: list[Span] = []
        # A known token tells of every span on it, and so of their other tokens.
        while more := [
            span
            for span in later.spans or ()
            if span not in spans and not changed.isdisjoint(later.tokens_in(span.extent))
        ]:
            spans += more
            changed |= covered(later, more)
        return partly_known(later, spans, changed & known_tokens(later))

    def pass_on(self, answers: Sequence[Sentence]) -> PassOn:
        if isinstance(self._stage, NestedStage):
            return NestedRepeats(self._stage, answers)
        return Repeats(self._stage, answers)

    def prefills(self, completed: Sentence, questions: Sequence[Question]) -> Sentence:
        asked = [extent for question in questions for extent in question.extents]
        guesses = beside(completed.spans or (), asked, self.schema.nested)
        return partly_known(completed, guesses, covered(completed, guesses))

    def score(self, gold: Sequence[Sentence], predicted: Sequence[Sentence]) -> dict[str, Any]:
        tally = tally_spans(gold, predicted, self.schema.nested)
        return tally.headline() | nesting_scores(gold, predicted, self.schema.nested)

    def reveal(self, gold: Sentence, request: Request) -> tuple[Sentence, Cost]:
        spans = gold.spans or ()
        if request.in_full:
            return gold, Cost(_full_cost(gold), len(gold.tokens))
        asked = {n for question in request.asked for n in gold.tokens_in(question.extents[0])}
        if self.schema.nested:
            asked = with_whole_mentions(gold, asked, request.sentence.spans or ())
        touched = [span for span in spans if not asked.isdisjoint(gold.tokens_in(span.extent))]
        answered = asked | covered(gold, touched)
        answer = partly_known(gold, touched, answered & known_tokens(gold))
        return answer, Cost(len(answered), len(answered))


def _full_cost(gold: Sentence) -> int:
    if not gold.columns or not all(gold.columns):
        return len(gold.tokens)
    name_like = {n for n, row in enumerate(gold.columns) if row[0].startswith(_NAME_LIKE_TAGS)}
    return len(name_like | covered(gold, gold.spans or ()))


def covered(sentence: Sentence, spans: Iterable[Span]) -> set[int]:
    """The tokens that these spans lie on."""
    return {n for span in spans for n in sentence.tokens_in(span.extent)}


def with_whole_mentions(gold: Sentence, tokens: set[int], shown: Sequence[Span]) -> set[int]:
    """The tokens, grown by every mention that lies on one of them, in gold or among `shown`."""
    spans = (*(gold.spans or ()), *shown)
    touched = [span for span in spans if not tokens.isdisjoint(covered(gold, [span]))]
    grown = tokens | covered(gold, touched)
    return tokens if grown == tokens else with_whole_mentions(gold, grown, shown)


def beside(spans: Iterable[Span], asked: Sequence[Extent], nested: bool) -> list[Span]:
    """The spans that a screen can show beside questions on these extents."""
    clash = cannot_nest if nested else overlap
    return [span for span in spans if not any(clash(span.extent, extent) for extent in asked)]


def with_open_inside(span: Span, undecided: Iterable[Extent]) -> Span:
    """The span, with its inside open if one of these extents lies in it."""
    is_open = any(lies_in(extent, span.extent) for extent in undecided)
    return replace(span, open_inside=True) if is_open else span


def known_tokens(sentence: Sentence) -> set[int]:
    """The tokens that an answer covers: it has every mention on them."""
    if sentence.spans is None:
        return set()
    return set(range(len(sentence.tokens))) - sentence.unknown_tokens


def partly_known(sentence: Sentence, spans: Sequence[Span], known: set[int]) -> Sentence:
    """The sentence with only these spans, and all but the known tokens unknown."""
    if not known:
        return sentence.unlabelled()
    return replace(
        sentence.unlabelled(),
        spans=in_text_order(spans),
        unknown_tokens=frozenset(range(len(sentence.tokens))) - known,
        labels_seen=sentence.labels_seen,
    )


def _speaks_against(answer: Sentence, known: set[int], span: Span) -> bool:
    """Whether an answer that lacks the span would have had it, were it right."""
    tokens = set(answer.tokens_in(span.extent))
    names = {span.label, full_label(span)}
    if answer.labels_seen is not None and names.isdisjoint(answer.labels_seen):
        known = known & covered(answer, answer.spans or ())
    # A mention says nothing against one around it that the answer does not cover, nor against
    # one inside it if its inside is unasked.
    compatible = [
        other
        for other in answer.spans or ()
        if (lies_in(other.extent, span.extent) and not tokens <= known)
        or (lies_in(span.extent, other.extent) and other.open_inside)
    ]
    others = (other for other in answer.spans or () if other not in compatible)
    return not tokens.isdisjoint(known - (covered(answer, compatible) - covered(answer, others)))


def _without_taken_ids(spans: Iterable[Span], others: Iterable[Span]) -> list[Span]:
    taken = {span.id for span in others}
    return [replace(span, id=None) if span.id in taken else span for span in spans]
