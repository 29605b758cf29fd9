"""Opens a round: the seed, a random batch, or the batch that a model is least sure of."""

import random
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain, islice

from ls_partial_al._campaign.campaign import Campaign
from ls_partial_al._campaign.dev_reserve import GOLDEN_STEP
from ls_partial_al._campaign.learner import Learner
from ls_partial_al._campaign.queue import drawn_at_random, in_full, open_round, selectable_roles
from ls_partial_al._config.settings import RoundSettings
from ls_partial_al._data.sentence import Sentence, first_tokens
from ls_partial_al._ledger.history import ModelRecord, Round
from ls_partial_al._prefill.head_start import load_head_start
from ls_partial_al._progress import Progress
from ls_partial_al._selection.batches import Batch, plan_batches
from ls_partial_al._selection.ratio import ErrorEstimator, NilRateEstimator
from ls_partial_al._selection.uncertainty import AcquisitionFunction, measured_by
from ls_partial_al._tasks.base import Prediction

# Requests held ready for top-ups: enough for a few people during one slow training.
_SPARES, _GUESSED_SPARES = 500, 100
# With a cap on candidates, the early small rounds score fewer still, and come sooner.
_CANDIDATES_PER_SELECTED = 20


@dataclass(frozen=True)
class Opened:
    """A round that was just opened."""

    round: Round
    # What the model thought of the sentences that it chose.
    predictions: Sequence[Prediction] = ()
    # What estimated their errors, by stage.
    estimators: Mapping[str, ErrorEstimator] = field(default_factory=dict)


def batch_tokens(settings: RoundSettings, number: int) -> int:
    """The size of a round, in tokens."""
    grown = settings.batch_tokens * settings.batch_growth ** min(number - 1, 100)
    return round(min(grown, max(settings.max_batch_tokens, settings.batch_tokens)))


def open_seed(campaign: Campaign, why: str) -> Opened | None:
    """Opens a round of random sentences, to be labelled in full before there is a model."""
    ledger, size = campaign.ledger, campaign.settings.rounds.seed_tokens
    tokens = max(size - campaign.merger.counts()["train_tokens"], size // 2)
    number = _next_number(campaign) if ledger.rounds.latest() else 0
    seed = _drawn(campaign, tokens)
    requests, spares = in_full(campaign, seed, "random"), None
    if head_start := load_head_start(campaign.folder):
        # The guesses for the top-ups are made now too: whoever tops up runs no model.
        pool = drawn_at_random(campaign, selectable_roles(campaign))
        drawn = list(islice(pool, len(seed) + _GUESSED_SPARES))
        guessed = head_start.guessed(drawn, campaign.settings.training.device)
        requests = in_full(campaign, guessed, "random")
        requests, spares = requests[: len(seed)], requests[len(seed) :]
    planned = Round(number, note=f"Annotated in full: {why}.")
    opened = open_round(campaign, planned, requests, spares)
    return Opened(opened) if opened else None


def open_at_random(campaign: Campaign, teacher: ModelRecord | None) -> Opened | None:
    """Opens a round of the strategy `rand`. The model is only recorded."""
    planned = Round(_next_number(campaign), teacher.version if teacher else None)
    drawn = _drawn(campaign, batch_tokens(campaign.settings.rounds, planned.number))
    opened = open_round(campaign, planned, in_full(campaign, drawn, "random"))
    return Opened(opened) if opened else None


def open_by_uncertainty(
    campaign: Campaign,
    learner: Learner,
    teacher: ModelRecord,
    progress: Progress,
    acquisition: AcquisitionFunction | None,
) -> Opened | None:
    """Scores the pool, and opens a round on its most uncertain sentences and parts."""
    task, ledger, settings = campaign.task, campaign.ledger, campaign.settings.rounds
    dev, number = campaign.merger.dev(), _next_number(campaign)
    tokens = batch_tokens(settings, number)
    rng = random.Random(f"{campaign.settings.training.seed}/{number}")
    on_dev = learner.on_dev(teacher, dev)
    estimators = {stage.name: ErrorEstimator(stage, on_dev, dev) for stage in task.stages}
    candidates = _candidates(campaign, tokens, number)
    scored = learner.model(teacher).predict(candidates, progress, settings.acquisition == "bald")
    fallbacks = [
        f"The ratio for {name} is the model's own doubt: {estimator.fallback}."
        for name, estimator in estimators.items()
        if estimator.fallback and settings.strategy == "pa" and not settings.ratio
    ]

    # Top-ups have gone on during the scoring.
    scored = [
        measured_by(acquisition, p) for p in scored if not ledger.texts.is_taken(p.sentence.text)
    ]
    nil_rates = NilRateEstimator(task, on_dev, dev)
    batches = plan_batches(task, scored, estimators, nil_rates, tokens, settings, rng)
    batch = next(batches, Batch([], [], {}, {}))
    spares = list(islice((request for later in batches for request in later.requests), _SPARES))
    note = " ".join(fallbacks) or None
    planned = Round(number, teacher.version, 0, batch.ratios, batch.predicted_errors, note)
    # The most uncertain sentences are all questions. Those with pre-fills are an easier start.
    requests = sorted(batch.requests, key=lambda r: not task.label_counts([r.sentence]))
    opened = open_round(campaign, planned, requests, spares)
    return Opened(opened, batch.predictions, estimators) if opened else None


def _next_number(campaign: Campaign) -> int:
    return campaign.ledger.rounds.current_number() + 1


def _drawn(campaign: Campaign, tokens: int) -> list[Sentence]:
    return first_tokens(drawn_at_random(campaign, selectable_roles(campaign)), tokens)


def _candidates(campaign: Campaign, tokens: int, number: int) -> list[Sentence]:
    """The sentences to score: the last model's most uncertain, and a fresh random draw."""
    settings = campaign.settings.rounds
    # Each round starts far round the random order from all earlier draws.
    pool = drawn_at_random(campaign, selectable_roles(campaign), number * GOLDEN_STEP % 1)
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
