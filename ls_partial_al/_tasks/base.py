"""What the loop, the losses and the selector may know of a task."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, Literal, Protocol

import numpy as np
from numpy.typing import NDArray

from ls_partial_al._config.settings import TRIGGER, Schema
from ls_partial_al._data.request import Candidate, Question, Request
from ls_partial_al._data.sentence import Extent, Sentence, Span

if TYPE_CHECKING:
    from torch import nn

# Both are [part, value].
Allowed = NDArray[np.bool_]
Marginals = NDArray[np.float64]
PerPart = NDArray[np.float64]
# A stage's name, and the number of one of its parts.
PartOf = tuple[str, int]
# What a person sees as one thing. It is found as a question is, by its text or by its two ends.
ItemKind = Literal["mention", "link", "arc"]
Where = tuple[Extent, ...]
Items = Mapping[Where, Candidate]
# By a weight's name, then by its dimension: what each index there stands for.
LabelAxes = Mapping[str, Mapping[int, Sequence[object]]]


@dataclass(frozen=True)
class Prediction:
    """What a model makes of one sentence."""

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


# From a sentence and a model's prediction for it, to that with earlier answers passed on.
PassOn = Callable[[Sentence, Prediction], Prediction]


@dataclass(frozen=True)
class Cost:
    """What an answer cost a simulated annotator."""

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
    item_kind: ItemKind
    labels: Sequence[str]
    # 0 for a stage on words, 1 for one on what those found. Each has its own top encoder layers.
    level: int = 0
    # How many of a part's values a prediction keeps, where all would not fit in memory.
    kept_values: int | None = None
    # Whether its scores grow with the square of the length, so that padding is dear.
    is_quadratic: bool = False
    # Whether its head has `over(words, lengths)`, which a CUDA graph can record.
    needs_lengths_only: bool = False

    def head(self, width: int) -> "nn.Module":
        """Makes the module that turns word vectors [sentence, word, width] into a Structure."""

    def label_axes(self) -> LabelAxes:
        """The head's weights that go by label, so that a model with other labels can take them."""

    def allowed(self, decoded: Sentence, known: Sentence) -> Allowed:
        """For each part of `decoded`, the values that agree with the labels in `known`."""

    def fill(self, sentence: Sentence, values: Sequence[int], marginals: Marginals) -> Sentence:
        """The sentence with its unknown parts set to `values`, marked as the model's.

        With `kept_values`, the marginals are those of the likeliest values, in that order.
        """

    def items(self, sentence: Sentence) -> Items:
        """The sentence's mentions, links or arcs of this stage."""

    def refutes(self, answer: Sentence, question: Question) -> bool | None:
        """Whether the answer shows that the question's guess was wrong. None if it does not say."""

    def units(self, prediction: Prediction) -> NDArray[np.intp]:
        """The first part of each run of parts that one question would cover."""
        return np.arange(len(prediction.marginals[self.name]))

    def unit_extents(self, prediction: Prediction, units: Sequence[int]) -> list[Extent]:
        """The text of each of these units, if the stage's parts lie on words."""
        sentence, starts = prediction.sentence, self.units(prediction)
        stops = [*starts[1:], len(sentence.tokens)]
        return [sentence.extent_of(range(starts[unit], stops[unit])) for unit in units]

    def deciding_parts(self, uncertainties: PerPart) -> NDArray[np.intp]:
        """The parts that may be asked about, and of which the ratio is a share."""
        return np.arange(len(uncertainties))

    def question(self, prediction: Prediction, part: int, whole_unit: bool) -> Question:
        """How to ask about a part. With `whole_unit`, about all that a person sees as one."""

    def collide(self, one: Question, other: Question) -> bool:
        """Whether a question of this stage is about the same thing as another, of any stage."""
        return one.extents == other.extents

    def pooled(self, decoded: Sentence, uncertainties: PerPart) -> float:
        """A sentence's uncertainty, from that of its parts."""
        return float(uncertainties.mean())

    def supports(self, decoded: Sentence) -> list[list[PartOf]]:
        """For each part, the earlier parts that it rests on: it is NIL if one has the value 0."""
        return []

    def new_parts(self, decoded: Sentence, shown: Sentence) -> list[int]:
        """The parts that rest on what a person added to `shown`, or corrected in it."""
        return []


