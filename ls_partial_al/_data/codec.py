"""Between a sentence and its JSON in the native format. The round trip is exact."""

import json
import re
from collections.abc import Callable, Collection, Mapping
from dataclasses import replace
from typing import Any, TypeVar

from ls_partial_al._data.sentence import Extent, Link, Sentence, Source, Span, head_cycles
from ls_partial_al._data.tokenizer import tokenize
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
_SOURCES: tuple[Source, ...] = ("human", "model")
_SURROGATE = re.compile("[\ud800-\udfff]")
_COUNT_CODE_POINTS = "Count Unicode code points from 0, and leave the end exclusive."

_Choice = TypeVar("_Choice", bound=str)


def sentence_to_json(sentence: Sentence) -> dict[str, Any]:
    spans, links = sentence.spans, sentence.links
    fields = {
        "id": sentence.id,
        "text": sentence.text,
        "tokens": list(map(list, sentence.tokens)),
        "spans": None if spans is None else [_span_to_json(span) for span in spans],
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


def _span_to_json(span: Span) -> dict[str, Any]:
    fields = {
        "id": span.id,
        "start": span.start,
        "end": span.end,
        "label": span.label,
        "source": span.source,
        "confidence": span.confidence,
        "kind": None if span.kind == "entity" else span.kind,
        "open": span.open_sides or None,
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
    given = {key: value for key, value in fields.items() if value is not None}
    return given | _without(extra, fields)


def _without(record: Mapping[str, Any], keys: Collection[str]) -> dict[str, Any]:
    return {key: value for key, value in record.items() if key not in keys}


def sentence_from_json(value: object, place: str | None = None, cycles: bool = False) -> Sentence:
    """A null counts as a missing key, since tables are exported that way.

    A cycle of heads is a fault in a file. With `cycles` it is an answer, to be asked again.
    """
    try:
        sentence = _sentence(value, place)
        _check_heads(sentence.heads or (), cycles)
        return sentence
    except UserError as error:
        raise UserError(error.cause, error.remedy, place=place) from None


def with_labels(bare: Sentence, record: Mapping[str, Any]) -> Sentence:
    """The sentence with the spans and links that the record gives in the native format."""
    try:
        return _with_links(_with_spans(bare, record), record)
    except UserError as error:
        raise UserError(error.cause, error.remedy, place=bare.place) from None


def _sentence(value: object, place: str | None) -> Sentence:
    record = _object(value, "the record", required=("text",))
    text = _string(record["text"], '"text"')
    tokens = tokenize(text) if record.get("tokens") is None else _tokens(record["tokens"], text)
    sentence = Sentence(
        text,
        tokens,
        _sentence_id(record.get("id")),
        unknown_tokens=_token_set(record, "unknown_tokens", len(tokens)),
        model_tokens=_token_set(record, "model_tokens", len(tokens)),
        labels_seen=_labels_seen(record.get("labels_seen")),
        extra=_without(record, SENTENCE_KEYS),
        place=place,
    )
    for add_layer in (_with_columns, _with_tree, _with_spans, _with_links):
        sentence = add_layer(sentence, record)
    return sentence


def _sentence_id(value: object) -> str | int | None:
    if value is None or isinstance(value, str):
        return value and _string(value, '"id"')
    return _integer(value, '"id"', "a string or a whole number")


def _tokens(value: object, text: str) -> tuple[Extent, ...]:
    tokens: list[Extent] = []
    for index, item in enumerate(_list(value, '"tokens"')):
        name = f"tokens[{index}]"
        if not isinstance(item, list) or len(item) != 2:
            raise _wrong(name, item, 'a pair of offsets such as [0, 3], or leave "tokens" out')
        token = _extent(item[0], item[1], name, text)
        if tokens and token[0] < tokens[-1][1]:
            cause = f"{name} starts at {token[0]}, before the token ahead of it ends."
            raise UserError(cause, "List the tokens in order, with no overlap.")
        tokens.append(token)
    return tuple(tokens)


def _token_set(record: Mapping[str, Any], key: str, token_count: int) -> frozenset[int]:
    indices = [_integer(item, f'an item of "{key}"') for item in _optional_list(record, key)]
    for index in indices:
        if not 0 <= index < token_count:
            cause = f'"{key}" lists token {index}, but the sentence has {token_count} tokens.'
            raise UserError(cause, 'Count tokens from 0, and give "tokens" to fix their borders.')
    return frozenset(indices)


def _labels_seen(value: object) -> tuple[str, ...] | None:
    if value is None:
        return None
    return tuple(_label(item, 'an item of "labels_seen"') for item in _list(value, '"labels_seen"'))


def _per_token(record: Mapping[str, Any], key: str, sentence: Sentence) -> list[tuple[str, Any]]:
    """The name and value of each item."""
    items = _list(record[key], f'"{key}"')
    if len(items) != len(sentence.tokens):
        raise UserError(
            f'"{key}" has {len(items)} items, but the sentence has {len(sentence.tokens)} tokens.',
            'Give one item for each token, and give "tokens" to fix their borders.',
        )
    return [(f"{key}[{index}]", item) for index, item in enumerate(items)]


def _with_columns(sentence: Sentence, record: Mapping[str, Any]) -> Sentence:
    if record.get("columns") is None:
        return sentence
    columns = tuple(
        tuple(_string(cell, f"an item of {name}") for cell in _list(cells, name))
        for name, cells in _per_token(record, "columns", sentence)
    )
    return replace(sentence, columns=columns)


def _with_tree(sentence: Sentence, record: Mapping[str, Any]) -> Sentence:
    readers: dict[str, Callable[[object, str], object]]
    readers = {"heads": _integer, "deprels": _label, "head_sources": _source}
    tree: dict[str, Any] = {
        key: tuple(
            None if item is None else read(item, name)
            for name, item in _per_token(record, key, sentence)
        )
        for key, read in readers.items()
        if record.get(key) is not None
    }
    return replace(sentence, **tree)


def _check_heads(heads: tuple[int | None, ...], cycles: bool) -> None:
    remedy = "Count words from 1, with 0 for the root, or write null to leave a head unknown."
    for word, head in enumerate(heads, 1):
        if head is not None and not 0 <= head <= len(heads):
            cause = f"word {word} has head {head}, but the sentence has {len(heads)} words."
            raise UserError(cause, remedy)
    if not cycles and (cycle := next(head_cycles(heads), None)):
        raise UserError(f"the heads run in a circle through word {cycle[0]}.", remedy)


def _with_spans(sentence: Sentence, record: Mapping[str, Any]) -> Sentence:
    if record.get("spans") is None:
        return sentence
    spans = tuple(
        _span(item, f"spans[{index}]", sentence)
        for index, item in enumerate(_list(record["spans"], '"spans"'))
    )
    try:
        sentence = sentence.split_at(edge for span in spans for edge in span.extent)
    except ValueError:
        cause = "a span begins or ends inside a word of the tree."
        raise UserError(cause, 'Move the span, or split that word in "tokens".') from None
    return replace(sentence, spans=spans)


def _span(value: object, name: str, sentence: Sentence) -> Span:
    record = _object(value, name, required=("start", "end", "label"))
    extent = _extent(record["start"], record["end"], name, sentence.text)
    open_sides = [
        _one_of(side, f"an item of {name}.open", ("start", "end", "inside"))
        for side in _optional_list(record, "open")
    ]
    kind = _one_of(_get(record, "kind", "entity"), f"{name}.kind", ("entity", "trigger"))
    return Span(
        *_trimmed(extent, name, sentence),
        label=_label(record["label"], f"{name}.label"),
        source=_source(_get(record, "source", "human"), f"{name}.source"),
        confidence=_confidence(record.get("confidence"), f"{name}.confidence"),
        id=None if record.get("id") is None else _span_id(record["id"], f"{name}.id"),
        kind="trigger" if kind == "trigger" else "entity",
        open_start="start" in open_sides,
        open_end="end" in open_sides,
        open_inside="inside" in open_sides,
        extra=_without(record, _SPAN_KEYS),
    )


def _trimmed(extent: Extent, name: str, sentence: Sentence) -> Extent:
    """An edge that is on a token's border stays, as some corpora have tokens of white space."""
    start, end = extent
    marked = sentence.text[start:end]
    touched = sentence.tokens_in(extent)
    borders = sentence.extent_of(touched) if touched else (None, None)
    if start != borders[0]:
        start += len(marked) - len(marked.lstrip())
    if end != borders[1]:
        end -= len(marked) - len(marked.rstrip())
    if start >= end:
        raise UserError(f"{name} marks only white space.", _COUNT_CODE_POINTS)
    if not (sentence.tokens_in((start, start + 1)) and sentence.tokens_in((end - 1, end))):
        cause = f"{name} ({_shown(marked)}) begins or ends in text that is in no token."
        raise UserError(cause, 'Add the missing token, or leave "tokens" out.')
    return start, end


def _with_links(sentence: Sentence, record: Mapping[str, Any]) -> Sentence:
    span_ids: set[str] = set()
    for span in sentence.spans or ():
        if span.id in span_ids:
            raise UserError(f"two spans have the id {_shown(span.id)}.", "Give each its own id.")
        if span.id is not None:
            span_ids.add(span.id)
    links = tuple(
        _link(item, f"links[{index}]", span_ids)
        for index, item in enumerate(_optional_list(record, "links"))
    )
    no_links = tuple(
        _span_pair(item, f"no_links[{index}]", span_ids)
        for index, item in enumerate(_optional_list(record, "no_links"))
    )
    return replace(
        sentence,
        links=None if record.get("links") is None else links,
        links_complete=_flag(record, "links_complete", True),
        no_links=no_links,
        model_no_links=_flag(record, "model_no_links", False),
    )


def _flag(record: Mapping[str, Any], key: str, default: bool) -> bool:
    value = _get(record, key, default)
    if not isinstance(value, bool):
        raise _wrong(f'"{key}"', value, "true or false")
    return value


def _link(value: object, name: str, span_ids: Collection[str]) -> Link:
    record = _object(value, name, required=("from", "to", "label"))
    return Link(
        *_span_pair([record["from"], record["to"]], name, span_ids),
        label=_label(record["label"], f"{name}.label"),
        source=_source(_get(record, "source", "human"), f"{name}.source"),
        confidence=_confidence(record.get("confidence"), f"{name}.confidence"),
        extra=_without(record, _LINK_KEYS),
    )


def _span_pair(value: object, name: str, span_ids: Collection[str]) -> tuple[str, str]:
    if not isinstance(value, list) or len(value) != 2:
        raise _wrong(name, value, 'a pair of span ids such as ["s1", "s2"]')
    first, second = (_span_id(item, f"an end of {name}") for item in value)
    for span_id in (first, second):
        if span_id not in span_ids:
            cause = f"{name} names {_shown(span_id)}, but no span has that id."
            raise UserError(cause, 'Give the span that "id", or remove the pair.')
    return first, second


def _span_id(value: object, name: str) -> str:
    return _string(value, name) if isinstance(value, str) else str(_integer(value, name, "an id"))


def _extent(start_value: object, end_value: object, name: str, text: str) -> Extent:
    start = _integer(start_value, f"the start of {name}")
    end = _integer(end_value, f"the end of {name}")
    if start >= end:
        cause = f"{name} runs from {start} to {end}, so it holds nothing."
        raise UserError(cause, _COUNT_CODE_POINTS)
    if start < 0 or end > len(text):
        cause = f"{name} runs from {start} to {end}, but the text has {len(text)} characters."
        raise UserError(cause, _COUNT_CODE_POINTS)
    return start, end


def _confidence(value: object, name: str) -> float | None:
    if value is None:
        return None
    if isinstance(value, bool) or not isinstance(value, int | float) or not 0 <= value <= 1:
        raise _wrong(name, value, "a number from 0 to 1")
    return float(value)


def _source(value: object, name: str) -> Source:
    return _one_of(value, name, _SOURCES)


def _label(value: object, name: str) -> str:
    if not isinstance(value, str) or not value.strip():
        raise _wrong(name, value, "the label's name, in quotes")
    return _string(value, name)


def _get(record: Mapping[str, Any], key: str, default: object) -> object:
    return default if record.get(key) is None else record[key]


def _object(value: object, name: str, required: tuple[str, ...]) -> dict[str, Any]:
    wanted = "an object with " + ", ".join(f'"{key}"' for key in required)
    if not isinstance(value, dict):
        raise _wrong(name, value, wanted)
    for key in required:
        if key not in value:
            cause = f'{name} has no "{key}". Its keys are {_shown(list(value), 120)}.'
            raise UserError(cause, f"Write {wanted}.")
    return value


def _list(value: object, name: str) -> list[Any]:
    if not isinstance(value, list):
        raise _wrong(name, value, "a list")
    return value


def _optional_list(record: Mapping[str, Any], key: str) -> list[Any]:
    return _list(_get(record, key, []), f'"{key}"')


def _string(value: object, name: str) -> str:
    if not isinstance(value, str):
        raise _wrong(name, value, "a string")
    if half := _SURROGATE.search(value):
        cause = f"{name} holds \\u{ord(half[0]):x}, half of a character such as an emoji."
        raise UserError(cause, "Replace it with \\ufffd, which keeps the offsets.")
    return value


def _integer(value: object, name: str, wanted: str = "a whole number") -> int:
    # Data frames turn whole numbers into floats.
    if isinstance(value, float) and value.is_integer():
        return int(value)
    if isinstance(value, bool) or not isinstance(value, int):
        raise _wrong(name, value, wanted)
    return value


def _one_of(value: object, name: str, choices: tuple[_Choice, ...]) -> _Choice:
    for choice in choices:
        if value == choice:
            return choice
    raise _wrong(name, value, " or ".join(map(_shown, choices)))


def _wrong(name: str, value: object, wanted: str) -> UserError:
    return UserError(f"{name} is {_shown(value)}.", f"Write {wanted}.")


def _shown(value: object, limit: int = 40) -> str:
    spelled = json.dumps(value, ensure_ascii=False, default=repr)
    return spelled if len(spelled) <= limit else f"{spelled[:limit]}..."
