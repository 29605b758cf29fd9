"""What came with imported or followed labels, and is not learnt: kept for the export.

That is the labels of other tasks, such as links in `ner`, and who gave which annotation.
"""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property

from ls_partial_al._campaign.campaign import Campaign
from ls_partial_al._config.settings import LINK, TRIGGER
from ls_partial_al._data.codec import sentence_from_json, sentence_to_json
from ls_partial_al._data.document import DOCUMENT_KEY, FAR_LINKS_KEY, document_id, place_of, uid_of
from ls_partial_al._data.json_field import without
from ls_partial_al._data.sentence import Link, Sentence, Span, in_text_order
from ls_partial_al._errors import log
from ls_partial_al._formats.documents import far_link, far_links
from ls_partial_al._formats.label_studio.layout import KEPT_KEY
from ls_partial_al._formats.names import UniqueNames
from ls_partial_al._formats.other_annotations import (
    authors_of,
    versions_of,
    with_authors,
    with_rivals,
)
from ls_partial_al._ledger.bodies import digest
from ls_partial_al._ledger.notes import Notes

# The ledger's note that there is any. Each sentence's record is in a note below it.
_NOTE = "unlearnt"
# Marks a record from the user's own project, whose annotations can be deleted.
_FOLLOWED = "is_followed"
_HAS_LINKS = ("relations", "events")


def keep_unlearnt(campaign: Campaign, versions: Sequence[Sentence], uid: str | None) -> None:
    """Stores a sentence's imported annotations, if they have such labels or an author.

    They replace those of an earlier file, except other people's.
    """
    notes, winner = campaign.ledger.notes, replace(versions[-1], uid=uid)
    names = {name for version in versions for name in authors_of(version)}
    if not (names or _has_unlearnt(campaign.task.schema.task, winner)):
        return
    record = _stored(notes, _note_of(winner))
    earlier = versions_of(record) if record else []
    # To import a file again adds no answer, so it must not put its authors last again either.
    if not (names and any(_said(version) == _said(winner) for version in earlier[:-1])):
        others = _by_authors(earlier, lambda name: name not in names)
        _store(notes, with_rivals([*others, *filter(authors_of, versions[:-1]), winner]))


def keep_followed(campaign: Campaign, versions: Sequence[Sentence]) -> None:
    """Stores the annotations that a sentence of the user's own project has now."""
    given = with_rivals(versions)
    marked = replace(given, uid=uid_of(given), extra={**given.extra, _FOLLOWED: True})
    _store(campaign.ledger.notes, marked)


def for_label_studio(campaign: Campaign, corpus: Iterable[Sentence]) -> Iterator[Sentence]:
    """Adds to each sentence the annotations that lost to its own, each as its author gave it.

    A renamed label keeps its control.
    """
    unlearnt, changes = Unlearnt(campaign), campaign.ledger.label_changes()
    for sentence in corpus:
        extra = dict(sentence.extra)
        match extra.get(KEPT_KEY):
            case {"controls": dict(controls), **others}:
                as_triggers = {changes.name(x, TRIGGER): name for x, name in controls.items()}
                renamed = {changes.name(label): name for label, name in controls.items()}
                extra[KEPT_KEY] = {**others, "controls": as_triggers | renamed | controls}
        yield with_rivals([*unlearnt.versions(sentence)[:-1], replace(sentence, extra=extra)])


def drop_unlearnt(
    campaign: Campaign, sentences: Collection[Sentence], texts: Iterable[str]
) -> None:
    """Deletes the records of these sentences and texts, and of their documents before an edit."""
    notes = campaign.ledger.notes
    for sentence in sentences:
        notes.set(_note_of(sentence), None)
    notes.drop_records(f"{_NOTE}/", "text", texts)
    notes.drop_records(f"{_NOTE}/", DOCUMENT_KEY, filter(None, set(map(document_id, sentences))))


