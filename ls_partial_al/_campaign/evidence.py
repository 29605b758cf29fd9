"""What the latest answers show: how often guesses were wrong, and what actions cost the team."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from ls_partial_al._campaign.campaign import Campaign
from ls_partial_al._campaign.signals import EDITOR_USED, Signal
from ls_partial_al._config.settings import FrontEnd
from ls_partial_al._data.request import Question
from ls_partial_al._effort import PROFILES, Profile, editing, reading, refitted
from ls_partial_al._ledger.answers import Work
from ls_partial_al._selection.calibration import Outcome
from ls_partial_al._tasks.base import Task

# Notes: the last answer when the editor was last used, and what `status` shows of the evidence.
_EDITOR_AT, SPOT_CHECKS, COST_MODEL = "editor_at-1", "spot_checks-1", "cost_model-1"
# Older answers tested other models, and were given at another pace.
_LATEST = 300
# The team has left the editor if it gave none of this many answers.
_EDITOR_GAP = 50


def latest_answered(campaign: Campaign) -> list[Work]:
    """The latest answers that can be held against what their requests showed."""
    rows = campaign.ledger.answers.latest_with_requests(_LATEST)
    return [row for row in rows if row.answer.text == row.request.sentence.text]


def tested(campaign: Campaign, answered: Sequence[Work]) -> Mapping[str, list[Outcome]]:
    """By stage, the guesses that these answers put to the test."""
    outcomes = defaultdict(list)
    for question, is_wrong in verdicts(campaign.task, answered):
        is_shown = bool(question.guess and question.guess.label)
        outcomes[question.stage].append(Outcome(question.margin or 0, is_shown, is_wrong))
    return outcomes


def note_spot_checks(campaign: Campaign, answered: Sequence[Work]) -> None:
    """Stores how many of these answers' spot checks found an error."""
    found = [is_wrong for q, is_wrong in verdicts(campaign.task, answered) if q.spot_check]
    campaign.ledger.notes.set(SPOT_CHECKS, {"answered": len(found), "wrong": sum(found)})


def team_profile(campaign: Campaign, answered: Sequence[Work]) -> Profile:
    """The profile of the team's front end, refitted to these answers. It is stored for `status`."""
    front_end = _front_end(campaign)
    usual = PROFILES[front_end]
    screens = [
        (reading(request) + editing(campaign.task, usual, request, answer), seconds)
        for request, answer, seconds, _ in answered
        if seconds
    ]
    profile = refitted(usual, screens)
    seconds = {action: round(value, 2) for action, value in profile.seconds.items()}
    found = {"front_end": front_end, "screens": len(screens), "seconds": seconds}
    campaign.ledger.notes.set(COST_MODEL, found)
    return profile


def _front_end(campaign: Campaign) -> FrontEnd:
    if (chosen := campaign.settings.rounds.front_end) != "auto":
        return chosen
    notes, last = campaign.ledger.notes, campaign.ledger.answers.last_id()
    if Signal(campaign.folder, EDITOR_USED).take() is not None:
        notes.set(_EDITOR_AT, last)
    used_at = notes.get(_EDITOR_AT)
    return "editor" if used_at is not None and last - used_at < _EDITOR_GAP else "label-studio"


def verdicts(task: Task, answered: Sequence[Work]) -> list[tuple[Question, bool]]:
    """Each of a model's guesses that these answers rule on, and whether it was wrong."""
    stages = {stage.name: stage for stage in task.stages}
    return [
        (question, is_wrong)
        for request, answer, *_ in answered
        for question in request.tests
        if question.guess and question.margin is not None and question.stage in stages
        if (is_wrong := stages[question.stage].refutes(answer, question)) is not None
    ]
