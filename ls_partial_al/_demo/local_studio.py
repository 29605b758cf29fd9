"""A Label Studio of our own, on the loopback address, with its data in one folder."""

import importlib.util
import os
import secrets
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path

import httpx

from ls_partial_al._errors import Failure, UserError, log
from ls_partial_al._labelstudio.addresses import LOOPBACK
from ls_partial_al._runtime.subprocesses import start_child, stop_child
from ls_partial_al._stored import reading_json, write_json

_START_SECONDS = 900
_SECONDS_BETWEEN_NOTICES = 20
_SETTINGS = {
    # Or it would refuse a backend on this machine.
    "ML_BLOCK_LOCAL_IP": "false",
    "SSRF_PROTECTION_ENABLED": "false",
    # It reports to no one.
    "COLLECT_ANALYTICS": "false",
    "LATEST_VERSION_CHECK": "false",
    "SENTRY_DSN": "",
    "FRONTEND_SENTRY_DSN": "",
    # Whatever the user's own Label Studio is set to use, this one keeps to its folder.
    "DJANGO_DB": "sqlite",
    "HOST": "",
}


@dataclass(frozen=True)
class Login:
    """The demo's one account."""

    username: str
    password: str
    token: str


@dataclass(frozen=True)
class LocalStudio:
    """A Label Studio that we started."""

    url: str
    login: Login
    log_file: Path
    process: subprocess.Popen[bytes]

    def check_alive(self) -> None:
        """Raises `Failure` if its process has ended."""
        if self.process.poll() is not None:
            raise Failure(f"Label Studio has stopped. Its log is {self.log_file}")

    def wait_until_up(self) -> None:
        """Waits until it answers, and says now and then that it is still starting."""
        started = told = time.monotonic()
        while not self._is_up():
            self.check_alive()
            now = time.monotonic()
            if now - started > _START_SECONDS:
                raise Failure(f"Label Studio does not come up. Its log is {self.log_file}")
            if now - told > _SECONDS_BETWEEN_NOTICES:
                log.info("Label Studio is still starting (%d s).", now - started)
                told = now
            time.sleep(0.5)

    def _is_up(self) -> bool:
        try:
            return httpx.get(f"{self.url}/health", timeout=10, trust_env=False).is_success
        except httpx.HTTPError:
            return False


def check_installed() -> None:
    """Refuses to go on if Label Studio is not installed."""
    if not importlib.util.find_spec("label_studio"):
        raise UserError(
            "the demo needs Label Studio, which is not installed.",
            "In the project's folder, run: pip install '.[demo]'",
        )


@contextmanager
def local_studio(folder: Path, port: int) -> Iterator[LocalStudio]:
    """Starts Label Studio, and stops it after the block. It does not wait for it to be up."""
    folder = folder.resolve()
    folder.mkdir(parents=True, exist_ok=True, mode=0o700)
    login = _login(folder / "login.json")
    settings = _SETTINGS | {
        "BASE_DATA_DIR": str(folder),
        "DATABASE_NAME": str(folder / "label_studio.sqlite3"),
        "USERNAME": login.username,
        "PASSWORD": login.password,
        "USER_TOKEN": login.token,
    }
    environment = os.environ | {f"LABEL_STUDIO_{name}": value for name, value in settings.items()}
    # Or its calls to the backend would go to the user's http_proxy.
    others = os.environ.get("no_proxy") or os.environ.get("NO_PROXY")
    environment["no_proxy"] = ",".join(filter(None, [others, LOOPBACK, "localhost"]))
    arguments = ["start", "--no-browser", "--enable-legacy-api-token"]
    arguments += ["--internal-host", LOOPBACK, "--port", str(port)]
    log_file = folder / "server.log"
    with log_file.open("ab") as output:
        process = start_child("ls_partial_al._demo.studio_process", arguments, environment, output)
    try:
        yield LocalStudio(f"http://localhost:{port}", login, log_file, process)
    finally:
        stop_child(process)


def _login(path: Path) -> Login:
    if not path.exists():
        login = Login("demo@example.com", secrets.token_hex(6), secrets.token_hex(20))
        write_json(path, 1, asdict(login))
    with reading_json(path, 1, "Restore it from a copy, or name a new --dir.") as fields:
        return Login(**fields)
