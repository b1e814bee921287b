"""Perspective's comment analyzer."""

import asyncio
import re
from collections.abc import Iterable, Sequence
from itertools import accumulate, pairwise
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Request
from fastapi.responses import JSONResponse
from pydantic import ConfigDict, Field, model_validator
from pydantic.alias_generators import to_camel

from hatekeras.cleaning.languages import UNDETERMINED
from hatekeras.errors import quoted
from hatekeras.files.escaping import unescape_html
from hatekeras.policy.judge import Comment
from hatekeras.scoring.explanation import Bounds, sentences
from hatekeras.server import monitoring
from hatekeras.server.apis.discovery import discovery_document
from hatekeras.server.attributes import Answer
from hatekeras.server.errors import ApiError
from hatekeras.server.feedback import HATE_ATTRIBUTE
from hatekeras.server.monitoring import warn
from hatekeras.server.service import Body, Judged, Service, require_sizes

ANALYZE_PATH = "/v1alpha1/comments:analyze"
_MOST_ITEMS = 50
# Inline tags may stand inside a word, and any other tag separates words. A tag with attributes is
# left to the model's cleaning, since a reader may see their words.
_INLINE_TAG = re.compile(r"</?(a|b|code|del|em|i|mark|s|span|strong|u)>", re.IGNORECASE)
_TAG = re.compile(r"</?[a-zA-Z][a-zA-Z0-9]*\s*/?>")
Probability = Annotated[float, Field(ge=0, le=1)]


class _Message(Body):
    """As in any Google API, a field's name may be in snake case, and null counts as absent."""

    model_config = ConfigDict(alias_generator=to_camel, populate_by_name=True)

    @model_validator(mode="before")
    @classmethod
    def _without_nulls(cls, given: Any) -> Any:
        if not isinstance(given, dict):
            return given
        return {name: value for name, value in given.items() if value is not None}


class TextEntry(_Message):
    text: str = Field(min_length=1)
    type: Literal["TEXT_TYPE_UNSPECIFIED", "PLAIN_TEXT", "HTML"] = "PLAIN_TEXT"

    def plain_text(self) -> str:
        """Returns the text that a reader sees, or raises `ApiError` if that is too long."""
        text = self.text
        if self.type == "HTML":
            text = unescape_html(_TAG.sub(" ", _INLINE_TAG.sub("", text))).strip()
        require_sizes([text])
        return text


class _CommentRequest(_Message):
    comment: TextEntry
    # Perspective accepts a single string in place of a list, and some clients send one.
    languages: Annotated[list[str], Field(max_length=_MOST_ITEMS)] | str = Field([])
    do_not_store: bool = False
    client_token: str = ""

    def echo(self, service: Service, languages_key: str) -> dict[str, Any]:
        """Returns the fields that responses echo. `languages` is a hint, and is never refused."""
        codes = [self.languages] if isinstance(self.languages, str) else self.languages
        attributes, manifest = service.attributes, service.source.version.manifest
        attributes.note_languages(codes, manifest)
        token = {"clientToken": self.client_token} if self.client_token else {}
        return {languages_key: codes or attributes.languages(manifest), **token}


class AttributeParameters(_Message):
    score_type: Literal["SCORE_TYPE_UNSPECIFIED", "PROBABILITY"] = "PROBABILITY"
    score_threshold: Probability = 0


class AnalyzeCommentRequest(_CommentRequest):
    requested_attributes: dict[str, AttributeParameters] = Field(
        min_length=1, max_length=_MOST_ITEMS
    )
    span_annotations: bool = False
    drop_unsupported_attributes: bool = False
    community_id: str = ""
    section: str = ""


class Score(_Message):
    value: Probability


class AttributeScores(_Message):
    summary_score: Score


class SuggestCommentScoreRequest(_CommentRequest):
    attribute_scores: dict[str, AttributeScores] = Field(min_length=1, max_length=_MOST_ITEMS)


