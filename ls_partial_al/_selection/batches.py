"""From a scored pool to batches of requests, the most worthwhile first."""

import random
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from ls_partial_al._config.settings import RoundSettings
from ls_partial_al._data.request import Question, Request
from ls_partial_al._data.sentence import token_batches
from ls_partial_al._selection.questions import choose_questions
from ls_partial_al._selection.ratio import ErrorEstimator, NilRateEstimator
from ls_partial_al._selection.uncertainty import sentence_uncertainty
from ls_partial_al._tasks.base import Prediction, Task

# The model's error says nothing of how many random parts to ask.
_ESPA_RATIO = 0.5


@dataclass(frozen=True)
class Batch:
    """One round's worth of requests, with the predictions that they were made from."""

    requests: list[Request]
    predictions: list[Prediction]
    # Both by stage. There are no ratios where sentences are asked in full.
    ratios: dict[str, float]
    predicted_errors: dict[str, float]


def plan_batches(
    task: Task,
    scored: Sequence[Prediction],
    estimators: Mapping[str, ErrorEstimator],
    nil_rates: NilRateEstimator,
    tokens: int,
    settings: RoundSettings,
    rng: random.Random,
) -> Iterator[Batch]:
    """Ranks the sentences by uncertainty, and yields them in batches with their questions."""
    ranked = sorted(scored, key=lambda p: -sentence_uncertainty(task, p, settings))
    if settings.strategy == "espa":
        ranked = rng.sample(scored, len(scored))
        settings = replace(settings, ratio=settings.ratio or _ESPA_RATIO)
    labels = task.schema.all_labels
    for batch in token_batches(ranked, tokens, lambda prediction: prediction.sentence):
        errors = {name: estimator.error_rate(batch) for name, estimator in estimators.items()}
        if settings.strategy not in ("pa", "espa"):
            in_full = [Request(p.sentence.unlabelled(), "selected", labels) for p in batch]
            yield Batch(in_full, batch, {}, errors)
            continue
        ratios: dict[str, float] = {}
        chosen: list[list[Question]] = [[] for _ in batch]
        for stage in task.stages:
            # Questions on NIL pairs teach nothing of links, so as many more are asked.
            nil = nil_rates.nil_rate(stage, batch)
            ratios[stage.name] = settings.ratio or nil + (1 - nil) * errors[stage.name]
            chosen = choose_questions(stage, batch, ratios[stage.name], settings, rng, chosen)
        requests = [
            Request(p.sentence.unlabelled(), "selected", labels)
            if 0 < settings.most_screens < len(task.pages(questions))
            else Request(
                task.prefills(p.sentence, questions),
                "selected",
                labels,
                "questions",
                tuple(questions),
            )
            for p, questions in zip(batch, chosen, strict=True)
        ]
        yield Batch(requests, batch, ratios, errors)
