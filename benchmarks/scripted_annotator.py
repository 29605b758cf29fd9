"""A script that answers from gold through Label Studio's API, as a person would on the screen."""

from collections.abc import Iterable
from typing import Any

import httpx

from ls_partial_al._records.sentence import Sentence, Span, overlap

Json = dict[str, Any]


class ScriptedAnnotator:
    def __init__(self, url: str, token: str, project: int, gold: Iterable[Sentence]) -> None:
        self.api = httpx.Client(
            base_url=f"{url}/api/", headers={"Authorization": f"Token {token}"}, timeout=120
        )
        self.project = project
        self._gold = {sentence.text: sentence for sentence in reversed(list(gold))}

    def tasks(self) -> list[Json]:
        found: list[Json] = []
        while True:
            page = {"page": len(found) // 100 + 1, "page_size": 100}
            query: Json = {"project": self.project, "fields": "all", **page}
            reply = self.api.get("tasks", params=query).raise_for_status().json()
            found += reply["tasks"]
            if len(found) >= reply["total"]:
                return sorted(found, key=lambda task: task["id"])

    def open_tasks(self) -> list[Json]:
        return [task for task in self.tasks() if task["predictions"] and not task["annotations"]]

    def answer(self, task: Json) -> Json:
        shown = task["predictions"][0]
        result = gold_result(self._gold[task["data"]["text"]], shown["result"])
        return self.submit(task, result=result, parent_prediction=shown["id"])

    def submit(self, task: Json, **annotation: Any) -> Json:
        reply = self.api.post(f"tasks/{task['id']}/annotations/", json=annotation)
        created: Json = reply.raise_for_status().json()
        return created


def gold_result(gold: Sentence, shown: list[Json]) -> list[Json]:
    """Label each question, or mark the right text over it. Guesses stay as they are."""
    spans = gold.spans or ()
    if not shown:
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
