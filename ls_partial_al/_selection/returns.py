"""Return on investment: what a sentence mends and teaches for each second that it takes.

The measure is that of Haertel et al. (2008), "Return on investment for active learning".
"""

import heapq
import math
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ls_partial_al._config.settings import RoundSettings
from ls_partial_al._data.request import Mode, Question, Request
from ls_partial_al._data.sentence import Extent, Sentence
from ls_partial_al._effort import Profile
from ls_partial_al._selection.calibration import Calibration, Units
from ls_partial_al._tasks.base import ROWS, PerPart, Prediction, Stage, Task

# A guess that is wrong with probability p mends p errors, and teaches this times p(1 - p).
_TEACHING = 3.0
# What is left of a name's worth once another sentence asks about it.
_REPEAT_WORTH = 0.3
# From this probability of an error on, a name counts as a repeat, and a guess as a likely question.
_DOUBTFUL_NAME, _LIKELY_QUESTION = 0.05, 0.25
# With more errors expected among its mentions, a sentence's pairs are not worth questions.
_SURE_MENTIONS = 0.5


@dataclass(frozen=True)
class _Forecast:
    """For each unit of one stage in one sentence: its worth, and its seconds in each mode."""

    stage: Stage
    units: Units
    wrong: PerPart
    worth: PerPart
    seconds: Mapping[Mode, PerPart]
    # The doubtful mentions' words, by unit.
    names: Mapping[int, str]


