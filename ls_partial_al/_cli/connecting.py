"""Commands on a Label Studio project: `connect` and `send-predictions`."""

import argparse
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from ls_partial_al._cli import models, options, overwriting, schemas
from ls_partial_al._config.campaign_file import read_rules
from ls_partial_al._config.settings import SERVE_PORT
from ls_partial_al._errors import UserError, log

if TYPE_CHECKING:
    from ls_partial_al._labelstudio.client import Studio


def register(commands: options.Commands) -> None:
    """Adds `connect` and `send-predictions`."""
    summary = "make or adopt a project; needs LABEL_STUDIO_API_KEY"
    parser = options.add_command(commands, "connect", _connect, summary)
    options.add_folder(parser)
    parser.add_argument("--url", required=True, help="Label Studio's address")
    options.add_number(
        parser,
        "--project",
        1,
        "one with a labeling interface of its own is only read, and gets a companion. "
        "If DIR is no campaign yet, one is made with its labels",
        metavar="ID",
    )
    parser.add_argument(
        "--backend-url",
        metavar="URL",
        help=f"where Label Studio reaches `serve`; default: where it listens, or port {SERVE_PORT}",
    )
    parser.add_argument(
        "--editor-url",
        metavar="URL",
        help="where browsers find the editor; default: /annotate/NAME at the backend's address",
    )
    new = parser.add_argument_group("a campaign that is made from --project")
    new.add_argument(
        "--task", help="ner, relations or events; default: relations if the project has them"
    )
    new.add_argument(
        "--trigger-labels",
        type=schemas.label_list,
        metavar="A,B",
        help="those of its labels that are types of event",
    )
    schemas.add_rules(new)
    schemas.add_nested(new)
    options.add_language(new)
    options.add_training(parser)

    summary = "send the completed corpus to the tasks of your own project"
    parser = options.add_campaign_command(commands, "send-predictions", _send_predictions, summary)
    models.add_completion(parser)


def _connect(arguments: argparse.Namespace) -> None:
    from ls_partial_al._campaign.campaign import SETTINGS_FILE

    if arguments.project and not (arguments.folder / SETTINGS_FILE).is_file():
        with _new_campaign(arguments) as campaign:
            _connect_campaign(arguments, campaign)
        return
    with options.open_campaign(arguments.folder) as campaign:
        _check_unchanged(arguments, campaign)
        _connect_campaign(arguments, campaign)


def _studio(arguments: argparse.Namespace) -> "Studio":
    from ls_partial_al._labelstudio.client import Studio, studio_url
    from ls_partial_al._labelstudio.connection import key_from_environment

    return Studio(studio_url(arguments.url, "--url"), key_from_environment())


@contextmanager
def _new_campaign(arguments: argparse.Namespace) -> Iterator[options.OpenCampaign]:
    """Makes a campaign with the project's labels, which is gone again if the block fails."""
    from ls_partial_al._campaign.campaign import Campaign, check_vacant
    from ls_partial_al._config.schema import check_schema
    from ls_partial_al._labelstudio.existing_project.labels import schema_of_project

    folder, studio = arguments.folder, _studio(arguments)
    check_vacant(folder)
    overwriting.check_new_campaign(folder, [arguments.schema])
    studio.log_in()
    project = studio.project(arguments.project)
    schema = schema_of_project(project, arguments.task, arguments.trigger_labels or ())
    schema = replace(schema, nested=bool(arguments.nested))
    if arguments.schema:
        schema = replace(schema, link_rules=read_rules(arguments.schema))
    check_schema(schema)
    with Campaign.creating(folder, options.checked_settings(arguments, schema)) as campaign:
        yield campaign
    labels = ", ".join(schema.all_labels)
    log.info("Made %s, for the task %s with the project's labels: %s.", folder, schema.task, labels)


def _check_unchanged(arguments: argparse.Namespace, campaign: options.OpenCampaign) -> None:
    """Lets the command that made the campaign run again, and refuses one that asks for another."""
    from ls_partial_al._campaign.campaign import SETTINGS_FILE

    schema, asked = campaign.settings.schema, dict(vars(arguments))
    if set(arguments.trigger_labels or ()) == set(schema.trigger_labels):
        del asked["trigger_labels"]
    schemas.check_unchanged(asked, campaign, "folder")
    if arguments.schema and set(read_rules(arguments.schema)) != set(schema.link_rules):
        raise UserError(
            "the campaign here has other rules for its links.",
            f"Leave out --schema, and edit {SETTINGS_FILE}.",
            place=str(campaign.folder),
        )


def _connect_campaign(arguments: argparse.Namespace, campaign: options.OpenCampaign) -> None:
    from ls_partial_al._campaign.signals import is_running
    from ls_partial_al._labelstudio.addresses import is_free
    from ls_partial_al._labelstudio.client import checked_url
    from ls_partial_al._reporting.status import serve_command
    from ls_partial_al._server.addresses import announce_editor, project_url
    from ls_partial_al._server.connect import connect

    folder, studio = arguments.folder, _studio(arguments)
    running = is_running(folder, "server")
    port = (running and campaign.ledger.notes.get("port")) or SERVE_PORT
    if not (running or arguments.backend_url or is_free(port)):
        raise UserError(
            f"port {port} is in use, and not by this campaign's `serve`.",
            "Give --backend-url another port, and `serve` the same one.",
        )
    backend_url = checked_url(arguments.backend_url or f"http://127.0.0.1:{port}", "--backend-url")
    given = arguments.editor_url and checked_url(arguments.editor_url, "--editor-url")
    connection = connect(folder, studio, arguments.project, backend_url)
    editor_url = announce_editor(folder, studio, connection, backend_url, given)
    # Scripts take the standard output for the project's address.
    print(project_url(connection))
    log.info("Annotators can work there, or in the editor at %s", editor_url)
    if not running:
        campaign.ledger.notes.set("port", urlsplit(backend_url).port)
        command = serve_command(campaign)
        log.info(
            "Connected. For Label Studio to find it at %s, now run `%s`.", backend_url, command
        )


def _send_predictions(arguments: argparse.Namespace, campaign: options.OpenCampaign) -> None:
    from ls_partial_al._campaign.export import completed_corpus
    from ls_partial_al._campaign.withdrawals import warn_of_withdrawals
    from ls_partial_al._labelstudio.existing_project.sending import CORPUS_VERSION, Sender
    from ls_partial_al._progress import Progress

    sender, progress = Sender(campaign), Progress(shown=True)
    if not campaign.ledger.models.best():
        raise UserError(
            "there is no model yet to complete the corpus with.",
            "Run `serve` until the first training is done.",
            place=str(campaign.folder),
        )
    warn_of_withdrawals(campaign)
    corpus = completed_corpus(campaign, arguments.device, progress, arguments.ray)
    sent = sender.send(corpus, progress)
    print(
        f"Project {sender.project.id}: {sent.added} predictions added, {sent.updated} updated, "
        f"{sent.unchanged} as they were; {len(sent.left_out)} tasks left out."
    )
    if sent.left_out:
        log.warning(
            "The campaign lacks the text that %d task(s) have now (first: task %d). "
            "`serve` and `connect --project` read what is new or changed, unless it is forgotten.",
            *(len(sent.left_out), sent.left_out[0]),
        )
    if counts := "; ".join(f"{label}: {n:,}" for label, n in sent.labels_left_out.items()):
        log.warning("What the project's interface cannot show is left out (%s).", counts)
    if sender.project.model_version != CORPUS_VERSION:
        log.info(
            "For annotators to start from them, choose %s under Settings, Annotation.",
            CORPUS_VERSION,
        )
