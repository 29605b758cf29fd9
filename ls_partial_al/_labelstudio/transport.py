"""The HTTP client for Label Studio: it keeps to one server, and to that server's rate limit."""

import functools
import time
from email.utils import parsedate_to_datetime
from itertools import count
from typing import Any

import httpx

from ls_partial_al._errors import UserError
from ls_partial_al._labelstudio.addresses import is_loopback_url

_FIRST_PAUSE_SECONDS = 0.5
# To load the certificates takes a tenth of a second, so all clients share them.
_tls_context = functools.cache(httpx.create_ssl_context)


def web_client(url: str, timeout: float) -> httpx.Client:
    """Makes a client for one server. It waits out a rate limit for up to `timeout` a call."""
    return _Client(httpx.URL(url), timeout)


class _Client(httpx.Client):
    """An HTTP client that waits out rate limits, and follows no redirect to another server."""

    def __init__(self, home: httpx.URL, timeout: float) -> None:
        tls = _tls_context()
        super().__init__(
            verify=tls,
            timeout=timeout,
            follow_redirects=True,
            # With a transport of its own, httpx ignores http_proxy.
            transport=httpx.HTTPTransport(verify=tls) if is_loopback_url(str(home)) else None,
            event_hooks={"request": [self._check_destination]},
        )
        self._home, self._patience = home, timeout
        self._resume_at = 0.0

    def send(self, request: httpx.Request, **options: Any) -> httpx.Response:
        """Sends a request, and again after a 429: it was not carried out, so that is safe."""
        deadline, attempts = time.monotonic() + self._patience, count()
        while self._resume_at <= deadline:
            if (pause := self._resume_at - time.monotonic()) > 0:
                time.sleep(pause)
            response = super().send(request, **options)
            if response.status_code != httpx.codes.TOO_MANY_REQUESTS:
                return response
            response.close()
            pause = max(_retry_after(response), _FIRST_PAUSE_SECONDS * 2 ** next(attempts))
            self._resume_at = time.monotonic() + pause
        detail = f"it asks for a pause of {self._resume_at - time.monotonic():.0f} s"
        return httpx.Response(429, json={"detail": detail}, request=request)

    def _check_destination(self, request: httpx.Request) -> None:
        """Refuses a call to another server: a redirect would carry a personal token there."""
        home, url = self._home, request.url
        is_upgrade = url.scheme == "https" and url.port is None and home.port is None
        is_same = (url.scheme, url.port) == (home.scheme, home.port)
        if url.host != home.host or not (is_same or is_upgrade):
            raise UserError(
                f"{home} redirects to {url.scheme}://{url.netloc.decode()}, which was not called.",
                "If that is Label Studio, give its address instead.",
            )


def _retry_after(response: httpx.Response) -> float:
    """The header's seconds, or those until its date. 0 if it has neither."""
    value = response.headers.get("Retry-After", "")
    try:
        if value.isdecimal():
            return float(value)
        return parsedate_to_datetime(value).timestamp() - time.time()
    except ValueError:
        return 0
