"""Commands that involve Label Studio: `demo`, `serve` and `label-config`."""

import argparse
import os
import sys
import time
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

from ls_partial_al._cli import connecting, options, overwriting, schemas
from ls_partial_al._config.settings import SERVE_PORT
from ls_partial_al._errors import UserError, log
from ls_partial_al._process import stamp_log

_PORT = options.whole_number(1, 65535)


def register(commands: options.Commands) -> None:
    """Adds `demo`, `connect`, `send-predictions`, `serve` and `label-config`."""
    parser = options.add_command(commands, "demo", _demo, "run a local Label Studio with a project")
    schemas.add_task(parser, required=False)
    options.add_path(
        parser,
        "--corpus",
        "your text; any labels in it are taken as answers. Default: a sample corpus",
    )
    parser.add_argument(
        "--labels",
        type=schemas.label_list,
        metavar="A,B",
        help="for --corpus; default: those in the file, else the task's usual ones",
    )
    schemas.add_link_labels(parser)
    schemas.add_nested(parser)
    options.add_guidelines(parser)
    parser.add_argument(
        "--dir", type=Path, default=Path("ls-partial-al-demo"), help="default: %(default)s"
    )
    parser.add_argument("--port", type=_PORT, metavar="N", help="Label Studio's; default: 8080")
    options.add_input(parser)
    options.add_training(parser)

    connecting.register(commands)

    parser = options.add_command(commands, "serve", _serve, "run the backend and its worker")
    options.add_folder(parser)
    options.add_path(
        parser, "others", "more campaigns, which train in turn", nargs="*", metavar="DIR"
    )
    parser.add_argument("--host", default="127.0.0.1", metavar="H", help="default: %(default)s")
    parser.add_argument(
        "--port", type=_PORT, default=SERVE_PORT, metavar="N", help="default: %(default)s"
    )
    options.add_flag(parser, "--no-auth", "listen beyond this machine without a password")

    summary = "print the campaign's labeling interface"
    parser = options.add_campaign_command(commands, "label-config", _label_config, summary)


def _demo(arguments: argparse.Namespace) -> None:
    from ls_partial_al._campaign.campaign import SETTINGS_FILE
    from ls_partial_al._demo.local_studio import check_installed
    from ls_partial_al._demo.run import check_port, run_demo
    from ls_partial_al._runtime.subprocesses import until_stopped

    check_installed()
    check_port(arguments.port)
    if (arguments.dir / SETTINGS_FILE).exists():
        _resume_demo_campaign(arguments)
    else:
        arguments.task = arguments.task or "ner"
        _create_demo_campaign(arguments)
        # Checking the encoder imported torch, whose memory the web process would keep for ever.
        # So start afresh, as the demo that resumes.
        port = [f"--port={arguments.port}"] if arguments.port else []
        given = [f"--task={arguments.task}", f"--dir={arguments.dir}", *port]
        os.execv(sys.executable, [sys.executable, "-m", "ls_partial_al", "demo", *given])
    with until_stopped():
        run_demo(arguments.dir, arguments.port)


def _create_demo_campaign(arguments: argparse.Namespace) -> None:
    from ls_partial_al._campaign.campaign import Campaign, check_vacant
    from ls_partial_al._campaign.guidelines import guidelines_for, keep_guidelines
    from ls_partial_al._config.schema import check_schema
    from ls_partial_al._demo.contents import take_corpus, take_sample
    from ls_partial_al._demo.sample import fitted_to_sample, sample_schema, usual_schema

    if arguments.corpus:
        corpus = options.read_input(arguments, arguments.corpus)
        schema = schemas.schema_from(arguments, corpus)
        if not schema.all_labels and not schema.link_rules:
            schema = usual_schema(arguments.task)
    elif any(getattr(arguments, name) for name in (*schemas.LABEL_OPTIONS, "schema")):
        raise UserError("the sample corpus has its own labels.", "Use --labels with --corpus.")
    else:
        schema = sample_schema(arguments.task)
    schema = replace(schema, nested=bool(arguments.nested))
    check_schema(schema)
    check_vacant(arguments.dir)
    overwriting.check_new_campaign(arguments.dir, [arguments.corpus, arguments.schema])
    guidelines = guidelines_for(arguments.dir, arguments.guidelines, schema, arguments.encoding)
    settings = options.checked_settings(arguments, schema)
    if not arguments.corpus:
        settings = fitted_to_sample(settings)
    with Campaign.creating(arguments.dir, settings) as campaign:
        if arguments.corpus:
            take_corpus(campaign, corpus, arguments.corpus)
        else:
            take_sample(campaign)
        keep_guidelines(arguments.dir, guidelines)
    log.info(
        "Made a campaign in %s, with the labels %s.", arguments.dir, ", ".join(schema.all_labels)
    )


