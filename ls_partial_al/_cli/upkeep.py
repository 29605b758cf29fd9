"""Commands that keep a campaign going for months: `doctor`, `backup`, `restore` and `rollback`."""

import argparse
import json

from ls_partial_al._cli import options, overwriting, withdrawals
from ls_partial_al._errors import Failure


def register(commands: options.Commands) -> None:
    """Adds `doctor`, `withdrawals`, `backup`, `restore` and `rollback`."""
    summary = "check a campaign's whole setup"
    parser = options.add_campaign_command(commands, "doctor", _doctor, summary)
    options.add_flag(parser, "--json", "print one JSON list")

    withdrawals.register(commands)

    parser = options.add_command(commands, "backup", _backup, "copy a campaign, even as it runs")
    options.add_folder(parser)
    options.add_path(parser, "backup", "a new folder", metavar="BACKUP")
    options.add_flag(parser, "--no-models", "they can be trained again")

    parser = options.add_command(commands, "restore", _restore, "make a campaign from a backup")
    options.add_path(parser, "backup", metavar="BACKUP")
    options.add_path(parser, "folder", "a new folder", metavar="DIR")

    summary = "go back to the model before"
    parser = options.add_campaign_command(commands, "rollback", _rollback, summary)
    options.add_number(parser, "--to", 1, "or to this one, even a newer")


def _doctor(arguments: argparse.Namespace, campaign: options.OpenCampaign) -> None:
    from ls_partial_al._server.doctor import examine

    findings = []
    for finding in examine(campaign):
        findings.append(finding)
        if not arguments.json:
            remedy = f"\n{'':9}{finding.remedy}" if finding.remedy else ""
            print(f"{finding.result:9}{finding.check}: {finding.detail}{remedy}", flush=True)
    if arguments.json:
        print(json.dumps([vars(finding) for finding in findings]))
    if failed := [finding.check for finding in findings if finding.result == "failed"]:
        raise Failure(f"these checks failed: {', '.join(failed)}.")


def _backup(arguments: argparse.Namespace) -> None:
    from ls_partial_al._campaign.backup import back_up

    overwriting.check_new_folder(arguments.backup)
    back_up(arguments.folder, arguments.backup, with_models=not arguments.no_models)
    print(f"{arguments.backup} holds the campaign as it is now.")


def _restore(arguments: argparse.Namespace) -> None:
    from ls_partial_al._campaign.backup import restore
    from ls_partial_al._reporting.status import serve_command

    overwriting.check_new_folder(arguments.folder)
    restore(arguments.backup, arguments.folder)
    with options.open_campaign(arguments.folder) as campaign:
        command = serve_command(campaign)
    print(f"Restored. `{command}` reads the answers given since from Label Studio.")


def _rollback(arguments: argparse.Namespace, campaign: options.OpenCampaign) -> None:
    from ls_partial_al._campaign.versions import roll_back

    model = roll_back(campaign, arguments.to)
    score = "" if model.dev_score is None else f", with a dev score of {model.dev_score:.1f},"
    print(
        f"Model {model.version}{score} is in use until the next training that is not clearly worse."
    )
