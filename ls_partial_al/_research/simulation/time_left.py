"""Estimates how long the missing rows will take, from the time that the finished ones took."""

import time
from collections.abc import Iterable

from ls_partial_al._campaign.rounds import batch_tokens
from ls_partial_al._data.sentence import count_tokens
from ls_partial_al._learning.batches import schedule_for
from ls_partial_al._research.simulation.plan import Corpus, Job, self_trains

# What it costs to read a word, where to train on one costs 1.
_READING = 0.3


class TimeLeft:
    """Tracks a run's progress, weighing each row by the words that it reads and trains on."""

    def __init__(self, corpus: Corpus, missing: Iterable[tuple[Job, str, int]]) -> None:
        self._pool, self._test = count_tokens(corpus.train), count_tokens(corpus.test)
        self._work = {row: self._words(*row) for row in missing}
        self._total, self._done, self._started = len(self._work), 0.0, time.monotonic()

    def drop(self, job: Job, rows: Iterable[tuple[str, int]]) -> None:
        """Takes off the rows that needed no work."""
        for row in rows:
            del self._work[job, *row]

    def after(self, job: Job, strategy: str, number: int) -> str:
        """Marks a row as done, and says how many are done and how long the rest will take."""
        self._done += self._work.pop((job, strategy, number), 0.0)
        report = f"{self._total - len(self._work)} of {self._total} done"
        if not (self._work and self._done):
            return report
        seconds = (time.monotonic() - self._started) * sum(self._work.values()) / self._done
        hours, minutes = divmod(max(1, round(seconds / 60)), 60)
        return f"{report}, about {f'{hours} h ' * (hours > 0)}{minutes} min left"

    def _words(self, job: Job, strategy: str, number: int) -> float:
        training, rounds = job.settings.training, job.settings.rounds
        read = rounds.seed_tokens + sum(batch_tokens(rounds, n + 1) for n in range(number))
        schedule = schedule_for(training, self._pool if job.is_ceiling else min(read, self._pool))
        one_training = schedule.steps * schedule.step_words
        is_scored = job.is_ceiling or job.variant.extent.is_scored(number)
        words = _READING * (self._test + self._pool * (not job.is_ceiling)) * is_scored
        if self_trains(strategy) and training.self_training != "off" and is_scored:
            words += training.student_factor * one_training
        if strategy != job.strategies[0]:
            return words
        if strategy.startswith("rand") or job.is_ceiling:
            return words + one_training * is_scored
        scored = min(self._pool, rounds.candidate_tokens or self._pool) * (number > 0)
        return words + one_training + _READING * scored
