"""Decides when a round is over, and whether a model can and should be trained."""

import math
from dataclasses import replace

from ls_partial_al._campaign.campaign import Campaign
from ls_partial_al._campaign.ending import is_finished
from ls_partial_al._campaign.queue import anything_to_ask
from ls_partial_al._campaign.signals import is_running
from ls_partial_al._data.fingerprint import fingerprint


def sentences_to_go(campaign: Campaign) -> int:
    """The answers that the round still needs: a share, so that no forgotten task stalls it."""
    latest = campaign.ledger.rounds.latest()
    if latest is None:
        return 0
    requests, size = campaign.ledger.requests, latest.size
    closed = requests.count_closed(latest.number)
    # With updates a round is queued bit by bit, and the pool or the budget may end first.
    if not anything_to_ask(campaign):
        size = min(size, closed + requests.count("open"))
    return max(0, math.ceil(campaign.settings.rounds.closing_share * size - 1e-9) - closed)


def lack_for_training(campaign: Campaign, insist: bool = False) -> str | None:
    """Why a training cannot start yet, if it cannot. `insist` makes do with a short seed."""
    if campaign.settings.rounds.skip_seed and campaign.settings.training.start_from:
        return None
    tokens, seed = campaign.merger.counts()["train_tokens"], campaign.settings.rounds.seed_tokens
    if not tokens:
        return "no sentence is answered yet"
    if not campaign.merger.label_counts():
        return "no answer holds an example of any label yet"
    if insist or campaign.ledger.models.latest_teacher() or not anything_to_ask(campaign):
        return None
    return f"only {tokens} of the seed's {seed} tokens are answered" if tokens < seed / 2 else None


def training_fingerprint(campaign: Campaign, checksum: int) -> str:
    """Identifies a training by its schema, its settings and the checksum of its answers."""
    settings = replace(campaign.settings.training, device="")
    return fingerprint((campaign.task.schema, settings, checksum), [])


def model_is_stale(campaign: Campaign, checksum: int | None = None) -> bool:
    """Whether the newest model has learnt other answers than today's, or those of a checksum."""
    teacher = campaign.ledger.models.latest_teacher()
    if checksum is None:
        checksum = campaign.merger.counts()["train_checksum"]
    return not teacher or teacher.fingerprint != training_fingerprint(campaign, checksum)


def is_due(campaign: Campaign) -> bool:
    """Whether there is a round to open or, with the pool used up, a last training to run."""
    ledger = campaign.ledger
    if is_finished(campaign) or sentences_to_go(campaign):
        return False
    if anything_to_ask(campaign):
        # A seed that was drawn in the middle of an import would be of the file's beginning.
        return bool(ledger.rounds.latest()) or not is_running(campaign.folder, "import")
    teacher, latest = ledger.models.latest_teacher(), ledger.rounds.latest()
    # Stragglers get one more training when they are all in, not one each.
    if teacher and latest and teacher.round == latest.number and ledger.requests.count("open"):
        return False
    # As after a backup without models.
    is_gone = (used := ledger.models.in_use()) and not campaign.has_model(used.version)
    if lack_for_training(campaign):
        return False
    return bool(is_gone) or model_is_stale(campaign)