def routes(service: Service) -> APIRouter:
    router, attributes = APIRouter(tags=["Perspective"]), service.attributes

    @router.get("/$discovery/rest")
    async def discovery(request: Request) -> JSONResponse:
        return JSONResponse(discovery_document(str(request.base_url)))

    @router.post(ANALYZE_PATH)
    async def analyze(body: AnalyzeCommentRequest) -> JSONResponse:
        version, asked = service.source.version, body.requested_attributes
        text, served = body.comment.plain_text(), attributes.languages(version.manifest)
        if body.do_not_store and service.feedback:
            service.feedback.forbid(text)
        answer = body.echo(service, "languages")
        answers = attributes.answers(version.manifest.task)
        scored = [name for name in asked if name in answers and name.isupper()]
        if lacking := [name for name in asked if name not in scored]:
            attributes.note_refused(lacking)
            if not body.drop_unsupported_attributes:
                raise _not_scored(lacking, answers)
            answer["notScored"] = lacking
        if not scored:
            monitoring.note_unchecked("attribute")
        section = body.section or body.community_id or None
        (judged,) = await service.judge(version, [Comment(text, section)])
        ruling, result = judged
        # A flagged text is still scored, or adding a line in another language would hide the abuse.
        if list(ruling.held_for) == ["unreadable"] and not any(
            answers[name].is_reached(result, ruling) for name in scored
        ):
            raise _unreadable(result.language or UNDETERMINED, served, next(iter(asked)))
        if result.language not in (None, UNDETERMINED):
            answer["detectedLanguages"] = [result.language]
            if not body.languages and result.language in served:
                answer["languages"] = [result.language]
        # Unasked, Perspective still gives one span, and many clients read their score from it.
        spans, parts = [body.comment.text], [judged]
        # HTML keeps that one span, as offsets in its plain text would not fit what was sent.
        if body.span_annotations and body.comment.type != "HTML":
            spans = _sentence_spans(text)
            if len(spans) > 1:
                parts = await service.preview(version, [Comment(each, section) for each in spans])
        scores: dict[str, Any] = {}
        for name in scored:
            least = asked[name].score_threshold
            if (value := _value(answers[name], judged)) < least:
                continue
            span_scores = [
                {"begin": begin, "end": end, "score": _probability(_value(answers[name], part))}
                for (begin, end), part in zip(_utf16_bounds(spans), parts, strict=True)
                if _value(answers[name], part) >= least
            ]
            scores[name] = {"summaryScore": _probability(value), "spanScores": span_scores}
        answer |= {to_camel(name): value for name, value in result.decision_fields().items()}
        return JSONResponse({"attributeScores": scores, **answer})

    @router.post("/v1alpha1/comments:suggestscore")
    async def suggest_score(body: SuggestCommentScoreRequest) -> JSONResponse:
        feedback, text, given = service.feedback, body.comment.plain_text(), body.attribute_scores
        if feedback is None:
            monitoring.FEEDBACK.labels("off").inc()
            raise ApiError(
                403, "Corrections are not kept. To keep them, serve with --feedback FILE."
            )
        answer = body.echo(service, "requestedLanguages")
        task = service.source.version.manifest.task
        scored = [name for name in given if name in attributes.answers(task) and name.isupper()]
        if not scored:
            attributes.note_refused(given)
            raise _not_scored(given, attributes.answers(task))
        is_kept = bool(text) and not (body.do_not_store or feedback.is_forbidden(text))
        if is_kept:
            name = HATE_ATTRIBUTE if HATE_ATTRIBUTE in scored else scored[0]
            values = {each: given[each].summary_score.value for each in scored}
            own = {each: values[each.upper()] for each in task.attributes if each.upper() in values}
            try:
                await asyncio.to_thread(feedback.append, text, name, values[name], own)
            except OSError as error:
                warn(f"Cannot write to {feedback.path}: {error.strerror}.")
                raise ApiError(503, "The correction could not be written. Try again.") from None
        monitoring.FEEDBACK.labels("stored" if is_kept else "do_not_store").inc()
        return JSONResponse(answer | {"stored": is_kept})

    return router


def _value(answer: Answer, judged: Judged) -> float:
    """A client sees nothing but scores, so a blocked word gives the highest."""
    return 1.0 if judged.ruling.has_blocked_word else answer.score(judged.result)


def _unreadable(language: str, served: list[str], attribute: str) -> ApiError:
    """Many clients tell this error from others by its details."""
    detail = {
        "@type": "type.googleapis.com/google.commentanalyzer.v1alpha1.Error",
        "errorType": "LANGUAGE_NOT_SUPPORTED_BY_ATTRIBUTE",
        "languageNotSupportedByAttributeError": {
            "detectedLanguages": [language],
            "attribute": attribute,
        },
    }
    cause = f"it cannot read this text. It is served for {quoted(served)}"
    message = f"The model does not support request languages: {cause}."
    return ApiError(400, message, "script", [detail])


def _not_scored(attributes: Iterable[str], answers: Iterable[str]) -> ApiError:
    scored = " or ".join(filter(str.isupper, answers))
    return ApiError(
        400,
        f"The model does not score {quoted(attributes)}. Ask for {scored}, set "
        "dropUnsupportedAttributes, or have the operator serve with --map ATTRIBUTE.",
        "attribute",
    )


def _probability(value: float) -> dict[str, Any]:
    return {"value": value, "type": "PROBABILITY"}


def _sentence_spans(text: str) -> list[str]:
    """Splits a text at the starts of its sentences, into spans that cover all of it."""
    starts = [start for start, _ in sentences(text)[1:]]
    return [text[start:end] for start, end in pairwise([0, *starts, len(text)])]


def _utf16_bounds(spans: Sequence[str]) -> Iterable[Bounds]:
    return pairwise(accumulate((len(span.encode("utf-16-le")) // 2 for span in spans), initial=0))
