"""The page on which anyone with the API key can try a text. It leaves no record."""

from dataclasses import replace
from typing import Any

from fastapi import APIRouter, Request
from fastapi.responses import HTMLResponse, JSONResponse

from hatekeras.policy.decisions import Thresholds
from hatekeras.policy.judge import Comment, Ruling
from hatekeras.scoring.result import Explanation
from hatekeras.scoring.unreadable import with_multilingual_hint
from hatekeras.server.pages.rendering import render
from hatekeras.server.pages.wording import cause_name
from hatekeras.server.service import Body, Service, require_sizes
from hatekeras.server.versions import Version

_UNREADABLE = "The model cannot read this language, so a low score does not make the text safe."


class TryRequest(Body):
    text: str


def routes(service: Service) -> APIRouter:
    router = APIRouter(include_in_schema=False)

    @router.get("/")
    async def page(request: Request) -> HTMLResponse:
        return render(request, "try.html", has_store=service.recorder is not None)

    @router.post("/try")
    async def try_text(body: TryRequest) -> JSONResponse:
        version = service.source.version
        require_sizes([body.text])
        ((ruling, result, _),) = await service.preview(version, [Comment(body.text)])
        # `cause` names the score that flagged the text. An allowed text has none, so no words are
        # highlighted. That is intended, since even harmless words raise a score a little.
        explanation = await explain_cause(service, version, body.text, ruling.cause)
        names = (None, *version.manifest.task.attributes)
        warning = with_multilingual_hint(_UNREADABLE, version.manifest, [result.language])
        return JSONResponse(
            {
                "decision": ruling.decision,
                "cause": ruling.cause,
                "entry": (ruling.decided_by or "").partition(":")[2],
                "unreadable": result.unreadable,
                "warning": warning if result.unreadable else None,
                "scores": [_score(ruling, name, result.score(name)) for name in names],
                "explanation": explanation and explanation.as_json(),
                "model": f"{version.manifest.name}, version {version.number}",
                "caveats": version.manifest.caveats,
            }
        )

    return router


async def explain_cause(
    service: Service, version: Version, text: str, cause: str | None
) -> Explanation | None:
    """Returns the words that raise the score named `cause`, or None if there is no such score."""
    if cause not in ("hate", *version.manifest.task.attributes):
        return None
    (result,) = await service.results(version, [text])
    (found,) = await service.explanations(version, [text], [replace(result, decided_by=cause)])
    return replace(found, attributes=None) if cause == "hate" else (found.attributes or {})[cause]


def _score(ruling: Ruling, attribute: str | None, value: float) -> dict[str, Any]:
    thresholds = ruling.rules.thresholds.get(attribute, Thresholds())
    return {
        "cause": attribute or "hate",
        "name": cause_name(attribute or "hate"),
        "value": value,
        "by_label": attribute is None and ruling.rules.reviews_label,
        **{name: each if each <= 1 else None for name, each in thresholds._asdict().items()},
    }
