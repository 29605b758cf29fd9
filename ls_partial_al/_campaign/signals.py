"""How a campaign's processes reach each other: by files, so that none ever waits for a lock."""

from pathlib import Path

from filelock import FileLock, Timeout

from ls_partial_al._stored import write_private

# The signal that the editor has been given an answer.
EDITOR_USED = "editor-used"


class Signal:
    """A message that one process leaves and another takes. A newer one replaces it."""

    def __init__(self, folder: Path, name: str) -> None:
        self._folder, self._path = folder, folder / "run" / name

    def send(self, message: str = "") -> None:
        """Leaves the message."""
        run_folder(self._folder)
        write_private(self._path, message)

    def is_waiting(self) -> bool:
        """Whether a message has been left."""
        return self._path.exists()

    def take(self) -> str | None:
        """Removes and returns the message, if there is one."""
        taken = self._path.with_suffix(".taken")
        try:
            self._path.replace(taken)
        except FileNotFoundError:
            return None
        message = taken.read_text(encoding="utf-8")
        taken.unlink()
        return message


def run_folder(folder: Path) -> Path:
    """The campaign's `run/`, made if need be. It is private, since pre-fills hold text."""
    (folder / "run").mkdir(0o700, exist_ok=True)
    return folder / "run"


def process_lock(folder: Path, name: str) -> FileLock:
    """A lock that one process of the campaign holds while it does a job."""
    return FileLock(run_folder(folder) / f"{name}.lock", thread_local=False)


def is_running(folder: Path, name: str) -> bool:
    """Whether some process holds that lock."""
    if not (folder / "run").is_dir():
        return False
    try:
        with process_lock(folder, name).acquire(timeout=0):
            return False
    except Timeout:
        return True
