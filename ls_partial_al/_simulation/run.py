"""One strategy under one seed, round by round."""

import random
import shutil
import time
from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

from ls_partial_al._errors import UserError
from ls_partial_al._learning.recipes import train_teacher
from ls_partial_al._learning.trainer import Run
from ls_partial_al._loop.campaign import SETTINGS_FILE, Campaign
from ls_partial_al._loop.follow_ups import second_stage
from ls_partial_al._loop.intake import take_in
from ls_partial_al._loop.learner import Learner
from ls_partial_al._loop.rounds import Opened, advance
from ls_partial_al._loop.timing import lack_for_training
from ls_partial_al._progress import Progress
from ls_partial_al._records.request import Answer, Request
from ls_partial_al._records.sentence import Sentence, count_tokens, first_tokens
from ls_partial_al._selection.ratio import SAFE_MARGIN, outcomes
from ls_partial_al._settings import Settings
from ls_partial_al._tasks import make_task
from ls_partial_al._tasks.base import Task

Row = dict[str, Any]
_PROGRESS = Progress(shown=True)
_NO_SELECTION = dict.fromkeys(("ratio", "predicted_error", "real_error", "real_error_by_margin"))


@dataclass(frozen=True)
class Corpus:
    train: Sequence[Sentence]
    dev: Sequence[Sentence]
    test: Sequence[Sentence]


def supervised(folder: Path, corpus: Corpus, settings: Settings) -> Row:
    """The ceiling: one model, trained on everything."""
    task, dev, started = make_task(settings.schema), _dev_sample(corpus, settings), time.monotonic()
    run = Run(dev, folder, _PROGRESS)
    model = train_teacher(task, settings.training, [s for s in corpus.train if s.tokens], run)
    shutil.rmtree(folder, ignore_errors=True)
    seconds = round(time.monotonic() - started, 1)
    requests = [(gold, Request(gold, "random", task.schema.all_labels)) for gold in corpus.train]
    return {
        "round": 0,
        **_costs(task, requests, dev),
        **_NO_SELECTION,
        "dev_score": model.score(dev),
        "test_score": model.score(corpus.test, _PROGRESS),
        "seconds": seconds,
    }


def active(
    folder: Path, corpus: Corpus, settings: Settings, rounds: int, done: Container[int]
) -> Iterator[Row]:
    """A row for each round not yet done. Round 0 is the seed."""
    if not (folder / SETTINGS_FILE).exists():
        with Campaign.creating(folder, settings):
            pass
    # Copies of a text are asked once, and answered from the first.
    gold = {sentence.text: sentence for sentence in reversed(corpus.train)}
    with Campaign(folder) as campaign:
        ledger, learner = campaign.ledger, Learner(campaign)
        take_in(campaign, _dev_sample(corpus, settings), "dev")
        take_in(campaign, corpus.train, "pool")
        while True:
            started, latest = time.monotonic(), ledger.rounds.latest()
            if latest is None or latest.number in done:
                if latest and latest.number >= rounds:
                    break
                if not (opened := advance(campaign, learner, _PROGRESS, insist=True)):
                    if latest is None:
                        raise UserError(
                            "every sentence of --train is in the dev set, so none is left to ask.",
                            "Name another file for --dev.",
                        )
                    break
                latest = opened.round
                ledger.notes.set("selection", _selection(campaign.task, opened, gold))
            _answer(campaign, gold)
            if teacher := ledger.models.latest_teacher():
                second_stage(campaign, partial(learner.model, teacher))
                _answer(campaign, gold)
            yield {"round": latest.number, **_measure(campaign, learner, corpus, gold, started)}
    shutil.rmtree(folder / "models", ignore_errors=True)


def _answer(campaign: Campaign, gold: dict[str, Sentence]) -> None:
    for request in campaign.open_requests():
        answer, _ = campaign.task.reveal(gold[request.sentence.text], request)
        campaign.submit(Answer(f"gold/{request.key}", answer), request)


def _dev_sample(corpus: Corpus, settings: Settings) -> list[Sentence]:
    shuffled = random.Random(settings.training.seed).sample(corpus.dev, len(corpus.dev))
    return first_tokens(shuffled, settings.rounds.dev_tokens)


def _selection(task: Task, opened: Opened, gold: dict[str, Sentence]) -> Row:
    """The last stage's estimated and real error on the sentences that a round chose."""
    if not opened.predictions:
        return dict(_NO_SELECTION)
    stage, truths = task.stages[-1], [gold[p.sentence.text] for p in opened.predictions]
    margins, right = outcomes(stage, opened.predictions, truths)
    safe = right & (margins > SAFE_MARGIN)
    return {
        "ratio": opened.round.ratios.get(stage.name),
        "ratios": opened.round.ratios,
        "predicted_error": opened.round.predicted_errors[stage.name],
        "real_error": float(1 - right.mean()) if len(right) else None,
        "real_error_by_margin": float(1 - safe.mean()) if len(safe) else None,
    }


def _measure(
    campaign: Campaign, learner: Learner, corpus: Corpus, gold: dict[str, Sentence], started: float
) -> Row:
    knowledge = campaign.knowledge()
    record = None
    if not lack_for_training(campaign, knowledge, insist=True):
        record = learner.teacher(_PROGRESS)
        if campaign.settings.training.self_training != "off":
            record = learner.student(record, _PROGRESS)
    seconds = round(time.monotonic() - started, 1)
    answered = _without_pages(campaign.ledger.requests.in_state("answered"))
    return {
        **_costs(campaign.task, [(gold[r.sentence.text], r) for r in answered], knowledge.dev),
        **(campaign.ledger.notes.get("selection") or _NO_SELECTION),
        # With no example of any label there is no model, and so no score.
        "dev_score": record and record.dev_score,
        "test_score": record and learner.model(record).score(corpus.test, _PROGRESS),
        "seconds": seconds,
    }


def _without_pages(requests: Sequence[Request]) -> list[Request]:
    """A mention is repaired once, however many screens its pairs take."""
    joined: list[Request] = []
    for request in requests:
        if request.page[0] > 1:
            questions = (*(joined.pop().questions or ()), *(request.questions or ()))
            request = replace(request, questions=questions)
        joined.append(request)
    return joined


def _costs(task: Task, asked: Sequence[tuple[Sentence, Request]], dev: Sequence[Sentence]) -> Row:
    costs = [task.reveal(gold, request)[1] for gold, request in asked]
    tokens = count_tokens(gold for gold, r in asked if r.purpose != "second")
    return {
        "tokens_read": tokens,
        "tokens_read_with_dev": tokens + count_tokens(dev),
        "label_cost": sum(cost.labels for cost in costs),
        "parts_answered": sum(cost.parts for cost in costs),
    }


def settings_for(base: Settings, strategy: str, seed: int) -> Settings:
    selection, _, self_trains = strategy.partition("+")
    training = replace(base.training, seed=seed)
    if not self_trains:
        training = replace(training, self_training="off")
    # The dev set is given, and spot checks are for labels that a live team has yet to meet.
    changes: dict[str, Any] = {"dev_share": 0.0, "dev_tokens_per_round": 0, "spot_check_share": 0.0}
    # A strategy is followed to the letter, however many screens a person would have to go through.
    changes["most_screens"] = 0
    if selection != "super":
        changes["strategy"] = selection
    return replace(base, training=training, rounds=replace(base.rounds, **changes))
