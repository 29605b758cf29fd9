"""Checks that a schema's task, labels and link rules make sense together."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import get_args

from ls_partial_al._config.checks import SettingError
from ls_partial_al._config.settings import LINK, TRIGGER, LinkRule, Schema, TaskName


def check_schema(schema: Schema) -> None:
    """Makes all the checks, and refuses labels that would clash with our own tags and marks."""
    check_layers(schema)
    check_rules(schema)
    for key in ("labels", "trigger_labels", "link_labels"):
        _check_names(key, getattr(schema, key))
    if schema.link_labels and any(label.startswith((TRIGGER, LINK)) for label in schema.labels):
        cause = f"a label begins with {TRIGGER} or {LINK}, which are taken."
        raise SettingError("labels", cause, "Rename it.")


def with_root(schema: Schema) -> Schema:
    """Adds the relation `root` to a tree's labels: every tree needs it, and people forget it."""
    if schema.task != "parse" or not schema.labels or "root" in map(str.lower, schema.labels):
        return schema
    return replace(schema, labels=(*schema.labels, "root"))


def check_task_name(task: str) -> None:
    """Refuses a task that does not exist."""
    if task not in get_args(TaskName):
        remedy = f"Use one of: {', '.join(get_args(TaskName))}."
        raise SettingError("task", f"this release has no task '{task}'.", remedy)


def check_nesting(schema: Schema) -> None:
    """Refuses a `nested` that is no boolean, or is set for a task without mentions."""
    if not isinstance(schema.nested, bool):
        raise SettingError("nested", f"nested is {schema.nested!r}.", "Give true or false.")
    if schema.nested and schema.task == "parse":
        remedy = "Leave out --nested, or nested in campaign.toml; or check the task."
        raise SettingError("nested", "the task parse has no mentions that could nest.", remedy)


def check_layers(schema: Schema) -> None:
    """Checks that the schema has the kinds of label that its task needs, and no others."""
    check_task_name(schema.task)
    check_nesting(schema)
    if not schema.labels:
        raise SettingError(
            "labels", "there are no labels.", "Name at least one, as in PER,ORG,LOC."
        )
    for kind, labels, tasks in (
        ("trigger", schema.trigger_labels, ["events"]),
        ("link", schema.link_labels, ["relations", "events"]),
    ):
        setting = f"--{kind}-labels, or {kind}_labels in campaign.toml"
        if labels and schema.task not in tasks:
            cause = f"the task {schema.task} takes no {kind} labels."
            raise SettingError(f"{kind}_labels", cause, f"Leave out {setting}.")
        if not labels and schema.task in tasks:
            cause = f"the task {schema.task} needs {kind} labels."
            raise SettingError("task", cause, f"Name them with {setting}; or check the task.")


def check_rules(schema: Schema) -> None:
    """Checks that each link rule names only the schema's labels, and is consistent."""
    for rule in schema.link_rules:
        _check_rule(rule, schema)


def _check_names(key: str, labels: Sequence[str]) -> None:
    error = partial(SettingError, key)
    for n, label in enumerate(labels):
        if label in labels[:n]:
            raise error(f"the label '{label}' is named twice.", "Name it once.")
        if not label or label != label.strip() or not label.isprintable():
            raise error(f"the label {label!r} is blank or has stray characters.", "Retype it.")
        if label in ("O", "_", "unsure") or label[0] in "?~$":
            remedy = "Rename it: O, _, unsure and names that begin with ?, ~ or $ are taken."
            raise error(f"the label '{label}' is reserved.", remedy)


def _check_rule(rule: LinkRule, schema: Schema) -> None:
    error = partial(SettingError, f"links.{rule.label}")
    if rule.label not in schema.link_labels:
        raise error(
            f"there is a rule for '{rule.label}', but no such link label.",
            f"Remove the rule, or name one of: {', '.join(schema.link_labels) or '(none)'}.",
        )
    for names, known in (
        (rule.sources, schema.trigger_labels or schema.labels),
        (rule.targets, schema.labels),
    ):
        if unknown := [name for name in names if name not in known]:
            cause = f"the rule for the link '{rule.label}' cannot name '{unknown[0]}'."
            raise error(cause, f"Use one of: {', '.join(known)}.")
    if rule.symmetric and schema.trigger_labels:
        raise error(f"the role '{rule.label}' cannot be symmetric.", "Remove `symmetric`.")
    if rule.symmetric and rule.unique:
        cause = f"the rule for '{rule.label}' is symmetric, and so has no source to be unique for."
        raise error(cause, "Remove `unique` or `symmetric`.")
