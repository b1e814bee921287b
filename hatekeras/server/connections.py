"""Closes connections that stall, so that they cannot use up the file descriptors."""

import asyncio
import logging
import resource
import time

from uvicorn.protocols.http.h11_impl import H11Protocol

from hatekeras.server.log import warn

_SECONDS_FOR_HEADERS = 10
_MOST_CONNECTIONS = 10_000


def _most_connections() -> int:
    """Leaves descriptors free for the next model, the feedback file and a backend."""
    descriptors = resource.getrlimit(resource.RLIMIT_NOFILE)[0]
    return min(_MOST_CONNECTIONS, descriptors // 2) if descriptors > 0 else _MOST_CONNECTIONS


class Connection(H11Protocol):
    """uvicorn times a connection only between requests, and any byte stops even that clock."""

    _deadline: asyncio.TimerHandle | None = None
    _waiting_since = 0.0

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self._wait(_SECONDS_FOR_HEADERS)
        if len(self.connections) > _most_connections():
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
        """Whether it is the client's turn."""
        cycle = self.cycle
        return cycle is None or cycle.response_complete or cycle.more_body or self.flow.write_paused

    def _wait(self, seconds: float) -> None:
        if self._deadline:
            self._deadline.cancel()
        # Not close(), which waits until the client has read what was sent.
        self._deadline = self.loop.call_later(seconds, self.transport.abort)
        self._waiting_since = time.monotonic()

    def _stop_waiting_if_busy(self) -> None:
        """A request's body and its scoring have time limits of their own."""
        is_busy = self.cycle is not None and not self.cycle.response_complete
        if self._deadline and is_busy and not self.flow.write_paused:
            self._deadline.cancel()


def without_accept_errors(record: logging.LogRecord) -> bool:
    """A filter for asyncio's log, which has a traceback for each connection that it cannot take."""
    if not record.getMessage().startswith("socket.accept() out of system resource"):
        return True
    warn("No file descriptor is free, so new connections wait a second. See 'ulimit -n'.")
    return False
