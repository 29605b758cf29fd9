"""Signs people in with their Label Studio accounts, and calls Label Studio as them.

No password is kept, and no session reaches the disk: after a restart everyone signs in again.
"""

import secrets
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import httpx
from werkzeug.exceptions import BadGateway, Unauthorized

from ls_partial_al._errors import UserError
from ls_partial_al._labelstudio.client import Refused, Studio
from ls_partial_al._labelstudio.transport import web_client

SESSION_SECONDS = 12 * 3600
_TIMEOUT_SECONDS = 20
# Of one person's. A further sign-in ends the oldest.
_MOST_SESSIONS = 10
_SIGN_IN_AGAIN = "Sign in with your Label Studio account."


class Account:
    """One person's connection to a Label Studio."""

    def __init__(self, url: str, web: httpx.Client, headers: Callable[[], dict[str, str]]) -> None:
        self.url, self._web, self._headers = url, web, headers
        person = self.call("GET", "/api/current-user/whoami")
        self.id, self.email = int(person["id"]), str(person["email"])
        self.ends_at = time.monotonic() + SESSION_SECONDS

    @classmethod
    def by_password(cls, url: str, email: str, password: str) -> "Account":
        """Fills in Label Studio's own form, which gives the client its cookie."""
        web, form = web_client(url, _TIMEOUT_SECONDS), f"{url}/user/login/"
        with _reaching():
            web.get(form)
            fields = {"email": email, "password": password, "persist_session": "on"}
            fields["csrfmiddlewaretoken"] = web.cookies.get("csrftoken") or ""
            reply = web.post(form, data=fields, headers={"Referer": form}, follow_redirects=False)
        # For a wrong password it shows the form again.
        if reply.status_code == httpx.codes.OK:
            raise Unauthorized("Label Studio does not know this email and password.")
        if not reply.is_redirect:
            raise BadGateway(f"Label Studio refuses its own form (HTTP {reply.status_code}).")
        return cls(
            url, web, lambda: {"Referer": form, "X-CSRFToken": fields["csrfmiddlewaretoken"]}
        )

    @classmethod
    def by_token(cls, url: str, token: str) -> "Account":
        """Uses an access token, for an account that has no password."""
        if not (token.isascii() and token.isprintable()):
            raise Unauthorized("That is not an access token.")
        with _reaching():
            studio = Studio(url, token, _TIMEOUT_SECONDS, is_ours=False)

        def headers() -> dict[str, str]:
            with studio.calling("log in"):
                return studio.headers()

        return cls(url, web_client(url, _TIMEOUT_SECONDS), headers)

    def call(self, method: str, path: str, lacking: tuple[int, ...] = (), **options: Any) -> Any:
        """Calls Label Studio's API. Returns its JSON, or None for a status in `lacking`."""
        with _reaching():
            reply = self._web.request(method, self.url + path, headers=self._headers(), **options)
            if reply.status_code in lacking:
                return None
            if reply.status_code == httpx.codes.UNAUTHORIZED:
                raise Unauthorized(f"Label Studio does not accept the sign-in. {_SIGN_IN_AGAIN}")
            if not reply.is_success:
                raise Refusal(reply.status_code)
            return reply.json()


class Refusal(BadGateway):
    """Label Studio answered a call with an error."""

    def __init__(self, status: int) -> None:
        super().__init__(f"Label Studio answers with an error (HTTP {status}).")
        self.status = status


@contextmanager
def _reaching() -> Iterator[None]:
    """Words a failure for an annotator, who need not know Label Studio's inner address."""
    try:
        yield
    except (httpx.HTTPError, UserError, ValueError) as error:
        if isinstance(error, Refused) and error.status in (400, 401, 403):
            raise Unauthorized("Label Studio does not accept this token.") from error
        raise BadGateway("Label Studio does not answer.") from error


class Sessions:
    """The accounts that are signed in, each under the secret in its browser's cookie."""

    def __init__(self) -> None:
        self._accounts: dict[str, Account] = {}
        self._lock = threading.Lock()

    def begin(self, account: Account) -> str:
        """Starts a session, and returns its secret."""
        secret, now = secrets.token_urlsafe(32), time.monotonic()
        with self._lock:
            live = {key: each for key, each in self._accounts.items() if each.ends_at > now}
            own = [
                key
                for key, each in live.items()
                if (each.url, each.id) == (account.url, account.id)
            ]
            for key in own[: 1 - _MOST_SESSIONS]:
                del live[key]
            self._accounts = live | {secret: account}
        return secret

    def account(self, secret: str, url: str) -> Account:
        """The account of a session with that Label Studio, or else `Unauthorized`."""
        found = self._accounts.get(secret)
        if not found or found.url != url or found.ends_at <= time.monotonic():
            raise Unauthorized(_SIGN_IN_AGAIN)
        return found

    def end(self, secret: str) -> None:
        """Ends a session. Its cookie is then worthless."""
        with self._lock:
            self._accounts.pop(secret, None)
