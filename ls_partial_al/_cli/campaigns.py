"""Commands on a campaign's folder: `init`, `queue`, `status` and `export`."""

import argparse
import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from ls_partial_al._cli import importing, models, options, schemas
from ls_partial_al._errors import UserError, log
from ls_partial_al._formats import DOCUMENT_FORMATS, write_sentences
from ls_partial_al._records.sentence import Sentence


def register(commands: options.Commands) -> None:
    parser = options.add_command(commands, "init", _init, "make a campaign folder")
    options.add_folder(parser)
    schemas.add_task(parser)
    labels = parser.add_mutually_exclusive_group(required=True)
    labels.add_argument(
        "--labels", type=schemas.label_list, metavar="A,B", help="span types, or a tree's relations"
    )
    labels.add_argument("--labels-from", type=Path, metavar="FILE", help="take them from a corpus")
    schemas.add_link_labels(parser)
    options.add_input(parser)
    options.add_training(parser)

    importing.register(commands)

    parser = options.add_command(commands, "queue", _queue, "queue sentences that hold a term")
    options.add_folder(parser)
    parser.add_argument("terms", nargs="+", metavar="TERM", help="whole words; * is any letters")
    parser.add_argument(
        "--limit", type=options.whole_number(1), default=10, metavar="N", help="for each term: 10"
    )

    parser = options.add_command(commands, "status", _status, "say where a campaign stands")
    options.add_folder(parser)
    parser.add_argument("--json", action="store_true", help="print one JSON object")

    parser = options.add_command(commands, "export", _export, "write the answers, or the corpus")
    options.add_folder(parser)
    options.add_output(parser)
    parser.add_argument(
        "--fill",
        choices=("none", "model"),
        default="none",
        help="none (the default): answers only; model: the whole corpus, completed by the model",
    )
    models.add_completion(parser)


def _init(arguments: argparse.Namespace) -> None:
    from ls_partial_al._loop.campaign import Campaign, check_vacant
    from ls_partial_al._tasks import check_schema

    source = arguments.labels_from
    schema = schemas.schema_from(arguments, options.read_input(arguments, source) if source else [])
    if source and not schema.labels:
        cause = f"the file has no labels for the task {arguments.task}."
        raise UserError(cause, "Use --labels instead, or another --task.", place=str(source))
    check_schema(schema)
    check_vacant(arguments.folder)
    settings = options.checked_settings(arguments, schema)
    with Campaign.creating(arguments.folder, settings):
        print(f"Made {arguments.folder}: {', '.join(schema.all_labels)}; preset {settings.preset}.")


def _queue(arguments: argparse.Namespace) -> None:
    from ls_partial_al._loop.campaign import Campaign
    from ls_partial_al._loop.queue import queue_matches

    if not all(term.replace("*", "").strip() for term in arguments.terms):
        raise UserError("a search term is empty.", "Give a word or a phrase.")
    with Campaign(arguments.folder) as campaign:
        for term in arguments.terms:
            print(
                f"{term}: {len(queue_matches(campaign, term, arguments.limit))} sentences queued."
            )


def _status(arguments: argparse.Namespace) -> None:
    from ls_partial_al._loop.campaign import Campaign
    from ls_partial_al._loop.status import status

    with Campaign(arguments.folder) as campaign:
        facts = status(campaign)
    print(json.dumps(facts) if arguments.json else _status_text(facts, arguments.folder))


def _status_text(facts: dict[str, Any], folder: Path) -> str:
    def number(name: str, form: str) -> str:
        return "none yet" if facts[name] is None else format(facts[name], form)

    rows = {
        "state": f"{facts['state']}. {facts['reason']}",
        "round": facts["round"],
        "open": f"{facts['open_questions']} questions in {facts['open_sentences']} sentences",
        "answers": f"{facts['answers']}, and {facts['skipped']} skipped",
        "tokens read": f"{facts['tokens_read']}, and {facts['dev_tokens']} in the dev set",
        "not yet asked": f"{facts['sentences_left']} sentences",
        "ratio": _ratios(facts["rounds"]) or number("ratio", ".2f"),
        "dev score": number("dev_score", ".1f"),
        "model": number("model_version", "d"),
        "examples": ", ".join(f"{label} {n}" for label, n in facts["label_counts"].items()),
    }
    lines = [f"{name + ':':15}{value}" for name, value in rows.items()]
    if facts["rare_labels"] and facts["answers"]:
        lines.append(
            f"Too few examples of {', '.join(facts['rare_labels'])}. To find some: "
            f"ls-partial-al queue {folder} TERM..."
        )
    if clashes := facts["clashes"]:
        lines.append(f"Answers disagree on {len(clashes)} sentence(s); the later one counts:")
        lines += [f"  {text[:90]!r}" for text in clashes[:5]]
    lines += facts["caveats"]
    if facts["last_error"]:
        lines.append(f"Error: {facts['last_error']}")
    return "\n".join(lines)


def _ratios(rounds: list[dict[str, Any]]) -> str | None:
    ratios = rounds[-1]["ratios"] if rounds else {}
    return ", ".join(f"{name} {r:.2f}" for name, r in ratios.items()) if len(ratios) > 1 else None


def _export(arguments: argparse.Namespace) -> None:
    from ls_partial_al._loop.campaign import Campaign
    from ls_partial_al._loop.export import answered_corpus, completed_corpus
    from ls_partial_al._progress import Progress

    if arguments.ray is not None and arguments.fill != "model":
        raise UserError("--ray runs a model, but none is asked for.", "Add --fill model.")
    with Campaign(arguments.folder) as campaign:
        sentences: Iterable[Sentence]
        if arguments.fill == "model":
            progress = Progress(shown=True)
            sentences = completed_corpus(campaign, arguments.device, progress, arguments.ray)
        elif not (sentences := answered_corpus(campaign, arguments.to in DOCUMENT_FORMATS)):
            log.warning("There are no answers yet.")
        write_sentences(sentences, arguments.to, arguments.output)
