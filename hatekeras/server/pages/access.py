"""Access control for the review pages: sessions, signing in and CSRF protection."""

import hmac
import secrets
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from inspect import iscoroutinefunction
from typing import Any
from urllib.parse import parse_qsl

from starlette.concurrency import run_in_threadpool
from starlette.middleware.sessions import SessionMiddleware
from starlette.requests import Request
from starlette.responses import Response
from starlette.types import ASGIApp, Receive, Scope, Send

from hatekeras.review import moderators
from hatekeras.review.moderators import Moderator, TooManyAttemptsError
from hatekeras.review.store import Store, StoreError
from hatekeras.server.monitoring import warn
from hatekeras.server.pages.rendering import redirect, render

_COOKIE = "hatekeras_session"
_LARGEST_NUMBER = 10**15


class Sessions:
    """Middleware for signed session cookies. A cookie that is set over HTTPS is marked Secure."""

    def __init__(self, app: ASGIApp, key: str) -> None:
        self._plain = SessionMiddleware(app, key, _COOKIE)
        self._secure = SessionMiddleware(app, key, _COOKIE, https_only=True)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        forwarded = Request(scope).headers.get("x-forwarded-proto")
        is_https = "https" in (scope["scheme"], forwarded)
        await (self._secure if is_https else self._plain)(scope, receive, send)


@dataclass
class Visit:
    """A request for a review page. `fields` has its form's values, or for a GET its query's."""

    request: Request
    store: Store
    fields: dict[str, str]
    moderator: str | None

    def text(self, name: str) -> str:
        return self.fields.get(name, "")

    def number(self, name: str) -> int:
        """Returns a field as an integer, or 0 if it is missing or is not a number."""
        digits = self.text(name)[:20]
        return min(int(digits), _LARGEST_NUMBER) if digits.isdecimal() else 0

    def tell(self, message: str, **details: Any) -> None:
        """Stores a flash message in the session, for the next page to show."""
        self.request.session["notice"] = {"message": message, **details}

    def page(self, template: str, status: int = 200, **values: Any) -> Response:
        session = self.request.session
        shared = {
            "moderator": self.moderator,
            "token": session.setdefault("token", secrets.token_urlsafe()),
            "blur": session.get("blur", False),
            "notice": session.pop("notice", None),
            "query": self.request.url.query,
        }
        return render(self.request, template, status, **shared, **values)


def guarded(
    store: Store, handler: Callable[[Visit], Any], *, is_public: bool = False
) -> Callable[[Request], Awaitable[Response]]:
    """Wraps `handler` in a route that needs a signed-in moderator, and a CSRF token for a POST."""

    async def route(request: Request) -> Response:
        is_post = request.method == "POST"
        query = (await request.body()).decode(errors="replace") if is_post else request.url.query
        visit = Visit(request, store, dict(parse_qsl(query)), None)
        try:
            visit.moderator = await run_in_threadpool(_signed_in, visit)
            if not (visit.moderator or is_public):
                if is_post:
                    visit.tell("You were signed out, so nothing was saved.", is_problem=True)
                return redirect(request, "review/sign-in")
            if is_post and not _has_csrf_token(visit):
                return _problem(visit, 403, "That page was out of date, so nothing was saved.")
            if iscoroutinefunction(handler):
                return await handler(visit)
            return await run_in_threadpool(handler, visit)
        except StoreError as error:
            warn(str(error))
            return _problem(visit, 503, "The comments cannot be reached just now. Try again soon.")

    return route


def sign_in(visit: Visit) -> Response:
    name, status, problem = visit.text("name"), 200, None
    if visit.request.method == "POST":
        try:
            found = moderators.sign_in(visit.store, name, visit.text("password"))
        except TooManyAttemptsError as error:
            status, problem = 429, str(error)
        else:
            if found:
                _reset_session(visit)
                visit.request.session["moderator"] = list(found)
                return redirect(visit.request, "review")
            status, problem = 403, "That name or password is wrong."
    is_empty = not moderators.has_moderators(visit.store)
    return visit.page("sign_in.html", status, name=name, problem=problem, is_empty=is_empty)


def sign_out(visit: Visit) -> Response:
    _reset_session(visit)
    return redirect(visit.request, "review/sign-in")


def _reset_session(visit: Visit) -> None:
    blur = visit.request.session.get("blur", False)
    visit.request.session.clear()
    visit.request.session["blur"] = blur


def _signed_in(visit: Visit) -> str | None:
    if claimed := visit.request.session.get("moderator"):
        moderator = Moderator(*claimed)
        return moderator.name if moderators.is_signed_in(visit.store, moderator) else None
    return None


def _has_csrf_token(visit: Visit) -> bool:
    expected = visit.request.session.get("token", "")
    return bool(expected) and hmac.compare_digest(visit.text("token").encode(), expected.encode())


def _problem(visit: Visit, status: int, message: str) -> Response:
    return render(visit.request, "problem.html", status, message=message)
