"""Middleware that checks each request's API key, body size and JSON, and counts responses."""

import asyncio
import codecs
import hmac
import logging
import re
import time
import traceback
from urllib.parse import urlsplit

from pydantic_core import from_json
from starlette.requests import ClientDisconnect, Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from hatekeras.limits import MAX_BODY_BYTES
from hatekeras.review.store import StoreError
from hatekeras.server import monitoring
from hatekeras.server.apis.discovery import BATCH_PATH
from hatekeras.server.apis.perspective import ANALYZE_PATH
from hatekeras.server.errors import ApiError, api_of
from hatekeras.server.service import CLIENT_GONE

logger = logging.getLogger(__name__)

# The middleware asks for no API key on these paths. The batch route checks the key itself, because
# the key is inside each part of the body.
_OPEN_PATHS = ("/", "/healthz", "/readyz", "/openapi.json", "/$discovery/rest", BATCH_PATH)
# The review pages use moderators' passwords instead of the API key.
_PAGES = re.compile(r"/(review|static)(/|\Z)")
# This matches half of a UTF-16 surrogate pair, either JSON-escaped or as raw bytes. Escaped
# backslashes and complete pairs match the group `whole`, so that they can be kept.
_LONE_SURROGATE = re.compile(
    rb"(?P<whole>\\\\|\\ud[89ab]\w\w\\ud[c-f]\w\w)|\\ud[89a-f]\w\w|\xed[\xa0-\xbf][\x80-\xbf]",
    re.IGNORECASE,
)
_SECONDS_FOR_BODY = 30


class Middleware:
    def __init__(self, app: ASGIApp, api_key: str | None) -> None:
        self._app, self._key = app, api_key

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        started, api = time.monotonic(), api_of(scope["path"])

        async def send_counted(message: Message) -> None:
            if message["type"] == "http.response.start":
                monitoring.REQUESTS.labels(api, message["status"]).inc()
                monitoring.SECONDS.labels(api).observe(time.monotonic() - started)
            await send(message)

        try:
            await self._admit(Request(scope, receive), send_counted)
        except ClientDisconnect:
            return
        except Exception as error:
            if isinstance(error, StoreError):
                monitoring.warn(str(error))
                error = ApiError(503, "The store cannot be reached. Try again.", "store")
            elif not isinstance(error, ApiError):
                # The exception's message might quote a user's text, so only its type, file and line
                # are logged.
                place = traceback.extract_tb(error.__traceback__)[-1]
                logger.error("%s at %s:%s", type(error).__name__, place.filename, place.lineno)
                error = ApiError(500, "The server has a fault. Its log says where.")
            if scope["path"] in (ANALYZE_PATH, BATCH_PATH):
                monitoring.note_unchecked(error.reason)
            await error.response(api)(scope, receive, send_counted)

    async def _admit(self, request: Request, send: Send) -> None:
        """Checks the request's key and body, and then passes the request to the application."""
        path = request.scope["path"]
        is_page = bool(_PAGES.match(path))
        if not (is_page or path in _OPEN_PATHS):
            require_key(request, self._key)
        if request.method != "POST":
            return await self._app(request.scope, request.receive, send)
        body, headers = await _read_body(request), request.headers.mutablecopy()
        if not (is_page or path == BATCH_PATH):
            body = _checked_json(body)
            # `curl -d` sends JSON with a form's content type. TF Serving accepts that, so this
            # server does too.
            headers["content-type"] = "application/json"

        async def replay() -> Message:
            return {"type": "http.request", "body": body}

        # Once the body is read, the next ASGI message can only be the client's disconnect. The
        # routes wait on this future, so that they can stop scoring for a client that has left.
        gone = asyncio.ensure_future(request.receive())
        CLIENT_GONE.set(gone)
        try:
            return await self._app({**request.scope, "headers": headers.raw}, replay, send)
        finally:
            gone.cancel()


def require_key(request: Request, key: str | None) -> None:
    if key is None:
        # With no API key, refuse cross-site requests. Otherwise any web page that the operator
        # visits could post feedback to a server on localhost.
        if _is_from_another_site(request):
            raise ApiError(403, "A page of another site needs a key. Serve with --api-key.")
        return
    scheme, _, token = request.headers.get("authorization", "").partition(" ")
    given = (
        token.strip() if scheme.lower() == "bearer" else "",
        request.headers.get("x-goog-api-key", ""),
        request.query_params.get("key", ""),
    )
    if not any(hmac.compare_digest(each.encode(), key.encode()) for each in given):
        raise ApiError(
            401, "The API key is missing or wrong. Send 'Authorization: Bearer KEY', or ?key=KEY."
        )


def _is_from_another_site(request: Request) -> bool:
    origin = request.headers.get("origin")
    try:
        return origin is not None and urlsplit(origin).netloc != request.headers.get("host")
    except ValueError:
        return True


async def _read_body(request: Request) -> bytes:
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
    return bytes(body).removeprefix(codecs.BOM_UTF8)


def _checked_json(body: bytes) -> bytes:
    """Checks that the body is a JSON object, and returns it with lone surrogates as U+FFFD.

    A client produces a lone surrogate when it truncates a text in the middle of an emoji.
    """
    content = _LONE_SURROGATE.sub(lambda match: match["whole"] or rb"\ufffd", body)
    try:
        # pydantic's parser is used because, unlike `json`, it refuses nesting past 200 levels.
        parsed = from_json(content, allow_inf_nan=False)
    except ValueError as error:
        raise ApiError(400, f"The body is not valid JSON in UTF-8: {error}.") from None
    if not isinstance(parsed, dict):
        raise ApiError(400, "The body must be a JSON object.")
    return content
