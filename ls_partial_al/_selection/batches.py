"""From a scored pool to batches of requests, the most worthwhile first."""

import random
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from ls_partial_al._config.settings import RoundSettings
from ls_partial_al._data.request import Mode, Purpose, Question, Request
from ls_partial_al._data.sentence import Sentence, token_batches
from ls_partial_al._selection.questions import choose_questions
from ls_partial_al._selection.ratio import ErrorEstimator, NilRateEstimator
from ls_partial_al._selection.returns import Returns
from ls_partial_al._selection.uncertainty import sentence_uncertainty
from ls_partial_al._tasks.base import ROWS, Prediction, Task

# The model's error says nothing of how many random parts to ask.
_ESPA_RATIO = 0.5
_NEAR_MISS = 0.2
# The strategies that ask for whole sentences.
_WHOLE: dict[str, Mode] = {"fa": "blank", "correct": "correct"}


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
    returns: Returns | None = None,
) -> Iterator[Batch]:
    """Ranks the sentences, by `returns` or else by uncertainty, and yields them in batches."""
    ranked: Iterable[Prediction]
    if returns:
        ranked = returns.ranked(scored)
    elif settings.strategy == "espa":
        ranked = rng.sample(scored, len(scored))
        settings = replace(settings, ratio=settings.ratio or _ESPA_RATIO)
    else:
        ranked = sorted(scored, key=lambda p: -sentence_uncertainty(task, p, settings))
    for batch in token_batches(ranked, tokens, lambda prediction: prediction.sentence):
        errors = {name: estimator.error_rate(batch) for name, estimator in estimators.items()}
        if mode := _WHOLE.get(settings.strategy):
            yield Batch([in_mode(task, p.sentence, (), mode) for p in batch], batch, {}, errors)
            continue
        ratios: dict[str, float] = {}
        chosen: list[list[Question]] = [[] for _ in batch]
        for stage in task.stages:
            # Questions on NIL pairs teach nothing of links, so as many more are asked.
            nil = nil_rates.nil_rate(stage, batch)
            ratios[stage.name] = settings.ratio or nil + (1 - nil) * errors[stage.name]
            chosen = choose_questions(stage, batch, ratios[stage.name], settings, rng, chosen)
        requests = [
            in_mode(
                task, p.sentence, questions, returns.best_mode(p, questions), returns.has_one_screen
            )
            if returns
            else request_for(task, p.sentence, questions, "selected", settings.most_screens)
            for p, questions in zip(batch, chosen, strict=True)
        ]
        yield Batch(requests, batch, ratios, errors)


def in_mode(
    task: Task,
    guess: Sentence,
    questions: Sequence[Question],
    mode: Mode,
    on_one_screen: bool = False,
) -> Request:
    """A request in that mode. Questions that it does not show still test the model."""
    labels = task.schema.all_labels
    if mode == "blank":
        return Request(guess.unlabelled(), "selected", labels, unmarked=tuple(questions))
    if mode == "correct":
        marked = [question for question in questions if _is_worth_a_mark(question)]
        others = tuple(q for q in questions if q not in marked)
        shown = task.prefills(guess, ())
        return Request(shown, "selected", labels, mode, uncertain=tuple(marked), unmarked=others)
    first = tuple(task.pages(questions)[0] if on_one_screen else questions)
    later = tuple(question for question in questions if question not in first)
    return Request(task.prefills(guess, first), "selected", labels, mode, first, uncertain=later)


def _is_worth_a_mark(question: Question) -> bool:
    """A mark where nothing is guessed is one more thing to check, so it takes a near miss."""
    if question.guess and not question.guess.label:
        return len(question.extents) == 1 and (question.margin or 0) < _NEAR_MISS
    return not question.spot_check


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
