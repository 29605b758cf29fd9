"""Each task carries its request, so that a ledger which lacks it can read the task's answers.

That is a ledger restored from a backup, or a new one for a campaign that was lost.
"""

import json
from typing import Any

from ls_partial_al._campaign.campaign import Campaign
from ls_partial_al._campaign.dev_reserve import adopt
from ls_partial_al._data.request import AUDIT_ROUND, Request
from ls_partial_al._errors import UserError
from ls_partial_al._labelstudio.connection import KEY_FIELD
from ls_partial_al._ledger.bodies import dump_request, load_request

FORMAT_VERSION = 1
_FIELD = "pal_request"


def as_meta(request: Request) -> dict[str, Any]:
    """The request as a task's `meta`."""
    return {_FIELD: {"format_version": FORMAT_VERSION, **json.loads(dump_request(request))}}


def recover_request(campaign: Campaign, task: dict[str, Any]) -> None:
    """Adds the request that a task carries, if the ledger lacks it."""
    ledger, key = campaign.ledger, str(task["data"].get(KEY_FIELD, ""))
    if (
        not key.isalnum()
        or ledger.requests.state_of(key)
        or not (request := request_carried_by(task))
    ):
        return
    sentence = request.sentence
    if sentence.text != task["data"].get("text") or not _is_of_task(campaign, request):
        return
    adopt(campaign, sentence)
    number = ledger.rounds.current_number()
    if request.purpose in ("audit", "second look"):
        number = AUDIT_ROUND
    else:
        ledger.texts.take(sentence.text, "dev" if request.purpose == "dev" else "pool")
    # This ledger may have chosen the sentence too, before it learnt that it has been asked.
    for own in ledger.requests.all_for(sentence.text) if is_first_opinion(request) else ():
        if is_first_opinion(own) and own.key not in ledger.deliveries.begun():
            ledger.requests.withdraw(own.key)
    ledger.requests.add(request, number, key)


def is_first_opinion(request: Request) -> bool:
    """Whether the request is the first about its sentence, and no follow-up or check."""
    return request.purpose in ("random", "dev", "search", "selected")


def request_carried_by(task: dict[str, Any]) -> Request | None:
    """The request in a task's `meta`. None if it has none, or a damaged one."""
    try:
        fields = task["meta"][_FIELD]
        return (
            load_request(json.dumps(fields)) if fields["format_version"] == FORMAT_VERSION else None
        )
    except (KeyError, TypeError, ValueError, UserError):
        return None


def _is_of_task(campaign: Campaign, request: Request) -> bool:
    stages = {stage.name for stage in campaign.task.stages}
    return stages.issuperset(question.stage for question in request.questions)
