"""When to train in a campaign that has no rounds to go by."""

import time

from ls_partial_al._campaign.campaign import Campaign
from ls_partial_al._campaign.learner import Learner
from ls_partial_al._campaign.retrain_policy import lack_for_training, model_is_stale
from ls_partial_al._errors import log
from ls_partial_al._progress import Progress

_LEAST_REST_SECONDS = 30


class Retraining:
    """Retrains the model of a campaign that only pre-fills an existing project."""

    def __init__(self, campaign: Campaign, learner: Learner) -> None:
        self._campaign, self._learner = campaign, learner
        self._rested_at = 0.0
        # The last answer that was found to be no cause for a training.
        self._judged: int | None = None

    def is_due(self) -> bool:
        """Whether there are new answers to learn, and the last training is long enough ago."""
        campaign = self._campaign
        if time.monotonic() < self._rested_at or campaign.ledger.answers.last_id() == self._judged:
            return False
        last_answer, teacher = (
            campaign.ledger.answers.last_id(),
            campaign.ledger.models.latest_teacher(),
        )
        is_current = teacher and self._learner.has(teacher) and not model_is_stale(campaign)
        if is_current or lack_for_training(campaign):
            self._judged = last_answer
            return False
        return True

    def train(self, progress: Progress) -> None:
        """Trains on all answers, and then rests."""
        started, previous = time.monotonic(), self._campaign.ledger.models.latest_teacher()
        trained = self._learner.teacher(progress)
        if trained == previous:
            log.info("Model %d has learnt every annotation already.", trained.version)
            return
        if self._learner.in_use(trained) == trained:
            log.info("Model %d gives the pre-fills from now on.", trained.version)
        # Pre-fills are made only between trainings, so they get half of the time.
        ended = time.monotonic()
        self._rested_at = ended + max(_LEAST_REST_SECONDS, ended - started)
