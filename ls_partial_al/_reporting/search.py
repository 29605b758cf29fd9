"""Finds words and labels in the corpus, and has what it finds asked again or relabelled."""

import time
import uuid
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby

from ls_partial_al._campaign.campaign import Campaign
from ls_partial_al._campaign.follow_ups import add_pages
from ls_partial_al._campaign.labels import known_label
from ls_partial_al._campaign.queue import queue_found, selectable_roles, term_pattern
from ls_partial_al._campaign.signals import Signal
from ls_partial_al._config.settings import LINK, TRIGGER, prefix_of, stage_prefix
from ls_partial_al._data.request import Answer, Candidate, Mode, Question, Request
from ls_partial_al._data.sentence import Extent, Sentence, Span, in_text_order, overlap
from ls_partial_al._errors import UserError
from ls_partial_al._ledger.answers import RELABELLED
from ls_partial_al._reporting.differences import request_about
from ls_partial_al._tasks.base import Stage, Task, Where

# As a new label: no mention, or no link.
NOTHING = "O"
_REASON = "The campaign's lead wants another look."


@dataclass(frozen=True)
class Match:
    """A mention, link or arc that was found; words without one; or a whole sentence."""

    # As the corpus has it, and with all that has been answered of it.
    copy: Sentence
    answer: Sentence | None
    annotators: tuple[str, ...]
    # Empty for a whole sentence.
    where: Where = ()
    # None for words without a label.
    stage: Stage | None = None
    value: Candidate | None = None

    @property
    def label(self) -> str | None:
        """Its label, as `Schema.all_labels` names it."""
        if not (self.stage and self.value):
            return None
        return stage_prefix(self.stage.name) + str(self.value.label)

    @property
    def is_known(self) -> bool:
        """Whether an answer covers it."""
        answer = self.answer
        if not answer or self.stage or not self.where:
            return bool(answer)
        tokens = answer.tokens_in(self.where[0])
        return answer.spans is not None and answer.unknown_tokens.isdisjoint(tokens)


def search(
    campaign: Campaign, term: str | None, label: str | None, annotator: str | None
) -> Iterator[Match]:
    """Yields what fits all that is given, in the order of the corpus."""
    task, ledger, merged = campaign.task, campaign.ledger, campaign.merger.answers()
    pattern = term_pattern(term) if term else None
    label = (label and label != NOTHING and known_label(task.schema, label)) or label
    given: dict[str, list[tuple[str, Sentence]]] = {}
    for each in ledger.answers.current(merged.last_answer):
        if each.annotator:
            given.setdefault((said := each.sentence).text, []).append((each.annotator, said))
    for copy in ledger.sentences.all():
        hits = [hit.span() for hit in pattern.finditer(copy.text)] if pattern else None
        answer, own = merged.about(copy), given.get(copy.text, [])
        if hits == [] or (annotator and annotator not in dict(own)):
            continue
        found = Match(copy, answer, tuple(dict(own)))
        if not (term or label):
            yield found
            continue
        for match in _within(task, found, hits, label):
            authors = tuple({name: None for name, said in own if _says(said, match)})
            if not annotator or annotator in authors:
                yield replace(match, annotators=authors)


def _within(task: Task, whole: Match, hits: list[Extent] | None, label: str | None) -> list[Match]:
    items = [
        replace(whole, where=where, stage=stage, value=value)
        for stage in task.stages
        for where, value in (
            stage.items(task.answers_only(whole.answer)) if whole.answer else {}
        ).items()
        if hits is None or any(overlap(hit, extent) for hit in hits for extent in where)
    ]
    bare = [
        replace(whole, where=(hit,))
        for hit in hits or ()
        if not any(overlap(hit, extent) for item in items for extent in item.where)
    ]
    if label == NOTHING:
        return [match for match in bare if match.is_known]
    if label:
        return [match for match in items if match.label == label]
    # The links of a mention are found by their own labels.
    return sorted([*(m for m in items if len(m.where) == 1), *bare], key=lambda m: m.where)


def _says(answer: Sentence, match: Match) -> bool:
    if match.stage:
        return match.stage.items(answer).get(match.where) == match.value
    return replace(match, answer=answer).is_known


def _by_sentence(matches: Sequence[Match]) -> Iterator[list[Match]]:
    """The matches in each sentence. Copies that share their answer count once."""
    seen = set()
    for _, members in groupby(matches, lambda match: match.copy.uid):
        own = list(members)
        if (key := (own[0].copy.text, own[0].answer and own[0].answer.uid)) not in seen:
            seen.add(key)
            yield own


