"""From sentences to DyGIE++ documents."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import Any

from ls_partial_al._data.document import DOCUMENT_KEY
from ls_partial_al._data.sentence import Sentence, Span
from ls_partial_al._formats.conversion_warnings import ConversionWarnings
from ls_partial_al._formats.dygie.layout import (
    DOCUMENT_KEYS,
    KEPT_KEY,
    LAYERS,
    LENGTHS_KEY,
    SENTENCE_IDS,
    default_id,
)
from ls_partial_al._formats.graphs import Graph, count_losses, graph_of, kept, labels_in
from ls_partial_al._formats.io.scratch import Groups
from ls_partial_al._formats.json_records import json_line
from ls_partial_al._formats.mentions import UNTYPED
from ls_partial_al._formats.names import UniqueNamesOnDisk


def write(sentences: Iterable[Sentence], warnings: ConversionWarnings) -> Iterator[str]:
    labels, link_layers = labels_in(sentences), _link_layers(sentences)
    for name, document in Groups(_with_document_names(sentences)):
        graphs = [graph_of(sentence, warnings) for sentence in document]
        has_links = any(s.links is not None for s in document) or any(g.events for g in graphs)
        has_spans = has_links or any(sentence.spans is not None for sentence in document)
        record: dict[str, Any] = {"doc_key": name, "sentences": [s.words for s in document]}
        record |= {layer: [] for layer in ["ner"] * has_spans + link_layers * has_links}
        first_token = 0
        for sentence, graph in zip(document, graphs, strict=True):
            count_losses(
                sentence, labels, warnings, spans_written=has_spans, links_written=has_links
            )
            for layer, entries in zip(
                LAYERS, _layers(sentence, graph, first_token, warnings), strict=True
            ):
                record.get(layer, []).append(entries)
            first_token += len(sentence.tokens)
        yield json_line(record | _sentence_ids(name, document) | _kept_of(document, warnings))


def _link_layers(sentences: Iterable[Sentence]) -> list[str]:
    has_events = has_relations = False
    for sentence in sentences:
        graph = graph_of(sentence, ConversionWarnings())
        has_events |= bool(graph.events)
        has_relations |= bool(graph.relations)
    return ["relations"] * (has_relations or not has_events) + ["events"] * has_events


def _with_document_names(sentences: Iterable[Sentence]) -> Iterator[tuple[str, Sentence]]:
    """A sentence of no document is one by itself."""
    given = (sentence.extra.get(DOCUMENT_KEY) for sentence in sentences)
    names = UniqueNamesOnDisk(str(name) for name in given if name is not None)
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
    """An untyped end is given by its link alone, as it was when it was read."""
    return [n for n, span in enumerate(entities) if span.label != UNTYPED or n not in ends]


def _sentence_ids(name: str, document: Sequence[Sentence]) -> dict[str, Any]:
    defaults = [default_id(name, position) for position in range(len(document))]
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
    return {key: value for key, value in others.items() if key not in chains}
