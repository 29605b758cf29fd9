"""Tells annotators where the two front ends are, in the project's instructions."""

import html
import re
from pathlib import Path
from urllib.parse import quote, urlsplit

from ls_partial_al._campaign.campaign import Campaign
from ls_partial_al._editor import PATH
from ls_partial_al._errors import UserError, log
from ls_partial_al._labelstudio.client import Studio
from ls_partial_al._labelstudio.connection import Connection
from ls_partial_al._server.access import remember_host

# The note with the address that the user gave, which a later `connect` keeps.
_NOTE = "editor_url"
_OURS = re.compile(r'<p class="pal-addresses">.*?</p>', re.DOTALL)


def announce_editor(
    folder: Path, studio: Studio, connection: Connection, backend_url: str, given: str | None
) -> str:
    """Puts both addresses in the project's instructions, and returns the editor's.

    That is the one given now or earlier, or else the backend's. The user's own text stays.
    """
    with Campaign(folder) as campaign:
        if given:
            campaign.ledger.notes.set(_NOTE, given)
        url: str = campaign.ledger.notes.get(_NOTE) or backend_url
    if not re.search(rf"{PATH}(/[^/]+)?$", urlsplit(url).path):
        url += f"{PATH}/{quote(folder.resolve().name, safe='')}"
    remember_host(folder, urlsplit(url).hostname or "")
    # Without its host, which in a container is not the one that browsers use.
    editor, project = map(html.escape, (url, urlsplit(project_url(connection)).path))
    ours = (
        '<p class="pal-addresses">Annotate in the editor, at '
        f'<a href="{editor}" target="_blank">{editor}</a>, or in Label Studio, at '
        f'<a href="{project}">{project}</a>, with the button Label All Tasks. '
        "Both take this account, and share one queue.</p>"
    )
    try:
        old = studio.project(connection.project_id).instructions
        if ours not in old:
            new = _OURS.sub("", old) + ours
            studio.update_project(connection.project_id, expert_instruction=new)
    except UserError as error:
        log.warning("The project's instructions do not name the editor: %s", error.cause)
    return url


def project_url(connection: Connection) -> str:
    """The address of the project's page.

    Not of its label stream: a link straight into that ignores the tasks that others hold.
    """
    return f"{connection.url}/projects/{connection.project_id}/data"
