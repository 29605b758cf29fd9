"""What the corpus would score if a model completed it now, without an audit.

The dev score is about text as it comes. The corpus is better: the most doubted parts are answered.
So the dev set's shortfall from 100 is scaled by the errors that the model expects in a sample of
the corpus, for each that it expects in as much of the dev set. The answers are taken to be right.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from sklearn.linear_model import LogisticRegression

from ls_partial_al._campaign.campaign import Campaign
from ls_partial_al._campaign.learner import Learner
from ls_partial_al._campaign.resampling import resampled_f1
from ls_partial_al._data.sentence import Sentence, count_tokens, first_tokens
from ls_partial_al._ledger.history import ModelRecord
from ls_partial_al._progress import Progress
from ls_partial_al._selection.ratio import log_feature, outcomes
from ls_partial_al._selection.uncertainty import margins
from ls_partial_al._tasks.base import Prediction, Stage

_SAMPLE_TOKENS = 10_000
_LEAST_DEV_ITEMS = 100
_RESAMPLES = 500
# Of `at_least`. It is tried after every round, so a looser bound is soon met by luck.
_QUANTILE = 0.05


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
    """The estimate and its lower bound. Empty while the dev set is too small."""
    task, merged = campaign.task, campaign.merger.answers()
    dev = merged.dev
    on_dev = learner.on_dev(model, dev)
    scores = [task.score([gold], [p.sentence]) for gold, p in zip(dev, on_dev, strict=True)]
    if sum(score["gold"] for score in scores) < _LEAST_DEV_ITEMS:
        return {}
    drawn = first_tokens(campaign.ledger.texts.in_no_order(), _SAMPLE_TOKENS)
    sample = [merged.about(sentence) or sentence for sentence in drawn if sentence.tokens]
    completed = learner.model(model).predict(sample, progress)
    in_dev, in_sample = sum(
        (_expected_errors(stage, on_dev, dev, completed) for stage in task.stages), np.zeros(2)
    )
    share_left = in_sample / max(1, count_tokens(sample)) / (in_dev / count_tokens(dev) or np.inf)
    shortfalls = (1 - resampled_f1(scores, _RESAMPLES)) * share_left
    estimates = 100 * (1 - np.minimum(1, shortfalls))
    return {"score": float(estimates[0]), "at_least": float(np.quantile(estimates, _QUANTILE))}


def _expected_errors(
    stage: Stage,
    on_dev: Sequence[Prediction],
    dev: Sequence[Sentence],
    sample: Sequence[Prediction],
) -> NDArray[np.float64]:
    """The errors in the dev set, and those expected in the sample by their margins."""
    dev_margins, right = outcomes(stage, on_dev, dev)
    if right.all() or not right.any():
        return np.zeros(2)
    regression = LogisticRegression(C=1.0).fit(log_feature(1 - dev_margins), ~right)
    # A part with one possible value is answered.
    each = (prediction.marginals[stage.name] for prediction in sample)
    left = np.concatenate([np.empty(0), *(margins(m)[(m > 0).sum(1) > 1] for m in each if len(m))])
    probabilities = regression.predict_proba(log_feature(1 - left))[:, 1] if len(left) else left
    return np.array([(~right).sum(), probabilities.sum()])
