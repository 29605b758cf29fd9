"""The `annotators` command."""

import argparse
import json

from ls_partial_al._cli import options
from ls_partial_al._cli.asking import add_yes, ask_first
from ls_partial_al._errors import UserError, log


def register(commands: options.Commands) -> None:
    """Adds `annotators`."""
    summary = "say who did what and how well, and choose whose answers count"
    parser = options.add_campaign_command(commands, "annotators", _annotators, summary)
    change = parser.add_mutually_exclusive_group()
    change.add_argument(
        "--exclude", metavar="ID", help="their answers no longer count, and are asked again"
    )
    change.add_argument("--include", metavar="ID", help="their answers count again")
    options.add_flag(parser, "--json", "print one JSON list")
    add_yes(parser)


def known_annotator(campaign: options.OpenCampaign, given: str) -> str:
    """The id of the annotator with this id, or this email."""
    table = campaign.ledger.annotators
    names = {each: table.name(each) or "" for each in (*table.seconds(), *table.excluded())}
    fitting = [each for each, name in names.items() if given.lower() in name.lower().split()]
    if given in names or len(fitting) == 1:
        return given if given in names else fitting[0]
    remedy = f"Take the id from `ls-partial-al annotators {campaign.folder}`."
    raise UserError(f"no one annotator '{given}' has answered here.", remedy)


def _annotators(arguments: argparse.Namespace, campaign: options.OpenCampaign) -> None:
    from ls_partial_al._reporting.annotators import annotators
    from ls_partial_al._reporting.status_wording import annotators_table, flag_notices
    from ls_partial_al._reporting.wording import in_columns

    if (given := arguments.include if arguments.exclude is None else arguments.exclude) is not None:
        done = _change(campaign, known_annotator(campaign, given), arguments)
        if not arguments.json:
            print(done)
            return
        log.info("%s", done)
    listed = annotators(campaign)
    if arguments.json:
        print(json.dumps(listed))
    elif listed:
        print(
            "\n".join(
                [*in_columns(annotators_table(listed)), *flag_notices(listed, campaign.folder)]
            )
        )
    else:
        print("No annotator has answered yet.")


def _change(campaign: options.OpenCampaign, annotator: str, arguments: argparse.Namespace) -> str:
    from ls_partial_al._campaign.exclusion import exclude, include
    from ls_partial_al._campaign.steering import steering

    table = campaign.ledger.annotators
    answers = f"{len(table.seconds().get(annotator, ())):,} answer(s) of annotator {annotator}"
    if (annotator in table.excluded()) == bool(arguments.exclude):
        state = "are excluded already" if arguments.exclude else "count"
        return f"Nothing has changed: the {answers} {state}."
    if not arguments.exclude:
        with steering(campaign):
            include(campaign, annotator)
        return f"The {answers} count again. What was still to be asked again leaves the queue."
    ask_first(f"Exclude the {answers}, and ask them again", arguments.yes)
    with steering(campaign):
        asked = exclude(campaign, annotator)
    return (
        f"The {answers} no longer count, nor will any later ones. {asked:,} task(s) are queued "
        f"again. --include {annotator} undoes it."
    )
