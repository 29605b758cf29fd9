"""A working copy of the newest model, which learns the answers as they come.

It only picks questions. What completes the corpus is always a model that was trained afresh.
"""

from functools import cache
from itertools import islice

from ls_partial_al._campaign.campaign import Campaign
from ls_partial_al._campaign.learner import Learner
from ls_partial_al._campaign.retrain_policy import model_is_stale
from ls_partial_al._campaign.steering import UPDATES_FILE
from ls_partial_al._data.sentence import first_tokens
from ls_partial_al._learning.checkpoint import Checkpoint
from ls_partial_al._learning.model import Model
from ls_partial_al._learning.updates import Updater
from ls_partial_al._ledger.history import ModelRecord
from ls_partial_al._progress import Progress

# Notes of the last answer that an update has learnt, and that the next training has to.
_UPDATED_TO, _RETRAIN_TO = "updated_to-1", "retrain_to-1"
# In `update_tokens`. Of a large import an update learns a sample, so that it stays short.
_MOST_NEW = 3


class Updates:
    """Updates the working copy, keeps it on disk, and tells when it has to be replaced."""

    def __init__(self, campaign: Campaign, learner: Learner) -> None:
        self._campaign, self._learner = campaign, learner
        self._loaded: tuple[ModelRecord, Updater] | None = None
        self._is_saved = True
        self._has_other_settings = cache(self._differs)

    def base(self) -> ModelRecord | None:
        """The model that may be updated, if any.

        One that was rolled back to may not: it would learn the answers that spoilt its successor.
        """
        models = self._campaign.ledger.models
        newest = models.latest_teacher()
        is_usable = newest and newest == models.in_use() and self._learner.has(newest)
        return newest if is_usable and not self.must_retrain() else None

    def must_retrain(self) -> bool:
        """Whether answers were withdrawn, or labels or settings changed. No update undoes that."""
        ledger = self._campaign.ledger
        if not (newest := ledger.models.latest_teacher()) or not model_is_stale(self._campaign):
            return False
        learnt = max(newest.last_answer, ledger.notes.get(_UPDATED_TO) or 0)
        withdrawn = ledger.answers.any_retracted(up_to=learnt, after=newest.last_answer)
        return withdrawn or self._has_other_settings(newest)

    def should_retrain(self) -> bool:
        """Whether the newest model lacks answers of a round that is over."""
        ledger = self._campaign.ledger
        newest, wanted = ledger.models.latest_teacher(), ledger.notes.get(_RETRAIN_TO) or 0
        if not newest or newest.last_answer >= wanted:
            return False
        return model_is_stale(self._campaign, self._campaign.merger.answers(wanted).checksum)

    def note_end_of_round(self) -> None:
        """Notes that a model is to be trained afresh on the answers so far."""
        self._campaign.ledger.notes.set(_RETRAIN_TO, self._campaign.ledger.answers.last_id())

    def model(self, base: ModelRecord) -> Model:
        """The working copy of that model."""
        return self._updater(base).model

    def learn(self, base: ModelRecord, progress: Progress) -> None:
        """Has the working copy learn the answers that have come since it last learnt."""
        campaign, ledger, updater = self._campaign, self._campaign.ledger, self._updater(base)
        most, last = _MOST_NEW * campaign.settings.rounds.update_tokens, ledger.answers.last_id()
        texts = ledger.answers.texts_answered(after=max(base.last_answer, updater.last_answer))
        new = campaign.merger.answers_about(set(islice(sorted(texts), most)), last).train
        if not (new := first_tokens(reversed(new), most)):
            return
        fresh = {sentence.text for sentence in new}
        old = [s for s in campaign.merger.answers(last).train if s.text not in fresh]
        ledger.notes.set(_UPDATED_TO, last)
        # If it fails halfway, the next update starts from the file.
        self._loaded = None
        updater.learn(new, old, last, progress)
        self._loaded, self._is_saved = (base, updater), False

    def save(self) -> None:
        """Stores the working copy, if it has changed. That takes a while, so questions go first."""
        if self._loaded and not self._is_saved:
            self._loaded[1].save()
        self._is_saved = True

    def release(self) -> None:
        """Frees the working copy's memory."""
        self.save()
        self._loaded = None

    def discard(self) -> None:
        """Drops the working copy, once a newer model has been trained."""
        self._loaded = None
        (self._campaign.folder / UPDATES_FILE).unlink(missing_ok=True)

    def _updater(self, base: ModelRecord) -> Updater:
        if not self._loaded or self._loaded[0] != base:
            self._loaded = None
            identity = f"{base.version}/{base.fingerprint}"
            checkpoint = Checkpoint(self._campaign.folder / UPDATES_FILE, identity)
            self._loaded = base, Updater(self._learner.take(base), checkpoint)
            self._is_saved = True
        return self._loaded[1]

    def _differs(self, model: ModelRecord) -> bool:
        """Whether a training on the model's own answers would now give another model."""
        checksum = self._campaign.merger.answers(model.last_answer).checksum
        return model_is_stale(self._campaign, checksum)
