"""Commands that find out how good the corpus is: `audit` and `review`."""

import argparse
import json
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ls_partial_al._cli import models, options
from ls_partial_al._cli.asking import add_yes, ask_first
from ls_partial_al._errors import UserError, log
from ls_partial_al._formats import write_sentences
from ls_partial_al._progress import Progress

if TYPE_CHECKING:
    from ls_partial_al._reporting.audit import Audit
    from ls_partial_al._reporting.review import Suspect

_PRECISION = 2.0
_POINTS = options.real_number(lambda n: 0.1 <= n <= 25, "not a number of points from 0.1 to 25")


def register(commands: options.Commands) -> None:
    """Adds `audit` and `review`."""
    summary = "measure the completed corpus on a sample; run it again for the result"
    parser = options.add_campaign_command(commands, "audit", _audit, summary)
    size = parser.add_mutually_exclusive_group()
    size.add_argument(
        "--precision",
        type=_POINTS,
        metavar="P",
        help=f"plan for intervals of ± P points; default: {_PRECISION:g}",
    )
    options.add_number(size, "--size", 10, "or draw N sentences")
    step = parser.add_mutually_exclusive_group()
    options.add_flag(step, "--new", "freeze the corpus again, and draw afresh")
    options.add_flag(step, "--adjudicate", "ask again where auditor and corpus differ")
    options.add_flag(step, "--cancel", "take its open tasks out of the queue")
    options.add_flag(parser, "--json", "print one JSON object")
    add_yes(parser)
    models.add_completion(parser)

    summary = "list the most disputed answers"
    parser = options.add_campaign_command(commands, "review", _review, summary)
    options.add_number(parser, "--limit", 1, "default: 30", default=30)
    options.add_flag(parser, "--send", "queue those listed as questions")
    judge = parser.add_mutually_exclusive_group()
    options.add_number(judge, "--folds", 2, "trainings: 3", most=20, default=3)
    options.add_flag(judge, "--no-model", "annotators' disagreements only")
    options.add_flag(parser, "--json", "print one JSON object")
    options.add_device(parser)


def _audit(arguments: argparse.Namespace, campaign: options.OpenCampaign) -> None:
    from ls_partial_al._reporting.audit import begin_audit, latest_audit
    from ls_partial_al._reporting.findings import auditors_labels, findings, send_for_second_look
    from ls_partial_al._reporting.wording import duration

    audit = None if arguments.new else latest_audit(campaign)
    if arguments.cancel:
        _cancel(campaign, audit, arguments)
        return
    if audit and (arguments.size or arguments.precision):
        cause = f"the size of audit {audit.number} was fixed when it began."
        raise UserError(cause, "Leave the option out to see its result, or add --new.")
    if arguments.adjudicate:
        if not audit or findings(campaign, audit)["to_annotate"]:
            cause = "a second look comes once an audit's sentences are all annotated."
            raise UserError(cause, f"`ls-partial-al audit {arguments.folder}` says what is next.")
        log.info("%d sentences queued for a second look.", send_for_second_look(campaign, audit))
    if not audit:
        options.check_can_ask(campaign.folder)
        _warn_if_unfinished(campaign)
        plan = arguments.precision or _PRECISION, arguments.size

        def approve(sentences: int, hours: float) -> None:
            log.info(
                "The audit takes %d sentences from blank, about %s.", sentences, duration(hours)
            )
            ask_first("Queue them", arguments.yes or not sys.stdin.isatty())

        progress = Progress(shown=True)
        audit = begin_audit(campaign, *plan, arguments.device, arguments.ray, progress, approve)
    found = findings(campaign, audit)
    if labels := auditors_labels(campaign, audit):
        write_sentences(labels, "jsonl", audit.folder(campaign) / "auditor.jsonl")
    print(json.dumps(found) if arguments.json else _audit_text(found, arguments.folder))


