"""Reads and writes DyGIE++'s JSON, and reads EEQA's.

A line is a document, with inclusive token offsets that run through it.
"""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from ls_partial_al._data.document import DOCUMENT_KEY
from ls_partial_al._data.json_field import Field, without
from ls_partial_al._data.sentence import Link, Sentence, Source, Span
from ls_partial_al._formats.conversion_warnings import ConversionWarnings, count_unknowns
from ls_partial_al._formats.graphs import (
    UNTYPED,
    Draft,
    Graph,
    graph_of,
    kept,
    kept_under,
    note_unread_layers,
)
from ls_partial_al._formats.io.files import TextFile
from ls_partial_al._formats.io.scratch import Groups
from ls_partial_al._formats.json_records import json_line, records
from ls_partial_al._formats.names import UniqueNames
from ls_partial_al._formats.reading import Reading, Remarks

LAYERS = ("ner", "relations", "events")
# DyGIE++ ignores keys that start with an underscore.
SENTENCE_IDS = "_sentence_ids"
DOCUMENT_KEYS = (
    "doc_key",
    "sentences",
    SENTENCE_IDS,
    *LAYERS,
    *(f"predicted_{layer}" for layer in LAYERS),
)

# Keys of the first sentence's `extra`. Coreference chains hold only while the lengths do.
KEPT_KEY = "dygie"
LENGTHS_KEY = "dygie_lengths"
_EEQA_LAYERS = {"ner": "ner", "relations": "relation", "events": "event"}
_EEQA_KEYS = ("id", "sentence", "s_start", *_EEQA_LAYERS.values())


def _default_ids(document: object, count: int) -> list[str | int]:
    return [f"{document}-{position}" for position in range(count)]


class _Layer(NamedTuple):
    """The entities, relations or events of a record, and who gave them."""

    entries: Field
    source: Source


class _Entry(NamedTuple):
    """One item of a layer."""

    offsets: list[int]
    label: str
    confidence: float | None


def read(file: TextFile, reading: Reading) -> Iterator[Sentence]:
    """Reads documents, or EEQA's sentences. Predicted layers count where there is no gold."""
    # A model's input often has gold layers that are there, but empty throughout.
    filled = {layer for record in records(file) for layer in LAYERS if _has_entries(record, layer)}
    for record in records(file):
        if record.get("sentence") and not record.get("sentences"):
            yield _eeqa_sentence(record, reading.remarks)
        else:
            yield from _document(record, filled, reading.remarks)


def _has_entries(record: Field, key: str) -> bool:
    return any(entries.value for entries in record.items_under(key))


def _eeqa_sentence(record: Field, remarks: Remarks) -> Sentence:
    note_unread_layers(record, _EEQA_KEYS, remarks)
    layers = {
        layer: _Layer(entries, "human")
        for layer, key in _EEQA_LAYERS.items()
        if (entries := record.get(key))
    }
    first_token = start.integer() if (start := record.get("s_start")) else 0
    reader = _SentenceReader(record["sentence"], first_token, range(0), remarks)
    return reader.read(layers, record.id_under("id"), kept_under(KEPT_KEY, record, _EEQA_KEYS))


def _document(record: Field, filled: Collection[str], remarks: Remarks) -> Iterator[Sentence]:
    note_unread_layers(record, DOCUMENT_KEYS, remarks)
    name = record["doc_key"].id()
    sentences = record["sentences"].items()
    lengths = [len(words.items()) for words in sentences]
    if not sentences:
        remarks.add("documents with no sentences left out", record.place)
    layers = {
        layer: [_Layer(entries, found.source) for entries in _per_sentence(found.entries, lengths)]
        for layer in LAYERS
        if (found := _gold_or_predicted(record, layer, filled, remarks))
    }
    ids = _default_ids(name, len(sentences))
    if given := record.get(SENTENCE_IDS):
        ids = [field.id() for field in _per_sentence(given, lengths)]
    first_token, document = 0, range(sum(lengths))
    for position, words in enumerate(sentences):
        extra: dict[str, Any] = {DOCUMENT_KEY: name}
        if position == 0 and (others := kept_under(KEPT_KEY, record, DOCUMENT_KEYS)):
            extra |= others | {LENGTHS_KEY: lengths}
        own_layers = {layer: entries[position] for layer, entries in layers.items()}
        reader = _SentenceReader(words, first_token, document, remarks)
        yield reader.read(own_layers, ids[position], extra)
        first_token += lengths[position]


