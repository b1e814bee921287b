"""Opens the port, and closes connections that stall before they use up the file descriptors."""

import asyncio
import errno
import ipaddress
import logging
import socket
import sys
import time

from uvicorn.protocols.http.h11_impl import H11Protocol

from hatekeras.errors import HatekerasError, first_line
from hatekeras.server.monitoring import warn


def bind(host: str, port: int, *, may_be_public: bool) -> socket.socket:
    """Returns a socket that is bound to the address, but is not listening yet."""
    try:
        found = socket.getaddrinfo(host or "0.0.0.0", port, type=socket.SOCK_STREAM)
        # IPv4 is preferred, since "localhost" may resolve to ::1 while clients try 127.0.0.1.
        family, kind, protocol, _, address = min(found, key=lambda each: each[0] != socket.AF_INET)
        if not may_be_public and not ipaddress.ip_address(address[0]).is_loopback:
            raise HatekerasError(
                f"Other machines can reach {address[0]}, so it needs a key. Set HATEKERAS_API_KEY "
                "or --api-key, or pass --no-api-key to let anyone use it."
            )
        bound = socket.socket(family, kind, protocol)
        # SO_REUSEADDR allows a quick restart. It is off on Windows, where it would let two servers
        # share a port.
        bound.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, sys.platform != "win32")
        bound.bind(address)
    except (OSError, UnicodeError) as error:
        cause = getattr(error, "strerror", None) or first_line(error)
        raise HatekerasError(
            f"Cannot listen on {host}, port {port}: {cause}. Choose another --host or --port."
        ) from error
    return bound


_SECONDS_FOR_HEADERS = 10
_MAX_CONNECTIONS = 10_000


def _connection_limit() -> int:
    """Returns the maximum number of connections, which leaves file descriptors for other uses."""
    if sys.platform == "win32":
        return _MAX_CONNECTIONS
    import resource

    descriptors = resource.getrlimit(resource.RLIMIT_NOFILE)[0]
    return min(_MAX_CONNECTIONS, descriptors // 2) if descriptors > 0 else _MAX_CONNECTIONS


class Connection(H11Protocol):
    """An HTTP connection that is aborted if its client stalls.

    uvicorn has only a keep-alive timeout, which a client can cancel by sending a single byte.
    """

    _deadline: asyncio.TimerHandle | None = None
    _waiting_since = 0.0

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self._wait(_SECONDS_FOR_HEADERS)
        if len(self.connections) > _connection_limit():
            warn("Too many connections are open, so idle ones are closed. See 'ulimit -n'.")
            waiting = (c for c in self.connections if isinstance(c, Connection) and c._is_waiting)
            longest = min(waiting, key=lambda connection: connection._waiting_since)
            self.connections.discard(longest)
            longest.transport.abort()

    def data_received(self, data: bytes) -> None:
        super().data_received(data)
        self._stop_waiting_if_busy()

    def on_response_complete(self) -> None:
        self._wait(self.timeout_keep_alive + _SECONDS_FOR_HEADERS)
        super().on_response_complete()
        self._stop_waiting_if_busy()

    def connection_lost(self, exc: Exception | None) -> None:
        super().connection_lost(exc)
        if self._deadline:
            self._deadline.cancel()

    @property
    def _is_waiting(self) -> bool:
        """Whether the connection is waiting for the client to send or to read."""
        cycle = self.cycle
        return cycle is None or cycle.response_complete or cycle.more_body or self.flow.write_paused

    def _wait(self, seconds: float) -> None:
        if self._deadline:
            self._deadline.cancel()
        # The timer calls abort(), because close() would wait for the stalled client to read.
        self._deadline = self.loop.call_later(seconds, self.transport.abort)
        self._waiting_since = time.monotonic()

    def _stop_waiting_if_busy(self) -> None:
        """Cancels the stall timer during a request, as its body and scoring have other timeouts."""
        is_busy = self.cycle is not None and not self.cycle.response_complete
        if self._deadline and is_busy and not self.flow.write_paused:
            self._deadline.cancel()


def without_accept_errors(record: logging.LogRecord) -> bool:
    """A log filter that turns asyncio's out-of-descriptors tracebacks into one warning."""
    error = record.exc_info[1] if record.exc_info else None
    if getattr(error, "errno", None) not in (errno.EMFILE, errno.ENFILE):
        return True
    warn("No file descriptor is free, so new connections wait a second. See 'ulimit -n'.")
    return False
