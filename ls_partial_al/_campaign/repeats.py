"""A model's predictions, with the campaign's answers passed on to their repeats."""

from collections.abc import Sequence

from ls_partial_al._campaign.campaign import Campaign
from ls_partial_al._data.sentence import Sentence
from ls_partial_al._tasks.base import PassOn, Prediction


def pass_on_of(campaign: Campaign) -> PassOn | None:
    """What passes the answers on, if the settings and the task do that. The dev set's stay out."""
    if not campaign.settings.rounds.pass_on_names:
        return None
    return campaign.task.pass_on(campaign.merger.answers().train)


def with_repeats(
    campaign: Campaign, known: Sequence[Sentence], predictions: Sequence[Prediction]
) -> list[Prediction]:
    """The predictions for these sentences, with the answers passed on."""
    pass_on = pass_on_of(campaign)
    return list(map(pass_on, known, predictions) if pass_on else predictions)
