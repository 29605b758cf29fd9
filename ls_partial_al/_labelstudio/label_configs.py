"""Replacing a project's labeling interface with today's, without losing what a user wrote in it."""

from contextlib import ExitStack
from dataclasses import replace
from itertools import count
from pathlib import Path
from xml.etree import ElementTree

from ls_partial_al._campaign.campaign import Campaign
from ls_partial_al._config.settings import TRIGGER, Schema
from ls_partial_al._errors import UserError, log
from ls_partial_al._labelstudio.client import Project, Refused, Studio, quietly
from ls_partial_al._labelstudio.released_configs import looks_released
from ls_partial_al._labelstudio.retired_labels import hides_the_retired, with_retired_labels
from ls_partial_al._labelstudio.screens import make_screen
from ls_partial_al._ledger.bodies import digest

_COPIES_FOLDER = "label-configs"
# The digest of the config that we last gave the project.
_NOTE = "label config"


def config_of(campaign: Campaign) -> str:
    """The campaign's labeling interface."""
    return with_retired_labels(campaign.task.schema, campaign.ledger.label_changes())


def fit_config(campaign: Campaign, studio: Studio, project: Project, undo: ExitStack) -> None:
    """Replaces a config that lacks something or is outdated. Any other stays, with its edits."""
    screen, old = make_screen(campaign.settings.schema), project.label_config
    schema, changes, new = (
        campaign.task.schema,
        campaign.ledger.label_changes(),
        config_of(campaign),
    )
    lack = screen.lack(old)
    if not lack and screen.is_current(old) and hides_the_retired(old, schema, changes):
        return
    if not screen.is_own(old) and not _is_blank(old):
        raise UserError(
            f"project {project.id} has a labeling interface of its own, which lacks {lack}.",
            "Leave out --project to make a new one, or paste in the output of `label-config`.",
        )
    copy = None if _is_blank(old) or _is_unedited(campaign, old) else _save(campaign.folder, old)
    try:
        studio.update_project(project.id, label_config=new)
    except Refused as error:
        if error.status != 400:
            raise
        if copy:
            copy.unlink()
        # Label Studio keeps a control or a label that annotations use.
        remedy = "Add what it names to the output of `label-config`, and paste that in."
        if lack:
            raise UserError(error.cause, remedy) from error
        log.warning("The labeling interface stays outdated: %s\n%s", error.cause, remedy)
        return
    undo.callback(quietly, studio.update_project, project.id, label_config=old)
    note_config(campaign, new)
    why = f"lacked {lack}" if lack else "was from an older release"
    why = "had the old labels" if not lack and screen.is_current(old) else why
    if copy and not looks_released(old):
        log.warning(
            "The labeling interface %s, and is replaced. It seems to have been edited, and the new "
            "one has none of those edits. The old one is saved as %s: copy them from there, under "
            "the project's Settings, Labeling Interface.",
            why,
            copy,
        )
    elif not _is_blank(old):
        kept = f" A copy is kept as {copy}." if copy else ""
        log.info("The labeling interface %s, and is now up to date.%s", why, kept)


def note_config(campaign: Campaign, label_config: str) -> None:
    """Remembers the config that we gave the project, so that it is later known as unedited."""
    campaign.ledger.notes.set(_NOTE, _digest(label_config))


def _is_unedited(campaign: Campaign, label_config: str) -> bool:
    pasted = make_screen(_as_offered(campaign.settings.schema, label_config)).label_config()
    return _digest(label_config) in (campaign.ledger.notes.get(_NOTE), _digest(pasted))


def _as_offered(schema: Schema, label_config: str) -> Schema:
    """The schema without the labels that were added after this config was made."""
    values = {tag.get("value") for tag in ElementTree.fromstring(label_config).iter("Label")}
    return replace(
        schema,
        labels=tuple(label for label in schema.labels if label in values) or schema.labels,
        trigger_labels=tuple(x for x in schema.trigger_labels if TRIGGER + x in values),
        link_labels=tuple(label for label in schema.link_labels if label in values),
        link_rules=tuple(rule for rule in schema.link_rules if rule.label in values),
    )


def _digest(label_config: str) -> str:
    """Hashes a config without its spacing, which Label Studio or a paste may change."""
    return digest(" ".join(label_config.split())).hex()


def _is_blank(label_config: str) -> bool:
    return not label_config.strip() or not len(ElementTree.fromstring(label_config))


def _save(folder: Path, label_config: str) -> Path:
    """Saves a config under a new number, so that no earlier copy is lost."""
    (folder / _COPIES_FOLDER).mkdir(exist_ok=True)
    paths = (folder / _COPIES_FOLDER / f"replaced-{number}.xml" for number in count(1))
    path = next(path for path in paths if not path.exists())
    path.write_text(label_config, encoding="utf-8")
    return path
