"""The `labels` command."""

import argparse
import re

from ls_partial_al._cli import options
from ls_partial_al._cli.asking import add_yes, ask_first
from ls_partial_al._errors import UserError, log

# By action, the names that it takes.
_NAMES = {"add": ["NAME"], "rename": ["OLD", "NEW"], "remove": ["NAME"]}


def register(commands: options.Commands) -> None:
    """Adds `labels`."""
    summary = "list the labels, or add, rename, merge or remove one, even while serving"
    parser = options.add_campaign_command(commands, "labels", _labels, summary)
    parser.add_argument(
        "action", nargs="?", choices=_NAMES, help="to rename onto an existing label merges the two"
    )
    parser.add_argument(
        "names", nargs="*", metavar="NAME", help="as in PER, trigger:Hire or link:works_for"
    )
    add_yes(parser)


def _labels(arguments: argparse.Namespace, campaign: options.OpenCampaign) -> None:
    from ls_partial_al._campaign import labels
    from ls_partial_al._campaign.steering import steering
    from ls_partial_al._server.steered import sync_now

    action, names, merged = arguments.action, arguments.names, campaign.merger.answers()
    counts, changes = (
        campaign.task.label_counts([*merged.train, *merged.dev]),
        campaign.ledger.label_changes(),
    )
    if not action:
        for label in campaign.task.schema.all_labels:
            former = [old for old in changes.into if changes.name(old) == label]
            print(
                f"{counts[label]:7,}  {label}" + (f" (was {', '.join(former)})" if former else "")
            )
        return
    if len(names) != len(_NAMES[action]):
        usage = f"ls-partial-al labels {arguments.folder} {action} {' '.join(_NAMES[action])}"
        raise UserError(f"`{action}` takes {len(_NAMES[action])} name(s).", f"Write: {usage}")
    if action != "remove" and "," in names[-1] and names[-1] not in campaign.task.schema.all_labels:
        raise UserError(f"'{names[-1]}' looks like several labels.", "Give one at a time.")
    if action == "add":
        plan, old = labels.plan_adding(campaign, *names), None
        done = f"{names[0]} is added. Earlier answers say nothing of it: see `search --ask`."
        if names[0] in changes.into:
            done = f"{names[0]} is back, with the answers that it had."
    else:
        old = labels.known_label(campaign.task.schema, names[0])
        plan = (labels.plan_removing if action == "remove" else labels.plan_renaming)(
            campaign, *names
        )
        new, undo = plan.changes.into[old], f"`labels {arguments.folder} add {old}` undoes it."
        done = f"{old} is now {new}."
        if not plan.is_renaming:
            fate = f"Merge {old} into {new}" if new else f"Remove {old}"
            if counts[old]:
                ask_first(f"{fate}, with its {counts[old]:,} answered example(s)", arguments.yes)
            done = f"{old} is {f'merged into {new}' if new else 'removed'}. {undo}"
    with steering(campaign):
        labels.change_labels(campaign, plan)
        sync_now(campaign.folder, "Label Studio has yet to get the labels")
    print(done)
    if not plan.is_renaming and campaign.ledger.models.all():
        log.info("`serve` now trains a model with these labels.")
    if old:
        _warn_of_guidelines(campaign, old)


def _warn_of_guidelines(campaign: options.OpenCampaign, old: str) -> None:
    from ls_partial_al._campaign.guidelines import GUIDELINES_FILE, Guidelines

    bare = re.escape(re.sub("^(trigger|link):", "", old))
    if re.search(rf"(?<!\w){bare}(?!\w)", Guidelines.of(campaign.folder).markdown):
        log.warning("%s still speaks of %s. Edit it.", campaign.folder / GUIDELINES_FILE, old)
