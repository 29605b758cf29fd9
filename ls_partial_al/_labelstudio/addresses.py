"""Hosts and ports on this machine."""

import ipaddress
import socket
from urllib.parse import urlsplit

LOOPBACK = "127.0.0.1"


def is_loopback(host: str) -> bool:
    """Whether a host name or address can only mean this machine."""
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return f".{host}".removesuffix(".").endswith(".localhost")


def is_loopback_url(url: str) -> bool:
    """Whether a call to this URL stays on this machine."""
    host = urlsplit(url).hostname or ""
    # Servers print this address, people paste it, and a call to it stays on this machine.
    return is_loopback(host) or host == "0.0.0.0"


def is_free(port: int) -> bool:
    """Whether a server could listen on this loopback port."""
    try:
        socket.create_server((LOOPBACK, port)).close()
    except OSError:
        return False
    return True


def free_port(preferred: int = 0) -> int:
    """Finds a free loopback port: the preferred one if it can."""
    with socket.create_server((LOOPBACK, preferred if is_free(preferred) else 0)) as probe:
        port: int = probe.getsockname()[1]
    return port
