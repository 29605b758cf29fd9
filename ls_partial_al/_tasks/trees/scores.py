"""Attachment scores. Punctuation counts; the headline LAS counts relation subtypes too."""

from collections.abc import Container, Hashable, Sequence
from typing import Any

from ls_partial_al._data.sentence import Extent, Sentence
from ls_partial_al._tasks.measures import Tally, ink
from ls_partial_al._tasks.trees.arcs import arcs_of


def score_trees(gold: Sequence[Sentence], predicted: Sequence[Sentence]) -> dict[str, Any]:
    """LAS, for the headline, and UAS and CoNLL 2018's LAS, over the words with known gold."""
    labelled, universal, unlabelled = Tally(), Tally(), Tally()
    for truth, guess in zip(gold, predicted, strict=True):
        unknown = {
            ink(truth, token)
            for token, arc in zip(truth.tokens, arcs_of(truth), strict=True)
            if arc.head is None or arc.relation is None
        }
        sides = _items(truth, unknown), _items(guess, unknown)
        labelled.add(*sides)
        universal.add(*([(label.split(":")[0], arc) for label, arc in side] for side in sides))
        unlabelled.add(*([("", arc) for _, arc in side] for side in sides))
    return labelled.headline() | {
        "las": labelled.overall()["f1"],
        "las_conll18": universal.overall()["f1"],
        "uas": unlabelled.overall()["f1"],
    }


def _items(sentence: Sentence, unknown: Container[Extent]) -> list[tuple[str, Hashable]]:
    """Each word's labelled arc, by places in the text, so that two tokenisations compare."""
    places = [ink(sentence, token) for token in sentence.tokens]
    heads: dict[int | None, object] = {0: "root", None: "unknown"}
    heads.update(enumerate(places, 1))
    return [
        (arc.relation or "_", (place, heads[arc.head]))
        for place, arc in zip(places, arcs_of(sentence), strict=True)
        if place not in unknown
    ]
