"""From DyGIE++ documents, and EEQA's sentences, to sentences."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from ls_partial_al._data.document import DOCUMENT_KEY
from ls_partial_al._data.json_field import Field
from ls_partial_al._data.sentence import Link, Sentence, Source
from ls_partial_al._formats.dygie.layout import (
    DOCUMENT_KEYS,
    KEPT_KEY,
    LAYERS,
    LENGTHS_KEY,
    SENTENCE_IDS,
    default_id,
)
from ls_partial_al._formats.io.files import TextFile
from ls_partial_al._formats.json_records import records
from ls_partial_al._formats.mentions import Draft, kept_under, note_unread_layers
from ls_partial_al._formats.reading import Reading, Remarks

_EEQA_LAYERS = {"ner": "ner", "relations": "relation", "events": "event"}
_EEQA_KEYS = ("id", "sentence", "s_start", *_EEQA_LAYERS.values())


class _Layer(NamedTuple):
    entries: Field
    source: Source


class _Entry(NamedTuple):
    offsets: list[int]
    label: str
    confidence: float | None


def read(file: TextFile, reading: Reading) -> Iterator[Sentence]:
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
    ids: list[str | int] = [default_id(name, position) for position in range(len(sentences))]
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
    """Offsets and a label. A model adds a logit and a probability."""
    items = field.items()
    count = next((n for n, item in enumerate(items) if isinstance(item.value, str)), len(items))
    scores = items[count + 1 :]
    if count == len(items) or count not in map(len, shapes) or len(scores) not in (0, 2):
        raise field.wrong(" or ".join(f'[{", ".join(shape)}, "label"]' for shape in shapes))
    offsets = [item.integer() for item in items[:count]]
    return _Entry(offsets, items[count].label(), items[-1].probability() if scores else None)


class _SentenceReader:
    def __init__(self, words: Field, first_token: int, document: range, remarks: Remarks) -> None:
        self._draft = Draft(words, remarks)
        self._own = range(first_token, first_token + len(self._draft.bare.tokens))
        self._document = document
        self._remarks = remarks

    def read(
        self, layers: Mapping[str, _Layer], id: str | int | None, extra: Mapping[str, Any]
    ) -> Sentence:
        adders = {
            "ner": self._add_entity,
            "relations": self._add_relation,
            "events": self._add_event,
        }
        for layer, (entries, source) in layers.items():
            for field in entries.items():
                adders[layer](field, source)
        has_links = "relations" in layers or "events" in layers
        sentence = self._draft.finished(id, extra, has_spans=bool(layers), has_links=has_links)
        predicted = {layer for layer in layers if layers[layer].source == "model"}
        # The relations mark tokens only where there are no entities to do so.
        if predicted - ({"relations"} if "ner" in layers else set()):
            marked = (sentence.tokens_in(span.extent) for span in sentence.spans or ())
            outside = frozenset(range(len(sentence.tokens))).difference(*marked)
            sentence = replace(sentence, model_tokens=outside)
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
        self._draft.add_link(Link(head, tail, relation.label, source, relation.confidence))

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
            self._draft.add_link(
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
