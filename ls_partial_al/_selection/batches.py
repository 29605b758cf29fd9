"""From a scored pool to batches of requests, the most worthwhile first."""

import random
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from ls_partial_al._config.settings import RoundSettings
from ls_partial_al._data.request import Purpose, Question, Request
from ls_partial_al._data.sentence import Sentence, token_batches
from ls_partial_al._selection.questions import choose_questions
from ls_partial_al._selection.ratio import ErrorEstimator, NilRateEstimator
from ls_partial_al._selection.uncertainty import sentence_uncertainty
from ls_partial_al._tasks.base import ROWS, Prediction, Task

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
            request_for(task, p.sentence, questions, "selected", settings.most_screens)
            for p, questions in zip(batch, chosen, strict=True)
        ]
        yield Batch(requests, batch, ratios, errors)


def request_for(
    task: Task, guess: Sentence, questions: Sequence[Question], purpose: Purpose, most_screens: int
) -> Request:
    """Asks the questions or, if they fill too many screens, shows the guess for correction."""
    labels = task.schema.all_labels
    # Any number of mentions fit one screen, but past a few it is quicker to mend the guess.
    is_crowded = most_screens == 1 and len(questions) > ROWS
    if is_crowded or 0 < most_screens < len(task.pages(questions)):
        shown = task.prefills(guess, ())
        return Request(shown, purpose, labels, "correct", uncertain=tuple(questions))
    return Request(task.prefills(guess, questions), purpose, labels, "questions", tuple(questions))
