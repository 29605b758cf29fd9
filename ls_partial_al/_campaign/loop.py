"""The active-learning loop, as the worker, the simulator and the Python API all drive it.

`ask` gives requests, `Campaign.submit` takes their answers, and `retrain` learns from those.
A driver that must not wait calls the two halves of `ask` itself: `follow_up` and `select`.
Within a round it may also `update` the model, and `refill` the queue with that model's choices.
"""

import math

from ls_partial_al._campaign import rounds
from ls_partial_al._campaign.campaign import Campaign
from ls_partial_al._campaign.choosing import Chooser
from ls_partial_al._campaign.estimate import note_estimate
from ls_partial_al._campaign.follow_ups import ask_again, second_stage
from ls_partial_al._campaign.learner import Learner
from ls_partial_al._campaign.queue import anything_to_ask
from ls_partial_al._campaign.retrain_policy import lack_for_training
from ls_partial_al._campaign.update_policy import noting_choice, updates_are_on
from ls_partial_al._campaign.updates import Updates
from ls_partial_al._data.request import Request
from ls_partial_al._data.sentence import count_tokens
from ls_partial_al._learning.model import Model
from ls_partial_al._ledger.history import ModelRecord
from ls_partial_al._progress import Progress
from ls_partial_al._selection.uncertainty import AcquisitionFunction
from ls_partial_al._tasks.base import Prediction

_QUIET = Progress()


class Loop:
    """One campaign's loop. With `insist`, a method does not wait for a seed of the usual size."""

    def __init__(self, campaign: Campaign, may_update: bool = False) -> None:
        """With `may_update`, and if the settings agree, the driver has to `update` and `refill`."""
        self._campaign, self.learner = campaign, Learner(campaign)
        self.updates, self._may_update = Updates(campaign, self.learner), may_update

    @property
    def is_updating(self) -> bool:
        """Whether a round is queued a few hundred tokens at a time, with updates in between."""
        return self._may_update and updates_are_on(self._campaign)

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
        previous, newest = campaign.ledger.models.latest_teacher(), self.learner.teacher(progress)
        if newest != previous:
            self.updates.discard()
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
        chooser = self._chooser(teacher, progress, acquisition)
        if not self.is_updating:
            return rounds.open_by_uncertainty(campaign, chooser)
        self.updates.note_end_of_round()
        # However much is left over, a round opens with questions of its own.
        first = max(self._room(), math.ceil(campaign.settings.rounds.update_tokens / 2))
        with noting_choice(campaign):
            return rounds.open_by_uncertainty(campaign, chooser, first)

    def can_update(self) -> bool:
        """Whether an update can stand in for a training."""
        return self.is_updating and bool(self.updates.base())

    def update(self, progress: Progress = _QUIET) -> None:
        """Has the model that picks the questions learn the latest answers, if it may."""
        if self.is_updating and (base := self.updates.base()):
            self.updates.learn(base, progress)

    def refill(self, progress: Progress = _QUIET, tokens: int = 0) -> list[Prediction]:
        """Queues the round's next sentences: so many tokens, or what the queue has room for."""
        campaign = self._campaign
        if not (teacher := self.teacher()):
            return []
        # Even with no room, the choice renews the spares that top the queue up.
        tokens = tokens or max(1, self._room())
        with noting_choice(campaign):
            return rounds.continue_round(campaign, self._chooser(teacher, progress, None), tokens)

    def follow_up(
        self, acquisition: AcquisitionFunction | None = None, updated: bool = True
    ) -> list[Request]:
        """Queues questions that the latest answers raise: on contradictions and on new links.

        Unless `updated`, the teacher does without its updates, which saves their memory.
        """
        queued = ask_again(self._campaign)
        if teacher := self.teacher():
            load = self.model if updated else self.learner.model
            queued += second_stage(self._campaign, lambda: load(teacher), acquisition)
        return queued

    def model(self, teacher: ModelRecord) -> Model:
        """The teacher in use, with its updates."""
        return self.updates.model(teacher) if self.can_update() else self.learner.model(teacher)

    def teacher(self) -> ModelRecord | None:
        """The model that picks the questions, if there is one with the campaign's labels."""
        record = self._campaign.ledger.models.in_use()
        return record if record and self._campaign.can_use(record.version) else None

    def _room(self) -> int:
        """The tokens that the short queue lacks."""
        waiting = count_tokens(request.sentence for request in self._campaign.open_requests())
        return self._campaign.settings.rounds.update_tokens - waiting

    def _chooser(
        self, teacher: ModelRecord, progress: Progress, acquisition: AcquisitionFunction | None
    ) -> Chooser:
        dev = self._campaign.merger.dev()
        if self.can_update():
            bare = [sentence.unlabelled() for sentence in dev]
            on_dev = self.updates.model(teacher).predict(bare, rough=True)
        else:
            on_dev = self.learner.on_dev(teacher, dev)
        return Chooser(teacher.version, self.model(teacher), dev, on_dev, progress, acquisition)
