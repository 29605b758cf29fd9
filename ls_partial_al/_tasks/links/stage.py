"""Links over the mentions that were found. A part is an ordered pair's label; 0 is no link."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from ls_partial_al._config.settings import LINK
from ls_partial_al._data.request import Candidate, Question
from ls_partial_al._data.sentence import Link, Sentence, Span
from ls_partial_al._tasks.base import (
    Allowed,
    Items,
    LabelAxes,
    Marginals,
    PartOf,
    PerPart,
    Prediction,
    Stage,
)
from ls_partial_al._tasks.links.graph import Edge, edges_of, pair_of, place_of, with_edges
from ls_partial_al._tasks.links.rules import Kind, Rules
from ls_partial_al._tasks.links.unique import dispute_of, unique_links
from ls_partial_al._tasks.spans.base import MentionFinder
from ls_partial_al._tasks.spans.task import known_tokens

if TYPE_CHECKING:
    from torch import nn

NO_LINK = 0
# Besides "no link", which is always on offer.
_CANDIDATES = 2


class LinkStage(Stage):
    """Labels each ordered pair of mentions that the rules let have a link."""

    name = "links"
    item_kind = "link"
    level = 1

    def __init__(self, rules: Rules, mentions: Mapping[Kind, MentionFinder]) -> None:
        self._rules, self.labels, self._mentions = rules, rules.labels, mentions
        self._values = {label: n for n, label in enumerate(rules.labels, 1)}

    def head(self, width: int) -> "nn.Module":
        """Makes the biaffine scorer of pairs."""
        from ls_partial_al._tasks.links.head import LinkHead

        return LinkHead(width, self._rules)

    def label_axes(self) -> LabelAxes:
        """The head's weights that go by link label or by type of mention."""
        values = [None, *self._rules.labels]
        return {
            "biaffine.weight": {1: values},
            "context.3.weight": {0: values},
            "context.3.bias": {0: values},
            "features.0.weight": {0: self._rules.typed},
            "features.1.weight": {0: self._rules.typed},
        }

    def allowed(self, decoded: Sentence, known: Sentence) -> Allowed:
        """For each pair of `decoded`, the labels that agree with `known`: [pair, label]."""
        known = self._usable(known)
        pairs, answers = self._rules.pairs(decoded), self._rules.answers(known)
        # "No link" says nothing of a label that was not on offer.
        seen = known.labels_seen
        unlinked = [True, *(seen is not None and LINK + x not in seen for x in self._values)]
        allowed = np.ones((len(pairs), len(unlinked)), dtype=bool)
        for part, (source, target) in enumerate(pairs):
            if (pair := pair_of(source, target)) not in answers:
                continue
            if (label := answers[pair]) is None:
                allowed[part] = unlinked
            elif label in self._rules.permitted(source, target):
                allowed[part] = False
                allowed[part, self._values[label]] = True
        self._withhold_taken(allowed, pairs, known)
        return allowed

    def fill(self, sentence: Sentence, values: Sequence[int], marginals: Marginals) -> Sentence:
        """Adds the decoded links of the pairs that have no answer, marked as the model's."""
        sentence = self._usable(sentence)
        given, answers = edges_of(sentence), self._rules.answers(sentence)
        guesses = []
        for part, (source, target) in enumerate(self._rules.pairs(sentence)):
            pair, link = pair_of(source, target), None
            if values[part] != NO_LINK:
                confidence = round(float(marginals[part, values[part]]), 4)
                link = Link("", "", self._rules.labels[values[part] - 1], "model", confidence)
            if pair not in answers or (link and answers[pair] is None):
                guesses.append(Edge(source, target, link))
        sentence = replace(sentence, labels_seen=None)
        if not guesses and sentence.links is not None and sentence.links_complete:
            return sentence
        has_guesses = guesses or any(span.source == "model" for span in sentence.spans or ())
        by_model = sentence.model_no_links or bool(has_guesses)
        # Where the model has its say on the other pairs, a person's "no link" has to be listed.
        kept = [edge for edge in given if edge.link or (by_model and self._rules.is_own(edge))]
        filled = with_edges(sentence, [*kept, *(e for e in guesses if e.link)], complete=True)
        return replace(filled, model_no_links=by_model)

    def items(self, sentence: Sentence) -> Items:
        """The links."""
        answers = self._rules.answers(sentence).items()
        return {(one[0], other[0]): Candidate(label) for (one, other), label in answers if label}

    def refutes(self, answer: Sentence, question: Question) -> bool | None:
        """Whether the pair has another label than the guess, or a guessed link a wrong end."""
        source, target = question.extents
        guess = question.guess.label if question.guess else None
        answers = self._rules.answers(answer)
        if (pair := ((source, self._rules.source_kind), (target, "entity"))) in answers:
            return answers[pair] != guess
        places = {place_of(span) for span in answer.spans or ()}
        known = known_tokens(answer)
        if any(end not in places and known >= set(answer.tokens_in(end[0])) for end in pair):
            return guess is not None
        return None

    def question(self, prediction: Prediction, part: int, whole_unit: bool) -> Question:
        """A question on a pair, which offers its likeliest labels and "no link"."""
        source, target = self._rules.pairs(prediction.sentence)[part]
        marginals = prediction.marginals[self.name][part]
        labels = sorted(
            self._rules.permitted(source, target), key=lambda x: -marginals[self._values[x]]
        )
        candidates = tuple(map(Candidate, [*labels[:_CANDIDATES], None]))
        guess = Candidate(self._rules.answers(prediction.sentence).get(pair_of(source, target)))
        return Question(
            self.name, (source.extent, target.extent), candidates=candidates, guess=guess
        )

    def pooled(self, decoded: Sentence, uncertainties: PerPart) -> float:
        """The mean over mentions of each one's most uncertain pair. Most pairs are plain."""
        worst: dict[Span, float] = {}
        for part, ends in enumerate(self._rules.pairs(decoded)):
            for mention in ends:
                worst[mention] = max(float(uncertainties[part]), worst.get(mention, 0.0))
        return float(np.mean(list(worst.values())))

    def supports(self, decoded: Sentence) -> list[list[PartOf]]:
        """For each pair, the parts of its two mentions."""
        return [
            [
                (stage.name, part)
                for end in ends
                for stage in [self._mentions[end.kind]]
                for part in stage.parts_of(decoded, end.extent)
            ]
            for ends in self._rules.pairs(decoded)
        ]

    def new_parts(self, decoded: Sentence, shown: Sentence) -> list[int]:
        """The pairs with an end that a person added to `shown`, or corrected in it."""
        old = {(place_of(span), span.label) for span in shown.spans or ()}
        return [
            part
            for part, ends in enumerate(self._rules.pairs(decoded))
            if any(end.source == "human" and (place_of(end), end.label) not in old for end in ends)
        ]

    def _usable(self, sentence: Sentence) -> Sentence:
        """The sentence without answers that contradict each other, whose loss is infinite."""
        dispute = dispute_of(self._rules, sentence, self.name)
        return dispute.undisputed if dispute else sentence

    def _withhold_taken(
        self, allowed: Allowed, pairs: Sequence[tuple[Span, Span]], known: Sentence
    ) -> None:
        """Bars a unique label that is taken, where the structure would not see that it is.

        It sees that only if just one part is held to the label. None is if the link is not learnt,
        and two are if two events share a trigger's words.
        """
        for source, label in unique_links(self._rules, known):
            if (value := self._values.get(label)) is None:
                continue
            own = [n for n, ends in enumerate(pairs) if place_of(ends[0]) == place_of(source)]
            held = [n for n in own if allowed[n, value] and allowed[n].sum() == 1]
            if len(held) != 1:
                allowed[held] = True
                allowed[own, value] = False
