"""Reads a language model's reply, and finds its quotes in the sentence."""

import json
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import product
from typing import Any

from ls_partial_al._config.settings import Schema
from ls_partial_al._data.sentence import Extent, Link, Sentence, Span, cannot_nest, overlap
from ls_partial_al._prefill.fitting import squeezed
from ls_partial_al._tasks.links.rules import Kind, Rules

_LISTS: dict[Kind, str] = {"entity": "entities", "trigger": "triggers"}


def read_reply(
    schema: Schema, sentence: Sentence, reply: str, left_out: Counter[str]
) -> Sentence | None:
    """The sentence with the reply's labels, not yet held to the schema. None if it is nonsense."""
    try:
        fields = json.loads(reply.strip().strip("`").removeprefix("json"))
    except (ValueError, RecursionError):
        return None
    if not isinstance(fields, dict) or not isinstance(fields.get("entities"), list):
        return None
    rules, spans = Rules(schema), list[Span]()
    for kind in rules.types:
        found: list[Extent] = []
        for quote, label in _items(fields.get(_LISTS[kind]), ("text", "label"), left_out):
            if extent := _place_of(quote, sentence, found, schema.nested, left_out):
                found.append(extent)
                spans.append(Span(*extent, label, id=f"s{len(spans)}", kind=kind))
    if not schema.link_labels:
        return replace(sentence, spans=tuple(spans))

    def quoted(quote: str, kind: Kind) -> list[Span]:
        own = (span for span in spans if span.kind == kind)
        return [s for s in own if _plain(sentence.text[s.start : s.end]) == _plain(quote)]

    links = []
    for start, end, label in _items(fields.get("links"), ("from", "to", "label"), left_out):
        pairs = product(quoted(start, rules.source_kind), quoted(end, "entity"))
        # Of a name that occurs twice, the nearer is meant.
        if apart := [(abs(a.start - b.start), a.id, b.id) for a, b in pairs if a != b]:
            _, source, target = min(apart)
            links.append(Link(str(source), str(target), label))
        else:
            left_out["links of a mention that it did not list"] += 1
    return replace(sentence, spans=tuple(spans), links=tuple(links))


def _items(listed: Any, keys: tuple[str, ...], left_out: Counter[str]) -> Iterator[list[str]]:
    for item in listed if isinstance(listed, list) else ():
        if isinstance(item, dict) and all(isinstance(item.get(key), str) for key in keys):
            yield [item[key] for key in keys]
        else:
            left_out["items of another form"] += 1


def _place_of(
    quote: str, sentence: Sentence, earlier: list[Extent], nested: bool, left_out: Counter[str]
) -> Extent | None:
    """A quote's place on free words: in its own case and after the last mention, if possible."""
    places = list(_occurrences(quote, sentence))
    clash = cannot_nest if nested else overlap
    if not (free := [p for p in places if not any(clash(p, other) for other in earlier)]):
        left_out[
            "mentions that overlap another" if places else "quotes that are not in the text"
        ] += 1
        return None
    last = earlier[-1][0] if earlier else 0
    return min(free, key=lambda p: (sentence.text[slice(*p)] != quote, p[0] < last, p))


def _occurrences(quote: str, sentence: Sentence) -> Iterator[Extent]:
    """The runs of whole tokens that spell the quote, whatever their case and spacing."""
    wanted, words = _plain(quote), list(map(_plain, sentence.words))
    for first in range(len(words) if wanted else 0):
        spelt = ""
        for last in range(first, len(words)):
            if not wanted.startswith(spelt := spelt + words[last]):
                break
            if spelt == wanted:
                yield sentence.extent_of(range(first, last + 1))
                break


def _plain(text: str) -> str:
    return squeezed(text).casefold().replace("’", "'")
