"""The table of tasks, and checks of sentences against a task.

Only the tasks' heads import torch, so the web process can use the rest.
"""

from collections.abc import Callable, Iterable

from ls_partial_al._config.schema import check_task_name
from ls_partial_al._config.settings import LinkRule, Schema
from ls_partial_al._data.sentence import Sentence, inner_spans
from ls_partial_al._errors import UserError, log
from ls_partial_al._tasks.base import Task
from ls_partial_al._tasks.links.task import LinkTask
from ls_partial_al._tasks.spans.task import SpanTask
from ls_partial_al._tasks.trees.task import TreeTask

TASKS: dict[str, Callable[[Schema], Task]] = {
    "ner": SpanTask,
    "parse": TreeTask,
    "relations": LinkTask,
    "events": LinkTask,
}
# So many inner mentions, and this share of all, are a corpus's design and not its slips.
_MANY, _SHARE = 10, 0.05


def make_task(schema: Schema) -> Task:
    """The task that a schema names."""
    check_task_name(schema.task)
    return TASKS[schema.task](schema)


def schema_of(
    task_name: str,
    sentences: Iterable[Sentence],
    rules: tuple[LinkRule, ...] = (),
    nested: bool = False,
) -> Schema:
    """A schema with the labels that a corpus uses, the commonest first."""
    task = make_task(Schema(task_name, (), link_rules=rules, nested=nested))
    counts = task.label_counts(sentences)
    return task.schema_with(sorted(counts, key=lambda label: (-counts[label], label)))


def check_labels(task: Task, sentences: Iterable[Sentence], remedy: str) -> None:
    """Refuses a sentence with a label that is not in the task's schema."""
    known = task.schema.all_labels
    for sentence in sentences:
        for label in task.label_counts([sentence]):
            if label not in known:
                cause = f"the label '{label}' is not one of {', '.join(known)}."
                raise UserError(cause, remedy, place=sentence.place)


def suggest_nested(schema: Schema, sentences: Iterable[Sentence], remedy: str) -> None:
    """Warns if many of the mentions lie inside others, and the schema is flat."""
    if schema.nested or schema.task == "parse":
        return
    each = [sentence.spans for sentence in sentences if sentence.spans]
    inner, mentions = sum(len(inner_spans(spans)) for spans in each), sum(map(len, each))
    if inner >= max(_MANY, _SHARE * mentions):
        log.warning(
            "%d of the %d mentions lie inside another, where a flat model never finds them. %s",
            *(inner, mentions, remedy),
        )


def check_lengths(task: Task, sentences: Iterable[Sentence]) -> None:
    """Refuses a sentence that is longer than the task can take."""
    for sentence in sentences:
        if task.max_words and len(sentence.tokens) > task.max_words:
            raise UserError(
                f"this sentence has {len(sentence.tokens)} words; `{task.schema.task}` takes "
                f"{task.max_words} at most.",
                "Split it into sentences, or remove it.",
                place=sentence.place,
            )
