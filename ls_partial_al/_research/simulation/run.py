"""One job, round by round."""

import random
import shutil
import time
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from ls_partial_al._campaign.campaign import LEDGER_FILE, SETTINGS_FILE, Campaign
from ls_partial_al._campaign.intake import import_sentences
from ls_partial_al._campaign.loop import Loop
from ls_partial_al._campaign.rounds import batch_tokens
from ls_partial_al._campaign.updates import UPDATES_FILE
from ls_partial_al._config.campaign_file import write_settings
from ls_partial_al._config.settings import Schema, Settings, TrainingSettings
from ls_partial_al._data.request import Request
from ls_partial_al._data.sentence import Sentence, count_tokens, first_tokens
from ls_partial_al._errors import UserError
from ls_partial_al._learning.model import Model
from ls_partial_al._learning.recipes import train_teacher
from ls_partial_al._learning.store import CHECKPOINTS, is_model, load_model, save_model
from ls_partial_al._learning.trainer import Run
from ls_partial_al._ledger.history import ModelRecord
from ls_partial_al._progress import Progress
from ls_partial_al._research.simulation.annotator import Annotator
from ls_partial_al._research.simulation.measures import NO_SELECTION, costs, costs_so_far, selection
from ls_partial_al._research.simulation.plan import CEILING, Corpus, Job, Row
from ls_partial_al._tasks import make_task, schema_of

# Strategies and rounds.
Missing = Collection[tuple[str, int]]


def run_job(
    folder: Path,
    corpus: Corpus,
    job: Job,
    missing: Missing,
    source: Path | None,
    progress: Progress,
) -> Iterator[Row]:
    """Plays a job, and yields its missing rows, round by round. Round 0 is the seed."""
    settings = job.settings
    if source:
        training = replace(settings.training, start_from=str(source.resolve()))
        settings = replace(settings, training=training)
    if job.is_ceiling:
        yield _ceiling(folder, corpus, settings, progress)
        shutil.rmtree(folder)
        return
    _prepare(folder, settings, min(number for _, number in missing))
    with Campaign(folder) as campaign:
        yield from _Simulation(campaign, corpus, job, progress).rows(missing)
    shutil.rmtree(folder / "models", ignore_errors=True)
    (folder / UPDATES_FILE).unlink(missing_ok=True)


def trained_on_all(
    folder: Path,
    schema: Schema,
    training: TrainingSettings,
    sentences: Sequence[Sentence],
    run: Run,
) -> Model:
    """Trains a model on fully labelled sentences, or loads it if the folder has it."""
    if is_model(folder):
        return load_model(folder, training.device)
    run = replace(run, checkpoints=folder / CHECKPOINTS)
    model = train_teacher(make_task(schema), training, [s for s in sentences if s.tokens], run)
    save_model(model, folder)
    shutil.rmtree(folder / CHECKPOINTS, ignore_errors=True)
    return model


def train_source(folder: Path, corpus: Corpus, job: Job, progress: Progress) -> None:
    """Trains the model that the job transfers from."""
    trained_on_all(folder, *source_settings(corpus, job), corpus.source, Run(progress=progress))


def source_settings(corpus: Corpus, job: Job) -> tuple[Schema, TrainingSettings]:
    """The schema and settings of the model to transfer from, which all seeds share."""
    schema = schema_of(job.settings.schema.task, corpus.source)
    return schema, replace(job.settings.training, seed=0, self_training="off")


def _ceiling(folder: Path, corpus: Corpus, settings: Settings, progress: Progress) -> Row:
    dev, started = _dev_sample(corpus, settings), time.monotonic()
    run = Run(dev, progress=progress)
    model = trained_on_all(folder, settings.schema, settings.training, corpus.train, run)
    seconds = round(time.monotonic() - started, 1)
    labels = settings.schema.all_labels
    return {
        "strategy": CEILING,
        "round": 0,
        **costs(
            model.task, [(gold, Request(gold, "random", labels)) for gold in corpus.train], dev
        ),
        **NO_SELECTION,
        "dev_score": model.score(dev),
        "test_score": model.score(corpus.test, progress),
        "seconds": seconds,
    }


def _prepare(folder: Path, settings: Settings, first_missing: int) -> None:
    is_usable = (folder / LEDGER_FILE).exists()
    if is_usable:
        # The device, and the place of a source model, may be others than last time.
        write_settings(settings, folder / SETTINGS_FILE)
        with Campaign(folder) as campaign:
            answered = campaign.ledger.requests.in_state("answered")
        # Answers cannot be taken back, so a round that they have passed is played again.
        is_usable = all(r.round <= first_missing or r.is_follow_up for r in answered)
        # Nor can a finished run's updates be learnt anew from all its answers at once.
        is_usable &= not settings.rounds.update_tokens or (folder / "models").exists()
    if not is_usable:
        shutil.rmtree(folder, ignore_errors=True)
        with Campaign.creating(folder, settings):
            pass


def _dev_sample(corpus: Corpus, settings: Settings) -> list[Sentence]:
    shuffled = random.Random(settings.training.seed).sample(corpus.dev, len(corpus.dev))
    return first_tokens(shuffled, settings.rounds.dev_tokens)


