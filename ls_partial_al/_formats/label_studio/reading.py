"""Reads a Label Studio export: the full JSON, or the reduced JSON-MIN and CSV."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from itertools import groupby
from typing import Any

from ls_partial_al._data.json_field import Field, without
from ls_partial_al._data.sentence import Sentence
from ls_partial_al._errors import UserError, log
from ls_partial_al._formats.documents import split_alike
from ls_partial_al._formats.fields import text_fields
from ls_partial_al._formats.io.files import TextFile
from ls_partial_al._formats.json_records import records
from ls_partial_al._formats.jsonl import with_warnings
from ls_partial_al._formats.label_studio.layout import DEFAULT_TAGS, KEPT_KEY, kept_names
from ls_partial_al._formats.label_studio.targets import Targets, check_is_no_dialogue
from ls_partial_al._formats.label_studio.tasks import (
    Annotation,
    is_region,
    is_relation,
    is_skip,
    own_meta,
    read_task,
    text_names,
)
from ls_partial_al._formats.other_annotations import authors_of, with_authors, with_rivals
from ls_partial_al._formats.reading import Reading

_REFERENCE = re.compile(r"(?:[a-z][a-z0-9-]*://|/data/|/storage-data/)\S+")
# What `_studio` puts in the data of a campaign's tasks.
_REQUEST_KEY = "pal_key"
_ABOUT_THE_ANNOTATION = ("annotator", "annotation_id", "lead_time", "agreement")
_TIMES = ("created_at", "updated_at")


@dataclass
class _Survey:
    """What the project asked for, which an export shows only by what was answered."""

    text_field: str | None = None
    text_tag: str = DEFAULT_TAGS["to_name"]
    # By a text's tag, and then by label: the name of the control.
    controls: dict[str, dict[str, str]] = field(default_factory=dict)
    has_regions: bool = False
    has_relations: bool = False
    is_reduced: bool = False
    is_ours: bool = False
    has_own_text: bool = False
    targets: Targets = field(default_factory=Targets)
    # Added to the ids of this text, if each task has several.
    id_suffix: str = ""

    def add(self, task: Field, wanted: str | None) -> None:
        """Takes note of one task. `wanted` is the text's field, if the user named one."""
        if _REQUEST_KEY in task["data"].mapping():
            raise UserError(
                "this task is a campaign's question, so its regions are no complete annotation.",
                "Get the answers with `ls-partial-al export` on that campaign.",
                place=task.place,
            )
        check_is_no_dialogue(task)
        self.targets.add(task)
        self.is_reduced |= "reduced" in task.value
        self.is_ours |= bool(own_meta(task))
        annotations = task.items_under("annotations", "completions")
        results = [r.value for a in annotations if not is_skip(a) for r in a.items_under("result")]
        self.has_relations |= any(map(is_relation, results))
        names = text_names(task, wanted)
        texts = (task["data"].value[name].strip() for name in names)
        self.has_own_text |= len(names) != 1 or not all(map(_REFERENCE.fullmatch, texts))
        if not self.has_regions and (region := next(filter(is_region, results), None)):
            self.has_regions = True
            self.text_field = names[0] if len(names) == 1 else None
            self.text_tag = _tag(region, "to_name")
        for region in filter(is_region, results):
            own = self.controls.setdefault(_tag(region, "to_name"), {})
            labels = region["value"].get("labels")
            for label in labels if labels and isinstance(labels, list) else [""]:
                own.setdefault(str(label), _tag(region, "from_name"))

    def kept_of(self, task: Field) -> dict[str, Any]:
        """What a writer needs to give the task back to its project."""
        names = kept_names(self.text_tag, self.controls.get(self.text_tag, {}))
        id = task.value.get("id")
        return ({} if names == DEFAULT_TAGS else names) | ({"task": id} if type(id) is int else {})

    def of_each_text(self, wanted: str | None) -> list["_Survey"]:
        """A survey for each text that is to be read, if regions mark several. Else none."""
        regions = self.targets.first_regions()
        if len(regions) < 2:
            return []
        if wanted is not None:
            names = text_fields(regions, wanted)
            return [
                replace(self, text_field=n, text_tag=_tag(regions[n], "to_name")) for n in names
            ]
        return [
            replace(self, text_field=name, text_tag=_tag(region, "to_name"), id_suffix=f"-{name}")
            for name, region in regions.items()
        ]


def _tag(region: dict[str, Any], key: str) -> str:
    return str(region.get(key) or DEFAULT_TAGS[key])


def read(file: TextFile, reading: Reading) -> Iterator[Sentence]:
    """Reads a JSON or JSON-MIN export."""
    sentences = read_rows(lambda: records(file), file, reading)
    return with_warnings(sentences, only_lists_are_labels=True)


def read_rows(
    rows: Callable[[], Iterable[Field]], file: TextFile, reading: Reading
) -> Iterator[Sentence]:
    """Reads tasks, or the rows of a reduced export, going through them twice."""
    survey, task = _Survey(), None
    for task in as_tasks(rows()):
        survey.add(task, reading.text_field)
    if task and not (survey.has_own_text or survey.is_ours):
        raise UserError(
            "the tasks hold addresses of texts, not the texts.",
            "Put each text in its task, or take the project with `connect --project`.",
            place=file.name,
        )
    if survey.is_reduced and survey.has_regions:
        log.warning(
            "%s: this is a reduced export (JSON-MIN or CSV), which lacks relations and skipped "
            "tasks. All links are read as unknown. The full JSON export has them.",
            file.name,
        )
    texts = survey.of_each_text(reading.text_field)
    if len(texts) == 1:
        log.warning("%s: the regions of the tasks' other texts are left out.", file.name)
    for number, task in enumerate(as_tasks(rows()), 1):
        name = f"{reading.document_name(file.path)}-{number}"
        if not texts:
            yield from _sentences(task, name, survey, reading)
        for text in texts:
            own = survey.targets.only(str(text.text_field), task)
            yield from _sentences(own, name + text.id_suffix, text, reading)


