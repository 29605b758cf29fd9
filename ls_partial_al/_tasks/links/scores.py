"""Strict relation F1, and trigger and argument F1 as OneIE defines them.

Lin et al. (2020), "A joint neural model for information extraction with global features".
"""

from collections.abc import Callable, Hashable, Sequence
from typing import Any

from ls_partial_al._data.sentence import Extent, Sentence
from ls_partial_al._tasks.links.graph import Edge, edges_of
from ls_partial_al._tasks.links.mentions import STAGE_OF, layer
from ls_partial_al._tasks.links.rules import Rules
from ls_partial_al._tasks.measures import Tally, ink
from ls_partial_al._tasks.spans.scores import nesting_scores, tally_spans

# What has to match besides the label, from the source's and the target's place and type.
_Match = Callable[[Extent, str, Extent, str], Hashable]
# The first is the headline score.
_RELATIONS: dict[str, _Match] = {
    "relations": lambda *all_four: all_four,
    "relations_untyped": lambda source, _, target, __: (source, target),
}
_ARGUMENTS: dict[str, _Match] = {
    "arguments": lambda _, event_type, target, __: (event_type, target),
    "arguments_attached": lambda trigger, event_type, target, _: (trigger, event_type, target),
}


def score_links(
    rules: Rules, gold: Sequence[Sentence], predicted: Sequence[Sentence]
) -> dict[str, Any]:
    """Scores the links, for the headline, and each kind of mention."""
    matches = _ARGUMENTS if rules.source_kind == "trigger" else _RELATIONS
    tallies = {name: Tally() for name in matches}
    for truth, guess in zip(gold, predicted, strict=True):
        sides = _links(rules, truth, truth), _links(rules, guess, truth)
        for name, match in matches.items():
            tallies[name].add(*([(label, match(*ends)) for label, ends in side] for side in sides))
    layers = {
        kind: [[layer(s, kind) for s in side] for side in (gold, predicted)] for kind in rules.types
    }
    mentions = {
        STAGE_OF[kind]: tally_spans(one, other, rules.nested)
        for kind, (one, other) in layers.items()
    }
    headline = next(iter(tallies.values())).headline()
    overall = {name: tally.overall() for name, tally in (mentions | tallies).items()}
    return (
        headline | overall | nesting_scores(layers["entity"][0], layers["entity"][1], rules.nested)
    )


def _links(
    rules: Rules, sentence: Sentence, truth: Sentence
) -> list[tuple[str, tuple[Extent, str, Extent, str]]]:
    """The sentence's links, less those that partly known gold can neither confirm nor refute."""

    def places(edge: Edge, of: Sentence) -> tuple[Extent, Extent]:
        return ink(of, edge.source.extent), ink(of, edge.target.extent)

    edges = [rules.turned(edge) for edge in edges_of(sentence) if edge.link and rules.is_own(edge)]
    if truth.links is None or not truth.links_complete or truth.unknown_tokens:
        known = {places(rules.turned(edge), truth) for edge in edges_of(truth)}
        edges = [edge for edge in edges if places(edge, sentence) in known]
    return [
        (edge.link.label, (source, edge.source.label, target, edge.target.label))
        for edge in edges
        for source, target in [places(edge, sentence)]
        if edge.link
    ]
