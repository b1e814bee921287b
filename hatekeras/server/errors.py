"""API errors, and the JSON format in which each API reports them."""

from collections.abc import Sequence
from typing import Any

from fastapi.responses import JSONResponse

_GOOGLE_STATUSES = {
    401: "UNAUTHENTICATED",
    403: "PERMISSION_DENIED",
    404: "NOT_FOUND",
    429: "RESOURCE_EXHAUSTED",
    500: "INTERNAL",
    503: "UNAVAILABLE",
    504: "DEADLINE_EXCEEDED",
}
_OPENAI_TYPES = {401: "authentication_error", 429: "rate_limit_error"}
_HEADERS = {
    401: {"WWW-Authenticate": 'Bearer realm="hatekeras"'},
    429: {"Retry-After": "1"},
    503: {"Retry-After": "1"},
}
_PREFIXES = {
    "perspective": ("/v1alpha1", "/$discovery"),
    "openai": ("/v1/moderations",),
    "tf_serving": ("/v1/models",),
    "classify": ("/v1/classify",),
}


class ApiError(Exception):
    """An HTTP error. `reason` labels it in monitoring where the status alone is ambiguous."""

    def __init__(
        self, status: int, message: str, reason: str | None = None, details: Sequence[Any] = ()
    ) -> None:
        super().__init__(message)
        self.status, self.reason, self.details = status, reason, details

    def response(self, path: str) -> JSONResponse:
        status, api = self.status, api_of(path)
        error: Any = str(self)
        if api == "perspective":
            name = _GOOGLE_STATUSES.get(status, "INVALID_ARGUMENT")
            error = {"code": status, "message": error, "status": name}
            error |= {"details": self.details} if self.details else {}
        elif api == "openai":
            usual = "server_error" if status >= 500 else "invalid_request_error"
            kind = _OPENAI_TYPES.get(status, usual)
            error = {"message": error, "type": kind, "param": None, "code": None}
        return JSONResponse({"error": error}, status, _HEADERS.get(status))


def api_of(path: str) -> str:
    return next((api for api, starts in _PREFIXES.items() if path.startswith(starts)), "other")
