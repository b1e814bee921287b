"""What the server counts. No label holds anything that a client wrote."""

from prometheus_client import Counter, Gauge, Histogram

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
