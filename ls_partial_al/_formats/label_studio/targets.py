"""Tells which text each region marks, in a project that shows several, as a subject and a body."""

from collections.abc import Iterator
from typing import Any

from ls_partial_al._data.json_field import Field
from ls_partial_al._errors import UserError
from ls_partial_al._formats import fields
from ls_partial_al._formats.label_studio.tasks import is_region, is_relation
from ls_partial_al._formats.locating import Locator


class Targets:
    """The field of the tasks' data that each text tag shows. An export does not say it outright."""

    def __init__(self) -> None:
        # By tag: the fields that all its regions' quotes fit so far, and its first region.
        self._fitting: dict[str, list[str]] = {}
        self._first_regions: dict[str, dict[str, Any]] = {}

    def add(self, task: Field) -> None:
        """Takes note of one task's regions."""
        texts = {k: Locator(v) for k, v in task["data"].mapping().items() if isinstance(v, str)}
        for region in filter(is_region, _results(task)):
            self._first_regions.setdefault(tag := _tag_of(region), region)
            names = self._fitting.get(tag) or list(texts)
            match region["value"]:
                case {"start": int(start), "end": int(end), "text": str(quoted)} if len(names) > 1:
                    known = (name for name in names if name in texts)
                    names = [n for n in known if texts[n].find([(start, end)], quoted)] or names
            self._fitting[tag] = names

    def first_regions(self) -> dict[str, dict[str, Any]]:
        """Each field that is known to have regions, with the first of them."""
        found: dict[str, dict[str, Any]] = {}
        for tag, region in self._first_regions.items():
            if name := self._field_of(tag):
                found.setdefault(name, region)
        return found

    def _field_of(self, tag: str) -> str | None:
        names = self._fitting.get(tag, [])
        if len(names) > 1:
            names = fields.text_fields(names, tag) or fields.text_fields(names, None)
        return names[0] if len(names) == 1 else None

    def only(self, name: str, task: Field) -> Field:
        """The task without the regions of its other texts, and the relations that start there."""

        def own(annotation: Field) -> dict[str, Any]:
            results = [result.value for result in annotation.items_under("result")]
            others = [
                region
                for region in filter(is_region, results)
                if self._field_of(_tag_of(region)) not in (name, None)
            ]
            ids = [region.get("id") for region in others]
            kept = [
                r
                for r in results
                if r not in others and not (is_relation(r) and r.get("from_id") in ids)
            ]
            return annotation.mapping() | {"result": kept}

        annotations = list(map(own, task.items_under("annotations", "completions")))
        return Field(task.mapping() | {"annotations": annotations}, task.place)


def _results(task: Field) -> Iterator[Any]:
    for annotation in task.items_under("annotations", "completions"):
        yield from (result.value for result in annotation.items_under("result"))


def _tag_of(region: dict[str, Any]) -> str:
    """A reduced export names only the control, which serves one text."""
    return str(region.get("to_name") or region.get("from_name"))


def check_is_no_dialogue(task: Field) -> None:
    """Refuses a task of a <Paragraphs> project."""
    data = task["data"].mapping().values()
    has_turns = any(isinstance(v, list) and v and isinstance(v[0], dict) for v in data)
    if any(is_region(r) and "paragraphlabels" in r["value"] for r in _results(task)) or (
        has_turns and not any(isinstance(value, str) for value in data)
    ):
        raise UserError(
            "this task is a dialogue (<Paragraphs>), and dialogues cannot be read.",
            'Write each turn as a line of jsonl, with its "text", and its regions as "spans" that '
            "run from startOffset to endOffset.",
            place=task.place,
        )
