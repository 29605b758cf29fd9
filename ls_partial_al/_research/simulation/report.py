"""Writes `report.html`, which needs no other file, and its figures as PNG and PDF."""

import html
import io
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import matplotlib
from matplotlib.figure import Figure

from ls_partial_al._data.sentence import count_tokens
from ls_partial_al._effort import PROFILES
from ls_partial_al._research.simulation.curves import Curve, Point, ceiling_of, curves_of
from ls_partial_al._research.simulation.figures import error_figure, hours_figure, score_figure
from ls_partial_al._research.simulation.plan import CEILING, Conditions, Experiment, Row, Variant
from ls_partial_al._research.simulation.savings import needed, seconds_of, worst_share

_PAGE = """<!doctype html>
<html lang="en"><meta charset="utf-8"><title>{title}</title>
<style>
body {{ font: 15px/1.5 sans-serif; max-width: 1100px; margin: 2em auto; padding: 0 1em; }}
svg {{ width: 100%; height: auto; }} table {{ border-collapse: collapse; }}
td, th {{ padding: 2px 12px; text-align: right; border-bottom: 1px solid #ddd; }}
td:first-child, th:first-child {{ text-align: left; }}
</style>
<h1>{title}</h1>
{body}
</html>
"""
_SCORES = {
    "ner": "test F1",
    "parse": "test LAS",
    "relations": "test F1, strict relations",
    "events": "test F1, arguments",
}
_COLUMNS = {
    "hours": ("modelled hours", ",.2f"),
    "screens": ("screens", ",.0f"),
    "tokens_read": ("tokens read", ",.0f"),
    "label_cost": ("labelling cost", ",.0f"),
    "parts_answered": ("parts answered", ",.0f"),
    "ratio": ("ratio", ".2f"),
    "dev_score": ("dev score", ".1f"),
    "test_score": ("test score", ".1f"),
    "corpus_score": ("corpus score", ".1f"),
}
_MODELLED = (
    "Hours are modelled from the actions that each answer takes; no person was timed. The "
    "completed corpus is the pool with its answers, and the model's labels for the rest. "
    "correct: the whole guess of uncertain sentences is corrected. live: what a campaign does."
)
_KEY = (
    "Rand: random sentences in full. FA: uncertain sentences in full. PA: their uncertain parts. "
    "ESPA: random parts of random sentences. +ST: with self-training. Lines are means over the "
    "seeds, and bands one standard deviation. Costs include the seed (round 0), not the dev set."
)
# TrueType in a PDF, as publishers ask; and the same bytes for the same results.
_SAVING: Any = {"pdf.fonttype": 42, "svg.hashsalt": "report"}


def write_report(folder: Path, rows: Sequence[Row], experiment: Experiment) -> Path:
    """Writes the report and its figures into the folder, and returns the report's path."""
    curves, task = curves_of(rows, experiment), experiment.variants[0].settings.schema.task
    pool = count_tokens(experiment.corpus.train)
    body = [
        _paragraph(_summary(experiment)),
        "<ul>"
        + "".join(f"<li>{html.escape(_setup(v, rows))}" for v in experiment.variants)
        + "</ul>",
        *_hours(folder, curves, experiment),
        "<h2>Score against cost</h2>",
        _saved(score_figure(curves, _SCORES[task]), folder / "curves"),
        _paragraph(_KEY),
        "<h2>The cost to reach the ceiling</h2>",
        _savings(curves, pool),
    ]
    if errors := error_figure(curves):
        body += ["<h2>Ratio and error, in each round's sentences</h2>"]
        body += [_saved(errors, folder / "errors")]
    head = ["strategy", "round", "seeds", *(title for title, _ in _COLUMNS.values())]
    lines = (
        [curve.label, point.round, len(point.rows), *(_cell(point, name) for name in _COLUMNS)]
        for curve in curves
        for point in curve.points
    )
    body += ["<h2>Every round</h2>", _table(head, lines)]
    title = html.escape(experiment.title or "Simulated annotation")
    path = folder / "report.html"
    path.write_text(_PAGE.format(title=title, body="\n".join(body)), encoding="utf-8")
    return path


def _hours(folder: Path, curves: Sequence[Curve], experiment: Experiment) -> list[str]:
    task = experiment.variants[0].settings.schema.task
    if not (figure := hours_figure(curves, _SCORES[task])):
        return []
    parts = [
        "<h2>Score against hours</h2>",
        _saved(figure, folder / "hours"),
        _paragraph(_MODELLED),
    ]
    timed = [c for c in curves if c.strategy != CEILING and c.having("corpus_score")]
    baseline = next((curve for curve in timed if curve.strategy == "correct"), None)
    if not baseline or len(timed) < 2:
        return parts
    variants = {variant.name: variant for variant in experiment.variants}

    def prices(curve: Curve) -> dict[str, float]:
        return dict[str, float](PROFILES[variants[curve.variant].front_end].seconds.items())

    last = baseline.having("corpus_score")[-1]
    score, seconds = last.mean("corpus_score") or 0, seconds_of(last, prices(baseline), {})
    lines = []
    for curve in timed:
        own, is_reached = needed(curve, score, prices(curve), {})
        more, worst = "" if is_reached else "more than ", ""
        if is_reached and curve != baseline and prices(curve) == prices(baseline):
            worst = "{:.0%}, with {}".format(*worst_share(curve, baseline, prices(curve)))
        lines.append([curve.label, f"{more}{own / 3600:.2f}", f"{more}{own / seconds:.0%}", worst])
    note = (
        f"The modelled hours to a corpus score of {score:.2f}, at which {baseline.label} ends. "
        "They are interpolated between the scored rounds."
    )
    head = ["strategy", "hours", "of correcting", "at worst, if one price is halved or doubled"]
    return [*parts, _paragraph(note), _table(head, lines)]


