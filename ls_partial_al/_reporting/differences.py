"""Where a second opinion, a model's or a person's, parts from what was said: as questions."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ls_partial_al._data.request import Purpose, Question, Request
from ls_partial_al._data.sentence import Sentence
from ls_partial_al._tasks.base import Marginals, Prediction, Stage, Task


class Difference(NamedTuple):
    """A part on which two opinions differ, as a question."""

    # How sure the second opinion is that what was said is wrong, in log odds.
    strength: float
    question: Question


def as_opinion(task: Task, labelled: Sentence) -> Prediction:
    """A person's labels as a prediction, which is sure of all that they say and nothing else."""
    allowed = {stage.name: stage.allowed(labelled, labelled) for stage in task.stages}
    return Prediction(labelled, {n: a / a.sum(1, keepdims=True) for n, a in allowed.items()})


def differences(
    task: Task, said: Sentence, opinion: Prediction, unmatched_links: bool = False
) -> list[Difference]:
    """Lists where the opinion parts from what was said, the strongest first.

    `unmatched_links` adds links on mentions that `said` does not have.
    """
    found: list[Difference] = []
    for stage in task.stages:
        own = sorted(_of_stage(stage, said, opinion, unmatched_links), key=lambda d: -d.strength)
        for difference in own:
            if not any(stage.collide(difference.question, other.question) for other in found):
                found.append(difference)
    return sorted(found, key=lambda difference: -difference.strength)


def request_about(
    task: Task, shown: Sentence, questions: Sequence[Question], purpose: Purpose, reason: str
) -> Request:
    """A request that puts these questions about the sentence."""
    ordered = tuple(
        sorted(questions, key=lambda question: (len(question.extents), question.extents))
    )
    labels = task.schema.all_labels
    return Request(
        task.prefills(shown, ordered), purpose, labels, "questions", ordered, reason=reason
    )


def _of_stage(
    stage: Stage, said: Sentence, opinion: Prediction, unmatched_links: bool
) -> Iterator[Difference]:
    allowed = stage.allowed(opinion.sentence, said)
    if not len(allowed):
        return
    marginals = _every_value(opinion, stage, allowed.shape)
    agreeing, dissenting = (marginals * allowed).sum(1), (marginals * ~allowed).max(1)
    differs = dissenting > agreeing
    if unmatched_links and stage.level:
        differs |= allowed.all(1) & (marginals[:, 0] == 0)
    # Both views become candidates, in an order that does not tell whose is whose.
    both = (marginals + allowed / allowed.sum(1, keepdims=True)) / 2
    blend = Prediction(opinion.sentence if stage.level else said, {stage.name: both})
    odds = np.log(np.maximum(1 - agreeing, 1e-12)) - np.log(np.maximum(agreeing, 1e-12))
    for part in np.flatnonzero(differs).tolist():
        question = stage.question(blend, part, whole_unit=True)
        yield Difference(float(odds[part]), replace(question, guess=None))


def _every_value(opinion: Prediction, stage: Stage, shape: tuple[int, ...]) -> Marginals:
    if stage.name not in opinion.kept:
        given = opinion.marginals[stage.name]
        return given[:, : shape[1]]
    # Values past the sentence's own come from a batch's padding, and have no weight.
    kept, full = opinion.kept[stage.name], np.zeros((shape[0], shape[1] + 1))
    np.put_along_axis(full, np.minimum(kept, shape[1]), opinion.marginals[stage.name], 1)
    return full[:, :-1]