def _gold_or_predicted(
    record: Field, layer: str, filled: Collection[str], remarks: Remarks
) -> _Layer | None:
    gold, predicted = record.get(layer), record.get(f"predicted_{layer}")
    if predicted and not (gold and layer in filled):
        return _Layer(predicted, "model")
    if predicted:
        remark = f'documents whose "predicted_{layer}" is left out, as they have "{layer}" too'
        remarks.add(remark, record.place)
    return _Layer(gold, "human") if gold else None


def _per_sentence(field: Field, lengths: Sequence[int]) -> list[Field]:
    items = field.items()
    if len(items) != len(lengths):
        cause = f"has {len(items)} items, but the document has {len(lengths)} sentences"
        raise field.error(cause, "Give one item for each sentence, even if it is empty.")
    return items


def _entry(field: Field, *shapes: tuple[str, ...]) -> _Entry:
    """Reads an item: offsets and a label, to which a model adds a logit and a probability."""
    items = field.items()
    count = next((n for n, item in enumerate(items) if isinstance(item.value, str)), len(items))
    scores = items[count + 1 :]
    if count == len(items) or count not in map(len, shapes) or len(scores) not in (0, 2):
        raise field.wrong(" or ".join(f'[{", ".join(shape)}, "label"]' for shape in shapes))
    offsets = [item.integer() for item in items[:count]]
    return _Entry(offsets, items[count].label(), items[-1].probability() if scores else None)


class _SentenceReader:
    """Builds one sentence from items whose offsets run through its document."""

    def __init__(self, words: Field, first_token: int, document: range, remarks: Remarks) -> None:
        self._draft = Draft(words, remarks)
        self._own = range(first_token, first_token + len(self._draft.bare.tokens))
        self._document = document
        self._remarks = remarks

    def read(
        self, layers: Mapping[str, _Layer], id: str | int | None, extra: Mapping[str, Any]
    ) -> Sentence:
        """The sentence with the spans and links of these layers."""
        adders = self._add_entity, self._add_relation, self._add_event
        for layer, (entries, source) in layers.items():
            for field in entries.items():
                adders[LAYERS.index(layer)](field, source)
        has_links = "relations" in layers or "events" in layers
        sentence = self._draft.finished(id, extra, has_spans=bool(layers), has_links=has_links)
        predicted = {layer for layer in layers if layers[layer].source == "model"}
        # The relations mark tokens only where there are no entities to do so.
        if predicted - ({"relations"} if "ner" in layers else set()):
            sentence = replace(sentence, model_tokens=sentence.tokens_outside_spans())
        return replace(sentence, model_no_links=bool(predicted - {"ner"}))

    def _add_entity(self, field: Field, source: Source) -> None:
        entity = _entry(field, ("start", "end"))
        tokens = self._tokens(field, *entity.offsets)
        self._draft.add_span(tokens, entity.label, source=source, confidence=entity.confidence)

    def _add_relation(self, field: Field, source: Source) -> None:
        relation = _entry(field, ("start 1", "end 1", "start 2", "end 2"))
        ends = relation.offsets[:2], relation.offsets[2:]
        if sum(self._is_in_another_sentence(*end) for end in ends) == 1:
            self._remarks.add("links across sentences left out", field.place)
            return
        head, tail = (self._draft.entity_at(self._tokens(field, *end), source) for end in ends)
        self._draft.links.append(Link(head, tail, relation.label, source, relation.confidence))

    def _add_event(self, field: Field, source: Source) -> None:
        if not (parts := field.items()):
            raise field.wrong("the trigger, and then the arguments")
        trigger = _entry(parts[0], ("token",), ("start", "end"))
        tokens = self._tokens(parts[0], trigger.offsets[0], trigger.offsets[-1])
        trigger_id = self._draft.add_span(
            tokens, trigger.label, "trigger", source=source, confidence=trigger.confidence
        )
        for part in parts[1:]:
            argument = _entry(part, ("start", "end"))
            if self._is_in_another_sentence(*argument.offsets):
                self._remarks.add("links across sentences left out", field.place)
                continue
            entity = self._draft.entity_at(self._tokens(part, *argument.offsets), source)
            self._draft.links.append(
                Link(trigger_id, entity, argument.label, source, argument.confidence)
            )

    def _is_in_another_sentence(self, first: int, last: int) -> bool:
        in_document = first in self._document and last in self._document
        return in_document and first not in self._own and last not in self._own

    def _tokens(self, field: Field, first: int, last: int) -> range:
        own = self._own
        if not own.start <= first <= last < own.stop:
            raise field.error(
                f"runs from {first} to {last}, but its sentence has tokens {own.start} to "
                f"{own.stop - 1}",
                "Count tokens from 0 through the whole document, and make the end inclusive.",
            )
        return range(first - own.start, last + 1 - own.start)


