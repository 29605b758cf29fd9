"""One task of the user's own project, as sentences and complete answers."""

import json
from collections import Counter
from collections.abc import Container, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple, TypeVar

from ls_partial_al._campaign.triggers import with_triggers
from ls_partial_al._config.settings import LINK
from ls_partial_al._data.document import uid_of
from ls_partial_al._data.request import Answer
from ls_partial_al._data.sentence import Sentence
from ls_partial_al._errors import UserError
from ls_partial_al._formats.documents import split_alike
from ls_partial_al._formats.graphs import UNTYPED
from ls_partial_al._formats.label_studio import Task, read_task
from ls_partial_al._formats.label_studio.layout import KEPT_KEY, kept_names
from ls_partial_al._formats.label_studio.tasks import is_copied_prediction, is_relation
from ls_partial_al._formats.other_annotations import with_authors
from ls_partial_al._labelstudio.client import Studio
from ls_partial_al._labelstudio.existing_project.arrow_counts import count_arrows
from ls_partial_al._labelstudio.existing_project.config import ExistingConfig
from ls_partial_al._labelstudio.references import is_reference, referenced_text
from ls_partial_al._labelstudio.watcher import blank_answer
from ls_partial_al._tasks import make_task
from ls_partial_al._tasks.base import full_label
from ls_partial_al._tasks.links.graph import edges_of, with_edges

_Item = TypeVar("_Item")


class AnnotatedDocument(NamedTuple):
    """A task's sentences, and its annotations as answers."""

    sentences: list[Sentence]
    # Without skips. Each has an answer for every sentence.
    annotations: list[list[Answer]]
    # The same with their authors, and with the labels that are not learnt. The latest is last.
    versions: list[list[Sentence]]
    arrows: Counter[str]
    # Why an annotation is not among them.
    problem: str | None

    def without(self, numbers: Container[int]) -> "AnnotatedDocument":
        """The document without the sentences of these numbers."""

        def others(items: Sequence[_Item]) -> list[_Item]:
            return [item for number, item in enumerate(items) if number not in numbers]

        return self._replace(
            sentences=others(self.sentences),
            annotations=[others(answers) for answers in self.annotations],
            versions=[others(version) for version in self.versions],
        )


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
        return read_task(
            record, f"task {task['id']}", config.field, has_relations=config.asks_for_links
        )

    given = [_in_our_names(annotation, config) for annotation in task["annotations"] or ()]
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
    drawn = [with_triggers(each.document, config.schema) for each in whole.annotations]
    sentences, *split = split_alike([whole.document, *drawn], language=language)
    # So that an export fits the project.
    kept = kept_names(config.text_tag, config.controls) | {"task": task["id"]}
    sentences = [replace(each, extra={**each.extra, KEPT_KEY: kept}) for each in sentences]
    annotations, versions, arrows = [], [], Counter[str]()
    for (raw, document), own in zip(whole.annotations, split, strict=True):
        blank = blank_answer(f"{name}{raw['id']}", raw)
        annotations.append(list(_answers(blank, own, config)))
        versions.append((blank.given_at, [with_authors(s, [raw.get("completed_by")]) for s in own]))
        arrows += count_arrows(raw["result"], document, own, config.schema)
    in_time = [own for _, own in sorted(versions, key=lambda version: version[0])]
    return AnnotatedDocument(sentences, annotations, in_time, arrows, problem)


def _in_our_names(annotation: Mapping[str, Any], config: ExistingConfig) -> dict[str, Any]:
    """The annotation without choices and what is about other fields, with the campaign's labels."""

    def own(results: list[Any]) -> Iterator[Any]:
        for item in results:
            if not isinstance(item, dict) or is_relation(item):
                yield item
            elif item.get("type") == "labels" and item.get("to_name", text_tag) == text_tag:
                match item:
                    case {"value": {"labels": list(values), **rest}}:
                        labels = [config.span_label(x, item.get("from_name")) for x in values]
                        yield item | {"value": {**rest, "labels": labels}}
                    case _:
                        yield item

    result, text_tag = annotation["result"] or [], config.text_tag
    return {**annotation, "result": list(own(result)) if isinstance(result, list) else result}


def _answers(
    blank: Answer, sentences: Sequence[Sentence], config: ExistingConfig
) -> Iterator[Answer]:
    task = make_task(config.schema)
    has_symmetric = any(rule.symmetric for rule in config.schema.link_rules)
    for number, sentence in enumerate(sentences):
        said = task.answers_only(sentence)
        if has_symmetric and LINK + UNTYPED not in config.labels:
            said = _open_against_unlabelled_arrows(said)
        offered = dict.fromkeys([*config.labels, *task.label_counts([said])])
        yield replace(
            blank,
            origin=f"{blank.origin}/{number}",
            sentence=replace(
                said, id=None, uid=uid_of(sentence), extra={}, labels_seen=tuple(offered)
            ),
            seconds=None if number else blank.seconds,
            raw=_content(said),
        )


def _open_against_unlabelled_arrows(said: Sentence) -> Sentence:
    """Leaves such an arrow's pair unknown in reverse too: it may stand for a symmetric link."""
    edges = edges_of(said)
    backwards = {edge.pair[::-1] for edge in edges if edge.link and edge.link.label == UNTYPED}
    known = [edge for edge in edges if edge.link or edge.pair not in backwards]
    return with_edges(said, known) if len(known) < len(edges) else said


def _content(said: Sentence) -> str:
    """While this is the same the answer stands, with the labels that were on offer then."""
    spans = sorted((*span.extent, full_label(span)) for span in said.spans or ())
    links = sorted(
        (e.source.extent, e.target.extent, e.link.label) for e in edges_of(said) if e.link
    )
    return json.dumps([said.text, spans, sorted(said.unknown_tokens), *links])
