"""Converts between a sentence and its record in the `jsonl` format. The round trip is exact."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import replace
from typing import Any, TypeVar

from ls_partial_al._data.json_field import Field, shown, without, without_nulls
from ls_partial_al._data.sentence import Extent, Link, Sentence, Source, Span, head_cycles
from ls_partial_al._data.tokenizer import is_spacing, tokenize
from ls_partial_al._errors import UserError

SENTENCE_KEYS = (
    "id",
    "text",
    "tokens",
    "spans",
    "unknown_tokens",
    "model_tokens",
    "labels_seen",
    "links",
    "links_complete",
    "no_links",
    "model_no_links",
    "heads",
    "deprels",
    "head_sources",
    "columns",
)
_SPAN_KEYS = ("id", "start", "end", "label", "source", "confidence", "kind", "open")
_LINK_KEYS = ("from", "to", "label", "source", "confidence")
_T = TypeVar("_T")
_COUNT_CODE_POINTS = "Count Unicode code points from 0, and leave the end exclusive."


def sentence_to_json(sentence: Sentence) -> dict[str, Any]:
    """The sentence's record. Keys that have their default are left out."""
    spans, links = sentence.spans, sentence.links
    fields = {
        "id": sentence.id,
        "text": sentence.text,
        "tokens": list(map(list, sentence.tokens)),
        "spans": None if spans is None else [span_to_json(span) for span in spans],
        "unknown_tokens": sorted(sentence.unknown_tokens) or None,
        "model_tokens": sorted(sentence.model_tokens) or None,
        "labels_seen": _as_lists(sentence.labels_seen),
        "links": None if links is None else [_link_to_json(link) for link in links],
        "links_complete": None if sentence.links_complete else False,
        "no_links": _as_lists(sentence.no_links) or None,
        "model_no_links": sentence.model_no_links or None,
        "heads": _as_lists(sentence.heads),
        "deprels": _as_lists(sentence.deprels),
        "head_sources": _as_lists(sentence.head_sources),
        "columns": None if sentence.columns is None else list(map(list, sentence.columns)),
    }
    return _merged(fields, sentence.extra)


def span_to_json(span: Span) -> dict[str, Any]:
    """The span as an item of a record's `spans`."""
    sides = {"start": span.open_start, "end": span.open_end, "inside": span.open_inside}
    fields = {
        "id": span.id,
        "start": span.start,
        "end": span.end,
        "label": span.label,
        "source": span.source,
        "confidence": span.confidence,
        "kind": None if span.kind == "entity" else span.kind,
        "open": [side for side, is_open in sides.items() if is_open] or None,
    }
    return _merged(fields, span.extra)


def _link_to_json(link: Link) -> dict[str, Any]:
    fields = {
        "from": link.from_id,
        "to": link.to_id,
        "label": link.label,
        "source": link.source,
        "confidence": link.confidence,
    }
    return _merged(fields, link.extra)


def _as_lists(value: Any) -> Any:
    return [_as_lists(item) for item in value] if isinstance(value, tuple) else value


def _merged(fields: Mapping[str, Any], extra: Mapping[str, Any]) -> dict[str, Any]:
    return without_nulls(fields) | without(extra, fields)


def sentence_from_json(value: object, place: str | None = None, cycles: bool = False) -> Sentence:
    """Reads and checks a record of the `jsonl` format. `place` is named in any error.

    A cycle of heads is a fault in a file. With `cycles` it is an answer, to be asked again.
    """
    record = Field(value, place or "")
    record.mapping("text")
    text = record["text"].string()
    given = record.get("tokens")
    tokens = _tokens(given, text) if given else tokenize(text)

    def per_token(key: str, read: Callable[[Field], _T]) -> tuple[_T, ...] | None:
        return record.optional(key, lambda field: tuple(map(read, _per_token(field, len(tokens)))))

    def unless_null(read: Callable[[Field], _T]) -> Callable[[Field], _T | None]:
        return lambda item: None if item.value is None else read(item)

    sentence = Sentence(
        text,
        tokens,
        record.id_under("id"),
        unknown_tokens=_token_set(record.get("unknown_tokens"), len(tokens)),
        model_tokens=_token_set(record.get("model_tokens"), len(tokens)),
        labels_seen=record.optional("labels_seen", _labels),
        heads=per_token("heads", unless_null(Field.integer)),
        deprels=per_token("deprels", unless_null(Field.exact_label)),
        head_sources=per_token("head_sources", unless_null(_source)),
        columns=per_token("columns", lambda cells: tuple(map(Field.string, cells.items()))),
        extra=record.without(SENTENCE_KEYS),
        place=place,
    )
    _check_heads(sentence.heads or (), cycles, place)
    return with_labels(sentence, record.value)


def with_labels(bare: Sentence, labels: dict[str, Any]) -> Sentence:
    """The sentence with the spans and links that `labels` gives in the `jsonl` format."""
    record = Field(labels, bare.place or "")
    spans = record.optional("spans", lambda field: tuple(_span(s, bare) for s in field.items()))
    ids: set[str] = set()
    for id in (span.id for span in spans or () if span.id is not None):
        if id in ids:
            cause = f"two spans have the id {shown(id)}."
            raise UserError(cause, "Give each its own id.", place=bare.place)
        ids.add(id)
    try:
        sentence = bare.split_at(edge for span in spans for edge in span.extent) if spans else bare
    except ValueError:
        cause = "a span begins or ends inside a word of the tree."
        remedy = 'Move the span, or split that word in "tokens".'
        raise UserError(cause, remedy, place=bare.place) from None
    return replace(
        sentence,
        spans=spans,
        links=record.optional("links", lambda field: tuple(_link(k, ids) for k in field.items())),
        links_complete=record.optional("links_complete", _flag) is not False,
        no_links=tuple(_span_pair(pair, ids) for pair in record.items_under("no_links")),
        model_no_links=record.optional("model_no_links", _flag) is True,
    )


