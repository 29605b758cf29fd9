"""Requests for the editor, and what a picture and an answer each say, in one form."""

import os
import shutil
from dataclasses import replace

import pytest

from ls_partial_al._data.request import Candidate, Question, Request
from ls_partial_al._data.sentence import Span
from ls_partial_al._selection.batches import in_mode
from ls_partial_al._tasks.base import full_label
from ls_partial_al._tasks.links.graph import edges_of
from ls_partial_al._tasks.links.mentions import STAGE_OF
from ls_partial_al._tasks.links.rules import Rules
from ls_partial_al._tasks.trees.arcs import arcs_of
from tests.support import blank, guessed

MODES = "questions", "more questions than rows", "correct", "blank"


def node():
    if not (found := shutil.which("node")) and not os.environ.get("CI"):
        pytest.skip("needs Node.js: put `node` on PATH")
    return found


def request_in(mode, task, guess, rng):
    """A request on the guess, with random questions or uncertain parts."""
    if mode == "blank":
        return blank(task, guess)
    guess = guessed(guess)
    if guess.links is not None:
        guess = replace(guess, model_no_links=True)
    possible = list(_questions(task, guess, rng))
    is_crowded = mode == "more questions than rows"
    asked = rng.sample(possible, min(len(possible), rng.randint(1, 4) + 6 * is_crowded))
    if task.schema.nested:
        collide = task.stages[0].collide
        asked = [
            q
            for n, q in enumerate(asked)
            if len(q.extents) > 1 or not any(collide(q, other) for other in asked[:n])
        ]
    if mode == "questions" and rng.random() < 0.3:
        # As in a review, and in the tasks of older releases.
        asked = [replace(question, guess=None) for question in asked]
    asked = tuple(sorted(asked, key=lambda question: (len(question.extents), question.extents)))
    labels = task.schema.all_labels
    if is_crowded:
        return in_mode(task, guess, asked, "questions", on_one_screen=True)
    if mode == "correct":
        return Request(task.prefills(guess, ()), "selected", labels, mode, uncertain=asked)
    return Request(task.prefills(guess, asked), "selected", labels, mode, asked)


def _questions(task, guess, rng):
    schema, stages = task.schema, [stage.name for stage in task.stages]
    if schema.task == "parse":
        for token, arc in zip(guess.tokens, arcs_of(guess), strict=True):
            best = Candidate(arc.relation, arc.head)
            other = Candidate(rng.choice([x for x in schema.labels if x != "root"]), arc.head)
            yield Question(
                stages[0], (token,), candidates=(best, other)[: 1 + bool(arc.head)], guess=best
            )
        return
    for span in guess.spans:
        stage = STAGE_OF[span.kind] if schema.link_labels else stages[0]
        yield Question(stage, (span.extent,), guess=Candidate(span.label))
    taken = {n for span in guess.spans for n in guess.tokens_in(span.extent)}
    for token in [token for n, token in enumerate(guess.tokens) if n not in taken][:2]:
        stage = STAGE_OF["entity"] if schema.link_labels else stages[0]
        yield Question(stage, (token,), guess=Candidate(None))
    rules = Rules(schema)
    labels = {edge[:2]: edge.link.label for edge in edges_of(guess) if edge.link}
    for ends in rules.pairs(guess) if schema.link_labels else ():
        candidates = tuple(map(Candidate, [*rules.permitted(*ends)[:2], None]))
        extents = tuple(end.extent for end in ends)
        yield Question(
            stages[-1], extents, candidates=candidates, guess=Candidate(labels.get(ends))
        )


def _letters(sentence, extents):
    return {
        n for start, end in extents for n in range(start, end) if not sentence.text[n].isspace()
    }


def _turned(rules, source, target, label):
    return (
        (*sorted([source, target]), label) if label in rules.symmetric else (source, target, label)
    )


def said_by(schema, answer):
    """What an answer says."""
    if schema.task == "parse":
        return {
            "arcs": {(n, a.head, a.relation) for n, a in enumerate(arcs_of(answer)) if a.source}
        }
    rules, own = Rules(schema), [span for span in answer.spans or () if span.source == "human"]
    unknown = range(len(answer.tokens)) if answer.spans is None else answer.unknown_tokens
    edges = [edge for edge in edges_of(answer) if rules.is_own(edge)]
    said = {
        (edge.source.extent, edge.target.extent, edge.link and edge.link.label) for edge in edges
    }
    allowed = {(e.source.extent, e.target.extent) for e in edges if rules.permitted(*e[:2])}
    linked = {_turned(rules, *each) for each in said if each[2]}
    return {
        "mentions": {(span.extent, full_label(span)) for span in own},
        "unknown": _letters(answer, (answer.tokens[n] for n in unknown)),
        "links": linked,
        "no links": _unlinked({each[:2] for each in said} & allowed, linked, rules),
    }


def _unlinked(pairs, links, rules):
    backwards = {(target, source) for source, target, label in links if label in rules.symmetric}
    return pairs - {link[:2] for link in links} - backwards


def shown_by(schema, sentence, picture):
    """What a picture shows as the person's word, read from its tags and their looks."""
    boxes, tokens = picture["boxes"], picture["tokens"]
    if schema.task == "parse":
        answers = (arrow for arrow in picture["arrows"] if "answer" in arrow["looks"])
        heads = {a["to"]: 0 if a["from"] is None else a["from"] + 1 for a in answers}
        return {"arcs": {(word, head, boxes[word]["tag"]) for word, head in heads.items()}}
    rules = Rules(schema)
    extents = [(tokens[box["first"]][0], tokens[box["last"]][1]) for box in boxes]

    def looking(*looks):
        return [n for n, box in enumerate(boxes) if set(looks) & set(box["looks"])]

    known = _letters(sentence, (extents[n] for n in looking("answer", "denied")))
    everything = _letters(sentence, tokens)
    if picture["isWhole"]:
        known = everything - _letters(sentence, (extents[n] for n in looking("unsure", "question")))
    links, denied, still_open = set(), set(), set()
    for arrow in picture["arrows"]:
        pair = arrow["from"], arrow["to"]
        if "answer" in arrow["looks"]:
            ends = [extents[n] for n in pair]
            links |= {_turned(rules, *ends, label) for label in arrow["label"].split(", ")}
        elif "denied" in arrow["looks"]:
            denied |= {pair, pair[::-1]} if "undirected" in arrow["looks"] else {pair}
        else:
            still_open.add(pair)
    if picture["isWhole"]:
        denied = {
            (a, b) for a in looking("answer") for b in looking("answer") if a != b
        } - still_open
    labels = [box["tag"].rstrip("?").replace("⚡", "trigger:") for box in boxes]
    # A box may hide its label, but its pairs still go by it.
    hidden = {span.extent: full_label(span) for span in sentence.spans or ()}
    spans = [_span(e, label or hidden.get(e, "")) for e, label in zip(extents, labels, strict=True)]
    pairs = {
        (extents[a], extents[b])
        for a, b in denied
        if (spans[a].kind, spans[b].kind) == (rules.source_kind, "entity")
        if rules.permitted(spans[a], spans[b])
    }
    return {
        "mentions": {(extents[n], labels[n]) for n in looking("answer")},
        "unknown": everything - known,
        "links": links,
        "no links": _unlinked(pairs, links, rules),
    }


def _span(extent, label):
    kind = "trigger" if label.startswith("trigger:") else "entity"
    return Span(*extent, label.removeprefix("trigger:"), kind=kind)
