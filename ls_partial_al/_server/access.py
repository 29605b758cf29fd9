"""Who may call the backend. docs/access.md has the rules and their reasons.

Whoever can open the port and has the password, if there is one, is let in. The danger is a web
page that makes a user's browser call for it: from its own site, or by DNS rebinding, where the
page's name is pointed at this machine. Such a call always has that name in `Host`.
"""

import functools
import hmac
import ipaddress
import os
import re
import socket
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from werkzeug.datastructures import WWWAuthenticate
from werkzeug.exceptions import Forbidden, Unauthorized
from werkzeug.wrappers import Request

from ls_partial_al._campaign.signals import Signal
from ls_partial_al._editor import PATH as EDITOR_PATH
from ls_partial_al._labelstudio.addresses import LOOPBACK, is_loopback
from ls_partial_al._ledger.bodies import digest

HOSTS_VARIABLE = "LS_PARTIAL_AL_HOSTS"
_HEALTH_PATHS = "/", "/health"
_HOST = re.compile(r"(?:\[(?P<ipv6>[0-9a-f:.]+)\]|(?P<name>[\w.-]+?)\.?)(?::(?P<port>\d*))?")
# Nobody can register a name under these in the public DNS.
_PRIVATE_DOMAINS = ".localhost", ".local", ".localdomain", ".internal", ".lan", ".home.arpa"
_PROXY_HEADERS = (
    "Forwarded",
    "Via",
    "X-Forwarded-For",
    "X-Forwarded-Host",
    "X-Forwarded-Proto",
    "X-Real-IP",
)
# A page's script can change the value of the last one, but cannot leave it out.
_BROWSER_HEADERS = "Origin", "Referer", "Sec-Fetch-Mode", "Accept-Language"


@dataclass(frozen=True)
class Gate:
    """Decides from its headers whether a request may come in."""

    folders: Sequence[Path]
    credentials: tuple[str, str] | None
    # Where the server listens.
    host: str = LOOPBACK
    port: int | None = None

    def check(self, request: Request) -> None:
        """Raises the HTTP error for a request that may not come in. It reads only the headers."""
        if _is_cross_site(request):
            raise Forbidden("Pages of other sites may not call this backend.")
        if request.path in _HEALTH_PATHS and "Origin" not in request.headers:
            return
        # The editor has its own sign-in. Its form must not be open to a rebound name.
        if _is_for_editor(request):
            if not self._accepts_host(request):
                raise Forbidden(
                    "The backend does not know this host name. If it is yours, give the editor's "
                    f"address to `connect` as --editor-url, or put the name in {HOSTS_VARIABLE}."
                )
        elif self.credentials:
            _check_password(request, self.credentials)
        elif not self._accepts_host(request):
            raise Forbidden(
                "The backend does not know this host name. If it is yours, start the backend "
                f"with the name in {HOSTS_VARIABLE}, or with BASIC_AUTH_USER and BASIC_AUTH_PASS."
            )

    def learn_from(self, request: Request) -> None:
        """Remembers the host name by which Label Studio called, so that browsers may use it too."""
        name, _ = _host_of(request)
        if _is_label_studio(request) and not self._is_own_name(name):
            # On a full disk Label Studio must still get its reply.
            with suppress(OSError):
                remember_host(self.folders[0], name)

    def _accepts_host(self, request: Request) -> bool:
        name, port = _host_of(request)
        if self._is_own_name(name) or _is_label_studio(request):
            return True
        if "Origin" in request.headers:
            return False
        # A page can forge a proxy's headers, but it has to name our port to get here.
        names_our_port = port == request.environ.get("SERVER_PORT") or (self.port, port) == (80, "")
        if _has_signs_of_proxy(request) and not names_our_port:
            return True
        return not is_loopback(self.host) and (not _is_browser(request) or name == _full_name())

    def _is_own_name(self, name: str) -> bool:
        if "." not in name or name.endswith(_PRIVATE_DOMAINS) or _is_address(name):
            return True
        given = [self.host, socket.gethostname(), *os.environ.get(HOSTS_VARIABLE, "").split(",")]
        if name in (each.strip().lower() for each in given):
            return True
        return any(_mark(folder, name).is_waiting() for folder in self.folders)


def remember_host(folder: Path, name: str) -> None:
    """Notes a host name as the user's own."""
    _mark(folder, name).send(name)


def _mark(folder: Path, name: str) -> Signal:
    return Signal(folder, f"host-{digest(name).hex()}")


def _host_of(request: Request) -> tuple[str, str]:
    """The name and the port in `Host`. Either is empty if it is not given."""
    if not (given := request.headers.get("Host", "").lower()):
        return "", ""
    if not (found := _HOST.fullmatch(given)):
        raise Forbidden("`Host` is not a host name.")
    return found["ipv6"] or found["name"], found["port"] or ""


def _check_password(request: Request, credentials: tuple[str, str]) -> None:
    given = request.authorization
    offered = f"{given.username}:{given.password}" if given else ""
    if not hmac.compare_digest(offered.encode(), ":".join(credentials).encode()):
        challenge = WWWAuthenticate("basic", {"realm": "ls-partial-al"})
        raise Unauthorized("Send BASIC_AUTH_USER and BASIC_AUTH_PASS.", www_authenticate=challenge)


def _is_for_editor(request: Request) -> bool:
    return f"{request.path}/".startswith(f"{EDITOR_PATH}/")


def _is_cross_site(request: Request) -> bool:
    headers = request.headers
    # Behind a proxy that changes `Host`, only the browser's own word tells.
    if "Origin" not in headers or headers.get("Sec-Fetch-Site") == "same-origin":
        return False
    own = (headers.get(name, "").lower() for name in ("Host", "X-Forwarded-Host"))
    return headers["Origin"].lower().partition("://")[2] not in filter(None, own)


def _is_browser(request: Request) -> bool:
    headers = request.headers
    is_named_so = headers.get("User-Agent", "").startswith("Mozilla/")
    return is_named_so or any(name in headers for name in _BROWSER_HEADERS)


def _is_label_studio(request: Request) -> bool:
    """Whether Label Studio sent it. A page can forge `User-Agent`, but its POST has `Origin`."""
    agent = request.headers.get("User-Agent", "")
    is_webhook = request.path == "/webhook" and agent.startswith("python-requests/")
    is_named_so = agent.startswith("heartex/") or is_webhook
    is_call = request.method == "POST" and not _is_for_editor(request)
    return is_named_so and is_call and not _is_browser(request)


def _has_signs_of_proxy(request: Request) -> bool:
    # nginx adds no header unless told to, but speaks HTTP/1.0, as no browser does.
    is_old = request.environ.get("SERVER_PROTOCOL") == "HTTP/1.0"
    return is_old or any(name in request.headers for name in _PROXY_HEADERS)


def _is_address(name: str) -> bool:
    try:
        ipaddress.ip_address(name)
    except ValueError:
        return False
    return True


@functools.cache
def _full_name() -> str:
    """This machine's name with its domain. Looked up only when needed, since it can be slow."""
    return socket.getfqdn().lower()
