"""The endpoint `comments:analyze` of Google's Perspective API, and its discovery document."""

from collections.abc import Iterable, Sequence
from itertools import accumulate, pairwise
from typing import Any

from fastapi import APIRouter, Request
from fastapi.responses import JSONResponse
from pydantic.alias_generators import to_camel

from hatekeras.cleaning.languages import UNDETERMINED
from hatekeras.errors import quoted
from hatekeras.runs.manifests import Manifest
from hatekeras.scoring.explanation import Bounds, sentences
from hatekeras.scoring.unreadable import with_multilingual_hint
from hatekeras.server import monitoring
from hatekeras.server.apis.discovery import discovery_document
from hatekeras.server.apis.perspective_requests import AnalyzeCommentRequest, not_scored
from hatekeras.server.attributes import Answer
from hatekeras.server.errors import ApiError
from hatekeras.server.service import Judged, Service

ANALYZE_PATH = "/v1alpha1/comments:analyze"


def routes(service: Service) -> APIRouter:
    router, attributes = APIRouter(tags=["Perspective"]), service.attributes

    @router.get("/$discovery/rest")
    async def discovery(request: Request) -> JSONResponse:
        return JSONResponse(discovery_document(str(request.base_url)))

    @router.post(ANALYZE_PATH)
    async def analyze(body: AnalyzeCommentRequest) -> JSONResponse:
        version, asked = service.source.version, body.requested_attributes
        text, served = body.comment.plain_text(), attributes.languages(version.manifest)
        # Remember now that this text must not be stored. Even if this request is refused below, a
        # moderator's correction of the same text may follow, without the doNotStore flag.
        if body.do_not_store and service.feedback:
            service.feedback.forbid(text)
        answer = body.echo(service, "languages")
        answers = attributes.answers(version.manifest.task)
        scored = [name for name in asked if name in answers and name.isupper()]
        if lacking := [name for name in asked if name not in scored]:
            attributes.note_refused(lacking)
            if not body.drop_unsupported_attributes:
                raise not_scored(lacking, answers)
            answer["notScored"] = lacking
        if not scored:
            monitoring.note_unchecked("attribute")
        (judged,) = await service.judge(version, [body.to_judge(text)], [body.origin])
        ruling, result, record = judged
        # A text in a language that the model cannot read gets Perspective's unsupported-language
        # error, but only if nothing else flags it. Otherwise a writer could hide abuse by adding a
        # line in another language.
        if list(ruling.held_for) == ["unreadable"] and not any(
            answers[name].is_reached(result, ruling) for name in scored
        ):
            raise _unreadable(version.manifest, result.language, served, next(iter(asked)))
        if result.language not in (None, UNDETERMINED):
            answer["detectedLanguages"] = [result.language]
            if not body.languages and result.language in served:
                answer["languages"] = [result.language]
        # Even without `spanAnnotations`, Perspective returns one span for the whole text, and many
        # clients read their score from it.
        spans, parts = [body.comment.text], [judged]
        # An HTML comment is not split into sentences, because the offsets of spans in its plain
        # text would not match the markup that the client sent.
        if body.span_annotations and body.comment.type != "HTML":
            spans = _sentence_spans(text)
            if len(spans) > 1:
                parts = await service.preview(version, list(map(body.to_judge, spans)))
        scores: dict[str, Any] = {}
        for name in scored:
            min_score = asked[name].score_threshold
            if (value := _value(answers[name], judged)) < min_score:
                continue
            span_scores = [
                {"begin": begin, "end": end, "score": _probability(_value(answers[name], part))}
                for (begin, end), part in zip(_utf16_bounds(spans), parts, strict=True)
                if _value(answers[name], part) >= min_score
            ]
            scores[name] = {"summaryScore": _probability(value), "spanScores": span_scores}
        answer |= {to_camel(name): value for name, value in result.decision_fields().items()}
        return JSONResponse({"attributeScores": scores, **answer, **record})

    return router


def _value(answer: Answer, judged: Judged) -> float:
    """Returns an attribute's score, or 1 if the text has a word that the site's policy blocks.

    Perspective clients read only scores, so that is the only way to tell them of the block.
    """
    if judged.ruling.has_blocked_word and not answer.is_about_writer:
        return 1.0
    return answer.score(judged.result)


def _unreadable(
    manifest: Manifest, language: str | None, served: list[str], attribute: str
) -> ApiError:
    """Returns Perspective's unsupported-language error, with the details that clients check for."""
    detail = {
        "@type": "type.googleapis.com/google.commentanalyzer.v1alpha1.Error",
        "errorType": "LANGUAGE_NOT_SUPPORTED_BY_ATTRIBUTE",
        "languageNotSupportedByAttributeError": {
            "detectedLanguages": [language or UNDETERMINED],
            "attribute": attribute,
        },
    }
    cause = f"it cannot read this text. It is served for {quoted(served)}"
    message = f"The model does not support request languages: {cause}."
    return ApiError(400, with_multilingual_hint(message, manifest, [language]), "script", [detail])


def _probability(value: float) -> dict[str, Any]:
    return {"value": value, "type": "PROBABILITY"}


def _sentence_spans(text: str) -> list[str]:
    """Splits a text at the starts of its sentences, into spans that cover all of it."""
    starts = [start for start, _ in sentences(text)[1:]]
    return [text[start:end] for start, end in pairwise([0, *starts, len(text)])]


def _utf16_bounds(spans: Sequence[str]) -> Iterable[Bounds]:
    return pairwise(accumulate((len(span.encode("utf-16-le")) // 2 for span in spans), initial=0))
