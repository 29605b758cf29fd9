"""When a campaign should move on."""

import math
from dataclasses import replace

from ls_partial_al._campaign.campaign import Campaign, MergedAnswers
from ls_partial_al._campaign.queue import anything_to_ask
from ls_partial_al._data.fingerprint import fingerprint
from ls_partial_al._data.sentence import count_tokens


def sentences_to_go(campaign: Campaign) -> int:
    """Until the round closes. It ends on a share, so that one forgotten task cannot stall it."""
    latest = campaign.ledger.rounds.latest()
    if latest is None:
        return 0
    needed = math.ceil(campaign.settings.rounds.closing_share * latest.size - 1e-9)
    return max(0, needed - campaign.ledger.requests.count_closed(latest.number))


def lack_for_training(
    campaign: Campaign, knowledge: MergedAnswers, insist: bool = False
) -> str | None:
    """What a training would have to do without."""
    if campaign.settings.rounds.skip_seed and campaign.settings.training.start_from:
        return None
    if not knowledge.train:
        return "no sentence is answered yet"
    if not campaign.task.label_counts(knowledge.train):
        return "no answer holds an example of any label yet"
    tokens, seed = count_tokens(knowledge.train), campaign.settings.rounds.seed_tokens
    if insist or campaign.ledger.models.latest_teacher() or not anything_to_ask(campaign):
        return None
    return f"only {tokens} of the seed's {seed} tokens are answered" if tokens < seed / 2 else None


def training_fingerprint(campaign: Campaign, knowledge: MergedAnswers) -> str:
    settings = replace(campaign.settings.training, device="")
    return fingerprint((campaign.task.schema, settings), knowledge.train)


def model_is_stale(campaign: Campaign, knowledge: MergedAnswers) -> bool:
    teacher = campaign.ledger.models.latest_teacher()
    return not teacher or teacher.fingerprint != training_fingerprint(campaign, knowledge)


def is_due(campaign: Campaign) -> bool:
    """Whether there is a round to open or, with the pool used up, a last training to run."""
    if sentences_to_go(campaign):
        return False
    if anything_to_ask(campaign):
        return True
    ledger = campaign.ledger
    teacher, latest = ledger.models.latest_teacher(), ledger.rounds.latest()
    # Stragglers get one more training when they are all in, not one each.
    if teacher and latest and teacher.round == latest.number and ledger.requests.count("open"):
        return False
    knowledge = campaign.knowledge()
    # As after a backup without models.
    is_gone = (used := ledger.models.in_use()) and not campaign.has_model(used.version)
    if lack_for_training(campaign, knowledge):
        return False
    return bool(is_gone) or model_is_stale(campaign, knowledge)
