"""The `search` command."""

import argparse
import json
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from ls_partial_al._cli import options
from ls_partial_al._cli.asking import add_yes, ask_first
from ls_partial_al._cli.team import known_annotator
from ls_partial_al._errors import UserError, log

if TYPE_CHECKING:
    from ls_partial_al._reporting.search import Match

# To queue more sentences than this, it asks first.
_MANY = 30


def register(commands: options.Commands) -> None:
    """Adds `search`."""
    summary = "find words, labels or someone's answers; ask about them again, or relabel them"
    parser = options.add_campaign_command(commands, "search", _search, summary)
    parser.add_argument("term", nargs="?", metavar="TERM", help="whole words; * is any letters")
    parser.add_argument("--label", metavar="L", help="only with this label; O is none")
    parser.add_argument("--annotator", metavar="ID", help="only what this person answered")
    options.add_number(parser, "--limit", 1, "take only the first N matches")
    action = parser.add_mutually_exclusive_group()
    options.add_flag(action, "--ask", "queue the matches for another look")
    action.add_argument("--relabel", metavar="L", help="give them this label; O takes theirs away")
    options.add_flag(parser, "--json", "print one JSON list")
    add_yes(parser)


def _search(arguments: argparse.Namespace, campaign: options.OpenCampaign) -> None:
    from ls_partial_al._reporting import search

    term, label = arguments.term, arguments.relabel
    if term is not None and not term.replace("*", "").strip():
        raise UserError("the search term is empty.", "Give a word or a phrase.")
    if not (term or arguments.label or (arguments.annotator and not label)):
        raise UserError(
            "nothing is named to search for.",
            "Give a TERM or --label; or, to list or ask, --annotator.",
        )
    annotator = arguments.annotator and known_annotator(campaign, arguments.annotator)
    matches = list(search.search(campaign, term, arguments.label, annotator))
    if label:
        label, matches = search.to_relabel(campaign, matches, label)
    matches = matches[: arguments.limit]
    listed = [_described(campaign, match) for match in matches]
    sentences = len({match.copy.text for match in matches})
    summary = f"{len(matches):,} match(es) in {sentences:,} sentence(s)"
    if arguments.json:
        print(json.dumps(listed))
    else:
        print(
            "\n".join([*_lines(listed), f"{summary}{f' to relabel as {label}' if label else ''}."]),
            flush=True,
        )
    tell = log.info if arguments.json else print
    if matches and label:
        loses_links = (
            label == search.NOTHING
            and len(matches[0].where) == 1
            and campaign.task.schema.link_labels
        )
        ask_first(
            f"Relabel {summary} as {label}{', and drop their links' if loses_links else ''}",
            arguments.yes,
        )
        search.relabel(campaign, matches, label)
        tell("They are relabelled.")
    elif matches and arguments.ask:
        options.check_can_ask(campaign.folder)
        ask_first(f"Queue {sentences:,} sentences", arguments.yes or sentences <= _MANY)
        queued = search.ask_about(campaign, matches)
        others = " The others are in the queue already, were skipped, or are kept for the dev set."
        tell(f"{queued:,} sentence(s) queued.{others if queued < sentences else ''}")


def _described(campaign: options.OpenCampaign, match: "Match") -> dict[str, Any]:
    copy, label = match.copy, match.label
    if not match.where and match.answer:
        label = ", ".join(campaign.task.label_counts([match.answer])) or None
    document = campaign.ledger.sentences.document_of(copy)
    return {
        "document": document or str(copy.uid if copy.id is None else copy.id),
        "text": copy.text,
        "extents": match.where,
        "label": label or ("O" if match.is_known else None),
        "annotators": match.annotators,
    }


def _lines(listed: Sequence[dict[str, Any]]) -> list[str]:
    from ls_partial_al._reporting.wording import excerpt, in_columns

    rows = [
        [
            each["document"],
            each["label"] or "not answered",
            ", ".join(each["annotators"]),
            excerpt(each["text"], each["extents"], context=40),
        ]
        for each in listed
    ]
    return in_columns([["document", "label", "by", "match"], *rows]) if rows else []
