"""The cost model: the actions that an answer takes on a screen, and the seconds that they take.

No person was timed on our screens, so its seconds are modelled. docs/hours.md has the sources.
"""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal, get_args

import numpy as np

from ls_partial_al._config.settings import FrontEnd
from ls_partial_al._data.request import Candidate, Question, Request
from ls_partial_al._data.sentence import Sentence, overlap
from ls_partial_al._tasks.base import ItemKind, Stage, Task, Where

# To check is to judge a guess. To decide is to find the right answer, before the hands move.
Action = Literal[
    "screen", "word", "key", "point",
    "check_mention", "check_link", "check_arc", "decide_mention", "decide_link", "decide_arc",
]  # fmt: skip
Actions = Counter[Action]

_CHECK: dict[ItemKind, Action] = {
    "mention": "check_mention",
    "link": "check_link",
    "arc": "check_arc",
}
_DECIDE: dict[ItemKind, Action] = {
    "mention": "decide_mention",
    "link": "decide_link",
    "arc": "decide_arc",
}
# With its keys and its pointing, to give a mention or a link takes 4.9 seconds, and an arc 8.1.
_SECONDS: dict[Action, float] = {
    "word": 0.28,
    "key": 0.28,
    "point": 1.1,
    "check_mention": 1.3,
    "check_link": 1.3,
    "check_arc": 1.0,
    "decide_mention": 2.4,
    "decide_link": 2.4,
    "decide_arc": 5.1,
}
# So many labels have one key each.
_DIGITS = 9
# In a refit, the profile's own seconds count for as much as this many screens.
_PRIOR_SCREENS = 10
# A screen held a break if it took this many times the usual, and a minute more.
BREAK_FACTOR, BREAK_SECONDS = 4, 60


def _hands(keys: int = 0, points: int = 0) -> Actions:
    return +Actions({"key": keys, "point": points})


@dataclass(frozen=True)
class Profile:
    """One front end: the keys and the pointing of each step, and the seconds of each action."""

    seconds: Mapping[Action, float]
    # To go to a question on a mention, which a tree's or a link's row does not need.
    find_question: Actions
    # To select the place of a new mention, link or arc, and to give one of many labels.
    draw: Actions
    long_label: Actions
    # Whether any number of questions on links or arcs fit one screen.
    has_one_screen: bool = False

    def price(self, actions: Mapping[Action, float]) -> float:
        """The seconds that the actions take."""
        return sum(self.seconds[action] * count for action, count in actions.items())

    def check(self, stage: Stage) -> Actions:
        """Judging a guess that is not asked about."""
        return Actions([_CHECK[stage.item_kind]])

    def answer(self, stage: Stage) -> Actions:
        """Judging a question's guess, and pressing the key of an answer that is on offer."""
        found = self.find_question if stage.item_kind == "mention" else Actions()
        return self.check(stage) + found + _hands(keys=1)

    def decide(self, stage: Stage) -> Actions:
        """Finding the right answer where the guess is wrong, or there is none."""
        return Actions([_DECIDE[stage.item_kind]])

    def label(self, stage: Stage) -> Actions:
        """Giving a label to what is selected."""
        return _hands(keys=1) if len(stage.labels) <= _DIGITS else self.long_label

    def give(self, stage: Stage) -> Actions:
        """Making a mention, a link or an arc from nothing."""
        return self.decide(stage) + self.draw + self.label(stage)

    def delete(self) -> Actions:
        """Removing a guess that is not asked about."""
        return _hands(keys=1, points=1)


PROFILES: dict[FrontEnd, Profile] = {
    "editor": Profile(
        {"screen": 1.6, **_SECONDS}, _hands(), _hands(points=2), _hands(keys=3), True
    ),
    "label-studio": Profile(
        {"screen": 3.0, **_SECONDS}, _hands(keys=1), _hands(keys=1, points=2), _hands(points=1)
    ),
}


