"""Leaves some of a guess's errors in gold, for a simulated annotator who overlooks them."""

import random
from dataclasses import replace

from ls_partial_al._data.request import Request
from ls_partial_al._data.sentence import Extent, Link, Sentence, Span, head_cycles, overlap


def overlooked(gold: Sentence, request: Request, rate: float, rng: random.Random) -> Sentence:
    """Gold with that share of the shown guess's errors. One that is marked as doubtful is seen."""
    marked = {question.extents for question in request.uncertain}
    if gold.heads and gold.deprels:
        return _with_arcs_left(gold, request.sentence, marked, rate, rng)
    spans = _mentions_left(gold, request.sentence, marked, rate, rng)
    if gold.links is None:
        return replace(gold, spans=tuple(spans))
    right, shown = _links(gold), _links(request.sentence)
    links = dict(right)
    for pair in sorted(right.keys() | shown.keys()):
        if right.get(pair) != shown.get(pair) and (pair[0][0], pair[1][0]) not in marked:
            links[pair] = shown.get(pair, "") if rng.random() < rate else right.get(pair, "")
    spans = [replace(span, id=f"s{n}") for n, span in enumerate(spans)]
    ids = {(span.extent, span.kind): span.id or "" for span in spans}
    kept = (
        Link(ids[source], ids[target], label)
        for (source, target), label in links.items()
        if label and source in ids and target in ids
    )
    return replace(gold, spans=tuple(spans), links=tuple(kept), no_links=())


def _mentions_left(
    gold: Sentence,
    guess: Sentence,
    marked: set[tuple[Extent, ...]],
    rate: float,
    rng: random.Random,
) -> list[Span]:
    def plain(sentence: Sentence) -> list[Span]:
        return [Span(*span.extent, span.label, kind=span.kind) for span in sentence.spans or ()]

    right, shown = plain(gold), plain(guess)
    wrong = [span for span in shown if span not in right]
    lacking = [span for span in right if span not in shown]
    # One error is a wrong guess with the mentions that it stands in the way of, or a missed one.
    errors = [
        (span, [r for r in lacking if r.kind == span.kind and overlap(r.extent, span.extent)])
        for span in wrong
    ]
    hidden = [span for _, own in errors for span in own]
    missed = [(None, [span]) for span in lacking if span not in hidden]
    for guessed, own in [*errors, *missed]:
        extents = [span.extent for span in filter(None, (guessed, *own))]
        is_marked = any(len(m) == 1 and overlap(m[0], e) for m in marked for e in extents)
        if not is_marked and rng.random() < rate:
            right = [span for span in right if span not in own] + ([guessed] if guessed else [])
    return sorted(right, key=lambda span: (span.start, -span.end))


def _links(sentence: Sentence) -> dict[tuple[tuple[Extent, str], tuple[Extent, str]], str]:
    places = {span.id: (span.extent, str(span.kind)) for span in sentence.spans or ()}
    return {(places[x.from_id], places[x.to_id]): x.label for x in sentence.links or ()}


def _with_arcs_left(
    gold: Sentence,
    guess: Sentence,
    marked: set[tuple[Extent, ...]],
    rate: float,
    rng: random.Random,
) -> Sentence:
    """A wrong arc that would make a cycle or move the root is seen."""
    heads, relations = list(gold.heads or ()), list(gold.deprels or ())
    for word, (head, relation) in enumerate(
        zip(guess.heads or (), guess.deprels or (), strict=True)
    ):
        if (head, relation) == (heads[word], relations[word]) or (gold.tokens[word],) in marked:
            continue
        is_tree = (
            head and heads[word] and not any(head_cycles([*heads[:word], head, *heads[word + 1 :]]))
        )
        if rng.random() < rate and is_tree:
            heads[word], relations[word] = head, relation
    return replace(gold, heads=tuple(heads), deprels=tuple(relations))
