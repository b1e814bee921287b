"""Google's batch endpoint: a multipart/mixed body with one Perspective request in each part."""

import asyncio
import io
import re
import uuid
from email.message import Message as MimeHeaders
from http.client import HTTPException, parse_headers, responses
from typing import NamedTuple
from urllib.parse import unquote, urlsplit

from fastapi import APIRouter, Request, Response
from starlette.types import ASGIApp, Message, Scope

from hatekeras.server.apis.discovery import BATCH_PATH
from hatekeras.server.errors import ApiError
from hatekeras.server.middleware import require_key
from hatekeras.server.service import CLIENT_GONE, require_count

# Only this many of a batch's requests are scored at a time. Otherwise one batch could fill the
# server's queue, and its own requests would get HTTP 429.
_PARTS_AT_ONCE = 8


class _Part(NamedTuple):
    content_id: str
    scope: Scope
    body: bytes


def routes(api_key: str | None) -> APIRouter:
    router = APIRouter(tags=["Perspective"])

    @router.post(BATCH_PATH)
    async def batch(request: Request) -> Response:
        """Answers a multipart/mixed batch of HTTP requests with a multipart/mixed response."""
        parts = []
        for content in _split(await request.body(), request.headers.get("content-type", "")):
            parts.append(_read_part(content, request))
            # A wrong API key in any request fails the whole batch, because Google's client library
            # crashes on a 401 inside a batch response.
            require_key(Request(parts[-1].scope), api_key)
        slots = asyncio.Semaphore(_PARTS_AT_ONCE)

        async def answer(part: _Part) -> bytes:
            async with slots:
                return _part_headers(part) + await _call(request.app, part)

        answers = await asyncio.gather(*map(answer, parts))
        boundary = f"batch_{uuid.uuid4().hex}"
        delimiter = f"--{boundary}".encode()
        body = b"".join(b"%s\r\n%s\r\n" % (delimiter, each) for each in answers)
        media_type = f"multipart/mixed; boundary={boundary}"
        return Response(body + delimiter + b"--\r\n", media_type=media_type)

    return router


def _split(body: bytes, content_type: str) -> list[bytes]:
    """Splits a multipart body into its parts.

    The `email` package is not used for this, because it would parse the whole body before the API
    key in the first part could be checked.
    """
    headers = MimeHeaders()
    headers["Content-Type"] = content_type
    boundary = headers.get_boundary()
    if headers.get_content_type() != "multipart/mixed" or not boundary:
        raise ApiError(400, "A batch needs 'Content-Type: multipart/mixed; boundary=...'.")
    delimiter = b"\n--" + re.escape(boundary.encode())
    content, *after_end = re.split(delimiter + b"--", b"\n" + body, maxsplit=1)
    if not after_end:
        raise ApiError(400, "The batch is cut short. It must end with '--BOUNDARY--'.")
    _, *parts = re.split(delimiter + rb"[ \t\r]*\n", content)
    require_count(len(parts))
    return parts


def _read_part(content: bytes, batch: Request) -> _Part:
    refusal = ApiError(400, "Each part must be an HTTP request to 'POST /v1alpha1/comments:...'.")
    stream = io.BytesIO(content)
    try:
        content_id = parse_headers(stream).get("Content-ID", "")
        method, target, *_ = stream.readline().decode().split()
        url, own_headers = urlsplit(target), parse_headers(stream)
    except (HTTPException, ValueError):
        raise refusal from None
    path = unquote(url.path)
    if method != "POST" or not path.startswith("/v1alpha1/comments:"):
        raise refusal
    # Each request in a batch may carry its own API key. All its other headers, such as Origin, are
    # copied from the enclosing request.
    headers = batch.headers.mutablecopy()
    del headers["content-length"]
    for name in ("authorization", "x-goog-api-key"):
        if name in own_headers:
            headers[name] = own_headers[name]
    scope = {
        "type": "http",
        "method": method,
        "path": path,
        "query_string": batch.scope["query_string"] + b"&" + url.query.encode(),
        "headers": headers.raw,
    }
    # MIME may wrap a long Content-ID over several lines, so its whitespace is collapsed.
    return _Part(" ".join(content_id.split()), scope, stream.read())


def _part_headers(part: _Part) -> bytes:
    """Returns the MIME headers of a part's response.

    Clients match it to their request by its Content-ID, which is the request's with "response-" in
    front.
    """
    headers = "Content-Type: application/http\r\n"
    if part.content_id:
        headers += f"Content-ID: <response-{part.content_id.strip('<>')}>\r\n"
    return f"{headers}\r\n".encode("latin-1")


async def _call(app: ASGIApp, part: _Part) -> bytes:
    """Runs one request of a batch through the whole application, and returns its HTTP response."""
    unread, gone = [part.body], CLIENT_GONE.get()
    response = bytearray()

    async def receive() -> Message:
        if unread:
            return {"type": "http.request", "body": unread.pop()}
        # `gone` completes when the batch's client disconnects, and every request in the batch
        # awaits it. The shield keeps one that finishes from cancelling it for the others.
        await asyncio.shield(gone)
        return {"type": "http.disconnect"}

    async def send(message: Message) -> None:
        if message["type"] == "http.response.start":
            status = message["status"]
            response.extend(f"HTTP/1.1 {status} {responses.get(status, '')}\r\n".encode())
            response.extend(b"".join(b"%s: %s\r\n" % pair for pair in message["headers"]) + b"\r\n")
        else:
            response.extend(message["body"])

    await app(part.scope, receive, send)
    return bytes(response)
