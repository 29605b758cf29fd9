"""The `status` command."""

import argparse
import json
from pathlib import Path
from typing import Any

from ls_partial_al._cli import options


def register(commands: options.Commands) -> None:
    """Adds `status`."""
    summary = "say where a campaign stands"
    parser = options.add_campaign_command(commands, "status", _status, summary)
    options.add_flag(parser, "--json", "print one JSON object")


def _status(arguments: argparse.Namespace, campaign: options.OpenCampaign) -> None:
    from ls_partial_al._reporting.findings import status_with_audit

    facts = status_with_audit(campaign)
    print(json.dumps(facts) if arguments.json else _status_text(facts, arguments.folder))


def _status_text(facts: dict[str, Any], folder: Path) -> str:
    from ls_partial_al._campaign.withdrawals import withdrawn_notice
    from ls_partial_al._reporting import status_wording, wording

    def number(name: str, form: str) -> str:
        return "none yet" if facts[name] is None else format(facts[name], form)

    rows = {
        "state": f"{facts['state']}. {facts['reason']}",
        "progress": status_wording.progress_summary(facts["progress"]),
        "round": facts["round"],
        "open": f"{facts['open_questions']} questions in {facts['open_sentences']} sentences",
        "answers": f"{facts['answers']}, and {facts['skipped']} skipped",
        "tokens read": status_wording.read_summary(facts),
        "tokens asked": status_wording.asked_summary(facts),
        "not yet asked": f"{facts['sentences_left']} sentences",
        "ratio": _ratios(facts["rounds"]) or number("ratio", ".2g"),
        "dev score": number("dev_score", ".1f"),
        "model": status_wording.models_summary(facts),
        "corpus": wording.estimate_summary(facts["corpus_estimate"]),
        "spot checks": status_wording.spot_check_summary(facts["spot_checks"]),
        "hours": wording.hours_summary(facts["hours"]),
        "advice": f"{facts['advice']['action']}. {facts['advice']['reason']}",
        "examples": ", ".join(f"{label} {n}" for label, n in facts["label_counts"].items())
        + ", without the dev set",
    }
    if facts["guesses"]:
        rows["guesses"] = status_wording.guesses_summary(facts["guesses"])
    lines = [f"{name + ':':15}{value}" for name, value in rows.items()]
    if facts["rare_labels"] and facts["answers"]:
        lines.append(
            f"Too few examples of {', '.join(facts['rare_labels'])}. To find some: "
            f"ls-partial-al queue {folder} TERM..."
        )
    if clashes := facts["clashes"]:
        lines.append(f"Answers disagree on {len(clashes)} sentence(s); the later one counts:")
        lines += [f"  {text[:90]!r}" for text in clashes[:5]]
    if facts["audit"]:
        lines.append(wording.audit_summary(facts["audit"]))
    if facts["withdrawn"]:
        lines.append(withdrawn_notice(folder, facts["withdrawn"]))
    lines += [*status_wording.flag_notices(facts["annotators"], folder), *facts["caveats"]]
    if facts["last_error"]:
        lines.append(f"Error: {facts['last_error']}")
    return "\n".join(lines)


def _ratios(rounds: list[dict[str, Any]]) -> str | None:
    ratios = rounds[-1]["ratios"] if rounds else {}
    return ", ".join(f"{name} {r:.2f}" for name, r in ratios.items()) if len(ratios) > 1 else None
