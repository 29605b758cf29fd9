"""The tasks. Only their heads import torch, so the web process can use the rest."""

from collections.abc import Callable, Iterable, Sequence

from ls_partial_al._config.settings import LINK, TRIGGER, LinkRule, Schema
from ls_partial_al._data.sentence import Sentence
from ls_partial_al._errors import UserError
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


def make_task(schema: Schema) -> Task:
    if schema.task not in TASKS:
        raise UserError(
            f"this release has no task '{schema.task}'.", f"Use one of: {', '.join(TASKS)}."
        )
    return TASKS[schema.task](schema)


def schema_of(
    task_name: str, sentences: Iterable[Sentence], rules: tuple[LinkRule, ...] = ()
) -> Schema:
    """The labels that a corpus uses, the commonest first."""
    task = make_task(Schema(task_name, (), link_rules=rules))
    counts = task.label_counts(sentences)
    return task.schema_with(sorted(counts, key=lambda label: (-counts[label], label)))


def check_labels(task: Task, sentences: Iterable[Sentence], remedy: str) -> None:
    known = task.schema.all_labels
    for sentence in sentences:
        for label in task.label_counts([sentence]):
            if label not in known:
                cause = f"the label '{label}' is not one of {', '.join(known)}."
                raise UserError(cause, remedy, place=sentence.place)


def check_lengths(task: Task, sentences: Iterable[Sentence]) -> None:
    for sentence in sentences:
        if task.max_words and len(sentence.tokens) > task.max_words:
            raise UserError(
                f"this sentence has {len(sentence.tokens)} words; `{task.schema.task}` takes "
                f"{task.max_words} at most.",
                "Split it into sentences, or remove it.",
                place=sentence.place,
            )


def check_schema(schema: Schema) -> None:
    """Refuse labels that a tag or a screen could not tell from its own marks."""
    check_layers(schema)
    check_rules(schema)
    for labels in (schema.labels, schema.trigger_labels, schema.link_labels):
        _check_names(labels)
    if schema.link_labels and any(label.startswith((TRIGGER, LINK)) for label in schema.labels):
        raise UserError(f"a label begins with {TRIGGER} or {LINK}, which are taken.", "Rename it.")


def check_layers(schema: Schema) -> None:
    """The task has the kinds of label that it needs, and no others."""
    make_task(schema)
    if not schema.labels:
        raise UserError("there are no labels.", "Name at least one, as in PER,ORG,LOC.")
    for kind, labels, tasks in (
        ("trigger", schema.trigger_labels, ["events"]),
        ("link", schema.link_labels, ["relations", "events"]),
    ):
        if bool(labels) != (schema.task in tasks):
            setting = f"--{kind}-labels, or {kind}_labels in campaign.toml"
            raise UserError(
                f"the task {schema.task} {'takes no' if labels else 'needs'} {kind} labels.",
                f"Leave out {setting}."
                if labels
                else f"Name them with {setting}; or check the task.",
            )


def check_rules(schema: Schema) -> None:
    for rule in schema.link_rules:
        _check_rule(rule, schema)


def _check_names(labels: Sequence[str]) -> None:
    for n, label in enumerate(labels):
        if label in labels[:n]:
            raise UserError(f"the label '{label}' is named twice.", "Name it once.")
        if not label or label != label.strip() or not label.isprintable():
            raise UserError(f"the label {label!r} is blank or has stray characters.", "Retype it.")
        if label in ("O", "_", "unsure") or label[0] in "?~$":
            raise UserError(
                f"the label '{label}' is reserved.",
                "Rename it: O, _, unsure and names that begin with ?, ~ or $ are taken.",
            )


def _check_rule(rule: LinkRule, schema: Schema) -> None:
    if rule.label not in schema.link_labels:
        raise UserError(
            f"there is a rule for '{rule.label}', but no such link label.",
            f"Remove the rule, or name one of: {', '.join(schema.link_labels) or '(none)'}.",
        )
    for names, known in (
        (rule.sources, schema.trigger_labels or schema.labels),
        (rule.targets, schema.labels),
    ):
        if unknown := [name for name in names if name not in known]:
            raise UserError(
                f"the rule for the link '{rule.label}' cannot name '{unknown[0]}'.",
                f"Use one of: {', '.join(known)}.",
            )
    if rule.symmetric and schema.trigger_labels:
        raise UserError(f"the role '{rule.label}' cannot be symmetric.", "Remove `symmetric`.")
    if rule.symmetric and rule.unique:
        cause = f"the rule for '{rule.label}' is symmetric, and so has no source to be unique for."
        raise UserError(cause, "Remove `unique` or `symmetric`.")
