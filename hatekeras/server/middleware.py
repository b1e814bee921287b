"""Middleware that checks each request's API key, body size and JSON, and counts responses."""

import asyncio
import codecs
import hmac
import logging
import time
import traceback
from urllib.parse import urlsplit

from pydantic_core import from_json
from starlette.requests import ClientDisconnect, Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from hatekeras.limits import MAX_BODY_BYTES
from hatekeras.server import monitoring
from hatekeras.server.apis.perspective import ANALYZE_PATH
from hatekeras.server.errors import ApiError, api_of
from hatekeras.server.monitoring import note_unchecked
from hatekeras.server.service import CLIENT_GONE

logger = logging.getLogger(__name__)


_OPEN_PATHS = ("/", "/healthz", "/readyz", "/openapi.json", "/$discovery/rest")
_SECONDS_FOR_BODY = 30
_REASONS = {
    401: "key",
    403: "key",
    408: "timeout",
    413: "too_long",
    429: "queue_full",
    499: "client_left",
    500: "fault",
    503: "backend",
    504: "timeout",
}


class Middleware:
    def __init__(self, app: ASGIApp, api_key: str | None) -> None:
        self._app, self._key = app, api_key

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        started, api = time.monotonic(), api_of(scope["path"])

        reason = None

        async def send_counted(message: Message) -> None:
            if message["type"] == "http.response.start":
                monitoring.REQUESTS.labels(api, message["status"]).inc()
                monitoring.SECONDS.labels(api).observe(time.monotonic() - started)
                if scope["path"] == ANALYZE_PATH and message["status"] != 200:
                    note_unchecked(reason or _REASONS.get(message["status"], "invalid"))
            await send(message)

        try:
            await self._admit(Request(scope, receive), send_counted)
        except ClientDisconnect:
            return
        except ApiError as error:
            reason = error.reason
            await error.response(scope["path"])(scope, receive, send_counted)
        except Exception as error:
            # The message might quote a user's text, so only the type and the location are logged.
            place = traceback.extract_tb(error.__traceback__)[-1]
            logger.error("%s at %s:%s", type(error).__name__, place.filename, place.lineno)
            failure = ApiError(500, "The server has a fault. Its log says where.")
            await failure.response(scope["path"])(scope, receive, send_counted)

    async def _admit(self, request: Request, send: Send) -> None:
        if request.scope["path"] not in _OPEN_PATHS:
            self._require_key(request)
        if request.method != "POST":
            return await self._app(request.scope, request.receive, send)
        body = await _read_json(request)

        async def replay() -> Message:
            return {"type": "http.request", "body": body}

        # `curl -d` sends JSON with a form's content type, which TF Serving accepts too.
        headers = [pair for pair in request.scope["headers"] if pair[0] != b"content-type"]
        headers.append((b"content-type", b"application/json"))
        # Once the body is read, the only ASGI message left is the client's disconnect.
        gone = asyncio.ensure_future(request.receive())
        CLIENT_GONE.set(gone)
        try:
            return await self._app({**request.scope, "headers": headers}, replay, send)
        finally:
            gone.cancel()

    def _require_key(self, request: Request) -> None:
        if self._key is None:
            # Without this check, any web page that the operator visits could write feedback.
            if _is_from_another_site(request):
                raise ApiError(403, "A page of another site needs a key. Serve with --api-key.")
            return
        scheme, _, token = request.headers.get("authorization", "").partition(" ")
        given = (
            token.strip() if scheme.lower() == "bearer" else "",
            request.headers.get("x-goog-api-key", ""),
            request.query_params.get("key", ""),
        )
        if not any(hmac.compare_digest(each.encode(), self._key.encode()) for each in given):
            raise ApiError(
                401,
                "The API key is missing or wrong. Send 'Authorization: Bearer KEY', or ?key=KEY.",
            )


def _is_from_another_site(request: Request) -> bool:
    origin = request.headers.get("origin")
    try:
        return origin is not None and urlsplit(origin).netloc != request.headers.get("host")
    except ValueError:
        return True


async def _read_json(request: Request) -> bytes:
    too_large = ApiError(413, f"The body is over {MAX_BODY_BYTES:,} bytes. Send fewer texts.")
    if int(request.headers.get("content-length", 0)) > MAX_BODY_BYTES:
        raise too_large
    if request.headers.get("content-encoding", "identity") != "identity":
        raise ApiError(415, "A compressed body is not read. Send plain JSON.")
    body = bytearray()
    try:
        async with asyncio.timeout(_SECONDS_FOR_BODY):
            async for chunk in request.stream():
                body += chunk
                if len(body) > MAX_BODY_BYTES:
                    raise too_large
    except TimeoutError:
        raise ApiError(408, f"The body did not arrive in {_SECONDS_FOR_BODY} seconds.") from None
    content = bytes(body).removeprefix(codecs.BOM_UTF8)
    try:
        # Unlike Python's parser, it refuses lone surrogates, NaN and nesting past 200 levels.
        parsed = from_json(content, allow_inf_nan=False)
    except ValueError as error:
        raise ApiError(400, f"The body is not valid JSON in UTF-8: {error}.") from None
    if not isinstance(parsed, dict):
        raise ApiError(400, "The body must be a JSON object.")
    return content
