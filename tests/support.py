"""What many tests share."""

import re
import time
from dataclasses import replace
from pathlib import Path

import pytest

from ls_partial_al._records.sentence import Sentence, Span
from ls_partial_al._records.tokenizer import tokenize
from ls_partial_al._settings import Schema
from ls_partial_al._tasks import make_task

ROOT = Path(__file__).parents[1]
SCHEMA = Schema("ner", ("PER", "ORG", "LOC", "EVENT"))
TASK = make_task(SCHEMA)
SMALL_ENCODER = "sentence-transformers/all-MiniLM-L6-v2"


def corpus_file(name):
    path = ROOT.parent / "shared" / "data" / name
    if not path.exists():
        pytest.skip(f"needs the corpus ../shared/data/{name}")
    return path


def sentence(markup):
    """`[Ada|PER] joined _Acme .`: a span, a token that is O, and one that is unknown."""
    text, spans, unknown = "", [], []
    for piece in re.split(r"(\[.*?\]|_\w+)", markup):
        if piece.startswith("["):
            piece, label = piece[1:-1].split("|")
            spans.append(Span(len(text), len(text) + len(piece), label))
        elif piece.startswith("_"):
            piece = piece[1:]
            unknown.append((len(text), len(text) + len(piece)))
        text += piece
    made = Sentence(text, tokenize(text), spans=tuple(spans))
    return replace(made, unknown_tokens=frozenset(n for e in unknown for n in made.tokens_in(e)))


def markup(labelled):
    """The reverse of `sentence`, a token at a time. A model's span has a ~."""
    words = labelled.words
    for n in range(len(words)):
        if labelled.spans is None or n in labelled.unknown_tokens:
            words[n] = "_" + words[n]
    for span in sorted(labelled.spans or (), key=lambda span: span.end - span.start):
        tokens = labelled.tokens_in(span.extent)
        words[tokens[0]] = "[" + words[tokens[0]]
        words[tokens[-1]] += f"|{'~' * (span.source == 'model')}{span.label}]"
    return " ".join(words)


def eventually(condition, seconds=180):
    """The first true value of `condition`. The limit only keeps a failure from hanging."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "the condition never came true"
        time.sleep(0.2)
    return value
