"""waitress on a thread, made to stop receiving a body that the app is going to refuse.

Left to itself it stores a whole body before the app sees the headers.
"""

import logging
import socket
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

import waitress
from flask import Flask
from waitress import wasyncore
from waitress.channel import HTTPChannel
from waitress.parser import HTTPRequestParser
from waitress.server import BaseWSGIServer
from waitress.utilities import BadRequest
from werkzeug.wrappers import Request

from ls_partial_al._editor import MOST_CALLS
from ls_partial_al._errors import UserError

# A body up to this size is received whatever its headers say.
_UNCHECKED_BYTES = 2**16
_READ_BYTES = 2**16
_LINGER_SECONDS = 5.0


@contextmanager
def running(app: Flask, host: str, port: int, admits: Callable[[Request], bool]) -> Iterator[None]:
    """Serves an app for as long as the block lasts.

    `admits` judges by the headers. What it rejects reaches the app with no body, to be refused.
    """
    logging.getLogger("waitress").setLevel(logging.ERROR)
    channels: dict[int, Any] = {}
    try:
        server = waitress.create_server(
            app,
            channels,
            host=host,
            port=port,
            threads=8 + MOST_CALLS,
            recv_bytes=_READ_BYTES,
            # The limits are the app's, which explains them.
            max_request_body_size=2**62,
            # They are only looked at, as signs of a proxy.
            clear_untrusted_proxy_headers=False,
        )
    except (OSError, ValueError) as error:
        raise UserError(
            f"the backend cannot listen on {host}:{port} ({getattr(error, 'strerror', error)}).",
            "Stop what uses that port, or choose another --host or --port.",
        ) from error
    for listener in channels.values():
        if isinstance(listener, BaseWSGIServer):
            listener.channel_class = lambda *given, map: _Channel(admits, *given, map=map)
    stopping = threading.Event()

    def run() -> None:
        while not stopping.is_set():
            wasyncore.loop(timeout=0.2, map=channels, count=1)

    thread = threading.Thread(target=run, name="web", daemon=True)
    thread.start()
    try:
        yield
    finally:
        stopping.set()
        thread.join()
        server.task_dispatcher.shutdown()
        wasyncore.close_all(channels)


class _Channel(HTTPChannel):  # type: ignore[misc]
    """One connection."""

    def __init__(self, admits: Callable[[Request], bool], *given: Any, map: Any) -> None:
        self.admits, self.has_unread_body = admits, False
        super().__init__(*given, map=map)

    def parser_class(self, _adjustments: Any) -> "_Parser":
        """Makes the parser of this connection's next request."""
        return _Parser(self)

    def handle_close(self) -> None:
        """Closes the connection, and drains it if the caller is still sending a body."""
        if self.has_unread_body and self.socket:
            self.has_unread_body = False
            with suppress(OSError):
                self.socket.shutdown(socket.SHUT_WR)
                _Drain(self.socket.dup(), self._map)
        super().handle_close()


class _Parser(HTTPRequestParser):  # type: ignore[misc]
    """One request."""

    body_rcv: Any
    completed: bool

    def __init__(self, channel: _Channel) -> None:
        super().__init__(channel.adj)
        self._channel = channel

    def received(self, data: bytes) -> int:
        """Takes in bytes, and ends the request early if its body is not admitted."""
        consumed: int = super().received(data)
        if self.completed or self.body_rcv is None:
            return consumed
        size = len(self.body_rcv) if self.chunked else self.content_length
        if self.chunked and len(self.body_rcv.control_line + self.body_rcv.trailer) > _READ_BYTES:
            # waitress would copy it anew for each piece that arrives.
            self.error = BadRequest("A chunk's size or the trailer has no end.")
        elif size <= _UNCHECKED_BYTES or self._channel.admits(self._head(size)):
            return consumed
        self.close()
        self.body_rcv, self.completed, self.expect_continue = None, True, False
        self.headers |= {"CONTENT_LENGTH": str(size), "CONNECTION": "close"}
        self._channel.has_unread_body = True
        return len(data)

    def _head(self, size: int) -> Request:
        return Request(
            {f"HTTP_{name}": value for name, value in self.headers.items()}
            | {
                "CONTENT_LENGTH": str(size),
                "PATH_INFO": self.path,
                "REQUEST_METHOD": self.command,
                "SERVER_PORT": str(self._channel.server.effective_port),
                "SERVER_PROTOCOL": f"HTTP/{self.version}",
            }
        )


class _Drain(wasyncore.dispatcher):  # type: ignore[misc]
    """Discards what a refused caller still sends. A reset would keep it from reading the reply."""

    def __init__(self, connection: socket.socket, channels: dict[int, Any]) -> None:
        super().__init__(connection, channels)
        self._deadline = time.monotonic() + _LINGER_SECONDS

    def readable(self) -> bool:
        """Says that there may always be more to read."""
        return True

    def writable(self) -> bool:
        """Says whether time is up. A socket is always ready for writing, so this is a timer."""
        return time.monotonic() > self._deadline

    def handle_read(self) -> None:
        """Discards what has arrived."""
        self.recv(_READ_BYTES)

    def handle_write(self) -> None:
        """Closes the socket, since time is up."""
        self.close()

    def handle_close(self) -> None:
        """Closes the socket, since the caller has closed its end."""
        self.close()
