"""The `withdrawals` command: answers whose annotations are gone from Label Studio."""

import argparse
import json
import time
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from ls_partial_al._cli import options
from ls_partial_al._cli.asking import add_yes, ask_first
from ls_partial_al._errors import UserError

if TYPE_CHECKING:
    from ls_partial_al._campaign.withdrawals import Withdrawal

# By option: the state of the answers that it takes, and what it does to them.
_ACTIONS = {
    "keep": ("unconfirmed", "the unconfirmed answers count for good"),
    "confirm": ("unconfirmed", "withdraw the unconfirmed answers"),
    "undo": ("withdrawn", "the withdrawn answers count again"),
}


def register(commands: options.Commands) -> None:
    """Adds `withdrawals`."""
    summary = "list the answers that were deleted in Label Studio, or bring them back"
    parser = options.add_campaign_command(commands, "withdrawals", _withdrawals, summary)
    action = parser.add_mutually_exclusive_group()
    for name, (_, effect) in _ACTIONS.items():
        options.add_number(action, f"--{name}", 1, f"{effect}: all, or these", nargs="*")
    options.add_flag(action, "--ask-again", "send the questions of deleted tasks again")
    options.add_flag(action, "--json", "print one JSON list")
    options.add_number(parser, "--task", 1, "only this task's answers", metavar="ID")
    add_yes(parser)


def _withdrawals(arguments: argparse.Namespace, campaign: options.OpenCampaign) -> None:
    from ls_partial_al._campaign.origins import project_and_task
    from ls_partial_al._campaign.signals import Signal
    from ls_partial_al._campaign.withdrawals import withdrawals

    action = next((name for name in _ACTIONS if getattr(arguments, name) is not None), None)
    found = [
        each
        for each in withdrawals(campaign.ledger)
        if arguments.task in (None, project_and_task(each.answer.origin)[1])
    ]
    if arguments.ask_again:
        _ask_again(campaign, arguments)
    elif action:
        _decide(campaign, action, _chosen(found, action, arguments), arguments.yes)
    else:
        listed = [_describe(campaign, each) for each in found]
        print(json.dumps(listed) if arguments.json else _table(listed))
        return
    Signal(arguments.folder, "sync").send()


def _chosen(
    found: Sequence["Withdrawal"], action: str, arguments: argparse.Namespace
) -> list["Withdrawal"]:
    if not (numbers := getattr(arguments, action)):
        return [each for each in found if each.state == _ACTIONS[action][0]]
    by_number = {each.answer.id: each for each in found}
    if unknown := [number for number in numbers if number not in by_number]:
        raise UserError(
            f"the list has no answer {unknown[0]}.",
            f"Take its number from `ls-partial-al withdrawals {arguments.folder}`.",
        )
    done = "withdrawn" if action == "confirm" else "kept"
    return [by_number[n] for n in sorted(set(numbers)) if by_number[n].state != done]


def _decide(
    campaign: options.OpenCampaign, action: str, chosen: Sequence["Withdrawal"], yes: bool
) -> None:
    from ls_partial_al._campaign.withdrawals import confirm, keep

    if not chosen:
        print(f"Nothing has changed: there is no answer to {action}.")
    elif action == "confirm":
        ask_first(f"Withdraw {len(chosen)} answer(s)", yes)
        confirm(campaign, chosen)
        print(f"{len(chosen)} answer(s) are withdrawn. --undo brings them back.")
    else:
        keep(campaign, chosen)
        print(f"{len(chosen)} answer(s) count, whatever Label Studio holds.")


def _ask_again(campaign: options.OpenCampaign, arguments: argparse.Namespace) -> None:
    from ls_partial_al._campaign.withdrawals import ask_again
    from ls_partial_al._data.request import AUDIT_ROUND

    if arguments.task:
        raise UserError("--ask-again sends all deleted tasks again.", "Leave out --task.")
    withdrawn = campaign.ledger.requests.in_state("withdrawn")
    # One that was never delivered gave way to another about the same sentence.
    delivered = campaign.ledger.deliveries.begun()
    if keys := [r.key for r in withdrawn if r.round != AUDIT_ROUND and r.key in delivered]:
        ask_first(f"Send {len(keys)} task(s) again", arguments.yes)
        ask_again(campaign, keys)
    print(f"{len(keys)} task(s) are queued.")


def _describe(campaign: options.OpenCampaign, withdrawal: "Withdrawal") -> dict[str, Any]:
    from ls_partial_al._campaign.origins import project_and_task

    project, task = project_and_task(withdrawal.answer.origin)
    return {
        "number": withdrawal.answer.id,
        "state": withdrawal.state,
        "noticed": time.strftime("%Y-%m-%d %H:%M", time.localtime(withdrawal.noticed_at)),
        "project": project,
        "task": task,
        "text": campaign.ledger.answers.sentence_of(withdrawal.answer.id).text,
    }


def _table(listed: Sequence[dict[str, Any]]) -> str:
    if not listed:
        return "No answer has been deleted."
    line = "{number:>7}  {state:11}  {noticed:16}  {project!s:>7}  {task!s:>7}  {text}".format_map
    rows = [each | {"text": repr(each["text"][:60])} for each in listed]
    return "\n".join(map(line, [{name: name for name in listed[0]}, *rows]))
