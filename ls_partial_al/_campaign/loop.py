"""The active-learning loop, as the worker, the simulator and the Python API all drive it.

`ask` gives requests, `Campaign.submit` takes their answers, and `retrain` learns from those.
A driver that must not wait calls the two halves of `ask` itself: `follow_up` and `select`.
"""

from ls_partial_al._campaign import rounds
from ls_partial_al._campaign.campaign import Campaign
from ls_partial_al._campaign.estimate import note_estimate
from ls_partial_al._campaign.follow_ups import ask_again, second_stage
from ls_partial_al._campaign.learner import Learner
from ls_partial_al._campaign.queue import anything_to_ask
from ls_partial_al._campaign.retrain_policy import lack_for_training
from ls_partial_al._data.request import Request
from ls_partial_al._ledger.history import ModelRecord
from ls_partial_al._progress import Progress
from ls_partial_al._selection.uncertainty import AcquisitionFunction

_QUIET = Progress()


class Loop:
    """One campaign's loop. With `insist`, a method does not wait for a seed of the usual size."""

    def __init__(self, campaign: Campaign) -> None:
        self._campaign, self.learner = campaign, Learner(campaign)

    def ask(
        self, progress: Progress = _QUIET, acquisition: AcquisitionFunction | None = None
    ) -> list[Request]:
        """The open requests. If there are none, it selects a round."""
        self.follow_up(acquisition)
        if not self._campaign.open_requests():
            self.select(progress, True, acquisition)
        return self._campaign.open_requests()

    def retrain(self, progress: Progress = _QUIET, insist: bool = False) -> ModelRecord | None:
        """Trains on all answers, unless the newest model has. None if there is too little yet."""
        campaign = self._campaign
        if lack_for_training(campaign, insist):
            return None
        newest = self.learner.teacher(progress)
        in_use = self.learner.in_use(newest)
        if campaign.settings.rounds.target_score:
            note_estimate(campaign, self.learner, in_use, progress)
        return newest

    def select(
        self,
        progress: Progress = _QUIET,
        insist: bool = False,
        acquisition: AcquisitionFunction | None = None,
    ) -> rounds.Opened | None:
        """Opens the next round with the model in use. None if there is nothing left to ask."""
        campaign = self._campaign
        if not anything_to_ask(campaign):
            return None
        if lack := lack_for_training(campaign, insist):
            return rounds.open_seed(campaign, lack)
        teacher = self.teacher()
        if campaign.settings.rounds.strategy == "rand":
            return rounds.open_at_random(campaign, teacher)
        teacher = teacher or self.learner.in_use(self.learner.teacher(progress))
        return rounds.open_by_uncertainty(campaign, self.learner, teacher, progress, acquisition)

    def follow_up(self, acquisition: AcquisitionFunction | None = None) -> list[Request]:
        """Queues questions that the latest answers raise: on contradictions and on new links."""
        queued = ask_again(self._campaign)
        if teacher := self.teacher():
            queued += second_stage(self._campaign, lambda: self.learner.model(teacher), acquisition)
        return queued

    def teacher(self) -> ModelRecord | None:
        """The model that picks the questions, if there is one and its folder is there."""
        record = self._campaign.ledger.models.in_use()
        return record if record and self.learner.has(record) else None
