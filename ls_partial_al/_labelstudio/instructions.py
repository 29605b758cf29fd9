"""Keeps the guidelines in a project's instructions, where both front ends find them."""

import re
from pathlib import Path

from ls_partial_al._campaign.guidelines import Guidelines
from ls_partial_al._labelstudio.client import Project, Studio
from ls_partial_al._ledger.bodies import digest

_END = '<div class="pal-end"></div></div>'
# Label Studio rewrites the HTML that it stores, so a digest tells whether ours is up to date.
_OURS = re.compile(rf'<div class="pal-guidelines-(\w+)">.*{_END}', re.DOTALL)


def publish_guidelines(folder: Path, studio: Studio, project: Project, inherited: str) -> None:
    """Puts the guidelines, after a source project's instructions, into the project's.

    What the user wrote there stays.
    """
    content = _OURS.sub("", inherited) + Guidelines.of(folder).html()
    stamp = digest(content).hex() if content else None
    if stamp != ((found := _OURS.search(project.instructions)) and found[1]):
        ours = f'<div class="pal-guidelines-{stamp}">{content}{_END}' if content else ""
        theirs = _OURS.sub("", studio.project(project.id).instructions)
        studio.update_project(project.id, expert_instruction=ours + theirs)
