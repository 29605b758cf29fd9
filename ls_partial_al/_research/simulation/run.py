"""One job, round by round."""

import math
import random
import shutil
import time
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from ls_partial_al._campaign.campaign import LEDGER_FILE, SETTINGS_FILE, Campaign
from ls_partial_al._campaign.estimate import estimate_from
from ls_partial_al._campaign.final_model import train_final_model
from ls_partial_al._campaign.guess_intake import GuessImport
from ls_partial_al._campaign.intake import import_sentences
from ls_partial_al._campaign.loop import Loop
from ls_partial_al._campaign.repeats import with_repeats
from ls_partial_al._campaign.rounds import batch_tokens
from ls_partial_al._campaign.steering import UPDATES_FILE
from ls_partial_al._config.campaign_file import write_settings
from ls_partial_al._config.settings import Schema, Settings, TrainingSettings
from ls_partial_al._data.request import Request
from ls_partial_al._data.sentence import Sentence, count_tokens, first_tokens
from ls_partial_al._effort import PROFILES, Profile
from ls_partial_al._errors import UserError
from ls_partial_al._learning.model import Model
from ls_partial_al._learning.recipes import train_teacher
from ls_partial_al._learning.store import CHECKPOINTS, is_model, load_model, save_model
from ls_partial_al._learning.trainer import Run
from ls_partial_al._ledger.history import ModelRecord
from ls_partial_al._prefill.fitting import squeezed
from ls_partial_al._progress import Progress
from ls_partial_al._research.simulation.annotator import Annotator
from ls_partial_al._research.simulation.measures import (
    NO_SELECTION,
    costs,
    costs_so_far,
    effort,
    effort_so_far,
    from_blank,
    selection,
)
from ls_partial_al._research.simulation.plan import (
    CEILING,
    LIVE_STRATEGIES,
    Corpus,
    Job,
    Row,
    self_trains,
)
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
        yield _ceiling(folder, corpus, settings, PROFILES[job.variant.front_end], progress)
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
    schema = schema_of(job.settings.schema.task, corpus.source, nested=job.settings.schema.nested)
    return schema, replace(job.settings.training, seed=0, self_training="off")


def _ceiling(
    folder: Path, corpus: Corpus, settings: Settings, profile: Profile, progress: Progress
) -> Row:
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
        **effort(model.task, profile, from_blank(model.task, [*corpus.train, *dev])),
        **NO_SELECTION,
        "corpus_score": 100.0,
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
        self._annotator = Annotator(
            campaign, corpus.train, job.variant.conditions, job.variant.front_end
        )
        # A sample of sentences, cut loose from their documents.
        dev = [replace(each, extra={}) for each in _dev_sample(corpus, campaign.settings)]
        import_sentences(campaign, dev, "dev")
        import_sentences(campaign, corpus.train, "pool")
        if guesses := corpus.guesses.get(job.variant.conditions.guesses):
            # The file may have more sentences than the samples, which must not join the pool.
            asked = {squeezed(sentence.text) for sentence in (*dev, *corpus.train)}
            own = [guess for guess in guesses if squeezed(guess.text) in asked]
            GuessImport(campaign, own, "--guesses").write(progress)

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
            # A resumed run may have spent its hours in a round that it has yet to come to.
            if self._seconds_left() <= 0 and number >= min(first for _, first in missing):
                return

    def _answer(self, number: int) -> None:
        self._annotator.answer(number, self._seconds_left())
        while self._seconds_left() > 0 and self._loop.follow_up():
            self._annotator.answer(number, self._seconds_left())

    def _effort(self) -> Row:
        return effort_so_far(self._campaign, self._annotator.profile, self._campaign.merger.dev())

    def _seconds_left(self) -> float:
        budget = self._campaign.settings.rounds.budget_hours
        return 3600 * budget - self._effort()["annotator_seconds"] if budget else math.inf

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
            if self._seconds_left() <= 0:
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
        campaign, notes, extent = (
            self._campaign,
            self._campaign.ledger.notes,
            self._job.variant.extent,
        )
        is_used_up = not (campaign.ledger.texts.sizes().untaken or campaign.open_requests())
        is_spent = self._seconds_left() <= 0
        is_last = is_used_up or is_spent or number == extent.rounds
        is_scored = is_last or extent.is_scored(number)
        shared = {
            "round": number,
            **costs_so_far(campaign, self._annotator.gold, campaign.merger.dev()),
            **self._effort(),
            **NO_SELECTION,
            # An earlier release kept the latest round's alone.
            **(notes.get(f"selection/{number}") or notes.get("selection") or {}),
            "scored": is_scored,
            "pool_used_up": is_used_up,
            "budget_spent": is_spent,
        }
        for strategy in strategies:
            started = time.monotonic()
            record = self._train(strategy, is_scored)
            seconds += time.monotonic() - started
            # What completes a live campaign's corpus has always been trained afresh.
            is_updated = strategy not in LIVE_STRATEGIES and self._loop.can_update()
            is_updated &= not (record and record.teacher)
            load = self._loop.model if is_updated else self._loop.learner.model
            dev_score = record and record.dev_score
            if record and is_updated:
                dev_score = load(record).score(campaign.merger.dev())
            row = {"strategy": strategy, **shared, "dev_score": dev_score}
            row |= self._scores(load(record) if record and is_scored else None)
            if extent.final_model and is_last and strategy == self._job.strategies[-1]:
                final = self._scores(self._final_model() if record else None)
                row |= {f"final_{name}": final[name] for name in ("test_score", "corpus_score")}
            yield row | {"seconds": round(seconds, 1)}

    def _scores(self, model: Model | None) -> Row:
        """The model's score on the test set, and that of the pool as it completes it."""
        if model is None:
            return dict.fromkeys(("test_score", "corpus_score", "corpus_estimate"))
        campaign, pool = self._campaign, self._corpus.train
        merged = campaign.merger.answers()
        distinct = {(s.text, s.tokens): Sentence(s.text, s.tokens) for s in pool}
        known = [merged.about(sentence) or sentence for sentence in distinct.values()]
        predictions = with_repeats(campaign, known, model.predict(known, self._progress))
        by_text = dict(zip(distinct, predictions, strict=True))
        completed = [by_text[sentence.text, sentence.tokens] for sentence in pool]
        on_dev = model.predict([sentence.unlabelled() for sentence in merged.dev])
        return {
            "test_score": model.score(self._corpus.test, self._progress),
            "corpus_score": campaign.task.score(pool, [p.sentence for p in completed])["score"],
            "corpus_estimate": estimate_from(campaign, on_dev, completed).get("score"),
        }

    def _final_model(self) -> Model:
        self._loop.updates.release()
        self._loop.learner.release()
        checkpoints = self._campaign.folder / "models" / CHECKPOINTS
        return train_final_model(self._campaign, checkpoints, self._progress)

    def _train(self, strategy: str, is_scored: bool) -> ModelRecord | None:
        if not is_scored and strategy.startswith("rand"):
            return None
        loop, is_live = self._loop, strategy in LIVE_STRATEGIES
        has_student = self_trains(strategy) and self._campaign.training.self_training != "off"
        if loop.can_update() and not (is_scored if is_live else has_student):
            return loop.teacher()
        # With no example of any label there is no model, and so no score.
        teacher = loop.retrain(self._progress, insist=True)
        if teacher and is_live:
            teacher = loop.learner.in_use(teacher)
            if has_student and is_scored:
                loop.learner.student(teacher, self._progress)
            return self._campaign.ledger.models.best()
        if not teacher or not has_student:
            return teacher
        return loop.learner.student(teacher, self._progress) if is_scored else None
