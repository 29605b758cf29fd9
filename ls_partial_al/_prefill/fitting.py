"""Fits another system's labels to a campaign's schema and tokens, and counts what does not fit."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from ls_partial_al._data.sentence import (
    Extent,
    Link,
    Sentence,
    Source,
    Span,
    in_text_order,
    outermost,
    without_crossing,
)
from ls_partial_al._tasks.base import Task, is_complete
from ls_partial_al._tasks.links.graph import Edge, Pair, edges_of, with_edges
from ls_partial_al._tasks.links.rules import Rules


def squeezed(text: str) -> str:
    """The text without its white space, which tokenising changes."""
    return "".join(text.split())


def said_by(sentence: Sentence, source: Source) -> Sentence:
    """The sentence with that source for all its labels."""
    is_model = source == "model"
    outside = sentence.tokens_outside_spans() - sentence.unknown_tokens
    return replace(
        sentence,
        spans=sentence.spans and tuple(replace(span, source=source) for span in sentence.spans),
        model_tokens=outside if is_model and sentence.spans is not None else frozenset(),
        links=sentence.links and tuple(replace(link, source=source) for link in sentence.links),
        model_no_links=is_model and sentence.links is not None and sentence.links_complete,
        head_sources=(source,) * len(sentence.heads) if is_model and sentence.heads else None,
    )


@dataclass
class Fitter:
    """Makes guesses that a screen can show and a model can learn."""

    task: Task
    # Their labels as ours, where the names differ.
    label_map: Mapping[str, str] = field(default_factory=dict)
    left_out: Counter[str] = field(default_factory=Counter)

    def fitted(self, theirs: Sentence, ours: Sentence) -> Sentence | None:
        """Their labels on our copy of the text, which may be spaced otherwise. None if none fit."""
        ours = Sentence(ours.text, ours.tokens)
        is_tree = self.task.schema.task == "parse"
        guess = self._tree(theirs, ours) if is_tree else self._graph(theirs, ours)
        return guess and said_by(replace(guess, labels_seen=self.task.schema.all_labels), "model")

    def _tree(self, theirs: Sentence, ours: Sentence) -> Sentence | None:
        if not (theirs.heads and theirs.deprels):
            return None
        if list(map(squeezed, theirs.words)) != list(map(squeezed, ours.words)):
            self.left_out["trees over other words than the campaign's"] += 1
            return None
        known = self.task.schema.labels
        named = (self.label_map.get(each or "", each or "") for each in theirs.deprels)
        # A subtype that the campaign lacks, such as obl:tmod, counts as its main relation.
        relations = tuple(each if each in known else each.partition(":")[0] for each in named)
        tree = replace(ours, heads=theirs.heads, deprels=relations)
        if unknown := set(filter(None, relations)).difference(known):
            self.left_out[f"trees with the relation '{min(unknown)}'"] += 1
        elif not is_complete(self.task, tree):
            self.left_out["trees that are incomplete or are no trees"] += 1
        else:
            return tree
        return None

    def _graph(self, theirs: Sentence, ours: Sentence) -> Sentence | None:
        if theirs.spans is None:
            return None
        rules, moved = Rules(self.task.schema), dict[Span, Span]()
        unread = [theirs.tokens[n] for n in theirs.unknown_tokens]
        for span in theirs.spans:
            label = self.label_map.get(span.label, span.label)
            if label not in rules.types.get(span.kind, ()):
                self.left_out[f"mentions with the label '{label}'"] += 1
                # It may be one of our labels by another name, so its words are not O.
                unread.append(span.extent)
            elif tokens := _tokens_under(span.extent, theirs, ours):
                moved[span] = Span(*ours.extent_of(tokens), label, kind=span.kind)
        fitting = without_crossing if rules.nested else outermost
        kept = [s for k in rules.types for s in fitting(s for s in moved.values() if s.kind == k)]
        self.left_out += Counter({"mentions that overlap another": len(moved) - len(kept)})
        guess = replace(ours, spans=in_text_order(kept))
        unknown = (_tokens_under(extent, theirs, ours) for extent in unread)
        guess = replace(guess, unknown_tokens=guess.tokens_outside_spans() & set().union(*unknown))
        if not rules.labels or theirs.links is None:
            return guess
        ends = {old: new for old, new in moved.items() if new in kept}
        return with_edges(guess, self._edges(rules, theirs, ends), theirs.links_complete)

    def _edges(self, rules: Rules, theirs: Sentence, ends: Mapping[Span, Span]) -> list[Edge]:
        """The links that the schema allows, and no more than one for a pair."""
        kept: dict[Pair, Edge] = {}
        for source, target, link in edges_of(theirs):
            if not link:
                continue
            if source not in ends or target not in ends:
                self.left_out["links of a mention that was left out"] += 1
                continue
            label = self.label_map.get(link.label, link.label)
            edge = rules.turned(Edge(ends[source], ends[target], Link("", "", label)))
            is_taken = edge.pair in kept or (
                label in rules.unique
                and any((e.source, e.link) == (edge.source, edge.link) for e in kept.values())
            )
            is_allowed = rules.is_own(edge) and label in rules.permitted(edge.source, edge.target)
            if is_allowed and not is_taken and edge.source != edge.target:
                kept[edge.pair] = edge
            else:
                self.left_out["links that break the schema"] += 1
        return list(kept.values())


def _tokens_under(extent: Extent, theirs: Sentence, ours: Sentence) -> range:
    """Our tokens that hold a stretch of their text."""
    if theirs.text == ours.text:
        return ours.tokens_in(extent)
    places = [n for n, character in enumerate(ours.text) if not character.isspace()]
    first, stop = (len(squeezed(theirs.text[:offset])) for offset in extent)
    return ours.tokens_in((places[first], places[stop - 1] + 1)) if first < stop else range(0)
