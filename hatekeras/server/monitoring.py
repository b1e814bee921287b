"""The server's Prometheus metrics and warnings. Neither contains any text from a client."""

import logging
import time

from prometheus_client import Counter, Gauge, Histogram

logger = logging.getLogger(__name__)


_SECONDS = (0.01, 0.03, 0.1, 0.2, 0.4, 0.8, 2, 5, 15, 60)

REQUESTS = Counter("hatekeras_requests", "Requests answered.", ["api", "status"])
SECONDS = Histogram("hatekeras_request_seconds", "Time to answer.", ["api"], buckets=_SECONDS)
BATCH_TEXTS = Histogram("hatekeras_batch_texts", "Texts scored at once.", buckets=(1, 4, 16, 64))
WAITING = Gauge("hatekeras_waiting_requests", "Requests in each queue.", ["queue"])
VERDICTS = Counter("hatekeras_texts", "Texts judged.", ["verdict"])
REFUSED = Counter(
    "hatekeras_refused_attributes", "Attributes asked for and not scored.", ["attribute"]
)
UNCHECKED = Counter(
    "hatekeras_unchecked_comments", "Perspective comments that got no score.", ["reason"]
)
FEEDBACK = Counter("hatekeras_feedback", "Corrections received.", ["outcome"])
VERSION = Gauge("hatekeras_model_version", "The version that is served.")
BROKEN_VERSIONS = Counter("hatekeras_broken_versions", "Versions that failed to load.")


_SECONDS_BETWEEN_WARNINGS = 60
_warned: dict[str, float] = {}


def warn(message: str) -> None:
    """Logs each message at most once a minute. It must contain no text from a client."""
    now = time.monotonic()
    if message not in _warned or now - _warned[message] >= _SECONDS_BETWEEN_WARNINGS:
        _warned[message] = now
        logger.warning("%s", message)


def note_unchecked(reason: str) -> None:
    UNCHECKED.labels(reason).inc()
    warn(f"A Perspective comment got no score ({reason}), and may be published unchecked.")
