"""A campaign keeps the task that it was made for. Another would find no answers in its ledger."""

from collections.abc import Collection
from pathlib import Path

from ls_partial_al._config.settings import LINK, TRIGGER, Schema
from ls_partial_al._config.toml_file import TomlFile
from ls_partial_al._data.sentence import Sentence
from ls_partial_al._ledger import Ledger

TASK_NOTE = "task"
# Those of the releases whose ledgers do not name their task.
_EARLY_TASKS = ("ner", "parse", "relations", "events")


def check_task(ledger: Ledger, settings_file: Path, schema: Schema) -> None:
    stored = ledger.notes.get(TASK_NOTE)
    fitting = [stored] if stored else _fitting_tasks(ledger, schema)
    if fitting and schema.task not in fitting:
        TomlFile(settings_file).refuse(
            "task",
            f"this campaign was made for the task {fitting[0]}, and cannot become {schema.task}.",
            f'Write task = "{fitting[0]}" again, with its labels. For {schema.task}, `init` '
            "another campaign, and `import` this one's export.",
        )


def _fitting_tasks(ledger: Ledger, schema: Schema) -> list[str]:
    """The tasks that the ledger's work can be of.

    Its first or its latest work will do, since those releases let a campaign go on with another.
    """
    by_answers = {task for each in ledger.answers.at_both_ends() for task in _answered_for(each)}
    by_requests = {
        task
        for request in ledger.requests.at_both_ends()
        for task in _offered_for(set(request.labels) - set(schema.labels))
    }
    evidence = [tasks for tasks in (by_answers, by_requests) if tasks]
    return [task for task in _EARLY_TASKS if all(task in tasks for tasks in evidence)]


def _answered_for(answer: Sentence) -> Collection[str]:
    if answer.heads or answer.deprels:
        return ["parse"]
    if answer.links or answer.no_links:
        return ["relations", "events"]
    return [] if answer.spans is None else ["ner", "relations", "events"]


def _offered_for(labels: Collection[str]) -> Collection[str]:
    if any(label.startswith(TRIGGER) for label in labels):
        return ["events"]
    return ["relations"] if any(label.startswith(LINK) for label in labels) else ["ner", "parse"]
