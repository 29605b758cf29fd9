"""Imported labels that the task does not learn, such as links in `ner`: kept for the export."""

from collections import Counter
from dataclasses import replace

from ls_partial_al._campaign.campaign import Campaign
from ls_partial_al._data.codec import sentence_from_json, sentence_to_json
from ls_partial_al._data.document import FAR_LINKS_KEY, place_of
from ls_partial_al._data.sentence import Link, Sentence, Span, in_text_order
from ls_partial_al._errors import log
from ls_partial_al._formats.documents import far_links
from ls_partial_al._formats.names import UniqueNames
from ls_partial_al._ledger.bodies import digest

# The ledger's note that there is any. Each sentence's record is in a note below it.
_NOTE = "unlearnt"
_HAS_LINKS = ("relations", "events")


def keep_unlearnt(campaign: Campaign, given: Sentence) -> None:
    """Stores the whole record, if it has such labels. A later one for the sentence replaces it."""
    task = campaign.task.schema.task
    if _foreign_spans(task, given) or _foreign_links(task, given) or _has_other_layer(task, given):
        campaign.ledger.notes.set(_NOTE, True)
        campaign.ledger.notes.set(_note_of(given), sentence_to_json(given))


class Unlearnt:
    """Puts those labels back, and counts the ones that no longer fit."""

    def __init__(self, campaign: Campaign) -> None:
        self._notes, self._task = campaign.ledger.notes, campaign.task.schema.task
        self._has_any = bool(self._notes.get(_NOTE))
        self._lost = Counter[str]()

    def of(self, sentence: Sentence) -> Sentence | None:
        """The record that was imported for the sentence, or for every copy of its text."""
        names = (_note_of(sentence), _note_of(replace(sentence, uid=None))) if self._has_any else ()
        record = next(filter(None, map(self._notes.get, names)), None)
        return sentence_from_json(record, cycles=True) if record else None

    def put_back(self, sentence: Sentence) -> Sentence:
        """The sentence with the imported labels that still fit it."""
        if not (given := self.of(sentence)):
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