def _resume_demo_campaign(arguments: argparse.Namespace) -> None:
    from ls_partial_al._campaign.guidelines import GUIDELINES_FILE, Guidelines
    from ls_partial_al._demo.contents import take_corpus
    from ls_partial_al._labelstudio.connection import load_connection

    with options.open_campaign(arguments.dir) as campaign:
        known = load_connection(arguments.dir)
        if known and not (arguments.dir / "label-studio").is_dir():
            raise UserError(
                f"this campaign belongs to the Label Studio at {known.url}.",
                "Run it with `serve`, or give the demo another --dir.",
                place=str(arguments.dir),
            )
        asked = {}
        if arguments.labels:
            arguments.task = arguments.task or campaign.settings.schema.task
            asked["labels"] = schemas.schema_from(arguments, []).labels
        schemas.check_unchanged(vars(arguments) | asked, campaign, "--dir")
        if arguments.guidelines:
            given = Guidelines.read(arguments.guidelines, arguments.encoding)
            if given != Guidelines.of(arguments.dir):
                own = arguments.dir / GUIDELINES_FILE
                log.warning("The campaign keeps its own guidelines. To change them, edit %s.", own)
        if arguments.corpus:
            arguments.language = campaign.settings.training.language
            take_corpus(campaign, options.read_input(arguments, arguments.corpus), arguments.corpus)


def _serve(arguments: argparse.Namespace) -> None:
    from ls_partial_al._labelstudio.addresses import is_loopback
    from ls_partial_al._labelstudio.connection import backend_credentials, load_projects
    from ls_partial_al._runtime.subprocesses import until_stopped
    from ls_partial_al._server.serving import serving, sole_server

    folders, host, port = [arguments.folder, *arguments.others], arguments.host, arguments.port
    if not (backend_credentials() or is_loopback(host) or arguments.no_auth):
        raise UserError(
            f"on {host}, anyone on the network could use the backend.",
            "Set BASIC_AUTH_USER and BASIC_AUTH_PASS, or add --no-auth.",
        )
    if len({folder.resolve().name for folder in folders}) < len(folders):
        cause = "two of these campaigns have the same name, by which pages and logs go."
        raise UserError(cause, "Name each once, or rename a folder.")
    with until_stopped(), ExitStack() as stack:
        campaigns = [stack.enter_context(options.open_campaign(folder)) for folder in folders]
        connections = [next(iter(load_projects(folder)), None) for folder in folders]
        for folder, connection in zip(folders, connections, strict=True):
            if connection:
                connection.api_key()
            stack.enter_context(sole_server(folder))
        stack.enter_context(serving(folders, host, port))
        stamp_log()
        log.info(
            "The backend listens on http://%s:%d; see /status and /annotate. Ctrl+C stops it.",
            *(host, port),
        )
        for campaign, connection in zip(campaigns, connections, strict=True):
            campaign.ledger.notes.set("port", port)
            if not connection:
                log.info(
                    "%s has no project yet: run `connect`, or add it on Label Studio's Model page.",
                    campaign.folder,
                )
        while True:
            time.sleep(60)


def _label_config(arguments: argparse.Namespace, campaign: options.OpenCampaign) -> None:
    from ls_partial_al._labelstudio.label_configs import config_of

    print(config_of(campaign), end="")
