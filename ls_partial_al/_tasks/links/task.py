"""The `relations` and `events` tasks: mentions first, then the links between them."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import combinations
from typing import Any

from ls_partial_al._config.settings import LINK, Schema, split_labels
from ls_partial_al._data.request import Question, Request
from ls_partial_al._data.sentence import Sentence, overlap
from ls_partial_al._tasks.base import Cost, Dispute, Stage, Task, full_label, in_rows
from ls_partial_al._tasks.links.graph import (
    Edge,
    Pair,
    edges_of,
    pair_of,
    place_of,
    with_edges,
    with_ends,
)
from ls_partial_al._tasks.links.mentions import MentionStage, NestedMentionStage
from ls_partial_al._tasks.links.reveal import reveal_links
from ls_partial_al._tasks.links.rules import Rules
from ls_partial_al._tasks.links.scores import score_links
from ls_partial_al._tasks.links.stage import LinkStage
from ls_partial_al._tasks.links.unique import dispute_of
from ls_partial_al._tasks.spans.nested_stage import nested_caveats
from ls_partial_al._tasks.spans.task import SpanTask


class LinkTask(Task):
    """Relations between entities, or events: triggers with entities as their arguments."""

    def __init__(self, schema: Schema) -> None:
        self.schema = schema
        self._rules, self._spans = Rules(schema), SpanTask(schema)
        finder = NestedMentionStage if schema.nested else MentionStage
        mentions = {
            kind: finder(kind, labels, is_last=kind == self._rules.source_kind)
            for kind, labels in self._rules.types.items()
        }
        self._stages: list[Stage] = [*mentions.values(), LinkStage(self._rules, mentions)]

    @property
    def stages(self) -> list[Stage]:
        return self._stages

    def label_counts(self, sentences: Iterable[Sentence]) -> Counter[str]:
        counts: Counter[str] = Counter()
        for sentence in sentences:
            spans = [span for span in sentence.spans or () if span.kind in self._rules.types]
            spans = [span for span in spans if not sentence.is_unconfirmed(span)]
            counts.update(map(full_label, spans))
            counts.update(LINK + edge.link.label for edge in self._edges(sentence) if edge.link)
        return counts

    def schema_with(self, labels: Sequence[str]) -> Schema:
        entities, triggers, links = split_labels(labels)
        return replace(self.schema, labels=entities, trigger_labels=triggers, link_labels=links)

    def caveats(self, sentence: Sentence) -> dict[str, int]:
        rules, spans = self._rules, sentence.spans or ()
        links = [rules.turned(edge) for edge in self._edges(sentence) if edge.link]
        flat = {
            "have mentions that overlap, {} in all. All are kept with their links; the model "
            "learns to find the outer one": self._overlapping(sentence)
        }
        return (nested_caveats(sentence) if rules.nested else flat) | {
            "have a pair with several links. All are kept; training uses the first": sum(
                len(labels) > 1 for labels in self._labels(links).values()
            ),
            "have a link that the schema rules out. It is kept, but not learnt": any(
                link and link.label not in rules.permitted(source, target)
                for source, target, link in links
            ),
            "give one source a unique link twice. Those pairs are taken as unknown": bool(
                self.dispute(sentence)
            ),
            "have labels whose source is `model`. Those are taken as unknown": (
                bool(sentence.model_tokens or sentence.model_no_links)
                or any(link.source == "model" for link in sentence.links or ())
                or any(s.source == "model" and not sentence.is_unconfirmed(s) for s in spans)
            ),
            "have a mention that is Untyped, or whose type is not among the labels. It is kept, "
            "but not learnt": len(
                self.label_counts([replace(sentence, links=None)]).keys() - self.schema.all_labels
            ),
            "have labels of another task. Those are kept for the export, but not learnt; the other "
            "pairs of a complete sentence count as having no link": (
                bool(sentence.heads)
                or len(links) < len(sentence.links or ())
                or any(span.kind not in rules.types for span in spans)
            ),
        }

    def answers_only(self, sentence: Sentence) -> Sentence:
        if sentence.spans is None:
            return sentence.unlabelled()
        own = tuple(span for span in sentence.spans if span.kind in self._rules.types)
        mentions = self._spans.answers_only(replace(sentence, spans=own))
        complete = sentence.links_complete and not sentence.model_no_links
        said = replace(sentence, links_complete=complete)
        edges = [e for e in self._edges(said) if not e.link or e.link.source == "human"]
        if complete and sentence.links is not None and mentions.spans is not None:
            is_all_human = len(edges) == len(self._edges(said)) and len(mentions.spans) == len(own)
            if is_all_human:
                return with_edges(mentions, (edge for edge in edges if edge.link), complete=True)
        return with_ends(replace(mentions, labels_seen=sentence.labels_seen), edges)

    def merge(self, older: Sentence, newer: Sentence) -> tuple[Sentence, bool]:
        """Merges mentions, then links. A link moves or goes with its mention."""
        mentions, clash = self._spans.merge(*map(self._spans.answers_only, (older, newer)))
        seen = [answer.labels_seen for answer in (older, newer) if answer.labels_seen]
        mentions = replace(mentions, labels_seen=min(seen, key=len, default=None))
        # A denial about other borders than the mention now has overrules nothing.
        said = self._edges(newer)
        moved = with_ends(mentions, said)
        places = {place_of(span) for span in moved.spans or ()}
        firm = [edge for edge in said if edge.link or places >= set(edge.pair)]
        old = edges_of(with_ends(mentions, self._edges(older), older.spans or ()))
        new = edges_of(with_ends(mentions, firm))
        clash |= sum(bool(edge.link) for edge in old) < len(older.links or ())
        old_labels, new_labels = self._labels(old), self._labels(new)
        clash |= any(old_labels.get(pair, labels) != labels for pair, labels in new_labels.items())
        standing = [edge for edge in old if self._rules.turned(edge).pair not in new_labels]
        merged = with_ends(mentions, [*new, *standing, *edges_of(moved)])
        if merged.spans is None or merged.unknown_tokens:
            return merged, clash
        known = self._rules.answers(merged)
        if any(pair_of(*ends) not in known for ends in self._rules.pairs(merged)):
            return merged, clash
        return with_edges(merged, (e for e in edges_of(merged) if e.link), complete=True), clash

    def changes(self, earlier: Sentence, later: Sentence) -> Sentence:
        mentions = self._spans.changes(*map(self._spans.answers_only, (earlier, later)))
        old, new = (self._labels(self._edges(version)) for version in (earlier, later))
        changed = {pair for pair, labels in new.items() if old.get(pair) != labels}
        edges = [edge for edge in self._edges(later) if self._rules.turned(edge).pair in changed]
        return with_ends(replace(mentions, labels_seen=later.labels_seen), edges)

    def reopened(self, sentence: Sentence, questions: Sequence[Question]) -> Sentence:
        asked, edges = {question.extents for question in questions}, self._edges(sentence)
        kept = [edge for edge in edges if (edge.source.extent, edge.target.extent) not in asked]
        return with_edges(sentence, kept) if len(kept) < len(edges) else sentence

    def dispute(self, sentence: Sentence) -> Dispute | None:
        return dispute_of(self._rules, sentence, LinkStage.name)

    def prefills(self, completed: Sentence, questions: Sequence[Question]) -> Sentence:
        """Keeps every mention, asked about or not: a question on a link needs its two ends."""
        asked = {question.extents for question in questions}
        guesses = [
            edge
            for edge in self._edges(completed)
            if edge.link and (edge.source.extent, edge.target.extent) not in asked
        ]
        return with_edges(self._spans.prefills(completed, ()), guesses)

    def pages(self, questions: Sequence[Question]) -> list[Sequence[Question]]:
        first, *others = in_rows([question for question in questions if len(question.extents) > 1])
        boxes = sorted((q for q in questions if len(q.extents) == 1), key=lambda q: q.extents)
        return [[*boxes, *first], *others]

    def score(self, gold: Sequence[Sentence], predicted: Sequence[Sentence]) -> dict[str, Any]:
        return score_links(self._rules, gold, predicted)

    def reveal(self, gold: Sentence, request: Request) -> tuple[Sentence, Cost]:
        return reveal_links(self._rules, self.answers_only(gold), request)

    def _labels(self, edges: Iterable[Edge]) -> dict[Pair, set[str]]:
        labels: dict[Pair, set[str]] = {}
        for edge in map(self._rules.turned, edges):
            labels.setdefault(edge.pair, set()).update([edge.link.label] if edge.link else [])
        return labels

    def _edges(self, sentence: Sentence) -> list[Edge]:
        return [edge for edge in edges_of(sentence) if self._rules.is_own(edge)]

    def _overlapping(self, sentence: Sentence) -> int:
        spans = [span for span in sentence.spans or () if span.kind in self._rules.types]
        return len(
            {
                n
                for both in combinations(range(len(spans)), 2)
                for one, other in [(spans[both[0]], spans[both[1]])]
                if one.kind == other.kind and overlap(one.extent, other.extent)
                for n in both
            }
        )