def _summary(experiment: Experiment) -> str:
    corpus = experiment.corpus
    summary = (
        f"A simulated annotator answers from gold. The pool has {count_tokens(corpus.train):,} "
        f"tokens, and the test set {count_tokens(corpus.test):,}."
    )
    has_tags = any(sentence.columns and all(sentence.columns) for sentence in corpus.train)
    if experiment.variants[0].settings.schema.task == "ner" and not has_tags:
        summary += " The corpus has no parts of speech, so full annotation costs every token."
    return summary


def _setup(variant: Variant, rows: Sequence[Row]) -> str:
    training, rounds = variant.settings.training, variant.settings.rounds
    own = [row for row in rows if row["variant"] == variant.name]
    seeds = len({row["seed"] for row in own})
    layers = f" (up to {training.layers} layers)" * bool(training.layers)
    steps = f", {training.steps:,} steps in every training" * bool(training.steps)
    growth = f", growing to {rounds.max_batch_tokens:,}" * (rounds.batch_growth > 1)
    facts = [
        f"preset {variant.settings.preset}",
        training.encoder + layers,
        f"learning rate {training.learning_rate:g}" + steps,
        f"a seed set of {rounds.seed_tokens:,} tokens, batches of {rounds.batch_tokens:,}{growth}",
        f"by {rounds.acquisition}, ratio {rounds.ratio or 'adaptive'}",
        f"front end {variant.front_end}",
        *(
            f"{name} = {value}"
            for name, value in vars(variant.conditions).items()
            if value != getattr(Conditions(), name)
        ),
        f"{seeds} seed{'s' * (seeds != 1)}" if seeds else "not run",
    ]
    if any(row.get("pool_used_up") for row in own):
        facts.append("the pool was used up")
    return f"{variant.name}: " * bool(variant.name) + "; ".join(facts) + "."


def _savings(curves: Sequence[Curve], pool: int) -> str:
    lines, is_too_low = [], False
    for curve in curves:
        if curve.strategy == CEILING or (ceiling := ceiling_of(curve, curves)) is None:
            continue
        is_too_low |= (first := curve.first_to_reach(ceiling)) is not None and first.round == 0
        for share in (95, 99, 100):
            target = ceiling * share / 100
            line = [curve.label, f"{share}% ({target:.1f})"]
            if not (point := curve.first_to_reach(target)):
                lines.append([*line, "not reached", "", "", "", ""])
                continue
            shares = (point.mean(name) or 0 for name in ("tokens_read", "tokens_read_with_dev"))
            line += [_cell(point, "tokens_read"), *(f"{tokens / pool:.1%}" for tokens in shares)]
            lines.append([*line, _cell(point, "label_cost"), _cell(point, "parts_answered")])
    if not lines:
        return _paragraph("This needs a ceiling, and a strategy beside it: add --strategy super.")
    head = ["strategy", "of the ceiling", "tokens read", "of the pool", "with the dev set"]
    note = (
        "The first scored round whose mean reaches that share of a model trained on the whole "
        "pool. The dev set is no part of the pool, so with it the share can pass 100%."
    )
    if is_too_low:
        note += (
            " The seed set alone reaches the ceiling, so this table shows no saving: "
            "use a larger pool, and leave the number of steps to follow the data."
        )
    return _paragraph(note) + _table([*head, "labelling cost", "parts answered"], lines)


def _cell(point: Point, name: str) -> str:
    if (mean := point.mean(name)) is None:
        return ""
    spread = f" ± {point.spread(name):.1f}" * (name.endswith("score") and len(point.rows) > 1)
    return format(mean, _COLUMNS[name][1]) + spread


def _paragraph(text: str) -> str:
    return f"<p>{html.escape(text)}</p>"


def _table(head: Sequence[str], lines: Iterable[Sequence[object]]) -> str:
    def row(cells: Sequence[object], tag: str) -> str:
        return "<tr>" + "".join(f"<{tag}>{html.escape(str(c))}</{tag}>" for c in cells) + "</tr>\n"

    return f"<table>{row(head, 'th')}{''.join(row(line, 'td') for line in lines)}</table>"


def _saved(figure: Figure, stem: Path) -> str:
    """Saves the figure as PNG and PDF, and returns it as SVG."""
    svg = io.StringIO()
    with matplotlib.rc_context(_SAVING):
        figure.savefig(stem.with_suffix(".png"), dpi=130)
        figure.savefig(stem.with_suffix(".pdf"), metadata={"CreationDate": None})
        unstamped = dict.fromkeys(("Creator", "Date", "Format", "Type"))
        figure.savefig(svg, format="svg", metadata=unstamped)
    return svg.getvalue()[svg.getvalue().index("<svg") :]