def ask_about(campaign: Campaign, matches: Sequence[Match]) -> int:
    """Queues the matches as questions, and unanswered sentences in full. Returns the sentences."""
    ledger, roles, asked = campaign.ledger, selectable_roles(campaign), 0
    with ledger.transaction():
        for own in _by_sentence(matches):
            text, answer = own[0].copy.text, own[0].answer
            if ledger.requests.any_open_for(text):
                continue
            if answer:
                request = _request(campaign.task, answer, own)
                asked += bool(add_pages(campaign, request, ledger.rounds.current_number()))
            elif ledger.texts.role(text) in roles and (bare := ledger.texts.find(text)):
                asked += bool(queue_found(campaign, [bare]))
    Signal(campaign.folder, "sync").send()
    return asked


def _request(task: Task, answer: Sentence, matches: Sequence[Match]) -> Request:
    if not matches[0].where:
        shown = task.prefills(answer, ())
        mode: Mode = "correct" if task.label_counts([shown]) else "blank"
        return Request(shown, "review", task.schema.all_labels, mode, reason=_REASON)
    questions: list[Question] = []
    for match in matches:
        stage, words = match.stage or task.stages[0], answer.tokens_in(match.where[0])
        offered = (match.value,) if match.value else ()
        if stage.item_kind == "link":
            own = [Question(stage.name, match.where, candidates=(*offered, Candidate(None)))]
        elif stage.item_kind == "arc":
            own = [Question(stage.name, (answer.tokens[n],), candidates=offered) for n in words]
        else:
            own = [Question(stage.name, (answer.extent_of(words),), candidates=offered)]
        questions += (q for q in own if not any(stage.collide(q, other) for other in questions))
    return request_about(task, answer, questions, "review", _REASON)


def to_relabel(campaign: Campaign, matches: Sequence[Match], label: str) -> tuple[str, list[Match]]:
    """The label's full name, and those of the matches that can take it and do not have it."""
    task = campaign.task
    if label == NOTHING and task.schema.task == "parse":
        raise UserError("every word of a tree has a relation.", "Name one of the labels.")
    name = label if label == NOTHING else known_label(task.schema, label)
    prefix = prefix_of(name)

    def can_take(match: Match) -> bool:
        if match.stage:
            return name == NOTHING or (
                stage_prefix(match.stage.name) == prefix and match.label != name
            )
        return bool(match.where) and match.is_known and name != NOTHING and prefix != LINK

    return name, list(filter(can_take, matches))


def relabel(campaign: Campaign, matches: Sequence[Match], label: str) -> None:
    """Stores an answer for each sentence, which says no more than that these have the label."""
    task, now = campaign.task, time.time()
    with campaign.ledger.transaction():
        for own in _by_sentence(matches):
            earlier = own[0].answer or own[0].copy
            if len(own[0].where) == 1:
                # Links follow their mentions in the merge, and nothing is said of a new one's.
                earlier = replace(earlier, links=None, links_complete=True, no_links=())
            later = earlier
            for match in own:
                later = _relabelled(later, match, label)
            said = replace(task.changes(earlier, later), uid=earlier.uid, labels_seen=None)
            campaign.submit(Answer(RELABELLED + uuid.uuid4().hex, said, given_at=now))
    Signal(campaign.folder, "sync").send()


def _relabelled(sentence: Sentence, match: Match, label: str) -> Sentence:
    kind, bare = (
        match.stage and match.stage.item_kind,
        label.removeprefix(LINK).removeprefix(TRIGGER),
    )
    spans, extent = sentence.spans or (), match.where[0]
    if kind == "arc":
        relations = zip(sentence.tokens, sentence.deprels or (), strict=True)
        return replace(sentence, deprels=tuple(bare if at == extent else x for at, x in relations))
    if kind == "link":
        places = {span.id: span.extent for span in spans}
        own = [
            x
            for x in sentence.links or ()
            if (places[x.from_id], places[x.to_id]) in (match.where, match.where[::-1])
            and LINK + x.label == match.label
        ]
        own = [x for x in own if places[x.from_id] == extent] or own
        others = tuple(link for link in sentence.links or () if link not in own)
        if label == NOTHING:
            return replace(
                sentence,
                links=others,
                no_links=(*sentence.no_links, *((x.from_id, x.to_id) for x in own)),
            )
        return replace(sentence, links=(*others, *(replace(link, label=bare) for link in own)))
    if not match.stage:
        added = Span(*extent, bare, kind="trigger" if label.startswith(TRIGGER) else "entity")
        return replace(sentence.split_at(extent), spans=in_text_order([*spans, added]))
    found = [
        s
        for s in spans
        if match.stage.items(replace(sentence, spans=(s,))).get(match.where) == match.value
    ]
    if label != NOTHING:
        return replace(
            sentence, spans=tuple(replace(s, label=bare) if s in found else s for s in spans)
        )
    return replace(sentence, spans=tuple(span for span in spans if span not in found))
