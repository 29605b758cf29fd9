"""From a scored pool to batches of requests, the most worthwhile first."""

import random
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from ls_partial_al._records.request import Request
from ls_partial_al._records.sentence import token_batches
from ls_partial_al._selection.questions import choose_questions
from ls_partial_al._selection.ratio import ErrorEstimator
from ls_partial_al._selection.uncertainty import sentence_uncertainty
from ls_partial_al._settings import RoundSettings
from ls_partial_al._tasks.base import Prediction, Task


@dataclass(frozen=True)
class Batch:
    requests: list[Request]
    predictions: list[Prediction]
    # Both by stage. There are no ratios where sentences are asked in full.
    ratios: dict[str, float]
    predicted_errors: dict[str, float]


def plan_batches(
    task: Task,
    scored: Sequence[Prediction],
    estimators: Mapping[str, ErrorEstimator],
    tokens: int,
    settings: RoundSettings,
    chance: random.Random,
) -> Iterator[Batch]:
    ranked = sorted(scored, key=lambda p: -sentence_uncertainty(task, p, settings.acquisition))
    labels = task.schema.labels
    for batch in token_batches(ranked, tokens, lambda prediction: prediction.sentence):
        errors = {name: estimator.error_rate(batch) for name, estimator in estimators.items()}
        if settings.strategy != "pa":
            in_full = [Request(p.sentence.unlabelled(), "selected", labels) for p in batch]
            yield Batch(in_full, batch, {}, errors)
            continue
        ratios = {name: settings.ratio or error for name, error in errors.items()}
        by_stage = [
            choose_questions(stage, batch, ratios[stage.name], settings, chance)
            for stage in task.stages
        ]
        requests = []
        for row, prediction in enumerate(batch):
            questions = tuple(question for chosen in by_stage for question in chosen[row])
            prefilled = task.prefills(prediction.sentence, questions)
            requests.append(Request(prefilled, "selected", labels, questions))
        yield Batch(requests, batch, ratios, errors)
