"""The annotators' time, from Label Studio's `lead_time`, without their coffee breaks."""

from dataclasses import dataclass
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from ls_partial_al._campaign.campaign import Campaign

_LEAST_SCREENS = 30
_RESAMPLES = 200
# A screen held a break if it took this many times what its size suggests, and a minute more.
_BREAK_FACTOR, _BREAK_SECONDS = 4, 60
_Array = NDArray[np.float64]
_spent: WeakKeyDictionary[Campaign, tuple[int, float]] = WeakKeyDictionary()


@dataclass(frozen=True)
class _Screens:
    """Of one kind: asked in full, or with questions."""

    # [screen, 3]: 1, its tokens, its questions.
    sizes: _Array
    seconds: _Array
    is_break: NDArray[np.bool_]
    # Seconds for each of the three, if there are enough screens to tell.
    rates: _Array | None

    @classmethod
    def fitted(cls, rows: _Array) -> "_Screens":
        sizes, seconds = np.column_stack([np.ones(len(rows)), rows[:, 1:]]), rows[:, 0]
        bulk = sizes @ (10.0, 1.0, 5.0)
        expected = bulk * np.median(seconds / bulk) if len(rows) >= 3 else 2 * bulk
        rates = None
        for _ in range(3):
            is_break = seconds > _BREAK_FACTOR * expected + _BREAK_SECONDS
            if (~is_break).sum() >= _LEAST_SCREENS:
                rates = _rates(sizes[~is_break], seconds[~is_break])
                expected = sizes @ rates
        return cls(sizes, np.where(is_break, expected, seconds), is_break, rates)


def hours_spent(campaign: Campaign) -> float:
    """Fitted once for each answer: with a budget of hours, the worker asks twice a second."""
    last_answer = campaign.ledger.answers.last_id()
    if campaign not in _spent or _spent[campaign][0] != last_answer:
        seconds = sum(float(screens.seconds.sum()) for screens in _screens(campaign))
        _spent[campaign] = last_answer, seconds / 3600
    return _spent[campaign][1]


def hours(campaign: Campaign) -> dict[str, Any]:
    """What cannot be told yet is None."""
    in_full, with_questions = both = _screens(campaign)
    timed = sum(len(screens.seconds) for screens in both)
    # What came answered is in neither figure, so that the two can be compared.
    sentences, tokens = campaign.ledger.sentences.imported_whole()
    found: dict[str, Any] = {
        "spent": sum(float(screens.seconds.sum()) for screens in both) / 3600 if timed else None,
        "screens": timed,
        "sentences_imported": sentences,
        "breaks": sum(int(screens.is_break.sum()) for screens in both),
        **dict.fromkeys(("seconds_per_screen", "seconds_per_token", "seconds_per_question")),
        **dict.fromkeys(("all_in_full", "all_in_full_interval")),
    }
    if with_questions.rates is not None:
        names = "seconds_per_screen", "seconds_per_token", "seconds_per_question"
        found |= zip(names, with_questions.rates.tolist(), strict=True)
    if in_full.rates is not None:
        stored = campaign.ledger.sentences
        corpus = np.array([stored.count() - sentences, stored.tokens() - tokens, 0]) / 3600
        sizes, seconds = in_full.sizes[~in_full.is_break], in_full.seconds[~in_full.is_break]
        draws = np.random.default_rng(0).integers(len(seconds), size=(_RESAMPLES, len(seconds)))
        resampled = [corpus @ _rates(sizes[rows], seconds[rows]) for rows in draws]
        found["all_in_full"] = float(corpus @ in_full.rates)
        found["all_in_full_interval"] = np.quantile(resampled, (0.025, 0.975)).tolist()
    return found


def _screens(campaign: Campaign) -> tuple[_Screens, _Screens]:
    rows = np.array(campaign.ledger.answers.timings(), dtype=float).reshape(-1, 3)
    return _Screens.fitted(rows[rows[:, 2] == 0]), _Screens.fitted(rows[rows[:, 2] > 0])


def _rates(sizes: _Array, seconds: _Array) -> _Array:
    # Here, since it takes half a second to import and most commands have no need of it.
    from scipy.optimize import nnls

    return np.asarray(nnls(sizes, seconds)[0])