def _cancel(
    campaign: options.OpenCampaign, audit: "Audit | None", arguments: argparse.Namespace
) -> None:
    from ls_partial_al._reporting.audit import cancel_audit
    from ls_partial_al._reporting.findings import auditors_labels, findings

    found = findings(campaign, audit) if audit else {}
    if not audit or not (waiting := found["to_annotate"] + found["to_adjudicate"]):
        raise UserError("no audit has open tasks.", "Leave out --cancel.")
    if found["answered"] and found["to_annotate"]:
        ask_first(
            f"Cancel the audit, of which {found['answered']} sentences are done", arguments.yes
        )
        write_sentences(
            auditors_labels(campaign, audit), "jsonl", audit.folder(campaign) / "auditor.jsonl"
        )
    cancel_audit(campaign, audit, is_whole=bool(found["to_annotate"]))
    what = f"Audit {audit.number}" if found["to_annotate"] else "The second look"
    done = f"{what} is cancelled. `serve` deletes its {waiting} open task(s)."
    print(json.dumps({"number": audit.number, "cancelled": waiting}) if arguments.json else done)


def _warn_if_unfinished(campaign: options.OpenCampaign) -> None:
    from ls_partial_al._campaign.queue import anything_to_ask

    # Without a model the audit is refused, and this advice would mislead.
    if not campaign.ledger.models.best():
        return
    if waiting := campaign.ledger.requests.count("open"):
        log.warning(
            "%d task(s) are open, and stand before the audit's in the queue. Answers to them "
            "will not be in the audited corpus.",
            waiting,
        )
    if anything_to_ask(campaign):
        log.warning(
            "The campaign has not ended, so more questions follow the audit's. `finish` ends it."
        )


def _audit_text(found: dict[str, Any], folder: Path) -> str:
    from ls_partial_al._reporting.wording import audit_summary, audit_table, in_columns

    lines = [audit_summary(found), *in_columns(audit_table(found))]
    again = f"ls-partial-al audit {folder}"
    if found["to_annotate"]:
        lines.append(f"With `serve` running, annotate them in Label Studio. Then: {again}")
    elif found["to_adjudicate"]:
        lines.append(
            f"{found['to_adjudicate']} screen(s) of the second look are open. Then: {again}"
        )
    elif found["result_is"] == "agreement":
        what = "To ask those again" if found["skipped_second_look"] else "For a second look"
        lines.append(f"{what}: {again} --adjudicate")
    elif not (found["measures"] and found["is_of_current_corpus"]):
        lines.append(f"For another audit: {again} --new")
    return "\n".join(lines)


def _review(arguments: argparse.Namespace, campaign: options.OpenCampaign) -> None:
    from ls_partial_al._reporting.agreement import agreement
    from ls_partial_al._reporting.review import send_back, suspects
    from ls_partial_al._reporting.wording import agreement_summary, excerpt

    if arguments.send:
        options.check_can_ask(campaign.folder)
    folds = 0 if arguments.no_model else arguments.folds
    disputed = suspects(campaign, folds, arguments.device, Progress(shown=True))
    listed, alike = disputed[: arguments.limit], agreement(campaign)
    sent = send_back(campaign, listed) if arguments.send else 0
    if arguments.json:
        found = {"agreement": alike, "disputed": len(disputed), "items": [*map(_as_json, listed)]}
        print(json.dumps(found | {"sent": sent}))
        return
    for number, suspect in enumerate(listed, 1):
        who = (
            "another annotator"
            if suspect.confidence is None
            else f"the model ({suspect.confidence:.0%} sure)"
        )
        print(f"{number:3}. {excerpt(suspect.text, suspect.question.extents)}")
        print(f"     answered: {suspect.answer}; {who}: {suspect.other}")
    print(f"{len(listed)} of {len(disputed)} disputed answers listed.")
    print(agreement_summary(alike) if alike else "No part has two annotators' answers to compare.")
    if listed:
        print(f"{sent} sentences queued." if arguments.send else "--send queues them as questions.")


def _as_json(suspect: "Suspect") -> dict[str, Any]:
    fields = {
        name: value for name, value in vars(suspect).items() if name not in ("question", "uid")
    }
    return fields | {"extents": suspect.question.extents}
