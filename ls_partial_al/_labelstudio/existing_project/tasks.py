"""One task of the user's own project, as sentences and complete answers."""

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from ls_partial_al._data.document import uid_of
from ls_partial_al._data.request import Answer
from ls_partial_al._data.sentence import Sentence
from ls_partial_al._errors import UserError
from ls_partial_al._formats.label_studio import Task, read_task
from ls_partial_al._formats.label_studio.layout import KEPT_KEY
from ls_partial_al._formats.label_studio.tasks import is_copied_prediction
from ls_partial_al._labelstudio.client import Studio
from ls_partial_al._labelstudio.existing_project.config import ExistingConfig
from ls_partial_al._labelstudio.references import is_reference, referenced_text
from ls_partial_al._labelstudio.watcher import blank_answer


class AnnotatedDocument(NamedTuple):
    """A task's sentences, and its annotations as answers."""

    sentences: list[Sentence]
    # Without skips. Each has an answer for every sentence.
    annotations: list[list[Answer]]
    # Why an annotation is not among them.
    problem: str | None


def text_of(task: Mapping[str, Any], config: ExistingConfig, studio: Studio) -> str:
    """The task's text, fetched if the task holds only its address."""
    value = config.value_in(task["data"])
    if value is None:
        raise UserError(f"it has no text in its field `{config.field}`.", "Fill in the field.")
    if config.by_reference:
        return referenced_text(studio, value)
    if is_reference(value):
        raise UserError(
            "its text is only the address of a file.",
            'Put the text itself there, or give the interface\'s <Text> valueType="url".',
        )
    return value


def read_document(
    task: Mapping[str, Any], text: str, config: ExistingConfig, name: str, language: str = ""
) -> AnnotatedDocument:
    """Splits a task into sentences and answers, whose origins begin with `name`."""
    data = config.beside_text(task["data"]) | {config.field: text}

    def read(annotations: Sequence[Mapping[str, Any]]) -> Task:
        record = {"id": task["id"], "data": data, "annotations": annotations}
        return read_task(record, f"task {task['id']}", config.field)

    given = [_labels_only(annotation, config) for annotation in task["annotations"] or ()]
    problem = None
    if any(map(is_copied_prediction, given)):
        problem = (
            "a prediction was turned into an annotation in bulk. It counts once it is updated."
        )
    try:
        whole = read(given)
    except UserError:
        read([])
        for annotation in list(given):
            try:
                read([annotation])
            except UserError as error:
                given.remove(annotation)
                problem = f"annotation {annotation['id']} is left out: {error.cause} Mend it there."
        whole = read(given)
    sentences, *versions = whole.split(language)
    # So that an export fits the project's interface.
    tags = {"from_name": next(iter(config.controls.values()), ""), "to_name": config.text_tag}
    sentences = [replace(each, extra={**each.extra, KEPT_KEY: tags}) for each in sentences]
    annotations = [
        list(_answers(annotation.raw, version, config, name))
        for annotation, version in zip(whole.annotations, versions, strict=True)
    ]
    return AnnotatedDocument(sentences, annotations, problem)


def _labels_only(annotation: Mapping[str, Any], config: ExistingConfig) -> dict[str, Any]:
    """The annotation without choices, relations and what is about other fields."""
    result = annotation["result"] or []
    if isinstance(result, list):
        result = [
            item
            for item in result
            if not isinstance(item, dict)
            or (item.get("type"), item.get("to_name", config.text_tag))
            == ("labels", config.text_tag)
        ]
    return {**annotation, "result": result}


def _answers(
    annotation: Mapping[str, Any], sentences: Sequence[Sentence], config: ExistingConfig, name: str
) -> Iterator[Answer]:
    blank = blank_answer(f"{name}{annotation['id']}", annotation)
    for number, sentence in enumerate(sentences):
        spans = [(span.start, span.end, span.label) for span in sentence.spans or ()]
        offered = dict.fromkeys([*config.controls, *(label for _, _, label in spans)])
        yield replace(
            blank,
            origin=f"{blank.origin}/{number}",
            sentence=replace(
                sentence, id=None, uid=uid_of(sentence), extra={}, labels_seen=tuple(offered)
            ),
            seconds=None if number else blank.seconds,
            # While this is the same the answer stands, with the labels that were on offer then.
            raw=json.dumps([sentence.text, sorted(spans), sorted(sentence.unknown_tokens)]),
        )
