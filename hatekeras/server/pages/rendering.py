"""Renders the Jinja templates, and gives every page the same security headers."""

from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from starlette.requests import Request
from starlette.responses import HTMLResponse, RedirectResponse

from hatekeras.server.pages import wording
from hatekeras.version import __version__

_TEMPLATES = Environment(
    loader=PackageLoader("hatekeras.server.pages"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_TEMPLATES.globals |= {"wording": wording, "version": __version__}
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; "
        "img-src data:; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    ),
    "Cache-Control": "no-store",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


def render(request: Request, template: str, status: int = 200, **values: Any) -> HTMLResponse:
    html = _TEMPLATES.get_template(template).render(root=_root(request), **values)
    return HTMLResponse(html, status, _HEADERS)


def redirect(request: Request, path: str) -> RedirectResponse:
    return RedirectResponse(_root(request) + path, 303)


def _root(request: Request) -> str:
    """Returns the relative path to the server's root, so that links work under a proxy's prefix."""
    return "../" * (request.scope["path"].count("/") - 1) or "./"
