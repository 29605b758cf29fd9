"""Tells careless work from honest mistakes, by how a person's answers differ from the team's.

A sign counts only if it is both large and unlikely to be chance, by Fisher's exact test.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from statistics import median

from ls_partial_al._campaign.evidence import verdicts
from ls_partial_al._effort import PROFILES, reading
from ls_partial_al._ledger.answers import Work
from ls_partial_al._tasks.base import Task, says_anything

# From this margin on, a guess is a confident one.
_CONFIDENT = 0.8
# A person is judged on so many of their latest answers, and again on all of them.
_WINDOW = 30
_CHANCE = 1e-3
# The team does it this many times as often, or as seldom.
_FACTOR = 4
# Needed where there is no team to compare with.
_EMPTY_IN_A_ROW = 15


@dataclass(frozen=True)
class Conduct:
    """What one answer shows of its author's care."""

    annotator: str | None
    has_label: bool
    # None if the screen had no guess, or the answer says nothing.
    changed_a_guess: bool | None
    # The confident guesses that it rules on, and those of them that it rejects.
    confident: int
    rejected: int
    # The chance that a careful person would have changed nothing, going by the model's doubt.
    all_right: float
    seconds: float | None
    # Modelled, to open the screen and read the sentence.
    seconds_to_read: float


def conduct_of(task: Task, work: Work) -> Conduct:
    """Holds an answer against what its request showed."""
    request, said = work.request, task.answers_only(work.answer)
    ruled_on = verdicts(task, [work])
    changed, has_guess = any(is_wrong for _, is_wrong in ruled_on), bool(ruled_on)
    for stage in task.stages:
        guesses = {q.extents: q.guess for q in request.asked if q.stage == stage.name and q.guess}
        shown, given = stage.items(request.sentence), stage.items(said)
        has_guess |= bool(shown)
        changed |= any(guesses.get(where, shown.get(where)) != x for where, x in given.items())
        changed |= request.in_full and not shown.keys() <= given.keys()
    margins = [(question.margin or 0, is_wrong) for question, is_wrong in ruled_on]
    confident = [is_wrong for margin, is_wrong in margins if margin >= _CONFIDENT]
    return Conduct(
        work.annotator,
        has_label=bool(task.label_counts([said])),
        changed_a_guess=changed if has_guess and says_anything(task, said) else None,
        confident=len(confident),
        rejected=sum(confident),
        # Half of what the least margin implies, since a model may be better than it thinks.
        all_right=min((1 - (1 - margin) / 4 for margin, _ in margins), default=1.0),
        seconds=work.seconds,
        seconds_to_read=PROFILES["editor"].price(reading(request)),
    )


def signs_of_carelessness(annotator: str, team: Sequence[Conduct]) -> list[str]:
    """The evidence against a person, in words. `team` has everyone's answers, the oldest first."""
    places = [n for n, each in enumerate(team) if each.annotator == annotator]
    for own in (places[-_WINDOW:], places) if places else ():
        # Those of the same time had the same model, and the same kind of request.
        around = team[max(0, own[0] - _WINDOW) : own[-1] + _WINDOW + 1]
        others, mine = [c for c in around if c.annotator != annotator], [team[n] for n in own]
        if signs := [
            sign for test in (_empty, _accepting, _contrary) if (sign := test(mine, others))
        ]:
            return signs
    return []


def _empty(own: Sequence[Conduct], others: Sequence[Conduct]) -> str | None:
    mine, theirs = (_count(each, lambda c: c.has_label) for each in (own, others))
    if _is_far_under(mine, theirs):
        return (
            f"{mine[1] - mine[0]} of {mine[1]} answers have no label, against "
            f"{1 - theirs[0] / theirs[1]:.0%} of the others'{_pace(own)}."
        )
    run = own[-_EMPTY_IN_A_ROW:]
    hurried = [c for c in run if c.seconds and c.seconds < c.seconds_to_read]
    if len(run) == _EMPTY_IN_A_ROW < 2 * len(hurried) and not any(c.has_label for c in run):
        return f"The last {len(run)} answers have no label{_pace(run)}."
    return None


def _accepting(own: Sequence[Conduct], others: Sequence[Conduct]) -> str | None:
    mine, theirs = (_count(each, lambda c: c.changed_a_guess) for each in (own, others))
    said = f"{mine[1] - mine[0]} of {mine[1]} answers accept every guess"
    if _is_far_under(mine, theirs):
        return f"{said}, against {1 - theirs[0] / theirs[1]:.0%} of the others'{_pace(own)}."
    if not mine[0] and math.prod(c.all_right for c in own) < _CHANCE:
        return f"{said}, though the model doubted many{_pace(own)}."
    return None


def _contrary(own: Sequence[Conduct], others: Sequence[Conduct]) -> str | None:
    def rejects(conduct: Conduct) -> bool | None:
        return 2 * conduct.rejected > conduct.confident if conduct.confident else None

    mine, theirs = _count(own, rejects), _count(others, rejects)
    # Beside a colleague who accepts everything, anyone rejects far more.
    if 2 * mine[0] > mine[1] and _is_far_under(theirs, mine):
        return (
            f"{mine[0]} of {mine[1]} answers reject most of the model's confident guesses, against "
            f"{theirs[0] / theirs[1]:.0%} of the others'."
        )
    return None


def _count(answers: Sequence[Conduct], test: Callable[[Conduct], bool | None]) -> tuple[int, int]:
    """How many pass the test, of those that it applies to."""
    results = [result for result in map(test, answers) if result is not None]
    return sum(results), len(results)


def _is_far_under(low: tuple[int, int], high: tuple[int, int]) -> bool:
    if not (low[1] and high[1]) or _FACTOR * low[0] / low[1] >= high[0] / high[1]:
        return False
    # Here, since it takes a second to import and is seldom needed.
    from scipy.stats import hypergeom

    return bool(hypergeom.cdf(low[0], low[1] + high[1], low[0] + high[0], low[1]) < _CHANCE)


def _pace(answers: Sequence[Conduct]) -> str:
    if not (timed := [each for each in answers if each.seconds]):
        return ""
    taken, needed = median(c.seconds or 0 for c in timed), median(c.seconds_to_read for c in timed)
    return (
        f"; they took {taken:.1f} s each, where reading takes about {needed:.0f}"
        if taken < needed
        else ""
    )