def reading(request: Request) -> Actions:
    """Opening a request's screen and reading it. A sentence that comes back is half read again."""
    words = len(request.sentence.tokens)
    is_back = request.page[0] > 1 or request.is_follow_up
    return Actions({"screen": 1, "word": (words + 1) // 2 if is_back else words})


def editing(task: Task, profile: Profile, request: Request, answer: Sentence) -> Actions:
    """The actions that turn what a request shows into its answer."""
    mentions = [span.extent for span in answer.spans or ()]
    actions = Actions()
    for stage in task.stages:
        # The mentions were mended on the sentence's first screen.
        if stage.item_kind == "mention" and request.page[0] > 1:
            continue
        asked = {q.extents: q for q in request.asked if q.stage == stage.name}
        guesses = {where: q.guess for where, q in asked.items() if q.guess and q.guess.label}
        shown, said = {**stage.items(request.sentence), **guesses}, stage.items(answer)
        places = [*dict.fromkeys([*asked, *shown])]
        if stage.item_kind == "link":
            # A link moves with its mentions, and goes with them.
            places = [p for p in places if all(any(overlap(e, m) for m in mentions) for e in p)]
            said = {_shown_as(where, places): value for where, value in said.items()}
        # A wrong guess needs no key if a new one takes its place.
        new = [where for where in said if stage.item_kind != "mention" or where not in shown]
        for where in places:
            is_left = shown.get(where) == said.get(where)
            # Where all counts as confirmed, a marked guess that is right needs no key.
            if where in asked and not (request.in_full and is_left):
                actions += profile.answer(stage)
            elif request.in_full or where in said or _is_grouped(task, where, answer):
                actions += profile.check(stage)
                if where in shown and where not in said and _shown_as(where, new) not in new:
                    actions += profile.delete()
        for where, value in said.items():
            if shown.get(where) != value:
                actions += _mending(profile, stage, value, shown.get(where), asked.get(where))
    return actions


def _is_grouped(task: Task, where: Where, answer: Sentence) -> bool:
    """Whether it is a nested mention's box that was answered with those that it overlaps."""
    is_box = task.schema.nested and len(where) == 1 and answer.spans is not None
    return is_box and answer.unknown_tokens.isdisjoint(answer.tokens_in(where[0]))


def _mending(
    profile: Profile,
    stage: Stage,
    value: Candidate,
    guess: Candidate | None,
    question: Question | None,
) -> Actions:
    if question and value in question.candidates:
        return profile.decide(stage)
    is_placed = guess.head == value.head if guess else bool(question) and value.head is None
    if not is_placed:
        return profile.give(stage)
    return profile.decide(stage) + profile.label(stage) + _hands(points=0 if question else 1)


def _shown_as(where: Where, places: Collection[Where]) -> Where:
    """The first of the places whose ends overlap these, or else the place itself."""
    alike = (place for place in places if all(map(overlap, place, where)))
    return where if where in places else next(alike, where)


def refitted(profile: Profile, screens: Sequence[tuple[Actions, float]]) -> Profile:
    """The profile with the seconds of a team, from the actions and the time of its screens.

    All actions first get the team's pace. Each then departs from it as far as the times show.
    """
    # Here, since it takes half a second to import and most commands have no need of it.
    from scipy.optimize import nnls

    if not screens:
        return profile
    names = get_args(Action)
    usual = np.array([[own[name] * profile.seconds[name] for name in names] for own, _ in screens])
    taken = np.array([seconds for _, seconds in screens])
    pace = float(np.median(taken / usual.sum(1)))
    expected = pace * usual.sum(1)
    at_work = taken <= BREAK_FACTOR * expected + BREAK_SECONDS
    # By shares of the expected time, since a long screen's time varies more.
    shares, ratios = (usual / usual.sum(1, keepdims=True))[at_work], (taken / expected)[at_work]
    prior = np.sqrt(_PRIOR_SCREENS) / len(names) * np.eye(len(names))
    factors, _ = nnls(np.vstack([shares, prior]), np.concatenate([ratios, prior.sum(1)]))
    # Nothing is free, or a sentence's return would have no bound.
    factors = pace * np.maximum(factors, 0.1)
    seconds = {
        name: profile.seconds[name] * float(f) for name, f in zip(names, factors, strict=True)
    }
    return replace(profile, seconds=seconds)
