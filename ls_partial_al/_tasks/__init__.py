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


def check_schema(schema: Schema) -> None:
    """Refuse labels that a tag or a screen could not tell from its own marks."""
    make_task(schema)
    if not schema.labels:
        raise UserError("there are no labels.", "Name at least one, as in PER,ORG,LOC.")
    for n, label in enumerate(schema.labels):
        if label in schema.labels[:n]:
            raise UserError(f"the label '{label}' is named twice.", "Name it once.")
        if not label or label != label.strip() or not label.isprintable():
            raise UserError(f"the label {label!r} is blank or has stray characters.", "Retype it.")
        if label in ("O", "_", "unsure") or label[0] in "?~$":
            raise UserError(
                f"the label '{label}' is reserved.",
                "Rename it: O, _, unsure and names that begin with ?, ~ or $ are taken.",
            )
