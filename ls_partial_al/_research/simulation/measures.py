"""What a run has cost, and how well a round's questions were aimed."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from ls_partial_al._campaign.campaign import Campaign
from ls_partial_al._campaign.rounds import Opened
from ls_partial_al._data.request import Request
from ls_partial_al._data.sentence import Sentence, count_tokens
from ls_partial_al._effort import Actions, Profile, editing, reading
from ls_partial_al._research.simulation.plan import Row
from ls_partial_al._selection.ratio import SAFE_MARGIN, judged_parts, outcomes
from ls_partial_al._tasks.base import Task

NO_SELECTION: Row = dict.fromkeys(
    (
        *("ratio", "ratios", "predicted_error", "real_error", "real_error_by_margin"),
        *("asked_error", "unasked_error", "asked_margin", "unasked_margin"),
    )
)


def selection(campaign: Campaign, opened: Opened, gold: Mapping[str, Sentence]) -> Row:
    """The last stage's estimated and real error on the sentences that a round chose."""
    if not opened.predictions:
        return NO_SELECTION
    task, chosen = campaign.task, [prediction.sentence for prediction in opened.predictions]
    stage, truths = task.stages[-1], [gold[decoded.text] for decoded in chosen]
    margins, right = outcomes(stage, opened.predictions, truths)
    by_sentence = []
    for prediction, truth in zip(opened.predictions, truths, strict=True):
        decoded = prediction.sentence
        request = _without_pages(campaign.ledger.requests.all_for(decoded.text))[0]
        answered = stage.allowed(decoded, task.reveal(truth, request)[0]).sum(1) == 1
        by_sentence.append(answered[judged_parts(stage, prediction, truth)])
    asked = np.concatenate(by_sentence)
    predicted = opened.estimators[stage.name].error_rate_where_known(opened.predictions, truths)
    return {
        "ratio": opened.round.ratios.get(stage.name),
        "ratios": opened.round.ratios,
        "predicted_error": predicted if len(right) else None,
        "real_error": _mean(~right),
        "real_error_by_margin": _mean(~right | (margins <= SAFE_MARGIN)),
        "asked_error": _mean(~right[asked]),
        "unasked_error": _mean(~right[~asked]),
        "asked_margin": _mean(margins[asked]),
        "unasked_margin": _mean(margins[~asked]),
    }


def effort_so_far(campaign: Campaign, profile: Profile, dev: Sequence[Sentence]) -> Row:
    """The modelled time of all the answers and skips, and of the dev set from blank."""
    answered = [(r, said) for r, said, *_ in campaign.ledger.answers.latest_with_requests()]
    skipped = campaign.ledger.requests.in_state("skipped")
    return effort(campaign.task, profile, [*answered, *from_blank(campaign.task, dev)], skipped)


def from_blank(task: Task, gold: Sequence[Sentence]) -> list[tuple[Request, Sentence]]:
    """Each sentence as a request to label it from blank, with its answer."""
    labels = task.schema.all_labels
    return [(Request(s.unlabelled(), "random", labels), task.answers_only(s)) for s in gold]


def effort(
    task: Task,
    profile: Profile,
    answered: Sequence[tuple[Request, Sentence]],
    skipped: Sequence[Request] = (),
) -> Row:
    """The actions that these answers and skips take, and their modelled seconds."""
    actions = sum(map(reading, skipped), Actions())
    for request, answer in answered:
        actions += reading(request) + editing(task, profile, request, answer)
    return {
        "annotator_seconds": round(profile.price(actions), 1),
        "screens": actions["screen"],
        "actions": dict(sorted(actions.items())),
        "modes": dict(sorted(Counter(request.mode for request, _ in answered).items())),
    }


def costs_so_far(campaign: Campaign, gold: Mapping[str, Sentence], dev: Sequence[Sentence]) -> Row:
    """The cost fields of a row. A sentence that was skipped has been read, but costs no label."""
    requests = campaign.ledger.requests
    answered = _without_pages(requests.in_state("answered"))
    skipped = [gold[r.sentence.text] for r in _without_pages(requests.in_state("skipped"))]
    return costs(campaign.task, [(gold[r.sentence.text], r) for r in answered], dev, skipped)


def costs(
    task: Task,
    asked: Sequence[tuple[Sentence, Request]],
    dev: Sequence[Sentence],
    skipped: Sequence[Sentence] = (),
) -> Row:
    """The tokens read and the labelling cost of these requests, each given with its gold."""
    each = [task.reveal(gold, request)[1] for gold, request in asked]
    tokens = count_tokens([*(gold for gold, r in asked if not r.is_follow_up), *skipped])
    return {
        "tokens_read": tokens,
        "tokens_read_with_dev": tokens + count_tokens(dev),
        "label_cost": sum(cost.labels for cost in each),
        "parts_answered": sum(cost.parts for cost in each),
    }


def _without_pages(requests: Sequence[Request]) -> list[Request]:
    """Joins each sentence's screens: a mention is repaired once, however many its pairs take."""
    joined: list[Request] = []
    for request in requests:
        if request.page[0] > 1:
            questions = (*(joined.pop().questions), *(request.questions))
            request = replace(request, questions=questions)
        joined.append(request)
    return joined


def _mean(values: NDArray[np.bool_] | NDArray[np.float64]) -> float | None:
    return float(values.mean()) if len(values) else None
