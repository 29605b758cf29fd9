"""Opens a round: the seed, a random batch, or the batch that a model is least sure of."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import islice
from typing import get_args

from ls_partial_al._campaign.campaign import Campaign
from ls_partial_al._campaign.choosing import Chooser, choose
from ls_partial_al._campaign.queue import (
    drawn_at_random,
    in_full,
    open_round,
    refill,
    selectable_roles,
)
from ls_partial_al._config.settings import RoundSettings
from ls_partial_al._data.request import Mode, Request
from ls_partial_al._data.sentence import Sentence, count_tokens, first_tokens
from ls_partial_al._ledger.history import ModelRecord, Round
from ls_partial_al._prefill.head_start import load_head_start
from ls_partial_al._selection.ratio import ErrorEstimator
from ls_partial_al._tasks.base import Prediction

# Requests held ready for top-ups during the seed.
_GUESSED_SPARES = 100
_MOST_ROUNDS = 1000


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


def open_by_uncertainty(campaign: Campaign, chooser: Chooser, first: int = 0) -> Opened | None:
    """Opens a round on the most uncertain sentences and parts.

    With `first`, only so many tokens are queued now, and `continue_round` chooses the rest.
    """
    number = _next_number(campaign)
    tokens = batch_tokens(campaign.settings.rounds, number)
    choice = choose(campaign, chooser, min(tokens, first or tokens), number)
    batch = choice.batch
    rest = tokens - count_tokens(p.sentence for p in batch.predictions) if first else 0
    later = len(first_tokens((spare.sentence for spare in choice.spares), rest)) if rest > 0 else 0
    planned = Round(
        number, chooser.version, later, batch.ratios, batch.predicted_errors, choice.note
    )
    # The most uncertain sentences are all questions. Those with pre-fills are an easier start.
    requests = sorted(batch.requests, key=lambda r: not campaign.task.label_counts([r.sentence]))
    opened = open_round(campaign, planned, _by_mode(requests), choice.spares)
    return Opened(opened, batch.predictions, choice.estimators) if opened else None


def continue_round(campaign: Campaign, chooser: Chooser, tokens: int) -> list[Prediction]:
    """Chooses anew, and queues so many tokens in the open round. Returns what was chosen."""
    ledger, number = campaign.ledger, campaign.ledger.rounds.current_number()
    # No two choices have one turn, so each draws other candidates.
    turn = number + _MOST_ROUNDS * ledger.requests.count_closed(number)
    choice = choose(campaign, chooser, max(tokens, campaign.settings.rounds.update_tokens), turn)
    chosen = first_tokens((p.sentence for p in choice.batch.predictions), tokens)
    now, later = choice.batch.requests[: len(chosen)], choice.batch.requests[len(chosen) :]
    refill(campaign, _by_mode(now), [*later, *choice.spares])
    return choice.batch.predictions[: len(chosen)]


def _by_mode(requests: Sequence[Request]) -> list[Request]:
    """Like screens together, so that an annotator seldom has to change the kind of work."""
    return sorted(requests, key=lambda request: get_args(Mode).index(request.mode))


def _next_number(campaign: Campaign) -> int:
    return campaign.ledger.rounds.current_number() + 1


def _drawn(campaign: Campaign, tokens: int) -> list[Sentence]:
    return first_tokens(drawn_at_random(campaign, selectable_roles(campaign)), tokens)
