"""What the loop, the losses and the selector may know of a task."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Protocol

import numpy as np
from numpy.typing import NDArray

from ls_partial_al._config.settings import TRIGGER, Schema
from ls_partial_al._data.request import Question, Request
from ls_partial_al._data.sentence import Sentence, Span

if TYPE_CHECKING:
    from torch import nn

# Both are [part, value].
Allowed = NDArray[np.bool_]
Marginals = NDArray[np.float64]
PerPart = NDArray[np.float64]
# A stage's name, and the number of one of its parts.
PartOf = tuple[str, int]
# By a weight's name, then by its dimension: what each index there stands for.
LabelAxes = Mapping[str, Mapping[int, Sequence[object]]]


@dataclass(frozen=True)
class Prediction:
    # Completed by the model, around whatever was known.
    sentence: Sentence
    # By stage name.
    marginals: Mapping[str, Marginals]
    # For a stage that keeps only its likeliest values: which value each marginal is of.
    kept: Mapping[str, NDArray[np.intp]] = field(default_factory=dict)
    # Each part's uncertainty, where it was measured apart: by BALD, or by a caller's function.
    uncertainty: Mapping[str, PerPart] = field(default_factory=dict)

    def ranked(self, stage: str) -> tuple[NDArray[np.intp], Marginals]:
        """Each part's values and their marginals, the likeliest first."""
        order = np.argsort(-self.marginals[stage], axis=1, kind="stable")
        values = np.take_along_axis(self.kept[stage], order, 1) if stage in self.kept else order
        return values, np.take_along_axis(self.marginals[stage], order, 1)


@dataclass(frozen=True)
class Cost:
    labels: int  # the first paper's labelling cost
    parts: int


@dataclass(frozen=True)
class Dispute:
    """Answers that no structure can satisfy together."""

    reason: str
    questions: tuple[Question, ...]
    undisputed: Sentence


class Stage(Protocol):
    """One structure over a sentence. Its parts may depend on the earlier stages' result."""

    name: str
    # 0 for a stage on words, 1 for one on what those found. Each has its own top encoder layers.
    level: int = 0
    # How many of a part's values a prediction keeps, where all would not fit in memory.
    kept_values: int | None = None
    # Whether its scores grow with the square of the length, so that padding is dear.
    is_quadratic: bool = False

    def head(self, width: int) -> "nn.Module":
        """A module from word vectors [sentence, word, width] and sentences to a Structure."""

    def label_axes(self) -> LabelAxes:
        """The head's weights that go by label, so that a model with other labels can take them."""

    def allowed(self, decoded: Sentence, known: Sentence) -> Allowed:
        """For each part of `frame`, the values that agree with the labels in `known`."""

    def fill(self, sentence: Sentence, values: Sequence[int], marginals: Marginals) -> Sentence:
        """The sentence with its unknown parts set to `values`, marked as the model's."""

    def question(self, prediction: Prediction, part: int, whole_unit: bool) -> Question:
        """How to ask about a part. With `whole_unit`, about all that a person sees as one."""

    def collide(self, one: Question, other: Question) -> bool:
        """Whether a question of this stage is about the same thing as another, of any stage."""
        return one.extents == other.extents

    def pooled(self, decoded: Sentence, uncertainties: PerPart) -> float:
        """A sentence's uncertainty, from that of its parts."""
        return float(uncertainties.mean())

    def supports(self, decoded: Sentence) -> list[list[PartOf]]:
        """For each part, the earlier parts that it rests on: it is void if one has the value 0."""
        return []

    def new_parts(self, decoded: Sentence, shown: Sentence) -> list[int]:
        """The parts that rest on what a person added to `shown`, or corrected in it."""
        return []


class Task(Protocol):
    schema: Schema
    # The most words in a sentence, where the cost grows too fast to have no limit.
    max_words: int | None = None

    @property
    def stages(self) -> Sequence[Stage]: ...

    def label_counts(self, sentences: Iterable[Sentence]) -> Counter[str]:
        """By the names of `Schema.all_labels`."""

    def schema_with(self, labels: Sequence[str]) -> Schema:
        """The task's schema, with these labels, named as `label_counts` names them."""
        return Schema(self.schema.task, tuple(labels))

    def caveats(self, sentences: Sequence[Sentence]) -> list[str]:
        """What training cannot use of these labels, for the user to be told."""

    def answers_only(self, sentence: Sentence) -> Sentence:
        """The sentence with all that a model said of it made unknown."""

    def merge(self, older: Sentence, newer: Sentence) -> tuple[Sentence, bool]:
        """Two answers as one, the newer winning; and whether they clashed."""

    def changes(self, earlier: Sentence, later: Sentence) -> Sentence:
        """Of an answer that was edited, only what the later version says differently."""

    def reopened(self, sentence: Sentence, questions: Sequence[Question]) -> Sentence:
        """The sentence without the answers that were disputed, and put to these questions."""
        return sentence

    def dispute(self, sentence: Sentence) -> Dispute | None:
        return None

    def prefills(self, completed: Sentence, questions: Sequence[Question]) -> Sentence:
        """The model's labels that a screen with these questions needs."""

    def pages(self, questions: Sequence[Question]) -> list[Sequence[Question]]:
        """A sentence's questions, in as many runs as it takes screens to ask them."""
        return [questions]

    def score(self, gold: Sequence[Sentence], predicted: Sequence[Sentence]) -> dict[str, Any]:
        """The field's standard scores, from 0 to 100. `score` is the headline one."""

    def reveal(self, gold: Sentence, request: Request) -> tuple[Sentence, Cost]:
        """What a faultless annotator would answer, and at what cost."""


# The questions that a screen has rows, and so keys, for.
ROWS = 4


def in_rows(questions: Sequence[Question]) -> list[Sequence[Question]]:
    return [questions[n : n + ROWS] for n in range(0, max(1, len(questions)), ROWS)]


def full_label(span: Span) -> str:
    """As `Schema.all_labels` names it, where a trigger's label says what it is."""
    return TRIGGER * (span.kind == "trigger") + span.label


def is_complete(task: Task, sentence: Sentence) -> bool:
    return all((stage.allowed(sentence, sentence).sum(1) == 1).all() for stage in task.stages)


def answered_parts(task: Task, sentence: Sentence) -> int:
    """The parts of which anything is known."""
    return sum(int((~stage.allowed(sentence, sentence).all(1)).sum()) for stage in task.stages)


def count_cases(
    sentences: Sequence[Sentence], tests: Mapping[str, Callable[[Sentence], object]]
) -> list[str]:
    """For each test that some sentences meet: how many do, and where the first is."""
    return [
        f"{len(found)} sentence(s) {what} (first: {found[0].place or repr(found[0].text)})."
        for what, test in tests.items()
        if (found := [sentence for sentence in sentences if test(sentence)])
    ]
