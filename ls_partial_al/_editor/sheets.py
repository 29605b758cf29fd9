"""Describes the schema and a request for the page. `page/types.mjs` has the shapes."""

from typing import Any

from ls_partial_al._campaign.guidelines import Guidelines
from ls_partial_al._config.settings import TRIGGER, Schema
from ls_partial_al._data.request import Candidate, Question, Request
from ls_partial_al._data.sentence import Span, cannot_nest, overlap
from ls_partial_al._editor.relations import description_of
from ls_partial_al._edits.base import OUTSIDE, shows_whole_guess
from ls_partial_al._edits.links import can_vouch
from ls_partial_al._edits.spans import type_of
from ls_partial_al._edits.trees import tree_rows, word_of
from ls_partial_al._tasks.base import full_label
from ls_partial_al._tasks.links.graph import edges_of
from ls_partial_al._tasks.links.mentions import STAGE_OF
from ls_partial_al._tasks.links.reveal import ends_of
from ls_partial_al._tasks.links.rules import Rules
from ls_partial_al._tasks.trees.arcs import arcs_of, root_relation

Json = dict[str, Any]
_NO_GUIDELINES = Guidelines()
_SECOND = "This sentence is back for the links of a new or corrected mention."


def descriptions_json(schema: Schema, guidelines: Guidelines) -> dict[str, str]:
    """What the labels mean: by the guidelines, or else by Universal Dependencies."""
    usual = schema.labels if schema.task == "parse" else ()
    known = {label: text for label in usual if (text := description_of(label))}
    return known | guidelines.descriptions(schema)


def schema_json(schema: Schema, guidelines: Guidelines = _NO_GUIDELINES) -> Json:
    """The labels on offer, and the rules for links."""
    is_tree = schema.task == "parse"
    triggers = [TRIGGER + label for label in schema.trigger_labels]
    prefix = TRIGGER if triggers else ""
    return {
        "task": schema.task,
        "nested": schema.nested,
        "labels": [*triggers, *schema.labels],
        "descriptions": descriptions_json(schema, guidelines),
        "root": root_relation(schema.labels) if is_tree else None,
        "links": [
            {
                "label": rule.label,
                "sources": [prefix + label for label in rule.sources],
                "targets": rule.targets,
                "symmetric": rule.symmetric,
                "unique": rule.unique,
            }
            for rule in schema.all_rules
        ],
    }


def request_json(schema: Schema, request: Request) -> Json:
    """The sentence, what is asked, and the sheet that the page starts from."""
    sentence, is_tree = request.sentence, schema.task == "parse"
    notes = [f"Asked again. {request.reason}"] if request.reason else []
    if request.purpose == "second":
        notes.append(_SECOND)
    if request.page[1] > 1:
        notes.append("Screen {} of {} for this sentence.".format(*request.page))
    mentions = {} if is_tree else _mentions(schema, request)
    return {
        "text": sentence.text,
        "words": sentence.tokens,
        "mode": request.mode,
        "note": " ".join(notes),
        "canVouch": can_vouch(request) if schema.link_labels else shows_whole_guess(request),
        "sheet": {
            "tokens": sentence.tokens,
            "marks": [""] * len(sentence.tokens),
            "mentions": list(mentions.values()),
            "links": _links(Rules(schema), request, mentions) if schema.link_labels else [],
            "arcs": _arcs(request) if is_tree else [],
            "isWhole": request.mode == "blank",
        },
    }


def _asked(request: Request, extents: int) -> list[Question]:
    return [q for q in request.asked if len(q.extents) == extents]


def _mentions(schema: Schema, request: Request) -> dict[object, Json]:
    """By the span that each shows or, where a question is about no span, by the question."""
    found: dict[object, Json] = {}
    clash = cannot_nest if schema.nested else overlap
    for span in request.sentence.spans or ():
        status = "earlier" if span.source == "human" and not request.in_full else "guess"
        found[span] = _mention(len(found), *span.extent, full_label(span), status)
    for question in _asked(request, 1):
        extent, is_trigger = question.extents[0], question.stage == STAGE_OF["trigger"]
        kind = "trigger" if is_trigger else "entity"
        under = (
            span
            for span in request.sentence.spans or ()
            if clash(span.extent, extent) and (span.kind == kind or schema.task == "ner")
        )
        if not (key := next(under, None)):
            guess = type_of(question, question.guess) if question.guess else None
            label = None if guess == OUTSIDE else guess
            found[question] = _mention(len(found), *extent, label, "question")
            found[question] |= {"isShown": False, "isTrigger": is_trigger}
        candidates = [type_of(question, each) for each in question.candidates if each.label]
        found[key or question] |= {"status": "question", "candidates": candidates}
        # Where two opinions are put to a third, neither may look like the likelier.
        found[key or question]["hasGuess"] = bool(question.guess) or request.in_full
    return found


def _mention(number: int, start: int, end: int, label: str | None, status: str) -> Json:
    return {
        "id": number,
        "start": start,
        "end": end,
        "label": label,
        "isTrigger": bool(label and label.startswith(TRIGGER)),
        "status": status,
        "candidates": [],
        "hasGuess": True,
        "isShown": True,
    }


def _links(rules: Rules, request: Request, mentions: dict[object, Json]) -> list[Json]:
    found: dict[tuple[Span, Span], Json] = {}

    def pair(source: Span, target: Span, status: str) -> Json:
        ends = {"from": mentions[source]["id"], "to": mentions[target]["id"]}
        blank = {"labels": [], "status": status, "candidates": [], "hasGuess": False}
        return found.setdefault((source, target), ends | blank | {"isBrought": False})

    for source, target, link in edges_of(request.sentence):
        if link:
            is_earlier = link.source == "human" and not request.in_full
            shown = pair(source, target, "earlier" if is_earlier else "guess")
            shown |= {"labels": [*shown["labels"], link.label], "hasGuess": True}
    for question in _asked(request, 2):
        shown = pair(*ends_of(question, request.sentence, rules), "question")
        shown |= {"status": "question", "candidates": _labels(*question.candidates)}
        if question.guess:
            shown |= {"labels": _labels(question.guess), "hasGuess": True}
    return list(found.values())


def _labels(*candidates: Candidate) -> list[str]:
    return [candidate.label for candidate in candidates if candidate.label]


def _arcs(request: Request) -> list[Json]:
    statuses = {"human": "guess" if request.in_full else "earlier", "model": "guess"}
    arcs: list[Json] = [
        {"head": arc.head, "label": arc.relation, "status": statuses[arc.source], "candidates": []}
        if arc.source and arc.head is not None and arc.relation
        # A word without a guess is asked only from blank. Else it is another screen's.
        else {"head": None, "label": None, "candidates": []}
        | {"status": "question" if request.in_full else "guess"}
        for arc in arcs_of(request.sentence)
    ]
    for question in (*tree_rows(request), *request.uncertain):
        arc = arcs[word_of(request.sentence, question)]
        candidates = [{"head": each.head, "label": each.label} for each in question.candidates]
        arc |= {"status": "question", "candidates": candidates}
        if question.guess:
            arc |= {"head": question.guess.head, "label": question.guess.label}
    return arcs