def _sentences(record: Field, name: str, survey: _Survey, reading: Reading) -> Iterator[Sentence]:
    remarks, place = reading.remarks, record.place
    text_field = reading.text_field or survey.text_field
    missing = None if survey.id_suffix else ""
    if (
        text_field
        and survey.has_regions
        and record["data"].mapping().get(text_field, missing) is None
    ):
        remarks.leave_out("tasks with no text", place)
        return
    task = read_task(
        record.value, place, text_field, has_relations=survey.has_relations, remarks=remarks
    )
    if not (task.document.tokens or task.is_sentence):
        remarks.leave_out("tasks with no text", place)
        return
    versions = [_signed(annotation) for annotation in task.annotations]
    if versions and not (survey.has_regions or survey.is_ours):
        remarks.add("annotated tasks read as unlabelled, as the file has no span at all", place)
        versions = []
    elif task.skips and not versions:
        remarks.add("skipped tasks, read as unlabelled", place)
    elif not versions and record.mapping().get("predictions"):
        remarks.add("tasks with only predictions, read as unlabelled", place)
    versions = _distinct(versions) or [task.document]
    if len(versions) > 1:
        remarks.add("tasks whose annotations differ; a ground truth counts, or the latest", place)
    if kept := survey.kept_of(record):
        versions = [replace(each, extra={**each.extra, KEPT_KEY: kept}) for each in versions]
    if survey.id_suffix and (id := task.document.id) is not None:
        versions = [replace(version, id=f"{id}{survey.id_suffix}") for version in versions]
    if not reading.splits(by_default=not task.is_sentence):
        yield with_rivals(versions)
    else:
        split = split_alike(versions, name, language=reading.language)
        yield from map(with_rivals, zip(*split, strict=True))


def _signed(annotation: Annotation) -> Sentence:
    author = annotation.raw.get("completed_by")
    return with_authors(annotation.document, [author] if author else [])


def _distinct(versions: list[Sentence]) -> list[Sentence]:
    """The versions that differ. Of those that say the same, the last is kept, for all authors."""

    def content(version: Sentence) -> object:
        spans = {span.id: (span.extent, span.label) for span in version.spans or ()}
        links = {(spans[k.from_id], spans[k.to_id], k.label) for k in version.links or ()}
        return frozenset(spans.values()), frozenset(links), version.unknown_tokens

    distinct: dict[object, Sentence] = {}
    for version in versions:
        earlier = distinct.pop(said := content(version), version)
        distinct[said] = with_authors(version, (authors_of(earlier) | authors_of(version)).values())
    return list(distinct.values())


def is_task(record: object) -> bool:
    """Whether the record is a task with its `data`, and no row of a reduced export."""
    return (
        isinstance(record, dict) and isinstance(record.get("data"), dict) and "text" not in record
    )


def is_stored_annotation(record: object) -> bool:
    """Whether the record is an annotation with its task inside, as a target storage keeps it."""
    return isinstance(record, dict) and "result" in record and is_task(record.get("task"))


def are_regions(value: object) -> bool:
    """Whether the value is a list of labelled regions, as a reduced export gives them."""
    return (
        isinstance(value, list)
        and bool(value)
        and all(isinstance(item, dict) and {"start", "end"} <= item.keys() for item in value)
        and any(key.endswith(("labels", "taxonomy")) for item in value for key in item)
    )


def as_tasks(records: Iterable[Field]) -> Iterator[Field]:
    """The records as tasks. A reduced export has a row for each annotation of a task."""
    for _, group in groupby(enumerate(records), _task_of):
        first, *others = (record for _, record in group)
        if is_task(first.mapping()):
            yield first
            continue
        rows = [first.value, *(other.value for other in others)]
        if is_stored_annotation(first.value):
            stored = [without(row, ["task"]) for row in rows]
            yield Field(first.value["task"] | {"annotations": stored}, first.place)
            continue
        annotations = [annotation for row in rows if (annotation := _annotation(row))]
        about = (*_ABOUT_THE_ANNOTATION, *_TIMES) if "annotation_id" in first.value else ()
        data = {k: v for k, v in without(first.value, about).items() if not are_regions(v)}
        # The newest comes first there.
        task = {"data": data, "annotations": annotations[::-1], "reduced": True}
        yield Field(task | {"id": _as_id(data.get("id")) if about else None}, first.place)


def _task_of(numbered: tuple[int, Field]) -> object:
    number, record = numbered
    row = record.mapping()
    if is_stored_annotation(row):
        return {"task": row["task"].get("id", number)}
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
    author = _as_id(row.get("annotator")) if "annotation_id" in row else None
    return {"result": results, "completed_by": author, **{key: row.get(key) for key in _TIMES}}


def _as_id(cell: object) -> object:
    """A number that a CSV file gives as text is a number again."""
    return int(cell) if isinstance(cell, str) and re.fullmatch(r"[0-9]{1,18}", cell) else cell
