"""Sentences with nested mentions."""

import re
from dataclasses import replace

from ls_partial_al._config.settings import Schema
from ls_partial_al._data.sentence import Span, cannot_nest, in_text_order
from ls_partial_al._demo.sample import sample_sentences
from ls_partial_al._tasks import make_task
from tests.support import sentence

SCHEMA = Schema("ner", ("PER", "ORG", "LOC"), nested=True)
TASK = make_task(SCHEMA)


def nested(markup):
    """Like `sentence`, with brackets in brackets: `[[his|PER] father|PER] _left`."""
    plain, starts, spans = "", [], []
    for piece in re.split(r"(\[|\|\w+\])", markup):
        at = len(plain.replace("_", ""))
        if piece == "[":
            starts.append(at)
        elif piece.startswith("|"):
            spans.append(Span(starts.pop(), at, piece[1:-1], id=f"s{len(spans)}"))
        else:
            plain += piece
    return replace(sentence(plain), spans=in_text_order(spans))


def at(labelled, words):
    return re.search(rf"\b{words}\b", labelled.text).span()


def nested_sample(task="ner"):
    """The sample corpus, in which each ORG or PER and the next token are also a LOC."""
    made = []
    for flat in sample_sentences(task):
        spans = list(flat.spans)
        for n, span in enumerate(flat.spans):
            if span.label in ("PER", "ORG") and span.end < len(flat.text):
                end = flat.tokens[flat.tokens_in(span.extent).stop][1]
                if not any(cannot_nest((span.start, end), other.extent) for other in spans):
                    spans.append(Span(span.start, end, "LOC", id=span.id and f"outer{n}"))
        made.append(replace(flat, spans=in_text_order(spans)))
    return made
