"""A tree as one structure. A part is one word's head and relation."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from ls_partial_al._data.request import Candidate, Question
from ls_partial_al._data.sentence import Sentence
from ls_partial_al._tasks.base import Allowed, Items, LabelAxes, Marginals, Prediction, Stage
from ls_partial_al._tasks.trees.arcs import Arc, arcs_of, faults, root_relation, with_arcs, without

if TYPE_CHECKING:
    from torch import nn

CANDIDATES = 3


class TreeStage(Stage):
    """Gives each word a head and a relation, as the value `head * relations + relation`."""

    name = "arcs"
    item_kind = "arc"
    # Words by heads by relations would take a gigabyte for a small treebank.
    kept_values = 16
    is_quadratic = True

    def __init__(self, relations: Sequence[str]) -> None:
        self.labels = relations
        self._numbers = {relation: n for n, relation in enumerate(relations)}
        self.root = root_relation(relations)

    def head(self, width: int) -> "nn.Module":
        """Makes the biaffine scorer of arcs."""
        from ls_partial_al._tasks.trees.head import TreeHead

        return TreeHead(width, len(self.labels), self._numbers.get(self.root or ""))

    def label_axes(self) -> LabelAxes:
        """The head's weights that go by relation."""
        return {"relations.biaffine.weight": {1: self.labels}}

    def allowed(self, decoded: Sentence, known: Sentence) -> Allowed:
        """The labelled arcs that agree with `known`, [word, value]."""
        words = len(decoded.tokens)
        heads = np.ones((words, words + 1, 1), dtype=bool)
        relations = np.ones((words, 1, max(1, len(self.labels))), dtype=bool)
        for word, arc in enumerate(self._usable(known) if len(known.tokens) == words else ()):
            if arc.head is not None:
                heads[word] = False
                heads[word, arc.head] = True
            if arc.relation in self._numbers:
                relations[word] = False
                relations[word, 0, self._numbers[arc.relation]] = True
        return np.reshape(heads & relations, (words, (words + 1) * relations.shape[2]))

    def fill(self, sentence: Sentence, values: Sequence[int], marginals: Marginals) -> Sentence:
        """Sets the arcs that are not fully known to the decoded ones, marked as the model's."""
        arcs = [
            arc
            if arc.head is not None and arc.relation is not None
            else Arc(head, arc.relation or relation, "model")
            for arc, (head, relation) in zip(
                self._usable(sentence), map(self._decode, values), strict=True
            )
        ]
        return with_arcs(sentence, arcs)

    def items(self, sentence: Sentence) -> Items:
        """The arcs, each by its dependent."""
        arcs = zip(sentence.tokens, arcs_of(sentence), strict=True)
        return {(word,): Candidate(arc.relation, arc.head) for word, arc in arcs if arc.relation}

    def refutes(self, answer: Sentence, question: Question) -> bool | None:
        """Whether the word has another head or relation than the guess."""
        arc = self.items(answer).get(question.extents)
        return arc != question.guess if arc else None

    def question(self, prediction: Prediction, part: int, whole_unit: bool) -> Question:
        """A question on a word, which offers its likeliest labelled arcs."""
        values, marginals = (ranked[part, :CANDIDATES] for ranked in prediction.ranked(self.name))
        candidates = tuple(
            Candidate(relation, head)
            for value, marginal in zip(values.tolist(), marginals, strict=True)
            for head, relation in [self._decode(value)]
            if marginal > 1e-9
        )
        sentence, arc = prediction.sentence, arcs_of(prediction.sentence)[part]
        guess = Candidate(arc.relation, arc.head)
        return Question(self.name, (sentence.tokens[part],), candidates=candidates, guess=guess)

    def _decode(self, value: int) -> tuple[int, str]:
        head, relation = divmod(value, len(self.labels))
        return head, self.labels[relation]

    def _usable(self, sentence: Sentence) -> list[Arc]:
        """The arcs without those that contradict each other, whose loss is infinite."""
        disputed = {word for fault in faults(sentence, self.root) for word in fault.words}
        return without(arcs_of(sentence), disputed)
