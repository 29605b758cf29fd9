"""The options that say what is annotated."""

import argparse
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from ls_partial_al._cli import options
from ls_partial_al._config.schema import check_nesting, with_root
from ls_partial_al._config.settings import Schema
from ls_partial_al._data.sentence import Sentence
from ls_partial_al._errors import UserError

LABEL_OPTIONS = ("labels", "trigger_labels", "link_labels")


def label_list(text: str) -> tuple[str, ...]:
    """Parses labels that commas separate."""
    return tuple(label.strip() for label in text.split(",") if label.strip())


def add_task(parser: argparse.ArgumentParser, required: bool = True) -> None:
    """Adds `--task` and `--schema`."""
    tasks = "ner (any spans), parse, relations or events"
    parser.add_argument(
        "--task", required=required, help=tasks if required else f"{tasks}; default: ner"
    )
    add_rules(parser)


def add_rules(parser: options.Options) -> None:
    """Adds `--schema`."""
    options.add_path(
        parser,
        "--schema",
        "TOML: which types each link may join, and which links are symmetric or unique",
    )


def add_nested(parser: options.Options) -> None:
    """Adds `--nested`."""
    # None unless it is given, so that an experiment file or a demo that resumes may set it.
    what = "learn and find mentions inside mentions too"
    parser.add_argument("--nested", action="store_const", const=True, help=what)


def add_link_labels(parser: argparse.ArgumentParser) -> None:
    """Adds the options that name event types, and relations or roles."""
    parser.add_argument("--trigger-labels", type=label_list, metavar="A,B", help="event types")
    parser.add_argument("--link-labels", type=label_list, metavar="A,B", help="relations or roles")


def schema_from(arguments: argparse.Namespace, corpus: Sequence[Sentence]) -> Schema:
    """Makes the schema of the labels that the options name, and else of the corpus's."""
    from ls_partial_al._config.campaign_file import read_rules
    from ls_partial_al._tasks import schema_of, suggest_nested

    rules = read_rules(arguments.schema) if arguments.schema else ()
    schema = schema_of(arguments.task, corpus, rules, bool(getattr(arguments, "nested", False)))
    check_nesting(schema)
    if "nested" in arguments:
        suggest_nested(schema, corpus, "Add --nested to learn them too.")
    if arguments.schema and not schema.link_rules:
        cause = f"--schema gives rules for links, and the task {arguments.task} has none."
        raise UserError(cause, "Leave it out, or use --task relations or events.")
    given = {name: labels for name in LABEL_OPTIONS if (labels := getattr(arguments, name, None))}
    return with_root(replace(schema, **given)) if "labels" in given else replace(schema, **given)


def check_unchanged(asked: Mapping[str, Any], campaign: options.OpenCampaign, where: str) -> None:
    """Refuses options that would make another campaign than this one, which `where` named."""
    from ls_partial_al._campaign.campaign import SETTINGS_FILE

    settings = campaign.settings
    stored = vars(settings.training) | vars(settings.schema) | {"preset": settings.preset}
    asked = {**asked, "encoder": options.encoder_name(asked["encoder"])}
    for name in ("task", "nested", *LABEL_OPTIONS, *options.TRAINING):
        given, flag = asked.get(name), name.replace("_", "-")
        if given not in (None, stored[name]):
            raise UserError(
                f"the campaign here has {name} = {stored[name]!r}, not {given!r}.",
                f"Leave out --{flag}, edit {SETTINGS_FILE}, or choose another {where}.",
                place=str(campaign.folder),
            )


def check_learnable(arguments: argparse.Namespace, schema: Schema, corpus: Path) -> None:
    """Refuses a corpus that lacks a kind of label, or rules that do not fit its labels."""
    from ls_partial_al._config.schema import check_layers, check_rules

    try:
        check_layers(schema)
    except UserError as error:
        cause = f"the file has no example of one kind of label: {error.cause}"
        raise UserError(
            cause, "Name a file that has, or another --task.", place=str(corpus)
        ) from None
    try:
        check_rules(schema)
    except UserError as error:
        raise UserError(error.cause, error.remedy, place=str(arguments.schema)) from None
