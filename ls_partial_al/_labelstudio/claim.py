"""Which copy of a campaign serves its project. Two at once would ask the same sentences.

Label Studio is all that two machines share, so the claim is a line of the project's description.
It is written when the holder changes, and not renewed: a newcomer asks whether it still holds.
"""

import hashlib
import re
import socket
import time
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from ls_partial_al._campaign.signals import is_running
from ls_partial_al._errors import UserError, log
from ls_partial_al._labelstudio.client import Refused, Studio
from ls_partial_al._labelstudio.connection import load_connection

# The 1 is the line's format version.
_LINE = re.compile(r"\s*Served by ls-partial-al from (.*?):(.*) \[1/(\w+)(\?)?\]")
# A holder's sync looks every five seconds.
_PATIENCE_SECONDS = 20.0
_POLL_SECONDS = 1.0
_BOOT_ID = Path("/proc/sys/kernel/random/boot_id")


class ServedElsewhere(UserError):
    """Another copy of the campaign serves the project."""


@dataclass(frozen=True)
class _Holder:
    """A copy of the campaign, as the project's description names it."""

    host: str
    folder: str
    # Equal for processes that see each other's files and locks.
    machine: str
    # A newcomer has asked for a sign of life, which is to write the line without this mark.
    is_asked: bool = False

    @classmethod
    def here(cls, folder: Path) -> "_Holder":
        """Describes the copy in this folder, on this machine."""
        # Clones of a machine share its name, and so may its containers.
        host, boot = socket.gethostname(), _BOOT_ID.read_text() if _BOOT_ID.exists() else ""
        disk = Path("/").stat().st_dev
        machine = hashlib.blake2b(f"{host}/{boot}/{disk}".encode(), digest_size=4)
        printable = "".join(c if c.isprintable() else "?" for c in str(folder.resolve()))
        return cls(host, printable, machine.hexdigest())

    @classmethod
    def named_in(cls, description: str) -> "_Holder | None":
        """Reads the holder from a project's description, if it names one."""
        found = _LINE.search(description)
        return cls(found[1], found[2], found[3], bool(found[4])) if found else None

    def line(self) -> str:
        """Writes the line that names this holder."""
        mark = "?" if self.is_asked else ""
        return f"Served by ls-partial-al from {self.host}:{self.folder} [1/{self.machine}{mark}]"


class Claim:
    """One copy's claim to serve a project."""

    def __init__(self, folder: Path, studio: Studio, project_id: int) -> None:
        self._folder, self._studio, self._project_id = folder, studio, project_id
        self._own = _Holder.here(folder)
        self._may_write = True

    def hold(self, description: str) -> None:
        """Claims the project, unless another copy still serves it."""
        if _Holder.named_in(description) != self._own:
            self.check()
            self._write(self._own)

    def check(self) -> None:
        """Raises `ServedElsewhere` if another copy serves the project."""
        holder = _Holder.named_in(self._description())
        if holder and replace(holder, is_asked=False) != self._own and self._is_alive(holder):
            raise ServedElsewhere(
                f"another copy of this campaign serves project {self._project_id}: "
                f"{holder.folder} on {holder.host}.",
                "Stop that one first. Two would ask the same sentences twice.",
                place=str(self._folder),
            )

    def names_own_path(self) -> bool:
        """Whether the holder has our folder's path, as another container with this folder does."""
        holder = _Holder.named_in(self._description())
        return holder is not None and holder.folder == self._own.folder

    def _is_alive(self, holder: _Holder) -> bool:
        if holder.machine == self._own.machine:
            # Another user's folder may be closed to us. It is then asked like a distant one.
            with suppress(OSError, UserError):
                return self._is_served(Path(holder.folder))
        log.info("Asking whether %s on %s still serves the project.", holder.folder, holder.host)
        self._write(asked := replace(holder, is_asked=True))
        deadline = time.monotonic() + _PATIENCE_SECONDS
        while time.monotonic() < deadline:
            time.sleep(_POLL_SECONDS)
            if _Holder.named_in(self._description()) not in (asked, None):
                return True
        return False

    def _is_served(self, other: Path) -> bool:
        theirs, ours = load_connection(other), load_connection(self._folder)
        if not theirs or not ours or theirs.project != ours.project or other.samefile(self._folder):
            return False
        return is_running(other, "server") or is_running(other, "worker")

    def _description(self) -> str:
        return self._studio.project(self._project_id).description

    def _write(self, holder: _Holder) -> None:
        """Names the holder in the description. What the user wrote there stays."""
        if not self._may_write:
            return
        theirs = _LINE.sub("", self._description())
        try:
            self._studio.update_project(
                self._project_id, description=f"{theirs}\n{holder.line()}".strip()
            )
        except Refused as error:
            if error.status not in (400, 403):
                raise
            self._may_write = False
            log.warning("A second copy of this campaign would go unnoticed: %s", error.cause)
