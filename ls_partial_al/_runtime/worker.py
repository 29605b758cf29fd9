"""Drives the loop in the background: rounds and updates when due, and slower work in between."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Literal

from ls_partial_al._campaign.campaign import Campaign
from ls_partial_al._campaign.ending import ending, is_finished
from ls_partial_al._campaign.estimate import lacks_estimate, note_estimate
from ls_partial_al._campaign.final_model import keep_final_model
from ls_partial_al._campaign.followed_documents import asks_no_questions
from ls_partial_al._campaign.loop import Loop
from ls_partial_al._campaign.queue import anything_to_ask
from ls_partial_al._campaign.retrain_policy import is_due, lack_for_training
from ls_partial_al._campaign.signals import Signal
from ls_partial_al._campaign.update_policy import refill_is_due
from ls_partial_al._encoders.gpu_errors import gpu_errors_explained
from ls_partial_al._errors import log
from ls_partial_al._ledger.history import ModelRecord
from ls_partial_al._progress import Interrupted, Progress
from ls_partial_al._runtime.device_check import DeviceWatch
from ls_partial_al._runtime.device_lock import DeviceLock
from ls_partial_al._runtime.job_errors import JobErrors
from ls_partial_al._runtime.prefiller import Prefiller
from ls_partial_al._runtime.retraining import Retraining

_IDLE_SECONDS = 0.5
_RETRY_SECONDS = 30
# The note that a model is trained, and its round has yet to open.
_SELECTING = "selecting_with"
# `retraining` is a training that no one waits for, since updates go on meanwhile.
_Job = Literal["training", "updating", "reading", "retraining", "self-training"]


class Worker:
    """Does one campaign's model work, a job at a time. `on_requests` is told of new requests."""

    def __init__(
        self,
        campaign: Campaign,
        on_requests: Callable[[], None] = lambda: None,
        device_lock: DeviceLock | None = None,
    ) -> None:
        self._campaign, self._on_requests, self._device_lock = campaign, on_requests, device_lock
        self._loop = Loop(campaign, may_update=True)
        self._learner = self._loop.learner
        self._device = DeviceWatch(campaign)
        self._prefiller = Prefiller(campaign, self._learner)
        self._retraining = Retraining(campaign, self._learner)
        self._start_training = Signal(campaign.folder, "train")
        self._idle_at: object = None
        self._next_break_at = 0.0

    def run_forever(self) -> None:
        """Works until a `GpuFailure`, which no retry in this process would get past."""
        job_errors = JobErrors(self._campaign.ledger, "training")
        self._device.look()
        while True:
            with job_errors.watching(), gpu_errors_explained():
                if not self.step():
                    time.sleep(_IDLE_SECONDS)
            if job_errors.present:
                time.sleep(_RETRY_SECONDS)

    def step(self) -> bool:
        """Does the most pressing job. False if there is none."""
        campaign = self._campaign
        self._prefiller.keep_ahead()
        insist = self._start_training.take() is not None and self._may_insist()
        situation = self._situation()
        if not insist and situation == self._idle_at:
            return self._prefiller.catch_up()
        if is_finished(campaign):
            self._idle_at = None if self._train_final_model() else situation
            return self._idle_at is None
        self._follow_up()
        if insist or self._is_due():
            with self._holding_device():
                self._move_on(insist)
        elif self._has_lost_model():
            with self._holding_device(), self._reporting("training") as progress:
                self._loop.retrain(progress)
        elif self._refill_is_due():
            with self._holding_device():
                self._refill()
        elif self._prefiller.catch_up():
            return True
        elif self._wants_retraining():
            log.info("A new model trains in the background. Annotation can go on.")
            with self._holding_device(), self._reporting("retraining") as progress:
                self._loop.retrain(progress)
        elif best := self._without_estimate():
            note_estimate(campaign, self._learner, best, Progress())
        elif self._learner.wants_student() and (teacher := campaign.ledger.models.in_use()):
            if self._device_lock and self._device_lock.is_taken():
                return False
            # There is no room for three models.
            self._loop.updates.release()
            try:
                with self._holding_device(), self._reporting("self-training") as progress:
                    self._learner.student(teacher, progress)
            except Interrupted:
                log.info("Self-training makes way for the next questions.")
        else:
            self._idle_at = situation
            return False
        return True

    def _train_final_model(self) -> bool:
        """Trains a finished campaign's model, if it has none that can be used."""
        campaign, final = self._campaign, self._campaign.ledger.models.final()
        if (final and campaign.can_use(final.version)) or lack_for_training(campaign, insist=True):
            return False
        with self._holding_device(), self._reporting("training") as progress:
            log.info("Model %d is the final one.", keep_final_model(campaign, progress).version)
        return True

    def _has_lost_model(self) -> bool:
        """Whether the model in use has been deleted, or the labels have changed."""
        is_lost = self._campaign.ledger.models.in_use() and not self._loop.teacher()
        return bool(is_lost) and not lack_for_training(self._campaign)

    def _without_estimate(self) -> ModelRecord | None:
        campaign, best = self._campaign, self._campaign.ledger.models.best()
        is_due = best and lacks_estimate(campaign, best) and campaign.can_use(best.version)
        return best if is_due else None

    def _is_due(self) -> bool:
        if asks_no_questions(self._campaign.folder):
            return self._retraining.is_due()
        return is_due(self._campaign)

    def _move_on(self, insist: bool) -> None:
        campaign, notes = self._campaign, self._campaign.ledger.notes
        if asks_no_questions(campaign.folder):
            with self._reporting("training") as progress:
                self._retraining.train(progress)
            return
        if not insist and self._loop.can_update() and anything_to_ask(campaign):
            with self._reporting("updating") as progress:
                self._loop.update(progress)
        # After a kill between training and selecting, a few more answers are no cause to retrain.
        elif not (notes.get(_SELECTING) and self._loop.teacher()):
            with self._reporting("training") as progress:
                newest = self._loop.retrain(progress, insist)
                notes.set(_SELECTING, newest and newest.version)
        with self._reporting("reading") as progress:
            opened = self._loop.select(progress, insist)
            notes.set(_SELECTING, None)
        if opened:
            how = (
                ", queued a few at a time" if self._loop.is_updating and opened.predictions else ""
            )
            number, size = opened.round.number, opened.round.size
            log.info("Round %d is open: %d sentences%s.", number, size, how)
            self._on_requests()
        else:
            _, why = ending(campaign) or ("", "Every sentence has been asked.")
            log.info("The model is up to date, and no round opens. %s", why)
        self._loop.updates.save()

    def _refill_is_due(self) -> bool:
        loop = self._loop
        if not (loop.is_updating and refill_is_due(self._campaign) and loop.teacher()):
            return False
        return not loop.updates.must_retrain()

    def _refill(self) -> None:
        with self._reporting("updating") as progress:
            self._loop.update(progress)
        with self._reporting("reading") as progress:
            self._loop.refill(progress)
        log.info("The model has learnt the latest answers, and has chosen the next questions.")
        self._on_requests()
        self._loop.updates.save()

    def _wants_retraining(self) -> bool:
        updates = self._loop.updates
        if not self._loop.is_updating or lack_for_training(self._campaign):
            return False
        return updates.must_retrain() or updates.should_retrain()

    def _keep_up(self) -> None:
        """Between two steps of a training, does what the annotators wait for."""
        started = time.monotonic()
        if started < self._next_break_at or not self._loop.can_update():
            return
        self._follow_up()
        if is_due(self._campaign) and anything_to_ask(self._campaign):
            self._move_on(insist=False)
        elif self._refill_is_due():
            self._refill()
        # The training gets half of the time, however fast the answers come.
        ended = time.monotonic()
        self._next_break_at = ended + (ended - started)

    def _follow_up(self, updated: bool = True) -> None:
        if self._loop.follow_up(updated=updated):
            self._on_requests()

    def _situation(self) -> object:
        """A value that changes whenever a job may have come up, and is cheap to get."""
        campaign = self._campaign
        return (
            campaign.ledger.answers.last_id(),
            campaign.ledger.requests.count("open"),
            anything_to_ask(campaign),
            campaign.ledger.models.in_use(),
            self._retraining.is_due() if asks_no_questions(campaign.folder) else None,
        )

    def _may_insist(self) -> bool:
        if lack := lack_for_training(self._campaign, insist=True):
            log.warning("Start Training was pressed, but %s.", lack)
        return lack is None

    def _is_wanted_elsewhere(self) -> bool:
        is_awaited = self._device_lock is not None and self._device_lock.is_awaited()
        is_asked = is_awaited or self._start_training.is_waiting()
        return is_asked or self._is_due() or self._refill_is_due() or self._wants_retraining()

    @contextmanager
    def _holding_device(self) -> Iterator[None]:
        self._device.look()
        if not self._device_lock:
            yield
            return
        self._campaign.ledger.notes.set("activity", {"job": "queued", "percent": 0})
        with self._device_lock.taking():
            try:
                yield
            finally:
                self._loop.updates.release()
                self._learner.release()

    @contextmanager
    def _reporting(self, job: _Job) -> Iterator[Progress]:
        """Shows a job's progress in `status`. Those in the background make way for other work."""
        notes = self._campaign.ledger.notes

        def report(_caption: str, done: float) -> None:
            notes.set("activity", {"job": job, "percent": int(done * 20) * 5})
            if job == "retraining":
                self._keep_up()
            if job == "self-training":
                if self._is_wanted_elsewhere():
                    raise Interrupted
                # A student's teacher is in memory anyway. In other jobs there is no room for it.
                self._follow_up(updated=False)
                self._prefiller.keep_ahead()

        try:
            notes.set("activity", {"job": job, "percent": 0})
            # A bar for each update would fill the log.
            is_brief = job == "updating" or (job == "reading" and self._loop.is_updating)
            yield Progress(shown=not is_brief, listener=report)
        finally:
            notes.set("activity", None)
