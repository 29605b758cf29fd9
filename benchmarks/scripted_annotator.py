"""A script that answers from gold through Label Studio's API, as a person would on the screen."""

from collections.abc import Iterable
from typing import Any

import httpx

from benchmarks.scripted_rows import link_result, tree_result
from benchmarks.scripted_spans import Json, gold_result
from ls_partial_al._data.sentence import Sentence


def result_for(task_name: str, gold: Sentence, data: Json, shown: list[Json]) -> list[Json]:
    if task_name == "ner":
        return gold_result(gold, shown)
    if task_name == "parse":
        return tree_result(gold, data)
    return link_result(gold, data, shown, events=task_name == "events")


class ScriptedAnnotator:
    def __init__(
        self, url: str, token: str, project: int, gold: Iterable[Sentence], task_name: str = "ner"
    ) -> None:
        self.api = httpx.Client(
            base_url=f"{url}/api/", headers={"Authorization": f"Token {token}"}, timeout=120
        )
        self.project, self._task_name = project, task_name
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
        gold = self._gold[task["data"]["text"]]
        result = result_for(self._task_name, gold, task["data"], shown["result"])
        return self.submit(task, result=result, parent_prediction=shown["id"])

    def submit(self, task: Json, **annotation: Any) -> Json:
        reply = self.api.post(f"tasks/{task['id']}/annotations/", json=annotation)
        created: Json = reply.raise_for_status().json()
        return created
