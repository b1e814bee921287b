"""The server's Prometheus metrics and warnings. Neither contains any text from a client."""

import logging
import time
from collections.abc import Iterable

from prometheus_client import Counter, Gauge, Histogram, Info

from hatekeras.policy.judge import Ruling

logger = logging.getLogger(__name__)


_SECONDS = (0.01, 0.03, 0.1, 0.2, 0.4, 0.8, 2, 5, 15, 60)
_SCORES = (0.01, 0.05, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95)

REQUESTS = Counter("hatekeras_requests", "Requests answered.", ["api", "status"])
SECONDS = Histogram("hatekeras_request_seconds", "Time to answer.", ["api"], buckets=_SECONDS)
BATCH_TEXTS = Histogram("hatekeras_batch_texts", "Texts scored at once.", buckets=(1, 4, 16, 64))
WAITING = Gauge("hatekeras_waiting_requests", "Requests in each queue.", ["queue"])
VERDICTS = Counter("hatekeras_texts", "Texts judged.", ["verdict"])
DECIDED = Counter("hatekeras_decisions", "Comments decided.", ["decision", "cause", "section"])
SCORES = Histogram("hatekeras_score", "The scores of comments.", ["score"], buckets=_SCORES)
UNKNOWN_SECTIONS = Counter("hatekeras_unknown_sections", "Comments from a section with no rules.")
POLICY = Info("hatekeras_policy", "The policy that decides.")
BROKEN_POLICY = Gauge("hatekeras_broken_policy", "1 while the policy file has a mistake.")
REFUSED = Counter(
    "hatekeras_refused_attributes", "Attributes asked for and not scored.", ["attribute"]
)
UNCHECKED = Counter(
    "hatekeras_unchecked_comments", "Perspective comments that got no score.", ["reason"]
)
FEEDBACK = Counter("hatekeras_feedback", "Corrections received.", ["outcome"])
UNRECORDED = Counter("hatekeras_unrecorded_comments", "Decisions that the store did not take.")
UNSHADOWED = Counter("hatekeras_unshadowed_comments", "Comments that the shadow model missed.")
WEBHOOKS = Counter("hatekeras_webhooks", "Attempts to send a verdict to the site.", ["outcome"])
VERSION = Gauge("hatekeras_model_version", "The version that is served.")
BROKEN_VERSIONS = Counter("hatekeras_broken_versions", "Versions that failed to load.")


_SECONDS_BETWEEN_WARNINGS = 60
_warned: dict[str, float] = {}


def warn(message: str) -> None:
    """Logs a warning, at most once a minute for each message. Never pass it a client's text."""
    now = time.monotonic()
    if message not in _warned or now - _warned[message] >= _SECONDS_BETWEEN_WARNINGS:
        _warned[message] = now
        logger.warning("%s", message)


def note_rulings(rulings: Iterable[Ruling]) -> None:
    """Counts decisions and scores in the Prometheus metrics.

    Only sections that the policy names become labels, so that a client cannot create an unlimited
    number of time series.
    """
    for ruling in rulings:
        row = ruling.row
        verdict = "flagged" if ruling.held_for else "passed"
        VERDICTS.labels("unreadable" if row.get("unreadable") else verdict).inc()
        DECIDED.labels(ruling.decision, ruling.cause or "", ruling.section or "").inc()
        UNKNOWN_SECTIONS.inc(ruling.is_in_unknown_section)
        SCORES.labels("hate").observe(row["hate_score"])
        for name, score in zip(
            ruling.rules.task.attributes, row.get("attributes", ()), strict=True
        ):
            SCORES.labels(name).observe(score)


def note_unchecked(reason: str) -> None:
    UNCHECKED.labels(reason).inc()
    warn(f"A Perspective comment got no score ({reason}), and may be published unchecked.")