class Unlearnt:
    """Puts those labels back, and counts the ones that no longer fit."""

    def __init__(self, campaign: Campaign) -> None:
        self._ledger, self._task = campaign.ledger, campaign.task.schema.task
        self._has_any = bool(self._ledger.notes.get(_NOTE))
        self._changes = self._ledger.label_changes()
        self._excluded = self._ledger.annotators.excluded()
        self._lost = Counter[str]()

    def of(self, sentence: Sentence) -> Sentence | None:
        """The record that came for the sentence, or for every copy of its text."""
        return next(reversed(self.versions(sentence)), None)

    def versions(self, sentence: Sentence) -> list[Sentence]:
        """Each annotation that came for it and still stands. The one that counts is last."""
        names = (_note_of(sentence), _note_of(replace(sentence, uid=None))) if self._has_any else ()
        record = next(filter(None, (_stored(self._ledger.notes, name) for name in names)), None)
        if not record:
            return []
        versions = versions_of(record)
        if record.extra.get(_FOLLOWED):
            versions = _by_authors(versions, lambda name: (sentence.uid, name) in self._standing)
        elif self._excluded:
            unsigned = [version for version in versions if not authors_of(version)]
            versions = _by_authors(versions, lambda name: name not in self._excluded) + unsigned
        return [self._in_todays_names(version) for version in versions]

    def _in_todays_names(self, version: Sentence) -> Sentence:
        """A link across sentences keeps its ends' old labels, and finds them by their words."""
        changes = self._changes
        if not changes.into:
            return version
        across = [
            {**far, "label": changes.name(link.label, LINK)}
            for far in far_links(version)
            if (link := far_link(far)) and not changes.is_removed(link.label, LINK)
        ]
        extra = without(version.extra, [FAR_LINKS_KEY]) | (
            {FAR_LINKS_KEY: across} if across else {}
        )
        return changes.sentence(replace(version, extra=extra))

    @cached_property
    def _standing(self) -> set[tuple[str | None, str]]:
        answers = self._ledger.answers
        return {(answer.uid, answer.author) for answer in answers.current(answers.last_id())}

    def put_back(self, sentence: Sentence) -> Sentence:
        """The sentence with the imported labels that still fit it, and with their authors."""
        if not (given := self.of(sentence)):
            return sentence
        sentence = with_authors(sentence, authors_of(given).values())
        if not _has_unlearnt(self._task, given):
            return sentence
        if far_links(given) and place_of(given) == place_of(sentence):
            sentence = replace(sentence, extra={**sentence.extra, FAR_LINKS_KEY: far_links(given)})
        if self._task != "parse":
            sentence = self._with_tree(self._with_triggers(sentence, given), given)
            return self._with_links(sentence, given)
        if sentence.tokens != given.tokens:
            self._lost["spans of sentences whose words have changed"] += len(given.spans or ())
            return sentence
        tree = {name: getattr(sentence, name) for name in ("heads", "deprels", "head_sources")}
        return replace(
            given, id=sentence.id, columns=sentence.columns, extra=sentence.extra, **tree
        )

    def warn(self) -> None:
        """Tells the user of the labels that did not fit."""
        if counts := [f"{what}: {count:,}" for what, count in self._lost.items() if count]:
            log.warning("Imported labels no longer fit, and are left out (%s).", "; ".join(counts))

    def _with_tree(self, sentence: Sentence, given: Sentence) -> Sentence:
        if not (given.heads or given.deprels):
            return sentence
        if sentence.tokens != given.tokens:
            self._lost["trees of sentences whose words have been split"] += 1
            return sentence
        return replace(
            sentence, heads=given.heads, deprels=given.deprels, head_sources=given.head_sources
        )

    def _with_triggers(self, sentence: Sentence, given: Sentence) -> Sentence:
        if not (triggers := _foreign_spans(self._task, given)):
            return sentence
        if sentence.spans is None:
            everything = frozenset(range(len(sentence.tokens)))
            sentence = replace(sentence, spans=(), unknown_tokens=everything)
        ids = UniqueNames(span.id for span in sentence.spans or ())
        triggers = [replace(span, id=span.id and ids.claim(span.id)) for span in triggers]
        sentence = sentence.sharing_tokens(given.tokens)
        return replace(sentence, spans=in_text_order([*(sentence.spans or ()), *triggers]))

    def _with_links(self, sentence: Sentence, given: Sentence) -> Sentence:
        links = _foreign_links(self._task, given)
        if given.links is None or (self._task in _HAS_LINKS and not links):
            return sentence
        spans, ids = _matched(list(sentence.spans or ()), given)
        fitting = [
            replace(link, from_id=ids[link.from_id], to_id=ids[link.to_id])
            for link in links
            if link.from_id in ids and link.to_id in ids
        ]
        self._lost["links of which an end has changed or gone"] += len(links) - len(fitting)
        if sentence.spans is None:
            return sentence
        if self._task in _HAS_LINKS:
            is_complete = sentence.links is not None and sentence.links_complete
            both = (*(sentence.links or ()), *fitting)
            return replace(sentence, spans=spans, links=both, links_complete=is_complete)
        # What the file said of all the other pairs, it did not say of a mention added since.
        return replace(
            sentence,
            spans=spans,
            links=tuple(fitting),
            links_complete=given.links_complete and _places(sentence) <= _places(given),
            no_links=tuple((ids[a], ids[b]) for a, b in given.no_links if a in ids and b in ids),
            model_no_links=given.model_no_links,
        )