def write(sentences: Iterable[Sentence], warnings: ConversionWarnings) -> Iterator[str]:
    """Yields a line for each document. A trigger is cut to its first token."""
    link_layers = _link_layers(sentences)
    for name, document in Groups(_with_document_names(sentences)):
        graphs = [graph_of(sentence, warnings) for sentence in document]
        has_links = any(s.links is not None for s in document) or any(g.events for g in graphs)
        has_spans = has_links or any(sentence.spans is not None for sentence in document)
        record: dict[str, Any] = {"doc_key": name, "sentences": [s.words for s in document]}
        record |= {layer: [] for layer in ["ner"] * has_spans + link_layers * has_links}
        first_token = 0
        for sentence, graph in zip(document, graphs, strict=True):
            count_unknowns(sentence, warnings, has_spans=has_spans, has_links=has_links)
            for layer, entries in zip(
                LAYERS, _layers(sentence, graph, first_token, warnings), strict=True
            ):
                record.get(layer, []).append(entries)
            first_token += len(sentence.tokens)
        yield json_line(record | _sentence_ids(name, document) | _kept_of(document, warnings))


def _link_layers(sentences: Iterable[Sentence]) -> list[str]:
    if not any(span.kind == "trigger" for s in sentences for span in s.spans or ()):
        return ["relations"]
    has_relations = any(graph_of(s, ConversionWarnings()).relations for s in sentences)
    return ["relations", "events"] if has_relations else ["events"]


def _with_document_names(sentences: Iterable[Sentence]) -> Iterator[tuple[str, Sentence]]:
    """Each sentence with its document's name. A sentence of no document is one by itself."""
    given = (sentence.extra.get(DOCUMENT_KEY) for sentence in sentences)
    names = UniqueNames((str(name) for name in given if name is not None), on_disk=True)
    for number, sentence in enumerate(sentences, 1):
        if (name := sentence.extra.get(DOCUMENT_KEY)) is None:
            name = names.claim(str(number if sentence.id is None else sentence.id))
        yield str(name), sentence


def _layers(
    sentence: Sentence, graph: Graph, first_token: int, warnings: ConversionWarnings
) -> tuple[list[list[Any]], ...]:
    def offsets(span: Span) -> list[int]:
        tokens = sentence.tokens_in(span.extent)
        return [first_token + tokens[0], first_token + tokens[-1]]

    places = [offsets(span) for span in graph.entities]
    ends = [end for _, head, tail in graph.relations for end in (head, tail)]
    ends += [entity for event in graph.events for _, entity in event.arguments]
    warnings["link ends that read back as another entity on the same tokens"] += sum(
        places.index(places[end]) != end for end in ends
    )
    warnings["triggers cut to their first token"] += sum(
        len(sentence.tokens_in(event.trigger.extent)) > 1 for event in graph.events
    )
    ner = [[*places[n], graph.entities[n].label] for n in _listed(graph.entities, set(ends))]
    relations = [[*places[head], *places[tail], link.label] for link, head, tail in graph.relations]
    events = [
        [
            [offsets(trigger)[0], trigger.label],
            *([*places[entity], link.label] for link, entity in arguments),
        ]
        for trigger, arguments in graph.events
    ]
    return ner, relations, events


def _listed(entities: Sequence[Span], ends: Collection[int]) -> list[int]:
    """The entities that go into `ner`.

    An untyped end is given by its link alone, as it was read.
    """
    return [n for n, span in enumerate(entities) if span.label != UNTYPED or n not in ends]


def _sentence_ids(name: str, document: Sequence[Sentence]) -> dict[str, Any]:
    defaults = _default_ids(name, len(document))
    ids = [d if s.id is None else s.id for s, d in zip(document, defaults, strict=True)]
    return {} if ids == defaults else {SENTENCE_IDS: ids}


def _kept_of(document: Sequence[Sentence], warnings: ConversionWarnings) -> dict[str, Any]:
    keeper = next((sentence for sentence in document if KEPT_KEY in sentence.extra), document[0])
    others = kept(KEPT_KEY, keeper.extra, DOCUMENT_KEYS)
    lengths = [len(sentence.tokens) for sentence in document]
    if keeper is document[0] and keeper.extra.get(LENGTHS_KEY, lengths) == lengths:
        return others
    chains = [key for key in others if key.endswith("clusters")]
    warnings["documents that changed, and so lose their coreference chains"] += any(
        others[key] for key in chains
    )
    return without(others, chains)
