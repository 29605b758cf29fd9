"""What the corpus would score if a model completed it now, without an audit.

A calibration gives the wrong guesses to expect in a sample of the corpus. The dev set tells how
much a wrong guess costs the score. The answers are taken to be right.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from ls_partial_al._campaign.campaign import Campaign
from ls_partial_al._campaign.evidence import latest_answered, tested
from ls_partial_al._campaign.learner import Learner
from ls_partial_al._campaign.repeats import with_repeats
from ls_partial_al._data.sentence import first_tokens
from ls_partial_al._ledger.history import ModelRecord
from ls_partial_al._progress import Progress
from ls_partial_al._selection.calibration import Calibration, Outcome, Units, outcomes_on
from ls_partial_al._tasks.base import Prediction, Stage

_SAMPLE_TOKENS = 10_000
_LEAST_DEV_ITEMS = 40
_RESAMPLES = 60
# Of `at_least`. It is tried after every round, so a looser bound is soon met by luck.
_QUANTILE = 0.05
# Added to the dev set's, which may have no error: wrong guesses, and the items that they cost.
_PRIOR_ERRORS, _PRIOR_MISSES = 2, 3


def lacks_estimate(campaign: Campaign, model: ModelRecord) -> bool:
    """Whether the corpus's score has yet to be estimated with this model."""
    return campaign.ledger.notes.get(f"estimate/{model.version}") is None


def note_estimate(
    campaign: Campaign, learner: Learner, model: ModelRecord, progress: Progress
) -> None:
    """Estimates the corpus's score with the model, once, and stores it in the ledger."""
    if not lacks_estimate(campaign, model):
        return
    found, notes = _estimate(campaign, learner, model, progress), campaign.ledger.notes
    with campaign.ledger.transaction():
        notes.set(f"estimate/{model.version}", found)
        # A target that was met stays met, or the campaign would stop and start with the noise.
        if found and found["at_least"] > (notes.get("best_estimate") or {}).get("at_least", -1):
            notes.set("best_estimate", found)


def _estimate(
    campaign: Campaign, learner: Learner, model: ModelRecord, progress: Progress
) -> dict[str, float]:
    merged = campaign.merger.answers()
    if campaign.task.score(merged.dev, merged.dev)["gold"] < _LEAST_DEV_ITEMS:
        return {}
    on_dev = learner.on_dev(model, merged.dev)
    drawn = first_tokens(campaign.ledger.texts.in_no_order(), _SAMPLE_TOKENS)
    sample = [merged.about(sentence) or sentence for sentence in drawn if sentence.tokens]
    completed = with_repeats(campaign, sample, learner.model(model).predict(sample, progress))
    return estimate_from(campaign, on_dev, completed)


def estimate_from(
    campaign: Campaign, on_dev: Sequence[Prediction], completed: Sequence[Prediction]
) -> dict[str, float]:
    """The estimate and its lower bound, from a model's predictions. Empty without a dev set."""
    task, pairs = campaign.task, list(zip(on_dev, campaign.merger.dev(), strict=True))
    if not pairs or not completed:
        return {}
    scores = [task.score([gold], [p.sentence]) for p, gold in pairs]
    misses = np.array([s["gold"] + s["predicted"] - 2 * s["correct"] for s in scores])
    # As it is, then resampled: how often each dev sentence counts.
    rng = np.random.default_rng(0)
    counts = np.vstack([np.ones(len(pairs), int), rng.poisson(1, (_RESAMPLES, len(pairs)))])
    answers = tested(campaign, latest_answered(campaign))
    on_dev_wrong, expected = np.zeros(len(counts)), np.zeros(len(counts))
    for stage in task.stages:
        by_sentence = [outcomes_on(stage, *pair) for pair in pairs]
        on_dev_wrong += counts @ [sum(each.is_wrong for each in own) for own in by_sentence]
        expected += _expected_errors(stage, by_sentence, counts, answers[stage.name], completed)
    cost = (counts @ misses + _PRIOR_MISSES) / (on_dev_wrong + _PRIOR_ERRORS)
    sentences = [prediction.sentence for prediction in completed]
    # The model's items and the true ones, of which there are more as far as the dev set had more.
    lacking = sum(s["gold"] - s["predicted"] for s in scores) / (misses.sum() + _PRIOR_MISSES)
    items = 2 * task.score(sentences, sentences)["predicted"] + lacking * cost * expected
    estimates = 100 * (1 - np.minimum(1, cost * expected / np.maximum(1, items)))
    return {"score": float(estimates[0]), "at_least": float(np.quantile(estimates, _QUANTILE))}


def _expected_errors(
    stage: Stage,
    on_dev: Sequence[Sequence[Outcome]],
    counts: NDArray[np.int64],
    answers: Sequence[Outcome],
    completed: Sequence[Prediction],
) -> NDArray[np.float64]:
    """The wrong guesses to expect in the completed sentences, for each row of `counts`."""
    units = [Units.of(stage, prediction) for prediction in completed]
    margins = np.concatenate([each.margins for each in units])
    is_shown = np.concatenate([each.is_shown for each in units])
    outcomes = [*(each for own in on_dev for each in own), *answers]
    of_answers = np.random.default_rng(1).poisson(1, (len(counts), len(answers)))
    of_answers[0] = 1
    weights = np.hstack([counts.repeat(list(map(len, on_dev)), axis=1), of_answers])
    return np.array([Calibration(outcomes, w).wrong(margins, is_shown).sum() for w in weights])
