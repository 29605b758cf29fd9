"""Commands on a campaign's folder: `init` and `queue`."""

import argparse

from ls_partial_al._cli import (
    exporting,
    guessing,
    head_start,
    importing,
    options,
    overwriting,
    schemas,
    status,
)
from ls_partial_al._errors import UserError


def register(commands: options.Commands) -> None:
    """Adds `init`, `import`, `queue`, `status` and `export`."""
    parser = options.add_command(commands, "init", _init, "make a campaign folder")
    options.add_folder(parser)
    schemas.add_task(parser)
    schemas.add_nested(parser)
    labels = parser.add_mutually_exclusive_group(required=True)
    labels.add_argument(
        "--labels", type=schemas.label_list, metavar="A,B", help="span types, or a tree's relations"
    )
    options.add_path(labels, "--labels-from", "take them from a corpus")
    schemas.add_link_labels(parser)
    options.add_guidelines(parser)
    options.add_input(parser)
    options.add_training(parser)
    head_start.add_options(parser)

    importing.register(commands)
    guessing.register(commands)

    summary = "queue sentences that hold a term"
    parser = options.add_campaign_command(commands, "queue", _queue, summary)
    parser.add_argument("terms", nargs="+", metavar="TERM", help="whole words; * is any letters")
    options.add_number(parser, "--limit", 1, "for each term: 10", default=10)

    status.register(commands)
    exporting.register(commands)


def _init(arguments: argparse.Namespace) -> None:
    from ls_partial_al._campaign.campaign import Campaign, check_vacant
    from ls_partial_al._campaign.guidelines import guidelines_for, keep_guidelines
    from ls_partial_al._config.schema import check_schema

    source = arguments.labels_from
    schema = schemas.schema_from(arguments, options.read_input(arguments, source) if source else [])
    if source and not schema.labels:
        cause = f"the file has no labels for the task {arguments.task}."
        raise UserError(cause, "Use --labels instead, or another --task.", place=str(source))
    check_schema(schema)
    check_vacant(arguments.folder)
    inputs = [source, arguments.schema, arguments.terms, arguments.start_from]
    overwriting.check_new_campaign(arguments.folder, inputs)
    guidelines = guidelines_for(arguments.folder, arguments.guidelines, schema, arguments.encoding)
    settings = options.checked_settings(arguments, schema)
    settings, keep_head_start = head_start.from_options(arguments, settings)
    with Campaign.creating(arguments.folder, settings):
        keep_head_start(arguments.folder)
        print(f"Made {arguments.folder}: {', '.join(schema.all_labels)}; preset {settings.preset}.")
        keep_guidelines(arguments.folder, guidelines)


def _queue(arguments: argparse.Namespace, campaign: options.OpenCampaign) -> None:
    from ls_partial_al._campaign.queue import queue_matches

    if not all(term.replace("*", "").strip() for term in arguments.terms):
        raise UserError("a search term is empty.", "Give a word or a phrase.")
    for term in arguments.terms:
        print(f"{term}: {len(queue_matches(campaign, term, arguments.limit))} sentences queued.")
