"""OpenAI's moderation endpoint."""

import uuid
from typing import Any

from fastapi import APIRouter
from fastapi.responses import JSONResponse

from hatekeras.policy.judge import Comment
from hatekeras.server.attributes import OPENAI, AttributeMap
from hatekeras.server.errors import ApiError
from hatekeras.server.service import CommentsBody, Judged, Service, require_sizes


class ModerationRequest(CommentsBody):
    input: str | list[Any]
    model: str | None = None
    section: str | None = None


def routes(service: Service) -> APIRouter:
    router = APIRouter(tags=["OpenAI"])

    @router.post("/v1/moderations")
    async def moderations(body: ModerationRequest) -> JSONResponse:
        version, texts = service.source.version, _texts(body.input)
        require_sizes(texts)
        comments = [Comment(text, body.section) for text in texts]
        judged = await service.judge(version, comments, [body.origin] * len(texts))
        return JSONResponse(
            {
                "id": f"modr-{uuid.uuid4().hex}",
                "model": version.name,
                "results": [_moderation(each, service.attributes) for each in judged],
            }
        )

    return router


def _texts(given: str | list[Any]) -> list[str]:
    items = [given] if isinstance(given, str) else given
    if all(isinstance(item, str) for item in items):
        return items
    # A list of typed parts is one multimodal message, for which OpenAI returns a single result.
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


def _moderation(judged: Judged, attributes: AttributeMap) -> dict[str, Any]:
    ruling, result, record = judged
    answers = attributes.answers(ruling.rules.task)
    scores = {name: answers[name].score(result) for name in OPENAI if name in answers}
    # Some clients, such as openai-guardrails, read `categories` and never `flagged`. So a text that
    # is held (reviewed or blocked) must have a true category, and an allowed text none.
    is_held = bool(ruling.held_for)
    categories = {name: is_held and answers[name].is_reached(result, ruling) for name in scores}
    if is_held and not any(categories.values()):
        # Spam or a foreign text must not look like a cry for help.
        nearest = max(scores, key=lambda name: (not answers[name].is_about_writer, scores[name]))
        categories[nearest] = True
    unscored = [name for name in OPENAI if name not in scores]
    filled = unscored if attributes.fill_unscored else []
    return {
        "flagged": is_held,
        "categories": categories | dict.fromkeys(filled, False),
        "category_scores": scores | dict.fromkeys(filled, 0.0),
        "category_applied_input_types": {
            name: ["text"] if name in scores else [] for name in (*scores, *filled)
        },
        "not_scored": unscored,
        "unreadable": bool(result.unreadable),
        **result.decision_fields(),
        **record,
    }
