"""The `parse` task: one stage, a labelled tree."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

from ls_partial_al._config.settings import Schema
from ls_partial_al._data.request import Candidate, Question, Request
from ls_partial_al._data.sentence import Sentence
from ls_partial_al._tasks.base import Cost, Dispute, Task, in_rows
from ls_partial_al._tasks.trees.arcs import UNKNOWN, Arc, arcs_of, faults, with_arcs, without
from ls_partial_al._tasks.trees.scores import score_trees
from ls_partial_al._tasks.trees.stage import TreeStage


class TreeTask(Task):
    """Dependency parsing. A part is one word's head and relation."""

    # Time and memory grow with the cube of the length.
    max_words = 250

    def __init__(self, schema: Schema) -> None:
        self.schema = schema
        self._stage = TreeStage(schema.labels)

    @property
    def stages(self) -> list[TreeStage]:
        return [self._stage]

    def label_counts(self, sentences: Iterable[Sentence]) -> Counter[str]:
        return Counter(r for sentence in sentences for r in sentence.deprels or () if r)

    def caveats(self, sentence: Sentence) -> dict[str, int]:
        return {
            "have arcs that no one tree can hold, such as a cycle or a second root. "
            "Those words are taken as unknown": bool(self.dispute(sentence)),
            "have arcs whose source is `model`. Those are taken as unknown": (
                "model" in (sentence.head_sources or ())
            ),
            "have a relation that is not among the labels. It is kept, but not learnt": len(
                self.label_counts([sentence]).keys() - self.schema.labels
            ),
            "have spans or links. Those are kept for the export, but not learnt": bool(
                sentence.spans or sentence.links
            ),
        }

    def answers_only(self, sentence: Sentence) -> Sentence:
        arcs = [UNKNOWN if arc.source == "model" else arc for arc in arcs_of(sentence)]
        return with_arcs(sentence.unlabelled(), arcs)

    def merge(self, older: Sentence, newer: Sentence) -> tuple[Sentence, bool]:
        # Heads are numbers of words, so trees over other words cannot be mixed.
        if older.tokens != newer.tokens:
            return newer, True
        both = list(zip(arcs_of(older), arcs_of(newer), strict=True))
        merged = [_joined(old, new) for old, new in both]
        return with_arcs(newer, merged), any(_differ(old, new) for old, new in both)

    def changes(self, earlier: Sentence, later: Sentence) -> Sentence:
        if earlier.tokens != later.tokens:
            return later
        both = zip(arcs_of(earlier), arcs_of(later), strict=True)
        return with_arcs(later, [UNKNOWN if old == new else new for old, new in both])

    def reopened(self, sentence: Sentence, questions: Sequence[Question]) -> Sentence:
        return with_arcs(sentence, without(arcs_of(sentence), _asked(sentence, questions)))

    def dispute(self, sentence: Sentence) -> Dispute | None:
        if not (found := faults(sentence, self._stage.root)):
            return None
        arcs, words = arcs_of(sentence), sorted({word for fault in found for word in fault.words})
        questions = tuple(
            Question(
                self._stage.name,
                (sentence.tokens[word],),
                candidates=(Candidate(arcs[word].relation, arcs[word].head),)
                * (None not in arcs[word]),
            )
            for word in words
        )
        reason = " ".join(fault.reason for fault in found)
        return Dispute(reason, questions, with_arcs(sentence, without(arcs, words)))

    def prefills(self, completed: Sentence, questions: Sequence[Question]) -> Sentence:
        arcs = without(arcs_of(completed), _asked(completed, questions))
        return with_arcs(completed.unlabelled(), arcs)

    def pages(self, questions: Sequence[Question]) -> list[Sequence[Question]]:
        return in_rows(questions)

    def score(self, gold: Sequence[Sentence], predicted: Sequence[Sentence]) -> dict[str, Any]:
        return score_trees(gold, predicted)

    def reveal(self, gold: Sentence, request: Request) -> tuple[Sentence, Cost]:
        words = set(range(len(gold.tokens)))
        asked = words if request.in_full else _asked(gold, request.asked)
        arcs = without(arcs_of(gold), words - asked)
        lengths = [abs(word - arc.head) for word, arc in enumerate(arcs, 1) if arc.head is not None]
        answer = with_arcs(replace(gold.unlabelled(), columns=None, extra={}), arcs)
        return answer, Cost(sum(lengths), len(asked))


def _asked(sentence: Sentence, questions: Iterable[Question]) -> set[int]:
    return {word for question in questions for word in sentence.tokens_in(question.extents[0])}


def _differ(old: Arc, new: Arc) -> bool:
    return any(None not in pair and pair[0] != pair[1] for pair in zip(old[:2], new, strict=False))


def _joined(old: Arc, new: Arc) -> Arc:
    head = old.head if new.head is None else new.head
    return Arc(head, new.relation or old.relation, new.source or old.source)
