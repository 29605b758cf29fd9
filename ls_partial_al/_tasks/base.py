"""What the loop, the losses and the selector may know of a task."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Protocol

import numpy as np
from numpy.typing import NDArray

from ls_partial_al._records.request import Question, Request
from ls_partial_al._records.sentence import Sentence
from ls_partial_al._settings import Schema

if TYPE_CHECKING:
    from torch import nn

# Both are [part, value].
Allowed = NDArray[np.bool_]
Marginals = NDArray[np.float64]


@dataclass(frozen=True)
class Prediction:
    # Completed by the model, around whatever was known.
    sentence: Sentence
    # By stage name.
    marginals: Mapping[str, Marginals]


@dataclass(frozen=True)
class Cost:
    labels: int  # the first paper's labelling cost
    parts: int


class Stage(Protocol):
    """One structure over a sentence. Its parts may depend on the earlier stages' result."""

    name: str
    weight: float  # in a sentence's uncertainty

    def head(self, width: int) -> "nn.Module":
        """A module from word vectors [sentence, word, width] and sentences to a Structure."""

    def allowed(self, frame: Sentence, known: Sentence) -> Allowed:
        """For each part of `frame`, the values that agree with the labels in `known`."""

    def fill(self, sentence: Sentence, values: Sequence[int], marginals: Marginals) -> Sentence:
        """The sentence with its unknown parts set to `values`, marked as the model's."""

    def question(self, prediction: Prediction, part: int, whole_unit: bool) -> Question:
        """How to ask about a part. With `whole_unit`, about all that a person sees as one."""

    def collide(self, one: Question, other: Question) -> bool:
        """Whether two questions are about the same thing, so that only one can be shown."""


class Task(Protocol):
    @property
    def schema(self) -> Schema: ...

    @property
    def stages(self) -> Sequence[Stage]: ...

    def label_counts(self, sentences: Iterable[Sentence]) -> Counter[str]: ...

    def caveats(self, sentences: Sequence[Sentence]) -> list[str]:
        """What training cannot use of these labels, for the user to be told."""

    def answers_only(self, sentence: Sentence) -> Sentence:
        """The sentence with all that a model said of it made unknown."""

    def merge(self, older: Sentence, newer: Sentence) -> tuple[Sentence, bool]:
        """Two answers as one, the newer winning; and whether they clashed."""

    def prefills(self, completed: Sentence, questions: Sequence[Question]) -> Sentence:
        """The model's labels, less those that the questions are about."""

    def score(self, gold: Sequence[Sentence], predicted: Sequence[Sentence]) -> dict[str, Any]:
        """The field's standard scores, from 0 to 100. `score` is the headline one."""

    def reveal(self, gold: Sentence, request: Request) -> tuple[Sentence, Cost]:
        """What a faultless annotator would answer, and at what cost."""


def is_complete(task: Task, sentence: Sentence) -> bool:
    return all((stage.allowed(sentence, sentence).sum(1) == 1).all() for stage in task.stages)


def answered_parts(task: Task, sentence: Sentence) -> int:
    """The parts of which anything is known."""
    return sum(int((~stage.allowed(sentence, sentence).all(1)).sum()) for stage in task.stages)
