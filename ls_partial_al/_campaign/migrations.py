"""The part of an upgrade that needs the campaign's settings. `_ledger.migrations` comes first."""

import json
from collections.abc import Collection
from contextlib import suppress
from dataclasses import replace

from ls_partial_al._campaign.campaign import TASK_NOTE, Campaign
from ls_partial_al._campaign.export import corpus_identity
from ls_partial_al._campaign.retrain_policy import training_fingerprint
from ls_partial_al._config.settings import LINK, TRIGGER
from ls_partial_al._data.fingerprint import fingerprint
from ls_partial_al._data.sentence import Sentence
from ls_partial_al._ledger.bodies import load_request, load_sentence
from ls_partial_al._ledger.migrations import UNFINISHED
from ls_partial_al._stored import write_private

# Those of the releases whose ledgers do not name their task.
_EARLY_TASKS = ("ner", "parse", "relations", "events")


def finish_upgrade(campaign: Campaign) -> None:
    """Notes the task, merges the answers, and stamps afresh what was current. Safe to repeat."""
    notes, task = campaign.ledger.notes, campaign.task.schema.task
    if not notes.get(TASK_NOTE):
        fitting = _fitting_tasks(campaign)
        notes.set(TASK_NOTE, fitting[0] if fitting and task not in fitting else task)
    if notes.get(TASK_NOTE) == task:
        _restamp_model(campaign)
        _restamp_audit(campaign)
        notes.set(UNFINISHED, None)


def _restamp_model(campaign: Campaign) -> None:
    """Formats 1 and 2 hashed all the answers, where there is a running checksum now."""
    if teacher := campaign.ledger.models.latest_teacher():
        learnt = campaign.merger.answers(teacher.last_answer)
        settings = campaign.task.schema, replace(campaign.settings.training, device="")
        if teacher.fingerprint == fingerprint(settings, learnt.train):
            stamp = training_fingerprint(campaign, learnt.checksum)
            campaign.ledger.models.restamp(teacher, stamp)


def _restamp_audit(campaign: Campaign) -> None:
    ledger, merged = campaign.ledger, campaign.merger.answers()
    best = ledger.models.best()
    described = best and best.version, ledger.texts.sizes().sentences
    # An audit that is missing or damaged is for `audit` to report.
    with suppress(OSError, ValueError, KeyError, TypeError):
        path = campaign.folder / "audits" / str(ledger.notes.get("audits")) / "audit.json"
        audit = json.loads(path.read_text(encoding="utf-8"))
        if audit["corpus_identity"] == fingerprint(described, [*merged.train, *merged.dev])[:16]:
            write_private(path, json.dumps(audit | {"corpus_identity": corpus_identity(campaign)}))


def _fitting_tasks(campaign: Campaign) -> list[str]:
    """The tasks that the ledger's work can be of.

    Its first or its latest work will do, since those releases let a campaign go on with another.
    """

    def at_both_ends(rows: str, count: int) -> list[str]:
        query = f"SELECT body FROM {rows} ORDER BY id {{}} LIMIT {count}"
        run = campaign.ledger.database.run
        return [body for order in ("ASC", "DESC") for (body,) in run(query.format(order))]

    answers = map(load_sentence, at_both_ends("answers WHERE kind = 'answer'", 5))
    by_answers = {task for answer in answers for task in _answered_for(answer)}
    by_requests = {
        task
        for request in map(load_request, at_both_ends("requests", 1))
        for task in _offered_for(set(request.labels) - set(campaign.task.schema.labels))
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