class Task(Protocol):
    """What is annotated: its stages, and how its answers are merged, asked for and scored."""

    schema: Schema
    # The most words in a sentence, where the cost grows too fast to have no limit.
    max_words: int | None = None

    @property
    def stages(self) -> Sequence[Stage]:
        """The structures that a model decodes, in order."""

    def label_counts(self, sentences: Iterable[Sentence]) -> Counter[str]:
        """Counts the labels in the sentences, by the names of `Schema.all_labels`."""

    def schema_with(self, labels: Sequence[str]) -> Schema:
        """The task's schema, with these labels, named as `label_counts` names them."""
        return replace(self.schema, labels=tuple(labels), link_rules=())

    def caveats(self, sentence: Sentence) -> Mapping[str, int]:
        """Each kind of label that training cannot use, in words, and its cases in the sentence.

        A `{}` in the words stands for the number of cases.
        """

    def answers_only(self, sentence: Sentence) -> Sentence:
        """The sentence with all that a model said of it made unknown."""

    def merge(self, older: Sentence, newer: Sentence) -> tuple[Sentence, bool]:
        """Merges two answers, the newer winning. Also returns whether they clashed."""

    def changes(self, earlier: Sentence, later: Sentence) -> Sentence:
        """What the later version of an edited answer says differently, and nothing else."""

    def reopened(self, sentence: Sentence, questions: Sequence[Question]) -> Sentence:
        """The sentence without the answers that were disputed, and put to these questions."""
        return sentence

    def dispute(self, sentence: Sentence) -> Dispute | None:
        """The answers in the sentence that contradict each other, if there are any."""
        return None

    def pass_on(self, answers: Sequence[Sentence]) -> PassOn | None:
        """What makes guesses of these answers where their words come again, if the task does."""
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
    """Splits questions into screens."""
    return [questions[n : n + ROWS] for n in range(0, max(1, len(questions)), ROWS)]


def full_label(span: Span) -> str:
    """A span's label as `Schema.all_labels` names it: a trigger's has a prefix."""
    return (TRIGGER if span.kind == "trigger" else "") + span.label


def is_complete(task: Task, sentence: Sentence) -> bool:
    """Whether every part of the sentence has its one value."""
    return all((stage.allowed(sentence, sentence).sum(1) == 1).all() for stage in task.stages)


def answered_parts(task: Task, sentence: Sentence) -> int:
    """Counts the parts of which anything is known."""
    return sum(int((~stage.allowed(sentence, sentence).all(1)).sum()) for stage in task.stages)


def says_anything(task: Task, answer: Sentence) -> bool:
    """Whether the answer rules on a part, or has a label that the task does not know."""
    return bool(answered_parts(task, answer) or task.label_counts([answer]))


def count_caveats(task: Task, sentences: Iterable[Sentence]) -> list[str]:
    """For each of the task's caveats: how many sentences have it, and where the first is."""
    counts, cases, firsts = Counter[str](), Counter[str](), dict[str, str]()
    for sentence in sentences:
        own = +Counter(task.caveats(sentence))
        counts.update(own.keys())
        cases.update(own)
        firsts = dict.fromkeys(own, sentence.place or repr(sentence.text)) | firsts
    in_order = (what for what in task.caveats(Sentence("", ())) if counts[what])
    return [caveat_message(what, counts[what], cases[what], firsts[what]) for what in in_order]


def caveat_message(what: str, sentences: int, cases: int, first: str) -> str:
    """A caveat in words."""
    return f"{sentences} sentence(s) {what.format(cases)} (first: {first})."