class Returns:
    """Ranks scored sentences by their return, and finds each one's best mode."""

    def __init__(
        self,
        task: Task,
        calibrations: Mapping[str, Calibration],
        profile: Profile,
        settings: RoundSettings,
        waiting: Iterable[Request] = (),
    ) -> None:
        """`waiting` are the open requests, whose names need not be asked again."""
        self._task, self._calibrations = task, calibrations
        self._profile, self._most_screens = profile, settings.most_screens
        self._link_weight = settings.link_weight
        self.has_one_screen = profile.has_one_screen
        self._prices = {stage.name: _prices(profile, stage) for stage in task.stages}
        self._forecasts: dict[str, list[_Forecast]] = {}
        # The errors expected on each name in all the sentences, and the names that are asked.
        self._errors: dict[str, float] = defaultdict(float)
        self._asked = {
            _name(request.sentence, question.extents[0])
            for request in waiting
            for question in request.tests
            if len(question.extents) == 1 and not question.spot_check
        }

    def ranked(self, scored: Sequence[Prediction]) -> Iterator[Prediction]:
        """Yields the sentences, the best first. Each one lowers the worth of its names' repeats."""
        for prediction in scored:
            own = [self._forecast(stage, prediction) for stage in self._task.stages]
            self._forecasts[prediction.sentence.text] = own
            for forecast in own:
                for unit, name in forecast.names.items():
                    self._errors[name] += forecast.wrong[unit]
        heap = [(-self._likely_return(p), n) for n, p in enumerate(scored)]
        heapq.heapify(heap)
        while heap:
            # Returns only fall, so one that stays on top when it is renewed is the best.
            promised, n = heapq.heappop(heap)
            if (now := -self._likely_return(scored[n])) > promised:
                heapq.heappush(heap, (now, n))
                continue
            for forecast in self._forecasts[scored[n].sentence.text]:
                likely = forecast.wrong >= _LIKELY_QUESTION
                self._asked.update(name for unit, name in forecast.names.items() if likely[unit])
            yield scored[n]

    def best_mode(self, prediction: Prediction, questions: Collection[Question]) -> Mode:
        """The mode with the best return for a ranked sentence, if these are its questions."""
        own = self._forecasts[prediction.sentence.text]
        asked = []
        for forecast in own:
            # Questions are on the least certain units, so their number tells which.
            count = sum(q.stage == forecast.stage.name and not q.spot_check for q in questions)
            asked.append(forecast.units.margins.argsort(kind="stable").argsort() < count)
        returns = self._returns(prediction.sentence, asked, [forecast.worth for forecast in own])
        return max(returns, key=returns.__getitem__)

    def _likely_return(self, prediction: Prediction) -> float:
        own = self._forecasts[prediction.sentence.text]
        asked = [forecast.wrong >= _LIKELY_QUESTION for forecast in own]
        worths = [self._with_repeats(forecast) for forecast in own]
        return max(self._returns(prediction.sentence, asked, worths).values())

    def _with_repeats(self, forecast: _Forecast) -> PerPart:
        """A name is worth more the more often it is doubtful elsewhere, but only the first time."""
        worth = forecast.worth.copy()
        for unit, name in forecast.names.items():
            elsewhere = max(0.0, self._errors[name] - forecast.wrong[unit])
            worth[unit] *= _REPEAT_WORTH if name in self._asked else 1 + math.log1p(elsewhere)
        return worth

    def _returns(
        self, sentence: Sentence, asked: Sequence[NDArray[np.bool_]], worths: Sequence[PerPart]
    ) -> dict[Mode, float]:
        own, price = self._forecasts[sentence.text], self._profile.price
        reading = price({"screen": 1, "word": len(sentence.tokens)})
        whole = sum(float(worth.sum()) for worth in worths)
        returns: dict[Mode, float] = {
            mode: whole / (reading + sum(float(each.seconds[mode].sum()) for each in own))
            for mode in ("correct", "blank")
        }
        rows = 0 if own[-1].stage.item_kind == "mention" else int(asked[-1].sum())
        screens = 1 if self.has_one_screen else max(1, math.ceil(rows / ROWS))
        rests_on_errors = sum(each.wrong.sum() for each in own[:-1]) > _SURE_MENTIONS
        # No limit on screens keeps to questions.
        if not self._most_screens:
            returns.clear()
        if not returns or (screens <= self._most_screens and not rests_on_errors):
            seconds = reading + (screens - 1) * price(
                {"screen": 1, "word": len(sentence.tokens) / 2}
            )
            worth = 0.0
            for forecast, chosen, worth_of in zip(own, asked, worths, strict=True):
                seconds += forecast.seconds["questions"][chosen].sum()
                worth += worth_of[chosen].sum()
            returns["questions"] = worth / seconds
        return returns

    def _forecast(self, stage: Stage, prediction: Prediction) -> _Forecast:
        units, sentence = Units.of(stage, prediction), prediction.sentence
        wrong = self._calibrations[stage.name].wrong(units.margins, units.is_shown)
        spurious = np.zeros(len(wrong))
        if stage.item_kind != "arc":
            marginals = prediction.marginals[stage.name]
            none = np.minimum.reduceat(marginals[:, 0], units.starts)
            others = np.maximum(1 - marginals[units.parts].max(1), 1e-9)
            spurious = units.is_shown * wrong * np.minimum(1, none / others)
        check, answer, decide, give, delete = self._prices[stage.name]
        seconds: dict[Mode, PerPart] = {
            # About half the time the right answer is one of those on offer.
            "questions": answer + (wrong - spurious) * (decide + give) / 2,
            "correct": check * units.is_shown + (wrong - spurious) * give + spurious * delete,
            "blank": give * np.where(units.is_shown, 1 - spurious, wrong),
        }
        worth = wrong + _TEACHING * wrong * (1 - wrong)
        if self._task.stages[-1].level:
            worth *= self._link_weight if stage.level else 1 - self._link_weight
        names = {}
        if stage.item_kind == "mention":
            doubtful = np.flatnonzero(wrong >= _DOUBTFUL_NAME).tolist()
            for unit, extent in zip(
                doubtful, stage.unit_extents(prediction, doubtful), strict=True
            ):
                names[unit] = _name(sentence, extent)
        return _Forecast(stage, units, wrong, worth, seconds, names)


def _prices(profile: Profile, stage: Stage) -> list[float]:
    steps = profile.check, profile.answer, profile.decide, profile.give
    return [*(profile.price(step(stage)) for step in steps), profile.price(profile.delete())]


def _name(sentence: Sentence, extent: Extent) -> str:
    return sentence.text[slice(*extent)].casefold()