class _Simulation:
    def __init__(self, campaign: Campaign, corpus: Corpus, job: Job, progress: Progress) -> None:
        self._campaign, self._corpus, self._job, self._progress = campaign, corpus, job, progress
        self._loop = Loop(campaign, may_update=True)
        self._annotator = Annotator(campaign, corpus.train, job.variant.conditions)
        # A sample of sentences, cut loose from their documents.
        dev = [replace(each, extra={}) for each in _dev_sample(corpus, campaign.settings)]
        import_sentences(campaign, dev, "dev")
        import_sentences(campaign, corpus.train, "pool")

    def rows(self, missing: Missing) -> Iterator[Row]:
        lag = self._job.variant.conditions.model_lag
        for number in range(max(number for _, number in missing) + 1):
            started = time.monotonic()
            # With a lag, the next round is chosen before this one is answered.
            if self._open_rounds(number + lag if number else 0) < number:
                return
            self._answer(number)
            if self._loop.is_updating and number == self._campaign.ledger.rounds.current_number():
                self._play_with_updates(number)
            if wanted := [name for name in self._job.strategies if (name, number) in missing]:
                yield from self._measure(number, wanted, time.monotonic() - started)

    def _answer(self, number: int) -> None:
        self._annotator.answer(number)
        while self._loop.follow_up():
            self._annotator.answer(number)

    def _play_with_updates(self, number: int) -> None:
        """Plays the rest of a round whose first requests are answered."""
        campaign, loop, settings = self._campaign, self._loop, self._campaign.settings.rounds
        while loop.can_update():
            loop.update()
            loop.updates.save()
            asked = campaign.ledger.requests.in_round(number)
            read = count_tokens({r.sentence.text: r.sentence for r in asked}.values())
            if (left := batch_tokens(settings, number) - read) <= 0 or not number:
                return
            with campaign.ledger.transaction():
                chosen = loop.refill(tokens=min(left, settings.update_tokens))
                self._annotator.notice(chosen)
            if not chosen:
                return
            self._answer(number)

    def _open_rounds(self, last: int) -> int:
        """Opens the rounds up to `last`, as far as the pool goes. Returns the latest's number."""
        campaign, ledger = self._campaign, self._campaign.ledger
        while not (latest := ledger.rounds.latest()) or latest.number < last:
            if campaign.settings.rounds.strategy != "rand" and not self._loop.can_update():
                # Outside the transaction, so that a kill does not undo it.
                self._loop.retrain(self._progress, insist=True)
            with ledger.transaction():
                if opened := self._loop.select(self._progress, insist=True):
                    aim = selection(campaign, opened, self._annotator.gold)
                    ledger.notes.set(f"selection/{opened.round.number}", aim)
                    self._annotator.notice(opened.predictions)
                elif latest:
                    break
                else:
                    raise UserError(
                        "every sentence of --train is in the dev set, so none is left to ask.",
                        "Name another file for --dev.",
                    )
        # As in a live campaign: once the updated model has opened the round.
        if self._loop.is_updating and self._loop.updates.should_retrain():
            self._loop.retrain(self._progress, insist=True)
        return latest.number if latest else 0

    def _measure(self, number: int, strategies: Sequence[str], seconds: float) -> Iterator[Row]:
        campaign, notes = self._campaign, self._campaign.ledger.notes
        # A pool that is used up makes this the last round.
        is_last = not (campaign.ledger.texts.sizes().untaken or campaign.open_requests())
        is_scored = is_last or self._job.variant.extent.is_scored(number)
        shared = {
            "round": number,
            **costs_so_far(campaign, self._annotator.gold, campaign.merger.dev()),
            **NO_SELECTION,
            # An earlier release kept the latest round's alone.
            **(notes.get(f"selection/{number}") or notes.get("selection") or {}),
            "scored": is_scored,
            "pool_used_up": is_last,
        }
        for strategy in strategies:
            started = time.monotonic()
            record = self._train(strategy, is_scored)
            seconds += time.monotonic() - started
            load = self._loop.learner.model if record and record.teacher else self._loop.model
            model = load(record) if record and is_scored else None
            dev_score = record and record.dev_score
            if record and not record.teacher and self._loop.can_update():
                dev_score = load(record).score(campaign.merger.dev())
            yield {
                "strategy": strategy,
                **shared,
                "dev_score": dev_score,
                "test_score": model and model.score(self._corpus.test, self._progress),
                "seconds": round(seconds, 1),
            }

    def _train(self, strategy: str, is_scored: bool) -> ModelRecord | None:
        if not is_scored and strategy.startswith("rand"):
            return None
        self_trains = strategy.endswith("+st") and self._campaign.training.self_training != "off"
        if self._loop.can_update() and not self_trains:
            return self._loop.teacher()
        # With no example of any label there is no model, and so no score.
        teacher = self._loop.retrain(self._progress, insist=True)
        if not teacher or not self_trains:
            return teacher
        return self._loop.learner.student(teacher, self._progress) if is_scored else None
