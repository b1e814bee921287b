"""The endpoint `comments:suggestscore` of Google's Perspective API, which takes corrections."""

import asyncio
from collections.abc import Sequence

from fastapi import APIRouter
from fastapi.responses import JSONResponse
from starlette.concurrency import run_in_threadpool

from hatekeras.review.entries import Entry, Origin
from hatekeras.review.reasons import reason_for_scores
from hatekeras.review.store import Store
from hatekeras.review.verdicts import take_site_verdict
from hatekeras.server import monitoring
from hatekeras.server.apis.perspective_requests import (
    SuggestCommentScoreRequest,
    not_scored,
)
from hatekeras.server.errors import ApiError
from hatekeras.server.feedback import HATE_ATTRIBUTE, Feedback
from hatekeras.server.monitoring import warn
from hatekeras.server.service import Service


def routes(service: Service) -> APIRouter:
    router, attributes = APIRouter(tags=["Perspective"]), service.attributes

    @router.post("/v1alpha1/comments:suggestscore")
    async def suggest_score(body: SuggestCommentScoreRequest) -> JSONResponse:
        feedback, recorder, text = service.feedback, service.recorder, body.comment.plain_text()
        if not (feedback or recorder):
            monitoring.FEEDBACK.labels("off").inc()
            raise ApiError(
                403, "Corrections are not kept. To keep them, serve with --store or --feedback."
            )
        answer = body.echo(service, "requestedLanguages")
        answers = attributes.answers(service.source.version.manifest.task)
        scored = [name for name in body.values if name in answers and name.isupper()]
        # A correction of an attribute that the model does not score is refused, unless there is a
        # store to record it as a verdict. The Coral comment platform, for one, sends its verdicts
        # as the attributes APPROVED and DELETED.
        if not (scored or recorder):
            attributes.note_refused(body.values)
            raise not_scored(body.values, answers)
        is_kept = bool(text) and not (
            body.do_not_store or (feedback and feedback.is_forbidden(text))
        )
        if recorder:
            origin = body.origin._replace(do_not_store=not is_kept)
            is_kept &= await _store_verdict(service, recorder.store, body, origin)
        if feedback and scored and is_kept:
            await _append_correction(service, feedback, body, scored)
        monitoring.FEEDBACK.labels("stored" if is_kept else "do_not_store").inc()
        return JSONResponse(answer | {"stored": is_kept})

    return router


async def _store_verdict(
    service: Service, store: Store, body: SuggestCommentScoreRequest, origin: Origin
) -> bool:
    # The comment is scored first, so that a record can be created if the store has none for it.
    version = service.source.version
    (judged,) = await service.preview(version, [body.to_judge(body.comment.plain_text())])
    entry, reason = Entry.of(judged.ruling, version.name, origin), reason_for_scores(body.values)
    return await run_in_threadpool(take_site_verdict, store, entry, reason)


async def _append_correction(
    service: Service, feedback: Feedback, body: SuggestCommentScoreRequest, scored: Sequence[str]
) -> None:
    name, values = HATE_ATTRIBUTE if HATE_ATTRIBUTE in scored else scored[0], body.values
    known = service.source.version.manifest.task.attributes
    own = {each: values[each.upper()] for each in known if each.upper() in scored}
    try:
        await asyncio.to_thread(feedback.append, body.comment.plain_text(), name, values[name], own)
    except OSError as error:
        warn(f"Cannot write to {feedback.path}: {error.strerror}.")
        raise ApiError(503, "The correction could not be written. Try again.") from None
