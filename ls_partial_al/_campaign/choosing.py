"""Has a model read some candidates, and choose the sentences and parts to ask about."""

import random
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, islice

from ls_partial_al._campaign.campaign import Campaign
from ls_partial_al._campaign.dev_reserve import GOLDEN_STEP
from ls_partial_al._campaign.evidence import latest_answered, note_spot_checks, team_profile, tested
from ls_partial_al._campaign.guesses import as_labels, guesses_in_use
from ls_partial_al._campaign.queue import drawn_at_random, selectable_roles
from ls_partial_al._campaign.repeats import with_repeats
from ls_partial_al._data.request import Request
from ls_partial_al._data.sentence import Sentence, first_tokens
from ls_partial_al._learning.model import Model
from ls_partial_al._progress import Progress
from ls_partial_al._selection.batches import Batch, plan_batches
from ls_partial_al._selection.calibration import Calibration
from ls_partial_al._selection.ratio import (
    CalibratedErrorEstimator,
    ErrorEstimator,
    NilRateEstimator,
)
from ls_partial_al._selection.returns import Returns
from ls_partial_al._selection.second_opinion import SecondOpinion
from ls_partial_al._selection.uncertainty import AcquisitionFunction, measured_by
from ls_partial_al._tasks.base import Prediction

# Requests held ready for top-ups: enough for a few people during one slow training.
_SPARES = 500
# With a cap on candidates, small batches score fewer still, and come sooner.
_CANDIDATES_PER_SELECTED = 20


@dataclass(frozen=True)
class Chooser:
    """A model that is to choose, with what it makes of the dev set."""

    version: int
    model: Model
    dev: Sequence[Sentence]
    on_dev: Sequence[Prediction]
    progress: Progress
    acquisition: AcquisitionFunction | None


@dataclass(frozen=True)
class Choice:
    """What to ask now, and what next."""

    batch: Batch
    spares: list[Request]
    # By stage.
    estimators: Mapping[str, ErrorEstimator]
    # Why a ratio rests on the model's own doubt, if one does.
    note: str | None


def choose(campaign: Campaign, chooser: Chooser, tokens: int, turn: int) -> Choice:
    """Chooses so many tokens. `turn` seeds the draw of the candidates and of the spot checks."""
    task, ledger, settings = campaign.task, campaign.ledger, campaign.settings.rounds
    rng = random.Random(f"{campaign.settings.training.seed}/{turn}")
    dev, candidates = chooser.dev, _candidates(campaign, tokens, turn)
    guesses = guesses_in_use(campaign, [*dev, *candidates])
    theirs = {text: as_labels(guess) for text, guess in guesses.items()}
    second_opinion = SecondOpinion(task, theirs, chooser.on_dev, dev)
    on_dev = list(map(second_opinion, chooser.on_dev))
    answered = latest_answered(campaign)
    note_spot_checks(campaign, answered)
    returns, estimators = None, dict[str, ErrorEstimator]()
    # Returns are forecast from margins, so another acquisition function ranks as in `pa`.
    if settings.strategy == "roi" and settings.acquisition == "margin" and not chooser.acquisition:
        outcomes = tested(campaign, answered)
        fits = {s.name: Calibration.fitted(s, on_dev, dev, outcomes[s.name]) for s in task.stages}
        estimators |= {s.name: CalibratedErrorEstimator(s, fits[s.name]) for s in task.stages}
        profile, waiting = team_profile(campaign, answered), campaign.open_requests()
        returns = Returns(task, fits, profile, settings, waiting)
    else:
        estimators |= {stage.name: ErrorEstimator(stage, on_dev, dev) for stage in task.stages}
    is_bald = settings.acquisition == "bald"
    scored = chooser.model.predict(candidates, chooser.progress, is_bald, rough=True)
    scored = with_repeats(campaign, candidates, list(map(second_opinion, scored)))
    fallbacks = [
        f"The ratio for {name} is the model's own doubt: {estimator.fallback}."
        for name, estimator in estimators.items()
        if estimator.fallback and settings.strategy in ("pa", "roi") and not settings.ratio
    ]

    # Top-ups have gone on during the scoring.
    left = (p for p in scored if not ledger.texts.is_taken(p.sentence.text))
    scored = [measured_by(chooser.acquisition, prediction) for prediction in left]
    nil_rates = NilRateEstimator(task, on_dev, dev)
    batches = plan_batches(task, scored, estimators, nil_rates, tokens, settings, rng, returns)
    batch = next(batches, Batch([], [], {}, {}))
    spares = list(islice((request for later in batches for request in later.requests), _SPARES))
    return Choice(batch, spares, estimators, " ".join(fallbacks) or None)


def _candidates(campaign: Campaign, tokens: int, turn: int) -> list[Sentence]:
    """The sentences to score: the last model's most uncertain, and a fresh random draw."""
    settings = campaign.settings.rounds
    # Each turn starts far round the random order from all earlier draws.
    pool = drawn_at_random(campaign, selectable_roles(campaign), turn * GOLDEN_STEP % 1)
    if settings.strategy == "espa":
        pool = iter(first_tokens(pool, 2 * tokens))
    sampled = min(settings.candidate_tokens, _CANDIDATES_PER_SELECTED * tokens)
    if cap := sampled or settings.whole_pool_tokens:
        cap = max(cap, 2 * tokens)
        spares = (spare.sentence.unlabelled() for spare in campaign.ledger.requests.spares())
        uncertain = {sentence.text: sentence for sentence in first_tokens(spares, cap // 4)}
        fresh = (sentence for sentence in pool if sentence.text not in uncertain)
        pool = iter(first_tokens(chain(uncertain.values(), fresh), cap))
    # Imported answers may cover part of a sentence: they constrain the rest.
    merged = campaign.merger.answers()
    return [merged.about(sentence) or sentence for sentence in pool]
