"""The schema of a new campaign, from the labeling interface of the user's own project."""

import re
from collections.abc import Sequence

from ls_partial_al._config.settings import TRIGGER, Schema
from ls_partial_al._errors import UserError
from ls_partial_al._formats.graphs import UNTYPED
from ls_partial_al._labelstudio.client import Project
from ls_partial_al._labelstudio.existing_project.config import ExistingConfig, read_config
from ls_partial_al._tasks import make_task

# The name of a `<Labels>` that holds the types of event.
_TRIGGER_CONTROL = re.compile(r"(event|trigger)s?([_-]?(trigger|type|label)s?)?", re.IGNORECASE)


def schema_of_project(project: Project, task: str | None, triggers: Sequence[str]) -> Schema:
    """Takes the project's labels. Without a task, `triggers` or else its relations choose one."""
    config = _read(project, Schema("relations", ()))
    task = task or ("events" if triggers else "relations" if config.asks_for_links else "ner")
    if task == "parse":
        remedy = "Use --task ner, relations or events, or make the campaign with `init`."
        raise UserError("a project's labels cannot start a campaign of trees.", remedy)
    if triggers and task != "events":
        cause = f"--trigger-labels names types of event, and the task is {task}."
        raise UserError(cause, "Leave it out, or use --task events.")
    kinds = _with_triggers(config, triggers) if task == "events" else Schema(task, ())
    config = _read(project, kinds)
    if task != "ner" and not config.asks_for_links:
        raise UserError(
            f"project {project.id} has no <Relations>, from which the task {task} takes its links.",
            f"Add them there, or use --task ner. For arrows without a label, `init` the campaign "
            f"with --link-labels {UNTYPED}.",
        )
    schema = make_task(kinds).schema_with(config.learnable_labels)
    _read(project, schema).check_labels()
    return schema


def _with_triggers(config: ExistingConfig, given: Sequence[str]) -> Schema:
    """Sorts the labels into entities and triggers: as given, or else by their control's name."""
    offers = [offer for offer in config.offers if offer.control is not None]
    values = [*dict.fromkeys(offer.value for offer in offers)]
    remedy = f"Name the types of event with --trigger-labels, from: {', '.join(values)}."
    if unknown := [label for label in given if label not in values]:
        raise UserError(f"the project has no label '{unknown[0]}'.", remedy)
    named = [
        offer
        for offer in offers
        if offer.value.startswith(TRIGGER) or _TRIGGER_CONTROL.fullmatch(offer.control or "")
    ]
    triggers = [offer for offer in offers if offer.value in given] or named
    if not 0 < len(triggers) < len(offers):
        raise UserError("it is not clear which labels are events, and which entities.", remedy)
    entities = tuple(offer.value for offer in offers if offer not in triggers)
    return Schema("events", entities, tuple(offer.value for offer in triggers))


def _read(project: Project, schema: Schema) -> ExistingConfig:
    if config := read_config(project.label_config, schema):
        return config
    raise UserError(
        f"project {project.id} has no ordinary labeling interface, with <Labels> on a <Text>, "
        "to take the labels from.",
        "Make the campaign with `init` first.",
    )
