"""TF Serving's REST API: predict, status and metadata."""

import asyncio
import base64
from typing import Any

from fastapi import APIRouter, Request
from fastapi.responses import JSONResponse

from hatekeras.policy.judge import Comment, Row, Ruling
from hatekeras.server.errors import ApiError
from hatekeras.server.service import CommentsBody, Service, require_count
from hatekeras.server.versions import Text, Version


class PredictRequest(CommentsBody):
    signature_name: str = ""
    instances: list[Any] | None = None
    inputs: list[Any] | dict[str, Any] | None = None
    section: str | None = None


def routes(service: Service) -> APIRouter:
    router = APIRouter(prefix="/v1/models/{name}", tags=["TF Serving"])

    def version_for(name: str, request: Request) -> Version:
        version, asked = service.source.version, request.path_params.get("version")
        if name != version.manifest.name or asked not in (None, str(version.number)):
            served = f"version {version.number} of '{version.manifest.name}'"
            raise ApiError(404, f"Servable not found for request. This server has {served}.")
        return version

    @router.post(":predict")
    @router.post("/versions/{version}:predict", include_in_schema=False)
    async def predict(name: str, request: Request, body: PredictRequest) -> JSONResponse:
        version = version_for(name, request)
        comments = [Comment(text, body.section) for text in _texts(body)]
        judged = await service.judge(version, comments, [body.origin] * len(comments))
        rows = [{**_row(each.ruling, service.always_decides), **each.record} for each in judged]
        if body.instances is not None:
            return JSONResponse({"predictions": rows})
        return JSONResponse({"outputs": {key: [row[key] for row in rows] for key in rows[0]}})

    @router.get("")
    @router.get("/versions/{version}", include_in_schema=False)
    async def status(name: str, request: Request) -> JSONResponse:
        version = str(version_for(name, request).number)
        if not service.source.is_ready:
            raise ApiError(503, "The backend does not answer.")
        fine = {"error_code": "OK", "error_message": ""}
        listed = [{"version": version, "state": "AVAILABLE", "status": fine}]
        return JSONResponse({"model_version_status": listed})

    @router.get("/metadata")
    @router.get("/versions/{version}/metadata", include_in_schema=False)
    async def metadata(name: str, request: Request) -> JSONResponse:
        return JSONResponse(await asyncio.to_thread(version_for(name, request).metadata))

    return router


def _row(ruling: Ruling, always_decides: bool) -> Row:
    """Returns one text's outputs, with the site policy's decision in place of the model's own.

    Unless `always_decides`, no key is added, so that the row matches the SavedModel's signature.
    """
    decided = {
        "decision": ruling.decision,
        "decided_by": ruling.decided_by or "",
        "policy": ruling.policy,
    }
    return ruling.row | {
        key: v for key, v in decided.items() if always_decides or key in ruling.row
    }


def _texts(body: PredictRequest) -> list[Text]:
    if body.signature_name not in ("", "serving_default"):
        raise ApiError(400, "The only signature_name is 'serving_default'.")
    if (body.instances is None) == (body.inputs is None):
        raise ApiError(400, "Give exactly one of 'instances' and 'inputs'.")
    values = _unnamed(body.inputs) if body.instances is None else [*map(_unnamed, body.instances)]
    if not isinstance(values, list):
        raise ApiError(400, """'inputs' must be a list of texts, or {"text": [...]}.""")
    require_count(len(values))
    return [_text(value) for value in values]


def _unnamed(value: Any) -> Any:
    """Unwraps `{"text": value}`, which is TF Serving's format for a named input."""
    return value["text"] if isinstance(value, dict) and list(value) == ["text"] else value


def _text(value: Any) -> Text:
    match value:
        case str():
            return value
        case {"b64": str(encoded), **others} if not others:
            try:
                return base64.b64decode(encoded, validate=True)
            except ValueError:
                raise ApiError(400, "A 'b64' value is not Base64.") from None
    raise ApiError(400, """Each text must be a string, {"text": "..."} or {"b64": "..."}.""")
