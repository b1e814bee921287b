"""OpenAI's moderation endpoint."""

import uuid
from typing import Any

from fastapi import APIRouter
from fastapi.responses import JSONResponse

from hatekeras.scoring.result import Result
from hatekeras.server.attributes import OPENAI, AttributeMap
from hatekeras.server.errors import ApiError
from hatekeras.server.service import Body, Service, is_flagged, require_sizes
from hatekeras.server.versions import Version


class ModerationRequest(Body):
    input: str | list[Any]
    model: str | None = None


def routes(service: Service) -> APIRouter:
    router = APIRouter(tags=["OpenAI"])

    @router.post("/v1/moderations")
    async def moderations(body: ModerationRequest) -> JSONResponse:
        version, texts = service.source.version, _texts(body.input)
        require_sizes(texts)
        results = await service.judge(version, texts)
        return JSONResponse(
            {
                "id": f"modr-{uuid.uuid4().hex}",
                "model": f"{version.manifest.name}/{version.number}",
                "results": [_moderation(result, version, service.attributes) for result in results],
            }
        )

    return router


def _texts(given: str | list[Any]) -> list[str]:
    items = [given] if isinstance(given, str) else given
    if all(isinstance(item, str) for item in items):
        return items
    # The parts of one message get one result.
    return ["\n".join(map(_part, items))]


def _part(part: Any) -> str:
    match part:
        case {"type": "text", "text": str(text)}:
            return text
        case {"type": "image_url"}:
            raise ApiError(400, "Images are not scored. Send the text parts alone.")
    raise ApiError(
        400, """'input' must be a string, strings, or parts like {"type": "text", "text": "..."}."""
    )


def _moderation(result: Result, version: Version, attributes: AttributeMap) -> dict[str, Any]:
    answers = attributes.answers(version.manifest.task)
    scores = {name: answers[name].score(result) for name in OPENAI if name in answers}
    categories = {name: answers[name].is_reached(result, version.manifest) for name in scores}
    is_held = is_flagged(result, version) or attributes.is_held_unread(result, version.manifest)
    if is_held and not any(categories.values()):
        # Some clients, such as openai-guardrails, read `categories` and never `flagged`.
        categories[max(scores, key=lambda name: scores[name])] = True
    unscored = [name for name in OPENAI if name not in scores]
    filled = unscored if attributes.fill_unscored else []
    return {
        "flagged": any(categories.values()),
        "categories": categories | dict.fromkeys(filled, False),
        "category_scores": scores | dict.fromkeys(filled, 0.0),
        "category_applied_input_types": {
            name: ["text"] * (name in scores) for name in (*scores, *filled)
        },
        "not_scored": unscored,
        "unreadable": bool(result.unreadable),
    }
