"""Keeps what clients can cause from flooding the log."""

import logging
import time

logger = logging.getLogger(__name__)

_SECONDS_BETWEEN_WARNINGS = 60
_warned: dict[str, float] = {}


def warn(message: str) -> None:
    """Repeats a warning once a minute at most. It must hold nothing that a client wrote."""
    now = time.monotonic()
    if message not in _warned or now - _warned[message] >= _SECONDS_BETWEEN_WARNINGS:
        _warned[message] = now
        logger.warning("%s", message)
