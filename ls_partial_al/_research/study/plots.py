"""Draws the study's two figures."""

from collections.abc import Sequence
from pathlib import Path
from statistics import mean
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from ls_partial_al._research.study.estimates import Estimate
from ls_partial_al._research.study.information import Information
from ls_partial_al._research.study.results import Result
from ls_partial_al._research.study.summary import BASELINE, curves

_STYLES: dict[str, dict[str, Any]] = {
    "complete": {"label": "complete structures", "color": "dimgrey", "marker": "s"},
    "partial": {"label": "random parts (ESPA)", "color": "C0", "marker": "o"},
    "uncertain": {"label": "least certain parts, none implied", "color": "C1", "marker": "^"},
}


def plot_gains(path: Path, results: Sequence[Result], score_name: str, parts_name: str) -> None:
    """Saves a figure of each arm's score, and its gain over complete structures, by budget."""
    figure = Figure(figsize=(12, 3.8), layout="constrained")
    # Each gain has its own scale, since one can be many times the other.
    scores, *panels = figure.subplots(1, len(_STYLES))
    gains = dict(zip((arm for arm in _STYLES if arm != BASELINE), panels, strict=True))
    for arm, points in curves(results).items():
        budgets = [point.budget for point in points]
        _with_bars(scores, budgets, [point.score for point in points], **_STYLES[arm])
        if arm in gains:
            gains[arm].axhline(0, color=_STYLES[BASELINE]["color"], linewidth=1)
            gains[arm].set(title=_STYLES[arm]["label"], ylabel="gain over complete structures")
            _with_bars(gains[arm], budgets, [point.gain for point in points], **_STYLES[arm])
    pool = f"budget, % of about {mean(each.pool_parts for each in results):,.0f} {parts_name}"
    figure.supxlabel(pool, fontsize="medium")
    scores.set(title="all arms", ylabel=f"test {score_name}")
    scores.legend(fontsize="small")
    seeds = len({each.seed for each in results})
    over = f"means of {seeds} seeds, with 95% intervals" if seeds > 1 else "one seed"
    figure.suptitle(f"{results[0].task}, with a simulated annotator: {over}")
    figure.savefig(path)


def plot_increments(path: Path, information: Information) -> None:
    """Saves a figure of the bits that each further answer tells."""
    figure = Figure(figsize=(6, 3.8), layout="constrained")
    axes, increments = figure.subplots(), information.increments
    _with_bars(axes, range(1, len(increments) + 1), increments, marker="o")
    bars = ", 95% intervals" * (increments[0].error is not None)
    axes.set(title=information.title + bars, xlabel="$k$, the number of random answers")
    axes.set(ylabel="$I_k - I_{k-1}$, bits", ylim=(0, 1.1 * max(each.mean for each in increments)))
    axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    figure.savefig(path)


def _with_bars(axes: Axes, xs: Sequence[int], ys: Sequence[Estimate], **style: Any) -> None:
    errors = None if ys[0].error is None else [y.error or 0 for y in ys]
    axes.errorbar(xs, [y.mean for y in ys], errors, capsize=3, markersize=4, **style)
    axes.grid(alpha=0.3)
