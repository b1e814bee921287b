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
from hatekeras.scoring.result import Result
from hatekeras.server.errors import ApiError
from hatekeras.server.service import Body, Service, require_sizes


class ClassifyRequest(Body):
    model_config = ConfigDict(extra="forbid")

    texts: list[str]
    explain: bool = False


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
    policy = {"Content-Security-Policy": _policy(html)}

    @router.post("/v1/classify", response_model=ClassifyResponse)
    async def classify(body: ClassifyRequest) -> JSONResponse:
        version = service.source.version
        require_sizes(body.texts)
        if body.explain and len(body.texts) > MAX_EXPLAINED_TEXTS:
            raise ApiError(400, f"With 'explain', send {MAX_EXPLAINED_TEXTS} texts at most.")
        results = await service.judge(version, body.texts)
        if body.explain:
            pairs = zip(
                results, await service.explanations(version, body.texts, results), strict=True
            )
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
        return HTMLResponse(html, headers=policy)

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


def _policy(html: str) -> str:
    """Returns a Content-Security-Policy that allows only the page's own script."""
    (script,) = re.findall("<script>(.*)</script>", html, re.DOTALL)
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    return (
        f"default-src 'none'; script-src 'sha256-{digest}'; style-src 'unsafe-inline'; "
        "connect-src 'self'; img-src data:; frame-ancestors 'none'; form-action 'none'"
    )
