"""Findings in words, alike on the terminal, the status page and the data card."""

from collections.abc import Mapping, Sequence
from typing import Any


def audit_summary(found: Mapping[str, Any]) -> str:
    head = f"Audit {found['number']}, of {found['began']}:"
    if found["to_annotate"]:
        return f"{head} {found['to_annotate']} of its {found['sample']} sentences are still open."
    if not found["measures"]:
        return f"{head} no result, since every sentence of one kind was skipped or deleted."
    text = f"{head} {found['answered']} of the corpus's {found['corpus_sentences']:,} sentences."
    if unanswered := found["sample"] - found["answered"]:
        text += f" {unanswered} more were skipped or deleted; if those were harder, this flatters."
    if found["result_is"] == "agreement":
        text += (
            f" The figures are agreement with the auditor, who errs too: the {found['differing']} "
            "sentences in which they differ have not all had a second look."
        )
        if skipped := found["skipped_second_look"]:
            text += f" For {skipped} of them it was skipped, deleted or left unanswered."
    elif found["differing"]:
        text += f" The {found['differing']} in which auditor and corpus differed had a second look."
    if not found["is_of_current_corpus"]:
        text += " The answers, the text or the model have changed since the corpus was frozen."
    return text


def audit_table(found: Mapping[str, Any]) -> list[list[str]]:
    """A head and its rows; nothing before there is a result."""
    if not found["measures"]:
        return []
    kinds = {"whole corpus": found, **found["by_kind"]}
    head = [f"{found['result_is']}, 95% interval", *kinds]
    sizes = [found["corpus_sentences"], *(kind["sentences"] for kind in found["by_kind"].values())]
    return [
        head,
        ["sentences", *(f"{size:,}" for size in sizes)],
        ["audited", *(str(kind["answered"]) for kind in kinds.values())],
        *(
            [
                measure_name(name),
                *(_with_interval(kind["measures"][name]) for kind in kinds.values()),
            ]
            for name in found["measures"]
        ),
    ]


def measure_name(name: str) -> str:
    return name.replace("_", ", ").replace("f1", "F1").replace("las", "LAS")


def _with_interval(measure: Mapping[str, Any]) -> str:
    low, high = measure["interval"]
    return (
        "none seen"
        if (low, high) == (0, 100)
        else f"{measure['value']:.1f} ({low:.1f} to {high:.1f})"
    )


def agreement_summary(alike: Mapping[str, Any]) -> str:
    score = (
        ""
        if alike["score"] is None
        else f"; one's labels score {alike['score']:.1f} against the other's"
    )
    return (
        f"Annotators agree on {alike['parts_alike']:.1f}% of the {alike['parts']:,} parts that two "
        f"of them answered, in {alike['sentences']:,} sentences{score}."
    )


def estimate_summary(estimate: Mapping[str, float] | None) -> str:
    if not estimate:
        return "no estimate yet: the dev set is too small"
    return (
        f"would score about {estimate['score']:.1f} if the model completed it, and probably at "
        f"least {estimate['at_least']:.1f}"
    )


def hours_summary(hours: Mapping[str, Any]) -> str:
    if hours["spent"] is None:
        return "not enough data"
    breaks = f", without {hours['breaks']} break(s)" * bool(hours["breaks"])
    in_full = "not enough data"
    if hours["all_in_full"] is not None:
        low, high = hours["all_in_full_interval"]
        form = ",.2f" if high < 10 else ",.1f"
        in_full = f"about {hours['all_in_full']:{form}} ({low:{form}} to {high:{form}})"
        if imported := hours["sentences_imported"]:
            in_full += f", without the {imported:,} sentences that came answered"
    return f"{hours['spent']:,.1f} spent{breaks}. To annotate everything in full: {in_full}"


def duration(hours: float) -> str:
    """A time in minutes or in hours, as people would say it."""
    if hours < 1:
        return f"{round(hours * 60)} min"
    return f"{hours:,.{1 if hours < 20 else 0}f} hours"


def excerpt(text: str, extents: Sequence[tuple[int, int]], context: int = 60) -> str:
    """One line of the text, with the extents in brackets and so many characters around them."""
    marks = [(at, mark) for extent in extents for at, mark in zip(extent, "[]", strict=True)]
    for at, mark in sorted(marks, reverse=True):
        text = text[:at] + mark + text[at:]
    places = [at for at, _ in marks] or [0, context]
    start, end = max(0, min(places) - context), max(places) + context
    before, after = "…" if start else "", "…" if end < len(text) else ""
    return before + " ".join(text[start:end].split()) + after


def in_columns(rows: Sequence[Sequence[str]]) -> list[str]:
    """A table as lines for a terminal, on which no user's text can act as a control code."""
    cells = [["".join(c if c.isprintable() else " " for c in cell) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    return ["   ".join(map(str.ljust, row, widths)).rstrip() for row in cells]
