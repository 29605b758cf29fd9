"""What a person who knows the gold spans would do on the span screen."""

from typing import Any

from ls_partial_al._data.sentence import Sentence, Span, overlap

Json = dict[str, Any]


def gold_result(gold: Sentence, shown: list[Json]) -> list[Json]:
    """Label each question, or mark the right text over it. Guesses stay as they are.

    A sentence that is asked in full is marked afresh, in place of any guesses.
    """
    spans = gold.spans or ()
    if not any(item["from_name"] == "asked" for item in shown):
        return [region(span) for span in spans]
    result, drawn = [], set()
    for item in shown:
        if item["value"].get("labels") == ["?"]:
            touching = [span for span in spans if overlap(span.extent, extent(item))]
            if [span.extent for span in touching] in ([], [extent(item)]):
                label = touching[0].label if touching else "O"
                item = item | {"value": item["value"] | {"labels": [label]}}
            else:
                drawn |= set(touching)
        result.append(item)
    # Marking over a region replaces all of it, so whatever else it held is marked too.
    regions = [extent(item) for item in shown if item["type"] == "labels"]
    replaced = [r for r in regions if any(overlap(r, span.extent) for span in drawn)]
    drawn |= {span for span in spans if any(overlap(span.extent, r) for r in replaced)}
    return result + [region(span) for span in sorted(drawn, key=lambda span: span.start)]


def extent(item: Json) -> tuple[int, int]:
    return item["value"]["start"], item["value"]["end"]


def region(span: Span) -> Json:
    return {
        "id": f"drawn-{span.start}-{span.end}",
        "from_name": "label",
        "to_name": "text",
        "type": "labels",
        "value": {"start": span.start, "end": span.end, "labels": [span.label]},
    }
