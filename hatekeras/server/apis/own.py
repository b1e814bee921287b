"""The native /v1/classify endpoint, the health checks and Prometheus metrics."""

from dataclasses import dataclass, replace

from fastapi import APIRouter, Response
from fastapi.responses import JSONResponse
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from pydantic import ConfigDict

from hatekeras.limits import MAX_EXPLAINED_TEXTS
from hatekeras.policy.judge import Comment
from hatekeras.review.entries import Origin
from hatekeras.scoring.result import Result
from hatekeras.server.errors import ApiError
from hatekeras.server.service import CommentsBody, Service, require_sizes


class CommentBody(CommentsBody):
    """One comment to classify.

    `parent` is the text that the comment replies to. It is shown to moderators, and not scored.
    """

    model_config = ConfigDict(extra="forbid")

    text: str
    id: str | int | None = None
    author: str | int | None = None
    section: str | None = None
    url: str | None = None
    parent: str | None = None

    def origin_in(self, request: CommentsBody) -> Origin:
        comment_id, author = (
            None if each is None else str(each) for each in (self.id, self.author)
        )
        is_private = self.do_not_store or request.do_not_store
        return Origin(comment_id, author, self.url, self.parent, is_private)


class ClassifyRequest(CommentsBody):
    """A request with either `texts` or `comments`.

    `section` is the part of the site, such as "kids", whose policy rules apply. A comment's own
    `section` overrides it.
    """

    model_config = ConfigDict(extra="forbid")

    texts: list[str] | None = None
    comments: list[CommentBody] | None = None
    section: str | None = None
    explain: bool = False

    def given(self) -> list[CommentBody]:
        if (self.texts is None) == (self.comments is None):
            raise ApiError(400, "Give exactly one of 'texts' and 'comments'.")
        return self.comments or [CommentBody(text=text) for text in self.texts or ()]


@dataclass(frozen=True)
class CommentResult(Result):
    """The result for one comment.

    If the server has a store, `recorded` says whether the decision was saved there under `id`.
    """

    id: str | int | None = None
    recorded: bool | None = None
    verdict: str | None = None


@dataclass
class ClassifyResponse:
    model: str
    version: int
    languages: list[str]
    caveats: list[str]
    results: list[CommentResult]


def routes(service: Service) -> APIRouter:
    router = APIRouter(tags=["hatekeras"])

    @router.post("/v1/classify", response_model=ClassifyResponse)
    async def classify(body: ClassifyRequest) -> JSONResponse:
        version, given = service.source.version, body.given()
        require_sizes(texts := [each.text for each in given])
        if body.explain and len(texts) > MAX_EXPLAINED_TEXTS:
            raise ApiError(400, f"With 'explain', send {MAX_EXPLAINED_TEXTS} texts at most.")
        comments = [Comment(each.text, each.section or body.section) for each in given]
        judged = await service.judge(version, comments, [each.origin_in(body) for each in given])
        results = [each.result for each in judged]
        if body.explain:
            pairs = zip(results, await service.explanations(version, texts, results), strict=True)
            results = [replace(result, explanation=explanation) for result, explanation in pairs]
        return JSONResponse(
            {
                "model": version.manifest.name,
                "version": version.number,
                "languages": service.attributes.languages(version.manifest),
                "caveats": version.manifest.caveats,
                "results": [
                    {**result.as_json(), **each.record}
                    | ({} if sent.id in (None, "") else {"id": sent.id})
                    for result, each, sent in zip(results, judged, given, strict=True)
                ],
            }
        )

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
