"""Puts mistakes into gold, for a simulated annotator who is wrong about a share of it."""

import random
from dataclasses import replace

from ls_partial_al._config.settings import Schema
from ls_partial_al._data.sentence import Link, Sentence, Span, head_cycles, overlap


def mistaken(gold: Sentence, schema: Schema, rate: float, rng: random.Random) -> Sentence:
    """The sentence with each mention, link and arc wrong at that rate, yet still valid."""
    if schema.task == "parse":
        return _with_wrong_arcs(gold, schema, rate, rng)
    if gold.spans is None:
        return gold
    spans: list[Span | None] = list(gold.spans)
    for n, span in enumerate(gold.spans):
        if rng.random() < rate:
            others = [other for other in spans[:n] + spans[n + 1 :] if other]
            spans[n] = _wrong_span(span, others, gold, schema, rng)
    kept = tuple(filter(None, spans))
    ids = {span.id for span in kept}
    links = [
        _wrong_link(link, schema, rng) if rng.random() < rate else link
        for link in gold.links or ()
        if {link.from_id, link.to_id} <= ids
    ]
    return replace(
        gold,
        spans=kept,
        links=None if gold.links is None else tuple(filter(None, links)),
        no_links=tuple(pair for pair in gold.no_links if ids.issuperset(pair)),
    )


def _wrong_span(
    span: Span, others: list[Span], gold: Sentence, schema: Schema, rng: random.Random
) -> Span | None:
    """The span missed, of another type, or with one border a token off: each as likely."""
    labels = schema.trigger_labels if span.kind == "trigger" else schema.labels
    retyped = [replace(span, label=label) for label in labels if label != span.label]
    tokens = gold.tokens_in(span.extent)
    moved = [
        replace(span, start=extent[0], end=extent[1])
        for left, right in ((-1, 0), (1, 0), (0, -1), (0, 1))
        if 0 <= tokens.start + left < tokens.stop + right <= len(gold.tokens)
        for extent in [gold.extent_of(range(tokens.start + left, tokens.stop + right))]
        if not any(overlap(extent, other.extent) for other in others)
    ]
    kind = rng.choice([[], *filter(None, (retyped, moved))])
    return rng.choice(kind) if kind else None


def _wrong_link(link: Link, schema: Schema, rng: random.Random) -> Link | None:
    labels = [label for label in schema.link_labels if label != link.label]
    return replace(link, label=rng.choice(labels)) if labels and rng.random() < 0.5 else None


def _with_wrong_arcs(gold: Sentence, schema: Schema, rate: float, rng: random.Random) -> Sentence:
    """The tree with some heads or relations wrong. The root stays: to move it takes two."""
    if gold.heads is None or gold.deprels is None:
        return gold
    heads, relations = list(gold.heads), list(gold.deprels)
    for word, head in enumerate(gold.heads):
        if not head or rng.random() >= rate:
            continue
        other_heads = [
            other
            for other in range(1, len(heads) + 1)
            if other != head and not any(head_cycles([*heads[:word], other, *heads[word + 1 :]]))
        ]
        others = [r for r in schema.labels if r != relations[word] and r.lower() != "root"]
        if other_heads and (not others or rng.random() < 0.5):
            heads[word] = rng.choice(other_heads)
        elif others:
            relations[word] = rng.choice(others)
    return replace(gold, heads=tuple(heads), deprels=tuple(relations))