def _note_of(sentence: Sentence) -> str:
    return f"{_NOTE}/{sentence.uid or digest(sentence.text).hex()}"


def _store(notes: Notes, given: Sentence) -> None:
    notes.set(_NOTE, True)
    notes.set(_note_of(given), sentence_to_json(given))


def _stored(notes: Notes, name: str) -> Sentence | None:
    record = notes.get(name)
    return sentence_from_json(record, cycles=True) if record else None


def _said(version: Sentence) -> object:
    return authors_of(version), version.spans, version.links, far_links(version)


def _by_authors(versions: Iterable[Sentence], counts: Callable[[str], bool]) -> list[Sentence]:
    """The versions that have an author who counts, without their other authors."""
    return [
        with_authors(version, authors)
        for version in versions
        if (authors := [author for name, author in authors_of(version).items() if counts(name)])
    ]


def _has_unlearnt(task: str, given: Sentence) -> bool:
    is_foreign = _foreign_spans(task, given) or _foreign_links(task, given)
    return bool(is_foreign or _has_other_layer(task, given))


def _foreign_spans(task: str, given: Sentence) -> list[Span]:
    """Triggers in `relations`. `ner` learns them as plain spans."""
    return [span for span in given.spans or () if task == "relations" and span.kind == "trigger"]


def _foreign_links(task: str, given: Sentence) -> list[Link]:
    kinds = {span.id: span.kind for span in given.spans or ()}
    own = {"relations": ("entity", "entity"), "events": ("trigger", "entity")}.get(task)
    return [link for link in given.links or () if (kinds[link.from_id], kinds[link.to_id]) != own]


def _has_other_layer(task: str, given: Sentence) -> bool:
    if task == "parse":
        return given.spans is not None
    has_links = task not in _HAS_LINKS and given.links is not None
    return bool(has_links or given.heads or given.deprels or far_links(given))


def _places(sentence: Sentence) -> set[tuple[int, int, str]]:
    return {(*span.extent, span.kind) for span in sentence.spans or ()}


def _matched(spans: list[Span], given: Sentence) -> tuple[tuple[Span, ...], dict[str, str]]:
    """The spans, and for each id in the file that of the span in its place, which gets one."""
    free, ids = UniqueNames(span.id for span in spans), {}
    for old in given.spans or ():
        fits = [
            (new.id == old.id, new.label == old.label, n)
            for n, new in enumerate(spans)
            if (new.extent, new.kind) == (old.extent, old.kind)
        ]
        if old.id is not None and fits:
            n = max(fits)[-1]
            ids[old.id] = spans[n].id or free.claim(old.id)
            spans[n] = replace(spans[n], id=ids[old.id])
    return tuple(spans), ids
