"""Translates between a drawing and the edits that say the same on Label Studio's screens.

That is how an answer from either front end opens in the other.
"""

from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby

from ls_partial_al._config.settings import Schema
from ls_partial_al._data.request import Candidate, Request
from ls_partial_al._data.sentence import Sentence, Span, overlap
from ls_partial_al._editor.drawings import Drawing, DrawnArc, DrawnLink, Mark
from ls_partial_al._edits import read_edits
from ls_partial_al._edits.base import NO_LINK, OUTSIDE, UNSURE, Arrow, Box, Edits, End
from ls_partial_al._edits.links import link_rows
from ls_partial_al._edits.mentions import Mentions
from ls_partial_al._edits.spans import shown_boxes
from ls_partial_al._edits.trees import tree_rows, word_of
from ls_partial_al._tasks.base import full_label
from ls_partial_al._tasks.links.graph import edges_of, pair_of
from ls_partial_al._tasks.links.reveal import ends_of
from ls_partial_al._tasks.links.rules import Rules
from ls_partial_al._tasks.spans.task import covered, known_tokens
from ls_partial_al._tasks.trees.arcs import arcs_of

_Pair = tuple[tuple[int, int], tuple[int, int]]


def edits_of(schema: Schema, request: Request, drawing: Drawing) -> Edits:
    """Makes the edits whose reading is exactly the drawing."""
    all_right = drawing.is_whole and request.mode != "blank"
    if schema.task == "parse":
        return _tree_edits(request, drawing, all_right)
    shown = shown_boxes(request, bool(schema.link_labels), schema.nested)
    kept = [
        box
        for box in shown
        if not drawing.is_whole and not any(overlap(box.extent, m.extent) for m in drawing.marks)
    ]
    drawn = [Box(f"drawn-{n}", mark.extent, mark.label) for n, mark in enumerate(drawing.marks)]
    edits = Edits(shown, [*kept, *drawn], all_right=all_right)
    return _with_links(Rules(schema), request, drawing, edits) if schema.link_labels else edits


def _tree_edits(request: Request, drawing: Drawing, all_right: bool) -> Edits:
    guesses = arcs_of(request.sentence)
    rows = {word_of(request.sentence, q): (n, q) for n, q in enumerate(tree_rows(request))}
    choices, arrows = {}, []
    for word, head, label in drawing.arcs:
        candidate = Candidate(UNSURE) if label == UNSURE else Candidate(label, head)
        end = End(range(head, head + 1), label)
        if word in rows:
            row, question = rows[word]
            if label == UNSURE or candidate in question.candidates:
                choices[row] = candidate
            else:
                arrows.append(Arrow([], [end], row))
        elif not all_right or guesses[word][:2] != (head, label):
            arrows.append(Arrow([range(word + 1, word + 2)], [end]))
    return Edits(choices=choices, arrows=arrows, all_right=all_right)


def _with_links(rules: Rules, request: Request, drawing: Drawing, edits: Edits) -> Edits:
    sentence, mentions = request.sentence, Mentions(request, edits, rules.nested)
    said: dict[_Pair, list[str]] = {}
    for source, target, label in drawing.links:
        said.setdefault((source.extent, target.extent), []).append(label)

    def now(*ends: Span) -> _Pair | None:
        """Finds what a shown pair has become. A whole drawing rules on it, if only silently."""
        source, target = map(mentions.now, ends)
        if not (source and target) or source == target:
            return None
        if drawing.is_whole:
            is_known = {source, target} <= set(mentions.answer.spans or ())
            said.setdefault((source.extent, target.extent), [NO_LINK if is_known else UNSURE])
        return source.extent, target.extent

    for guess in edges_of(sentence):
        if guess.link and rules.is_own(guess):
            now(guess.source, guess.target)
    rows = [(q, now(*ends_of(q, sentence, rules))) for q in link_rows(request)]
    choices, arrows = {}, []
    for row, (question, pair) in enumerate(rows):
        # A row holds one label. A pair with more has them all in lines.
        [label] = said.pop(pair) if pair and len(said.get(pair, ())) == 1 else [UNSURE]
        candidate = Candidate(None if label == NO_LINK else label)
        if label == UNSURE or candidate in question.candidates:
            choices[row] = candidate
        else:
            arrows.append(Arrow([], [End(sentence.tokens_in(question.extents[1]), label)], row))
    # A line has one start, and one label on each of its ends.
    lines: dict[tuple[tuple[int, int], int], list[End]] = {}
    for (start, end), labels in said.items():
        for n, label in enumerate(labels):
            lines.setdefault((start, n), []).append(End(sentence.tokens_in(end), label))
    arrows += [Arrow([sentence.tokens_in(start)], ends) for (start, _), ends in lines.items()]
    return replace(edits, choices=choices, arrows=arrows)


def drawing_of(schema: Schema, request: Request, edits: Edits) -> Drawing:
    """Makes the drawing of what some edits say. What they leave open in a whole one is `UNSURE`."""
    answer = read_edits(schema, request, edits).answer
    is_whole = edits.all_right or request.mode == "blank"
    if schema.task == "parse":
        arcs = (
            DrawnArc(word, arc.head or 0, arc.relation or UNSURE)
            for word, arc in enumerate(arcs_of(answer))
            if arc.relation or is_whole
        )
        return Drawing(arcs=tuple(arcs), is_whole=is_whole)
    own = [span for span in answer.spans or () if span.source == "human"]
    known, everything = known_tokens(answer), set(range(len(answer.tokens)))
    unsure = {n for box in edits.boxes if box.label == UNSURE for n in answer.tokens_in(box.extent)}
    marks = [*map(_mark, own), *_runs(answer, (everything if is_whole else unsure) - known, UNSURE)]
    if not is_whole:
        marks += _runs(answer, known - covered(answer, own), OUTSIDE)
    links = _drawn_links(Rules(schema), answer, is_whole) if schema.link_labels else ()
    return Drawing(tuple(marks), tuple(links), is_whole=is_whole)


def _drawn_links(rules: Rules, answer: Sentence, is_whole: bool) -> Iterator[DrawnLink]:
    for edge in filter(rules.is_own, edges_of(answer)):
        if edge.link or (not is_whole and rules.permitted(edge.source, edge.target)):
            label = edge.link.label if edge.link else NO_LINK
            yield DrawnLink(_mark(edge.source), _mark(edge.target), label)
    ruled_on = rules.answers(answer)
    for source, target in rules.pairs(answer) if is_whole else ():
        if pair_of(source, target) not in ruled_on:
            yield DrawnLink(_mark(source), _mark(target), UNSURE)


def _mark(span: Span) -> Mark:
    return Mark(span.start, span.end, full_label(span))


def _runs(sentence: Sentence, tokens: set[int], label: str) -> Iterator[Mark]:
    for is_marked, run in groupby(range(len(sentence.tokens)), tokens.__contains__):
        if is_marked:
            members = list(run)
            yield Mark(*sentence.extent_of(range(members[0], members[-1] + 1)), label)
