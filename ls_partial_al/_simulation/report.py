"""`report.html`: the learning curves, in one file that needs nothing else."""

import html
import io
from collections.abc import Sequence
from pathlib import Path
from statistics import mean

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ls_partial_al._settings import Settings
from ls_partial_al._simulation.run import Corpus, Row

_PAGE = """<!doctype html>
<html lang="en"><meta charset="utf-8"><title>ls-partial-al simulation</title>
<style>
body {{ font: 15px/1.5 sans-serif; max-width: 1000px; margin: 2em auto; padding: 0 1em; }}
svg {{ width: 100%; height: auto; }} table {{ border-collapse: collapse; }}
td, th {{ padding: 2px 12px; text-align: right; border-bottom: 1px solid #ddd; }}
</style>
<h1>Simulated annotation</h1>
<p>{summary}</p>
{figure}
<table><tr>{head}</tr>{body}</table>
</html>
"""
_COLUMNS = {
    "tokens_read": ("tokens read", ",.0f"),
    "label_cost": ("labelling cost", ",.0f"),
    "parts_answered": ("parts answered", ",.0f"),
    "ratio": ("ratio", ".2f"),
    "dev_score": ("dev score", ".1f"),
    "test_score": ("test score", ".1f"),
}
# By strategy, then by round: that round's row for each seed.
_Curves = dict[str, dict[int, list[Row]]]


def write_report(path: Path, rows: Sequence[Row], settings: Settings, corpus: Corpus) -> Path:
    curves: _Curves = {}
    for row in rows:
        curves.setdefault(row["strategy"], {}).setdefault(row["round"], []).append(row)
    summary = (
        f"A simulated annotator answers from gold. Preset {settings.preset}, encoder "
        f"{settings.training.encoder}, {len({row['seed'] for row in rows})} seed(s): lines are "
        "means, bands the range. Costs include the seed (round 0), but not the dev set."
    )
    has_tags = any(sentence.columns and all(sentence.columns) for sentence in corpus.train)
    if settings.schema.task == "ner" and not has_tags:
        summary += " The corpus has no parts of speech, so full annotation costs every token."
    head = ["strategy", "round", *(title for title, _ in _COLUMNS.values())]
    body = [
        [strategy, number, *(_cell(seeds, name, form) for name, (_, form) in _COLUMNS.items())]
        for strategy, curve in curves.items()
        for number, seeds in curve.items()
    ]
    page = _PAGE.format(
        summary=html.escape(summary),
        figure=_figure(curves),
        head="".join(f"<th>{title}</th>" for title in head),
        body="".join(f"\n<tr>{''.join(f'<td>{cell}</td>' for cell in row)}</tr>" for row in body),
    )
    path.write_text(page, encoding="utf-8")
    return path


def _values(seeds: Sequence[Row], name: str) -> list[float]:
    return [row[name] for row in seeds if row[name] is not None]


def _cell(seeds: Sequence[Row], name: str, form: str) -> str:
    return format(mean(values), form) if (values := _values(seeds, name)) else ""


def _figure(curves: _Curves) -> str:
    figure = Figure(figsize=(10, 7), layout="constrained")
    (reading, labelling), (parts, errors) = figure.subplots(2, 2)
    costs = {reading: "tokens_read", labelling: "label_cost", parts: "parts_answered"}
    for n, (strategy, curve) in enumerate(curves.items()):
        for axes, cost in costs.items():
            axes.set(xlabel=_COLUMNS[cost][0], ylabel="test score")
            if strategy == "super":
                ceiling = mean(_values(curve[0], "test_score"))
                axes.axhline(ceiling, color="grey", linestyle=":", label="trained on everything")
            else:
                _plot(axes, curve, cost, "test_score", f"C{n}", strategy)
        _plot(errors, curve, "round", "predicted_error", f"C{n}", f"{strategy}, predicted", "--")
        _plot(errors, curve, "round", "real_error_by_margin", f"C{n}", f"{strategy}, real")
    errors.set(xlabel="round", ylabel="share of chosen parts wrong or unsure", ylim=(0, None))
    errors.xaxis.get_major_locator().set_params(integer=True)
    for axes in (*costs, errors):
        axes.grid(alpha=0.3)
        if axes.lines:
            axes.legend(fontsize="small")
    svg = io.StringIO()
    figure.savefig(svg, format="svg", metadata=dict.fromkeys(("Creator", "Date", "Format", "Type")))
    return svg.getvalue()[svg.getvalue().index("<svg") :]


def _plot(
    axes: Axes, curve: dict[int, list[Row]], x: str, y: str, colour: str, name: str, line: str = "-"
) -> None:
    points = [(mean(_values(s, x)), values) for s in curve.values() if (values := _values(s, y))]
    if points:
        xs, ys = zip(*points, strict=True)
        axes.plot(xs, list(map(mean, ys)), line, marker="o", markersize=4, color=colour, label=name)
        axes.fill_between(xs, list(map(min, ys)), list(map(max, ys)), color=colour, alpha=0.15)
