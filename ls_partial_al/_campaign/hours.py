"""The annotators' time, from Label Studio's `lead_time`, without their coffee breaks."""

import sqlite3
from contextlib import suppress
from dataclasses import dataclass
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from ls_partial_al._campaign.campaign import Campaign
from ls_partial_al._effort import BREAK_FACTOR, BREAK_SECONDS

_LEAST_SCREENS = 30
_RESAMPLES = 200
# The rates are fitted on the latest screens. Older ones are summed up once, in a note.
_LATEST, _SUMMED_AT_ONCE = 1000, 200
_SUMMED = "older_screens-1"
# The notes with the hours that were spent when each model was trained.
HOURS_AT = "hours_at-1"
_Array = NDArray[np.float64]
_spent: WeakKeyDictionary[Campaign, tuple[int, float]] = WeakKeyDictionary()


@dataclass(frozen=True)
class _Screens:
    """Timed screens of one kind: asked in full, or with questions."""

    # [screen, 3]: 1, its tokens, its questions.
    sizes: _Array
    seconds: _Array
    is_break: NDArray[np.bool_]
    # Seconds for each of the three, if there are enough screens to tell.
    rates: _Array | None

    @classmethod
    def fitted(cls, rows: _Array) -> "_Screens":
        """Finds the breaks and the rates in turn. A row is seconds, tokens and questions."""
        sizes, seconds = np.column_stack([np.ones(len(rows)), rows[:, 1:]]), rows[:, 0]
        bulk = sizes @ (10.0, 1.0, 5.0)
        expected = bulk * np.median(seconds / bulk) if len(rows) >= 3 else 2 * bulk
        rates = None
        for _ in range(3):
            is_break = seconds > BREAK_FACTOR * expected + BREAK_SECONDS
            if (~is_break).sum() >= _LEAST_SCREENS:
                rates = _rates(sizes[~is_break], seconds[~is_break])
                expected = sizes @ rates
        return cls(sizes, np.where(is_break, expected, seconds), is_break, rates)


def hours_spent(campaign: Campaign) -> float:
    """The hours so far. Fitted once for each answer, since the worker asks twice a second."""
    last_answer = campaign.ledger.answers.last_id()
    if campaign not in _spent or _spent[campaign][0] != last_answer:
        _spent[campaign] = last_answer, _screens(campaign)[0]["seconds"] / 3600
    return _spent[campaign][1]


def hours(campaign: Campaign) -> dict[str, Any]:
    """The `hours` of `status`: spent, by screen, and for all in full. None if it is too early."""
    sums, (in_full, with_questions) = _screens(campaign)
    # What came answered is in neither figure, so that the two can be compared.
    counts, sizes = campaign.merger.counts(), campaign.ledger.texts.sizes()
    found: dict[str, Any] = {
        "spent": sums["seconds"] / 3600 if sums["screens"] else None,
        "screens": int(sums["screens"]),
        "sentences_imported": counts["whole_texts"],
        "breaks": int(sums["breaks"]),
        **dict.fromkeys(("seconds_per_screen", "seconds_per_token", "seconds_per_question")),
        **dict.fromkeys(("all_in_full", "all_in_full_interval")),
    }
    if with_questions.rates is not None:
        names = "seconds_per_screen", "seconds_per_token", "seconds_per_question"
        found |= zip(names, with_questions.rates.tolist(), strict=True)
    if in_full.rates is not None:
        corpus = (
            np.array(
                [sizes.texts - counts["whole_texts"], sizes.tokens - counts["whole_tokens"], 0]
            )
            / 3600
        )
        work, seconds = in_full.sizes[~in_full.is_break], in_full.seconds[~in_full.is_break]
        draws = np.random.default_rng(0).integers(len(seconds), size=(_RESAMPLES, len(seconds)))
        resampled = [corpus @ _rates(work[rows], seconds[rows]) for rows in draws]
        found["all_in_full"] = float(corpus @ in_full.rates)
        found["all_in_full_interval"] = np.quantile(resampled, (0.025, 0.975)).tolist()
    return found


def _screens(campaign: Campaign) -> tuple[dict[str, float], tuple[_Screens, _Screens]]:
    """The seconds, screens and breaks of the whole campaign, and its latest screens by kind."""
    ledger = campaign.ledger
    older, last_answer = ledger.notes.get(_SUMMED), ledger.answers.last_id()
    if not older or ledger.answers.any_replaced(older["up_to"], older["last_answer"]):
        older = {"up_to": 0, "sums": {"seconds": 0, "screens": 0, "breaks": 0}}
    rows, sums = ledger.answers.timings(after=older["up_to"]), older["sums"]
    if len(rows) > _LATEST + _SUMMED_AT_ONCE:
        sums, up_to = _added_up(sums, rows[:-_LATEST])[0], rows[-_LATEST - 1][0]
        rows = rows[-_LATEST:]
        # On a full disk they are summed again next time.
        with suppress(sqlite3.OperationalError):
            ledger.notes.set(_SUMMED, {"up_to": up_to, "last_answer": last_answer, "sums": sums})
    return _added_up(sums, rows)


def _added_up(
    sums: dict[str, float], timings: list[tuple[int, float, int, int]]
) -> tuple[dict[str, float], tuple[_Screens, _Screens]]:
    rows = np.array(timings, dtype=float).reshape(-1, 4)[:, 1:]
    both = _Screens.fitted(rows[rows[:, 2] == 0]), _Screens.fitted(rows[rows[:, 2] > 0])
    return {
        "seconds": sums["seconds"] + sum(float(screens.seconds.sum()) for screens in both),
        "screens": sums["screens"] + len(rows),
        "breaks": sums["breaks"] + sum(int(screens.is_break.sum()) for screens in both),
    }, both


def _rates(sizes: _Array, seconds: _Array) -> _Array:
    # Here, since it takes half a second to import and most commands have no need of it.
    from scipy.optimize import nnls

    return np.asarray(nnls(sizes, seconds)[0])