def _tokens(field: Field, text: str) -> tuple[Extent, ...]:
    tokens: list[Extent] = []
    for item in field.items():
        ends = item.value
        # The ledger reads millions of tokens, so the usual ones are not made into fields.
        if type(ends) is not list or list(map(type, ends)) != [int, int]:
            pair = item.pair('a pair of offsets such as [0, 3], or leave "tokens" out')
            ends = [end.integer() for end in pair]
        token = _extent(item, ends[0], ends[1], text)
        if tokens and token[0] < tokens[-1][1]:
            cause = f"starts at {token[0]}, before the token ahead of it ends"
            raise item.error(cause, "List the tokens in order, with no overlap.")
        tokens.append(token)
    return tuple(tokens)


def _extent(field: Field, start: int, end: int, text: str) -> Extent:
    if start >= end:
        raise field.error(f"runs from {start} to {end}, so it holds nothing", _COUNT_CODE_POINTS)
    if start < 0 or end > len(text):
        cause = f"runs from {start} to {end}, but the text has {len(text)} characters"
        raise field.error(cause, _COUNT_CODE_POINTS)
    return start, end


def _token_set(field: Field | None, token_count: int) -> frozenset[int]:
    if field is None:
        return frozenset()
    indices = frozenset(map(Field.integer, field.items()))
    if outside := indices.difference(range(token_count)):
        cause = f"lists token {min(outside)}, but the sentence has {token_count} tokens"
        raise field.error(cause, 'Count tokens from 0, and give "tokens" to fix their borders.')
    return indices


def _per_token(field: Field, token_count: int) -> list[Field]:
    if len(items := field.items()) != token_count:
        cause = f"has {len(items)} items, but the sentence has {token_count} tokens"
        remedy = 'Give one item for each token, and give "tokens" to fix their borders.'
        raise field.error(cause, remedy)
    return items


def _check_heads(heads: tuple[int | None, ...], cycles: bool, place: str | None) -> None:
    remedy = "Count words from 1, with 0 for the root, or write null to leave a head unknown."
    for word, head in enumerate(heads, 1):
        if head is not None and not 0 <= head <= len(heads):
            cause = f"word {word} has head {head}, but the sentence has {len(heads)} words."
            raise UserError(cause, remedy, place=place)
    if not cycles and (cycle := next(head_cycles(heads), None)):
        raise UserError(f"the heads run in a circle through word {cycle[0]}.", remedy, place=place)


def _span(field: Field, sentence: Sentence) -> Span:
    field.mapping("start", "end", "label")
    extent = _extent(field, field["start"].integer(), field["end"].integer(), sentence.text)
    open_sides = [side.one_of("start", "end", "inside") for side in field.items_under("open")]
    kind = field.optional("kind", lambda kind: kind.one_of("entity", "trigger"))
    return Span(
        *_trimmed(field, extent, sentence),
        **_label_source_and_confidence(field),
        id=field.optional("id", lambda id: str(id.id())),
        kind="trigger" if kind == "trigger" else "entity",
        open_start="start" in open_sides,
        open_end="end" in open_sides,
        open_inside="inside" in open_sides,
        extra=field.without(_SPAN_KEYS),
    )


def _trimmed(field: Field, extent: Extent, sentence: Sentence) -> Extent:
    """Trims white space, except at a token's border: some corpora have tokens of white space."""
    start, end = extent
    marked = sentence.text[start:end]
    touched = sentence.tokens_in(extent)
    borders = sentence.extent_of(touched) if touched else (None, None)
    if start != borders[0]:
        start += len(marked) - len(marked.lstrip())
    if end != borders[1]:
        end -= len(marked) - len(marked.rstrip())
    if touched:
        first, last = sentence.extent_of(touched)
        start = first if start < first and is_spacing(sentence.text[start:first]) else start
        end = last if last < end and is_spacing(sentence.text[last:end]) else end
    if start >= end or (not touched and is_spacing(marked)):
        raise field.error("marks only white space", _COUNT_CODE_POINTS)
    if not (sentence.tokens_in((start, start + 1)) and sentence.tokens_in((end - 1, end))):
        cause = f"({shown(marked)}) begins or ends in text that is in no token"
        raise field.error(cause, 'Add the missing token, or leave "tokens" out.')
    return start, end


def _link(field: Field, ids: Collection[str]) -> Link:
    field.mapping("from", "to", "label")
    ends = _span_id(field["from"], ids), _span_id(field["to"], ids)
    return Link(*ends, **_label_source_and_confidence(field), extra=field.without(_LINK_KEYS))


def _span_pair(field: Field, ids: Collection[str]) -> tuple[str, str]:
    first, second = field.pair('a pair of span ids such as ["s1", "s2"]')
    return _span_id(first, ids), _span_id(second, ids)


def _span_id(field: Field, ids: Collection[str]) -> str:
    if (id := str(field.id())) not in ids:
        cause = f"names {shown(id)}, but no span has that id"
        raise field.error(cause, 'Give the span that "id", or remove the pair.')
    return id


def _label_source_and_confidence(field: Field) -> dict[str, Any]:
    source = field.optional("source", _source) or "human"
    confidence = field.optional("confidence", Field.probability)
    return {"label": field["label"].exact_label(), "source": source, "confidence": confidence}


def _labels(field: Field) -> tuple[str, ...]:
    return tuple(map(Field.exact_label, field.items()))


def _source(field: Field) -> Source:
    return "model" if field.one_of("human", "model") == "model" else "human"


def _flag(field: Field) -> bool:
    return field.one_of(True, False)
