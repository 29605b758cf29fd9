"""The rows of a JSON-MIN or CSV export, as the tasks that they were made from."""

from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import Any

from ls_partial_al._data.json_field import Field, without

_ABOUT_THE_ANNOTATION = ("annotator", "annotation_id", "lead_time", "agreement")
_TIMES = ("created_at", "updated_at")


def is_task(record: object) -> bool:
    return (
        isinstance(record, dict) and isinstance(record.get("data"), dict) and "text" not in record
    )


def are_regions(value: object) -> bool:
    return (
        isinstance(value, list)
        and bool(value)
        and all(isinstance(item, dict) and {"start", "end"} <= item.keys() for item in value)
        and any(key.endswith(("labels", "taxonomy")) for item in value for key in item)
    )


def as_tasks(records: Iterable[Field]) -> Iterator[Field]:
    """A task with several annotations has a row for each, one after another."""
    for _, group in groupby(enumerate(records), _task_of):
        first, *others = (record for _, record in group)
        if is_task(first.mapping()):
            yield first
            continue
        rows = [first.value, *(other.value for other in others)]
        annotations = [annotation for row in rows if (annotation := _annotation(row))]
        about = (*_ABOUT_THE_ANNOTATION, *_TIMES) if "annotation_id" in first.value else ()
        data = {k: v for k, v in without(first.value, about).items() if not are_regions(v)}
        # The newest comes first there.
        yield Field({"data": data, "annotations": annotations[::-1], "reduced": True}, first.place)


def _task_of(numbered: tuple[int, Field]) -> object:
    number, record = numbered
    row = record.mapping()
    has_id = row.get("id") not in (None, "") and "annotation_id" in row and not is_task(row)
    return [row["id"]] if has_id else number


def _annotation(row: dict[str, Any]) -> dict[str, Any] | None:
    results = [
        {"from_name": name, "type": "labels", "value": region}
        for name, value in row.items()
        if are_regions(value)
        for region in value
    ]
    if not results and row.get("annotation_id") in (None, ""):
        return None
    return {"result": results, **{key: row.get(key) for key in _TIMES}}
