"""The native /v1/classify endpoint, its web page, the health checks and Prometheus metrics."""

import base64
import hashlib
import re
from dataclasses import dataclass, replace
from importlib import resources

from fastapi import APIRouter, Response
from fastapi.responses import HTMLResponse, JSONResponse
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from pydantic import ConfigDict

from hatekeras.limits import MAX_EXPLAINED_TEXTS
from hatekeras.policy.judge import Comment
from hatekeras.scoring.result import Result
from hatekeras.server.errors import ApiError
from hatekeras.server.service import Body, Service, require_sizes


class CommentBody(Body):
    model_config = ConfigDict(extra="forbid")

    text: str
    section: str | None = None


class ClassifyRequest(Body):
    """`section` is that of each text, and of each comment that names none."""

    model_config = ConfigDict(extra="forbid")

    texts: list[str] | None = None
    comments: list[CommentBody] | None = None
    section: str | None = None
    explain: bool = False

    def to_judge(self) -> list[Comment]:
        if (self.texts is None) == (self.comments is None):
            raise ApiError(400, "Give exactly one of 'texts' and 'comments'.")
        given = self.comments or [CommentBody(text=text) for text in self.texts or ()]
        return [Comment(each.text, each.section or self.section) for each in given]


@dataclass
class ClassifyResponse:
    model: str
    version: int
    languages: list[str]
    caveats: list[str]
    results: list[Result]


def routes(service: Service) -> APIRouter:
    router = APIRouter(tags=["hatekeras"])
    html = resources.files("hatekeras.server").joinpath("page.html").read_text("utf-8")
    headers = {"Content-Security-Policy": _content_security_policy(html)}

    @router.post("/v1/classify", response_model=ClassifyResponse)
    async def classify(body: ClassifyRequest) -> JSONResponse:
        version, comments = service.source.version, body.to_judge()
        require_sizes(texts := [str(comment.text) for comment in comments])
        if body.explain and len(texts) > MAX_EXPLAINED_TEXTS:
            raise ApiError(400, f"With 'explain', send {MAX_EXPLAINED_TEXTS} texts at most.")
        results = [each.result for each in await service.judge(version, comments)]
        if body.explain:
            pairs = zip(results, await service.explanations(version, texts, results), strict=True)
            results = [replace(result, explanation=explanation) for result, explanation in pairs]
        return JSONResponse(
            {
                "model": version.manifest.name,
                "version": version.number,
                "languages": service.attributes.languages(version.manifest),
                "caveats": version.manifest.caveats,
                "results": [result.as_json() for result in results],
            }
        )

    @router.get("/", include_in_schema=False)
    async def page() -> HTMLResponse:
        return HTMLResponse(html, headers=headers)

    @router.head("/healthz", include_in_schema=False)
    @router.get("/healthz")
    async def health() -> JSONResponse:
        return JSONResponse({"status": "ok"})

    @router.head("/readyz", include_in_schema=False)
    @router.get("/readyz")
    async def readiness() -> JSONResponse:
        if not service.source.is_ready:
            raise ApiError(503, "The backend does not answer.")
        return JSONResponse({"status": "ready"})

    @router.get("/metrics")
    async def metrics() -> Response:
        return Response(generate_latest(), media_type=CONTENT_TYPE_LATEST)

    return router


def _content_security_policy(html: str) -> str:
    """Returns a Content-Security-Policy that allows only the page's own script."""
    (script,) = re.findall("<script>(.*)</script>", html, re.DOTALL)
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    return (
        f"default-src 'none'; script-src 'sha256-{digest}'; style-src 'unsafe-inline'; "
        "connect-src 'self'; img-src data:; frame-ancestors 'none'; form-action 'none'"
    )
