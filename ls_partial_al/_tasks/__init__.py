"""The tasks. Only their heads import torch, so the web process can use the rest."""

from collections.abc import Callable, Iterable

from ls_partial_al._errors import UserError
from ls_partial_al._records.sentence import Sentence
from ls_partial_al._settings import Schema
from ls_partial_al._tasks.base import Task
from ls_partial_al._tasks.spans.task import SpanTask

TASKS: dict[str, Callable[[Schema], Task]] = {"ner": SpanTask}


def make_task(schema: Schema) -> Task:
    if schema.task not in TASKS:
        raise UserError(
            f"this release has no task '{schema.task}'.", f"Use one of: {', '.join(TASKS)}."
        )
    return TASKS[schema.task](schema)


def schema_of(task_name: str, sentences: Iterable[Sentence]) -> Schema:
    """The labels that a corpus uses, the commonest first."""
    counts = make_task(Schema(task_name, ())).label_counts(sentences)
    return Schema(task_name, tuple(sorted(counts, key=lambda label: (-counts[label], label))))


def check_labels(task: Task, sentences: Iterable[Sentence], remedy: str) -> None:
    for sentence in sentences:
        for label in task.label_counts([sentence]):
            if label not in task.schema.labels:
                raise UserError(
                    f"the label '{label}' is not one of {', '.join(task.schema.labels)}.",
                    remedy,
                    place=sentence.place,
                )
