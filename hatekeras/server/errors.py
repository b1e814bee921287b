"""API errors, and the JSON format in which each API reports them."""

from collections.abc import Sequence
from typing import Any

from fastapi.responses import JSONResponse

# This maps an HTTP status to its name in Google's APIs, and to its default `reason` in metrics.
_STATUSES = {
    400: ("INVALID_ARGUMENT", "invalid"),
    401: ("UNAUTHENTICATED", "key"),
    403: ("PERMISSION_DENIED", "key"),
    404: ("NOT_FOUND", "invalid"),
    408: ("INVALID_ARGUMENT", "timeout"),
    413: ("INVALID_ARGUMENT", "too_long"),
    429: ("RESOURCE_EXHAUSTED", "queue_full"),
    499: ("CANCELLED", "client_left"),
    500: ("INTERNAL", "fault"),
    503: ("UNAVAILABLE", "backend"),
    504: ("DEADLINE_EXCEEDED", "timeout"),
}
_OPENAI_TYPES = {401: "authentication_error", 429: "rate_limit_error"}
_HEADERS = {
    401: {"WWW-Authenticate": 'Bearer realm="hatekeras"'},
    429: {"Retry-After": "1"},
    503: {"Retry-After": "1"},
}
_PREFIXES = {
    "perspective": ("/v1alpha1", "/$discovery", "/batch"),
    "openai": ("/v1/moderations",),
    "tf_serving": ("/v1/models",),
    "classify": ("/v1/classify",),
    "comments": ("/v1/comments",),
    "review": ("/review",),
}


class ApiError(Exception):
    """An HTTP error. `reason` labels it in monitoring where the status alone is ambiguous."""

    def __init__(
        self, status: int, message: str, reason: str | None = None, details: Sequence[Any] = ()
    ) -> None:
        super().__init__(message)
        self._name, usual_reason = _STATUSES.get(status, _STATUSES[400])
        self.status, self.reason, self.details = status, reason or usual_reason, details

    def response(self, api: str) -> JSONResponse:
        error: Any = str(self)
        if api == "perspective":
            error = {"code": self.status, "message": error, "status": self._name}
            error |= {"details": self.details} if self.details else {}
        elif api == "openai":
            usual = "server_error" if self.status >= 500 else "invalid_request_error"
            kind = _OPENAI_TYPES.get(self.status, usual)
            error = {"message": error, "type": kind, "param": None, "code": None}
        return JSONResponse({"error": error}, self.status, _HEADERS.get(self.status))


def api_of(path: str) -> str:
    """Returns the name of the API that a URL path belongs to."""
    return next((api for api, starts in _PREFIXES.items() if path.startswith(starts)), "other")
