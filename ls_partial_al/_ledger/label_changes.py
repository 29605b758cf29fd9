"""Renamed, merged and removed labels. Stored rows keep theirs, and are read through this."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from typing import Any, Self

from ls_partial_al._config.settings import LINK, TRIGGER, Schema, split_labels, stage_prefix
from ls_partial_al._data.request import Candidate, Question, Request
from ls_partial_al._data.sentence import Link, Sentence, Span
from ls_partial_al._ledger.notes import Notes

_NOTE = "label_changes-1"


@dataclass(frozen=True)
class LabelChanges:
    """What has become of each retired label. Labels are named as in `Schema.all_labels`."""

    # The label that took its place, which may have been retired in turn. None if it was removed.
    into: Mapping[str, str | None] = field(default_factory=dict)
    # Those of them that were only given a new name.
    renamed: Sequence[str] = ()
    # Rises with each change, and with each added label.
    revision: int = 0
    # For a merged or removed label: the schema before and after, in JSON, to undo that by.
    schemas: Mapping[str, Sequence[Any]] = field(default_factory=dict)

    @classmethod
    def stored_in(cls, notes: Notes) -> Self:
        """A ledger's changes so far."""
        return cls(**notes.get(_NOTE) or {})

    def store_in(self, notes: Notes) -> None:
        """Makes these the ledger's changes."""
        notes.set(_NOTE, asdict(self))

    def name(self, label: str, prefix: str = "") -> str:
        """The label's latest name. With its `prefix` given apart, both are without it."""
        name = prefix + label
        while later := self.into.get(name):
            name = later
        return name.removeprefix(prefix)

    def is_removed(self, label: str, prefix: str = "") -> bool:
        """Whether the label, or what it became, was removed."""
        return prefix + self.name(label, prefix) in self.into

    def with_retired(self, schema: Schema) -> Schema:
        """The schema with the retired labels too, which files and other projects go on using."""
        plain, triggers, links = split_labels(self.into)
        return replace(
            schema,
            labels=(*schema.labels, *plain),
            trigger_labels=schema.trigger_labels + triggers,
            link_labels=schema.link_labels + links,
        )

    def sentence(self, sentence: Sentence) -> Sentence:
        """The sentence in today's labels. A removed one leaves no mention, link or relation."""
        return self._without_removed(self._renamed(sentence)) if self.into else sentence

    def request(self, request: Request) -> Request:
        """The request in today's names. Removed labels stay, since its task still shows them."""
        if not self.into:
            return request
        return replace(
            request,
            sentence=self._renamed(request.sentence),
            labels=self._names(request.labels),
            questions=tuple(map(self._question, request.questions)),
            uncertain=tuple(map(self._question, request.uncertain)),
            unmarked=tuple(map(self._question, request.unmarked)),
        )

    def _names(self, labels: Sequence[str]) -> tuple[str, ...]:
        return tuple(dict.fromkeys(map(self.name, labels)))

    def _question(self, question: Question) -> Question:
        prefix = stage_prefix(question.stage)

        def renamed(candidate: Candidate) -> Candidate:
            return replace(candidate, label=candidate.label and self.name(candidate.label, prefix))

        candidates = tuple(dict.fromkeys(map(renamed, question.candidates)))
        guess = question.guess and renamed(question.guess)
        return replace(question, candidates=candidates, guess=guess)

    def _prefix(self, span: Span) -> str:
        # `ner` takes an imported trigger for a plain span.
        has_triggers = any(name.startswith(TRIGGER) for name in self.into)
        is_plain = span.kind == "entity" or (not has_triggers and span.label in self.into)
        return "" if is_plain else TRIGGER

    def _renamed(self, sentence: Sentence) -> Sentence:
        spans = (
            replace(span, label=self.name(span.label, self._prefix(span)))
            for span in sentence.spans or ()
        )
        links = (replace(link, label=self.name(link.label, LINK)) for link in sentence.links or ())
        return replace(
            sentence,
            spans=sentence.spans and tuple(spans),
            links=sentence.links and tuple(links),
            deprels=sentence.deprels and tuple(x and self.name(x) for x in sentence.deprels),
            labels_seen=sentence.labels_seen and self._names(sentence.labels_seen),
        )

    def _without_removed(self, sentence: Sentence) -> Sentence:
        """Also makes one of two mentions or links that a merge has made alike."""
        if sentence.deprels:
            relations = tuple(None if x in self.into else x for x in sentence.deprels)
            sentence = replace(sentence, deprels=relations)
        if not sentence.spans:
            return sentence
        spans: dict[object, Span] = {}
        ids: dict[str | None, str] = {}
        merged_into = set(map(self.name, self.into))
        for n, span in enumerate(sentence.spans):
            if (name := self._prefix(span) + span.label) not in self.into:
                kept = spans.setdefault((span.extent, name) if name in merged_into else n, span)
                ids[span.id] = kept.id or ""
        links: dict[object, Link] = {}
        unlinked = [(ids.get(one), ids.get(other)) for one, other in sentence.no_links]
        for link in sentence.links or ():
            one, other = ids.get(link.from_id), ids.get(link.to_id)
            if LINK + link.label in self.into:
                unlinked += [] if sentence.links_complete else [(one, other)]
            elif one and other:
                links.setdefault((one, other, link.label), replace(link, from_id=one, to_id=other))
        linked = {(link.from_id, link.to_id) for link in links.values()}
        no_links = ((a, b) for a, b in unlinked if a and b and (a, b) not in linked)
        return replace(
            sentence,
            spans=tuple(spans.values()),
            links=sentence.links and tuple(links.values()),
            no_links=tuple(dict.fromkeys(no_links)),
        )
