"""Draws the report's figures. Lines are means over the seeds, and bands a standard deviation."""

from collections.abc import Mapping, Sequence
from itertools import cycle
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator, StrMethodFormatter

from ls_partial_al._research.simulation.curves import Curve
from ls_partial_al._research.simulation.plan import CEILING

# Okabe and Ito's, which colour-blind readers can tell apart. Markers do the same in grey.
_COLOURS = "#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000"
_MARKERS = "os^Dv<>P"
_Style = Mapping[str, Any]
# The other line of a colour. Hollow, since a single point has no dashes.
_SECOND: dict[str, Any] = {"linestyle": "--", "markerfacecolor": "white"}


def score_figure(curves: Sequence[Curve], score: str) -> Figure:
    """The test score against each of the three costs."""
    figure = Figure(figsize=(11, 4.2), layout="constrained")
    costs = {
        "tokens_read": "reading cost (tokens)",
        "label_cost": "labelling cost",
        "parts_answered": "parts answered",
    }
    panels = figure.subplots(1, 3, sharey=True)
    for axes, (cost, title) in zip(panels, costs.items(), strict=True):
        ceilings = cycle((":", "-.", "--"))
        for curve in curves:
            if curve.strategy == CEILING:
                ceiling = curve.points[0].mean("test_score")
                axes.axhline(ceiling, color="grey", linestyle=next(ceilings), label=curve.label)
                continue
            _plot(axes, curve, cost, "test_score", _style(curve, curves))
        axes.set_xlabel(title)
        axes.xaxis.set_major_locator(MaxNLocator(5, integer=True))
        axes.xaxis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
    panels[0].set(ylabel=score, ylim=(max(0, panels[0].get_ylim()[0]), None))
    _finish(figure, *panels[0].get_legend_handles_labels())
    return figure


def hours_figure(curves: Sequence[Curve], score: str) -> Figure | None:
    """The completed corpus's score and the test score against hours. None without either."""
    timed = [c for c in curves if c.strategy != CEILING and c.having("corpus_score")]
    if not timed:
        return None
    figure = Figure(figsize=(11, 4.2), layout="constrained")
    titles = {"corpus_score": score.replace("test", "completed corpus,", 1), "test_score": score}
    for axes, (field, title) in zip(figure.subplots(1, 2), titles.items(), strict=True):
        for curve in timed:
            style = _style(curve, curves)
            _plot(axes, curve, "hours", field, style)
            final = {"marker": "*", "markersize": 12, "label": f"{curve.label}, final model"}
            _plot(axes, curve, "hours", f"final_{field}", {**style, **final, "linestyle": ""})
        axes.set(xlabel="modelled hours, with the seed and the dev set", ylabel=title)
        axes.set_xlim(left=0)
    _finish(figure, *figure.axes[0].get_legend_handles_labels())
    return figure


def error_figure(curves: Sequence[Curve]) -> Figure | None:
    """The ratio, error and margin of each round's sentences. None if no model chose any."""
    styles = _styles(curves)
    # With and without self-training a campaign asks the same questions.
    chosen = {_campaign(curve): curve for curve in curves if curve.having("predicted_error")}
    if not chosen:
        return None
    figure = Figure(figsize=(11, 7), layout="constrained")
    panels: list[tuple[str, dict[str, str]]] = [
        ("ratio: share of the parts to ask", {"ratio": ""}),
        (
            "share of the parts wrong, or right by a margin up to 0.5",
            {"real_error_by_margin": "real", "predicted_error": "predicted"},
        ),
        ("share of the parts wrong", {"asked_error": "asked", "unasked_error": "not asked"}),
        ("mean margin", {"asked_margin": "asked", "unasked_margin": "not asked"}),
    ]
    last = max(point.round for curve in chosen.values() for point in curve.points)
    for axes, (title, lines) in zip(figure.subplots(2, 2).flat, panels, strict=True):
        kinds = dict(zip(lines, ({}, _SECOND), strict=False))
        for key, curve in chosen.items():
            is_partial = bool(curve.having("ratio"))
            for field in lines if is_partial or "predicted_error" in lines else ():
                _plot(axes, curve, "round", field, {**styles[key], **kinds[field]})
        if not axes.lines:
            axes.text(0.5, 0.5, "no partial annotation", ha="center", transform=axes.transAxes)
        elif len(lines) > 1:
            samples = [Line2D([], [], color="grey", marker="o", **kind) for kind in kinds.values()]
            axes.legend(samples, lines.values(), fontsize="small")
        axes.set_title(title, fontsize="medium")
        axes.set(xlabel="round", xlim=(0.8, last + 0.2), ylim=(0, None))
        axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    labels = [curve.label.removesuffix("+ST") for curve in chosen.values()]
    _finish(figure, [Line2D([], [], **styles[key]) for key in chosen], labels)
    return figure


def _campaign(curve: Curve) -> tuple[str, str]:
    return curve.variant, curve.strategy.removesuffix("+st")


def _styles(curves: Sequence[Curve]) -> dict[tuple[str, str], _Style]:
    campaigns = dict.fromkeys(_campaign(curve) for curve in curves if curve.strategy != CEILING)
    return {
        key: {"color": colour, "marker": marker, "markersize": 4.5}
        for key, colour, marker in zip(campaigns, cycle(_COLOURS), cycle(_MARKERS))
    }


def _style(curve: Curve, curves: Sequence[Curve]) -> _Style:
    """A curve has its campaign's colour. Beside its self-trained twin, it is the dashed one."""
    style = {**_styles(curves)[_campaign(curve)], "label": curve.label}
    twin = curve.variant, f"{curve.strategy}+st"
    return style | _SECOND if any((c.variant, c.strategy) == twin for c in curves) else style


def _plot(axes: Axes, curve: Curve, x: str, y: str, style: _Style) -> None:
    if points := [point for point in curve.having(y) if point.values(x)]:
        xs, ys, spreads = np.array([(p.mean(x), p.mean(y), p.spread(y)) for p in points]).T
        axes.plot(xs, ys, **style)
        # One seed has no spread, which is not a spread of 0.
        repeated = [len(point.values(y)) > 1 for point in points]
        low, high, colour = ys - spreads, ys + spreads, style["color"]
        axes.fill_between(xs, low, high, where=repeated, color=colour, alpha=0.15, lw=0)
        if sum(repeated) == 1:
            axes.vlines(xs, low, high, color=colour, alpha=0.15, lw=8)


def _finish(figure: Figure, handles: Sequence[Any], labels: Sequence[str]) -> None:
    for axes in figure.axes:
        axes.grid(alpha=0.3)
        axes.spines[["top", "right"]].set_visible(False)
    if labels:
        columns = max(1, min(len(labels), 130 // (max(map(len, labels)) + 8)))
        figure.legend(handles, labels, loc="outside lower center", ncols=columns, frameon=False)
