"""What many tests share."""

import re
import time
from dataclasses import replace
from pathlib import Path

import pytest
from udtools import Validator

from ls_partial_al._config.settings import Schema
from ls_partial_al._data.request import Candidate, Question, Request
from ls_partial_al._data.sentence import Sentence, Span
from ls_partial_al._data.tokenizer import tokenize
from ls_partial_al._demo import sample
from ls_partial_al._tasks import make_task
from ls_partial_al._tasks.links.graph import edges_of
from ls_partial_al._tasks.trees.arcs import arcs_of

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


def written(task, line):
    """A line in the markup of the task's sample corpus."""
    return sample._with_tree(line) if task == "parse" else sample._with_links(line)


def arcs(tree):
    """The known arcs, as `word/head/relation`. A model's has a ~."""
    return [
        f"{word}/{arc.head}/{'~' * (arc.source == 'model')}{arc.relation}"
        for word, arc in zip(tree.words, arcs_of(tree), strict=True)
        if arc.source
    ]


def links(linked):
    """What is listed of pairs, as `source label target`; `-` is no link."""

    def text(span):
        return linked.text[span.start : span.end]

    return sorted(
        f"{text(source)} {'~' * (link.source == 'model') + link.label if link else '-'} {text(end)}"
        for source, end, link in edges_of(replace(linked, links_complete=False))
    )


def guessed(gold):
    """A gold sentence as if a model had said it all."""
    return replace(
        gold,
        spans=gold.spans and tuple(replace(span, source="model") for span in gold.spans),
        links=gold.links and tuple(replace(link, source="model") for link in gold.links),
        head_sources=gold.heads and ("model",) * len(gold.heads),
    )


def request_on(task, guess, *questions):
    """Each question is some words and their candidates: `("Ada", "Acme", ["works_for", None])`."""
    made = []
    for *words, candidates in questions:
        extents = tuple(re.search(rf"\b{re.escape(w)}\b", guess.text).span() for w in words)
        stage = task.stages[0 if len(words) == 1 else -1].name
        offered = tuple(Candidate(*c) if isinstance(c, tuple) else Candidate(c) for c in candidates)
        made.append(Question(stage, extents, candidates=offered))
    shown = task.prefills(guessed(guess), made)
    return Request(shown, "selected", task.schema.all_labels, "questions", tuple(made))


def asking(task, guess, *questions):
    """Like `request_on`, and the model's guess is each question's first candidate."""
    request = request_on(task, guess, *questions)
    asked = tuple(replace(q, guess=q.candidates[0]) for q in request.questions)
    return replace(request, questions=asked)


def correcting(task, guess):
    return Request(task.prefills(guessed(guess), ()), "selected", task.schema.all_labels, "correct")


def blank(task, gold):
    return Request(gold.unlabelled(), "random", task.schema.all_labels)


def validator_errors(path, level):
    state = Validator(lang="ud", level=level, output=None).validate_files([str(path)])
    return {incident.testid for incident in state.error_tracker if incident.is_error()}


def eventually(condition, seconds=180):
    """The first true value of `condition`. The limit only keeps a failure from hanging."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "the condition never came true"
        time.sleep(0.2)
    return value


def files_holding(folder, word):
    """The files in a folder whose bytes have the word, in any case."""
    files = (path for path in folder.rglob("*") if path.is_file())
    return [path for path in files if word.lower().encode() in path.read_bytes().lower()]
