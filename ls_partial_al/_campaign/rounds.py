"""One turn of the loop: train on the answers, score the pool, open the next round."""

import random
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain, islice

from ls_partial_al._campaign.campaign import Campaign
from ls_partial_al._campaign.estimate import note_estimate
from ls_partial_al._campaign.learner import Learner
from ls_partial_al._campaign.queue import (
    anything_to_ask,
    drawn_at_random,
    open_round,
    random_requests,
    selectable_roles,
)
from ls_partial_al._campaign.retrain_policy import lack_for_training
from ls_partial_al._config.settings import RoundSettings
from ls_partial_al._data.request import Request
from ls_partial_al._data.sentence import Sentence, count_tokens, first_tokens
from ls_partial_al._ledger.history import ModelRecord, Round
from ls_partial_al._prefill.head_start import HeadStart, load_head_start
from ls_partial_al._progress import Progress
from ls_partial_al._selection.batches import Batch, plan_batches
from ls_partial_al._selection.ratio import ErrorEstimator, NilRateEstimator
from ls_partial_al._tasks.base import Prediction

# Requests held ready for top-ups: enough for a few people during one slow training.
_SPARES, _GUESSED_SPARES = 500, 100
# With a cap on candidates, the early small rounds score fewer still, and come sooner.
_CANDIDATES_PER_SELECTED = 20
# Each round draws from this much further round the random order, far from all earlier draws.
_GOLDEN_STEP = 0.618034


@dataclass(frozen=True)
class Opened:
    round: Round
    # What the model thought of the sentences that it chose.
    predictions: Sequence[Prediction] = ()
    # What estimated their errors, by stage.
    estimators: Mapping[str, ErrorEstimator] = field(default_factory=dict)


def advance(
    campaign: Campaign, learner: Learner, progress: Progress, insist: bool = False
) -> Opened | None:
    """Open the next round, if there is anything left to ask. `insist` trains on a short seed."""
    ledger, settings = campaign.ledger, campaign.settings.rounds
    latest, knowledge = ledger.rounds.latest(), campaign.knowledge()
    number = latest.number + 1 if latest else 1
    if lack := lack_for_training(campaign, knowledge, insist):
        tokens = max(
            settings.seed_tokens - count_tokens(knowledge.train), settings.seed_tokens // 2
        )
        planned = Round(number if latest else 0, note=f"Annotated in full: {lack}.")
        if not anything_to_ask(campaign):
            return None
        if head_start := load_head_start(campaign.folder):
            return _open_with_guesses(campaign, head_start, planned, tokens)
        return _open_at_random(campaign, planned, tokens)

    teacher = ledger.models.latest_teacher()
    # After a kill between training and selecting, the few answers since are no cause to retrain.
    if not (
        teacher and learner.has(teacher) and ledger.notes.get("selecting_with") == teacher.version
    ):
        teacher = learner.teacher(progress)
    newest, teacher = teacher, learner.in_use(teacher)
    if settings.target_score:
        note_estimate(campaign, learner, teacher, progress)
    if not anything_to_ask(campaign):
        ledger.notes.set("selecting_with", None)
        return None
    tokens = batch_tokens(settings, number)
    if settings.strategy == "rand":
        return _open_at_random(campaign, Round(number, teacher.version), tokens)
    ledger.notes.set("selecting_with", newest.version)
    return _open_by_doubt(campaign, learner, teacher, number, tokens, progress)


def advance_at_random(campaign: Campaign) -> Opened | None:
    """The next round of the strategy `rand`, for a caller who needs no model of the last."""
    latest = campaign.ledger.rounds.latest()
    number = latest.number + 1 if latest else 1
    tokens = batch_tokens(campaign.settings.rounds, number)
    return _open_at_random(campaign, Round(number), tokens)


def batch_tokens(settings: RoundSettings, number: int) -> int:
    grown = settings.batch_tokens * settings.batch_growth ** min(number - 1, 100)
    return round(min(grown, max(settings.max_batch_tokens, settings.batch_tokens)))


def _open_at_random(campaign: Campaign, planned: Round, tokens: int) -> Opened | None:
    with campaign.ledger.transaction():
        opened = open_round(campaign, planned, random_requests(campaign, tokens))
    return Opened(opened) if opened else None


def _open_with_guesses(
    campaign: Campaign, head_start: HeadStart, planned: Round, tokens: int
) -> Opened | None:
    """The guesses for the top-ups are made now too: whoever tops up runs no model."""
    seed = len(random_requests(campaign, tokens))
    drawn = list(
        islice(drawn_at_random(campaign, selectable_roles(campaign)), seed + _GUESSED_SPARES)
    )
    guessed = head_start.guessed(drawn, campaign.settings.training.device)
    requests = [
        Request(s, "random", campaign.task.schema.all_labels, "correct" if s.spans else "blank")
        for s in guessed
    ]
    with campaign.ledger.transaction():
        campaign.ledger.requests.replace_spares(requests[seed:])
        opened = open_round(campaign, planned, requests[:seed])
    return Opened(opened) if opened else None


def _open_by_doubt(
    campaign: Campaign,
    learner: Learner,
    teacher: ModelRecord,
    number: int,
    tokens: int,
    progress: Progress,
) -> Opened | None:
    task, ledger, settings = campaign.task, campaign.ledger, campaign.settings.rounds
    dev = campaign.knowledge().dev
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
    scored = [p for p in scored if not ledger.sentences.is_taken(p.sentence.text)]
    nil_rates = NilRateEstimator(task, on_dev, dev)
    batches = plan_batches(task, scored, estimators, nil_rates, tokens, settings, rng)
    batch = next(batches, Batch([], [], {}, {}))
    spares = list(islice((request for later in batches for request in later.requests), _SPARES))
    note = " ".join(fallbacks) or None
    planned = Round(number, teacher.version, 0, batch.ratios, batch.predicted_errors, note)
    # The most doubted sentences are all questions. Those with pre-fills are an easier start.
    requests = sorted(batch.requests, key=lambda r: not task.label_counts([r.sentence]))
    with ledger.transaction():
        ledger.requests.replace_spares(spares)
        opened = open_round(campaign, planned, requests)
        ledger.notes.set("selecting_with", None)
    return Opened(opened, batch.predictions, estimators) if opened else None


def _candidates(campaign: Campaign, tokens: int, number: int) -> list[Sentence]:
    """The last model's most doubted and a fresh random draw, as far as the cap goes."""
    settings = campaign.settings.rounds
    pool = drawn_at_random(campaign, selectable_roles(campaign), number * _GOLDEN_STEP % 1)
    if settings.strategy == "espa":
        pool = iter(first_tokens(pool, 2 * tokens))
    sampled = min(settings.candidate_tokens, _CANDIDATES_PER_SELECTED * tokens)
    if cap := sampled or settings.whole_pool_tokens:
        cap = max(cap, 2 * tokens)
        spares = (spare.sentence.unlabelled() for spare in campaign.ledger.requests.spares())
        doubted = {sentence.text: sentence for sentence in first_tokens(spares, cap // 4)}
        fresh = (sentence for sentence in pool if sentence.text not in doubted)
        pool = iter(first_tokens(chain(doubted.values(), fresh), cap))
    # Imported answers may cover part of a sentence: they constrain the rest.
    known = campaign.knowledge().by_text()
    return [known.get(sentence.text, sentence) for sentence in pool]
