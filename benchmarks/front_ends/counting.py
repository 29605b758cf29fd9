"""The keys and clicks that the same answers take in each front end.

In the editor they are those of a script that works its modules. In Label Studio they are counted
from the steps in docs/annotating.md.
"""

import json
import subprocess
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

from ls_partial_al._data.request import Request
from ls_partial_al._data.sentence import Sentence, Span, in_text_order, overlap
from ls_partial_al._editor.drawings import Drawing
from ls_partial_al._editor.sheets import request_json, schema_json
from ls_partial_al._editor.translation import edits_of
from ls_partial_al._edits import read_edits
from ls_partial_al._edits.base import GUESS_MARK, NO_LINK, OUTSIDE, QUESTION, UNSURE, Arrow, End
from ls_partial_al._labelstudio.screens import make_screen
from ls_partial_al._labelstudio.screens.controls import NO_KEY
from ls_partial_al._tasks.base import Task, full_label
from ls_partial_al._tasks.links.graph import edges_of

_KEY, _CLICK = Counter(keys=1), Counter(clicks=1)


def in_editor(
    task: Task, requests: Sequence[Request], gold: Mapping[str, Sentence]
) -> tuple[Counter[str], list[Drawing]]:
    """Answers the requests. Returns the counts, and what was drawn."""
    schema, goals = task.schema, [task.answers_only(gold[r.sentence.text]) for r in requests]
    jobs = [
        {"schema": schema_json(schema), "item": request_json(schema, request), "gold": _goal(goal)}
        for request, goal in zip(requests, goals, strict=True)
    ]
    command = ["node", str(Path(__file__).with_name("annotator.mjs"))]
    results = json.loads(subprocess.check_output(command, input=json.dumps(jobs), text=True))
    drawings, wrong = [], 0
    for request, goal, result in zip(requests, goals, results, strict=True):
        drawings.append(Drawing.from_json(result["drawing"], schema, request))
        answer = read_edits(schema, request, edits_of(schema, request, drawings[-1])).answer
        wrong += task.merge(goal, answer)[1]
    print(f"{wrong} of the answers differ from gold.")
    return Counter({name: sum(r[name] for r in results) for name in ("keys", "clicks")}), drawings


def _goal(gold: Sentence) -> dict[str, Any]:
    def mention(span: Span) -> dict[str, Any]:
        place = {"start": span.start, "end": span.end}
        return place | {"label": full_label(span), "isTrigger": span.kind == "trigger"}

    # The editor holds one mention of a kind on the same words.
    distinct = {(span.extent, span.kind): span for span in gold.spans or ()}
    return {
        "arcs": list(zip(gold.heads or (), gold.deprels or (), strict=True)),
        "mentions": list(map(mention, in_text_order(distinct.values()))),
        "links": [
            {"ends": [mention(source), mention(target)], "label": link.label}
            for source, target, link in edges_of(gold)
            if link
        ],
    }


def in_label_studio(
    task: Task, requests: Sequence[Request], drawings: Sequence[Drawing]
) -> Counter[str]:
    """Counts the steps that give the same answers on Label Studio's screens."""
    config = ElementTree.fromstring(make_screen(task.schema).label_config())
    on_keys = {
        tag.get("value")
        for tag in config.iter("Label")
        if not tag.get("hotkey", NO_KEY).startswith((NO_KEY, "∅"))
    }

    def pick(label: str) -> Counter[str]:
        return _KEY if label in on_keys else _CLICK

    counts = Counter[str]()
    for request, drawing in zip(requests, drawings, strict=True):
        edits = edits_of(task.schema, request, drawing)
        counts["keys"] += 1 + edits.all_right + len(edits.choices)
        for arrow in edits.arrows:
            ends = [end for end in arrow.ends if _takes_a_step(request, arrow, end)]
            if arrow.starts and ends:
                counts += _KEY + _CLICK
            for end in ends:
                counts += pick(end.label) + _CLICK
        mentions = [mark for mark in drawing.marks if mark.label not in (OUTSIDE, UNSURE)]
        places = {box.extent: box.label for box in edits.shown}
        for mark in mentions:
            if (shown := places.get(mark.extent)) != GUESS_MARK + mark.label:
                # Alt+. selects a question and a click a guess. A new mark takes Esc and a drag.
                select = _KEY if shown == QUESTION else _CLICK if shown else _KEY + _CLICK
                counts += select + pick(mark.label)
        for box in edits.shown:
            if box not in edits.boxes and not any(overlap(box.extent, m.extent) for m in mentions):
                counts += (_KEY if box.label == QUESTION else _CLICK) + _KEY
    return counts


def _takes_a_step(request: Request, arrow: Arrow, end: End) -> bool:
    """A right guess of a link takes none, nor does "no link" on a pair that is not shown."""
    tokens_in = request.sentence.tokens_in
    guessed = [
        link.label
        for source, target, link in edges_of(request.sentence)
        if link and [tokens_in(source.extent)] == arrow.starts
        if tokens_in(target.extent) == end.tokens
    ]
    if end.label == NO_LINK and arrow.row is None:
        return bool(guessed) or request.in_full
    return end.label not in guessed
