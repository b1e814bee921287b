"""The endpoints of Google's Perspective API: `comments:analyze` and `comments:suggestscore`."""

import asyncio
import re
from collections.abc import Iterable, Sequence
from itertools import accumulate, pairwise
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Request
from fastapi.responses import JSONResponse
from pydantic import ConfigDict, Field, model_validator
from pydantic.alias_generators import to_camel
from starlette.concurrency import run_in_threadpool

from hatekeras.cleaning.languages import UNDETERMINED
from hatekeras.errors import quoted
from hatekeras.files.escaping import unescape_html
from hatekeras.policy.judge import Comment
from hatekeras.review.entries import Entry, Origin
from hatekeras.review.reasons import reason_for_scores
from hatekeras.review.store import Store
from hatekeras.review.verdicts import take_site_verdict
from hatekeras.runs.manifests import Manifest
from hatekeras.scoring.explanation import Bounds, sentences
from hatekeras.scoring.unreadable import with_multilingual_hint
from hatekeras.server import monitoring
from hatekeras.server.apis.discovery import discovery_document
from hatekeras.server.attributes import Answer
from hatekeras.server.errors import ApiError
from hatekeras.server.feedback import HATE_ATTRIBUTE, Feedback
from hatekeras.server.monitoring import warn
from hatekeras.server.service import Body, Judged, Service, require_sizes

ANALYZE_PATH = "/v1alpha1/comments:analyze"
_MAX_ITEMS = 50
# When HTML is converted to plain text, these tags are removed without a trace, since they can occur
# inside a word. Any other tag becomes a space.
_INLINE_TAGS = {"a", "b", "code", "del", "em", "i", "mark", "s", "span", "strong", "u"}
_VALUE = r"""(?:"[^"<>]*"|'[^'<>]*'|[^\s"'<>]+)"""
_TAG = re.compile(rf"</?([a-zA-Z][a-zA-Z0-9]*+)((?:\s++[\w:-]++={_VALUE})*+)\s*+/?>")
_SHOWN_ATTRIBUTE = re.compile(rf"\s(?:alt|title|href)=({_VALUE})", re.IGNORECASE)
Probability = Annotated[float, Field(ge=0, le=1)]


class _Message(Body):
    """The base of Perspective's request types.

    As in any Google API, a key may be in camelCase or snake_case, and null means absent.
    """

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
            text = unescape_html(_TAG.sub(_as_shown, text)).strip()
        require_sizes([text])
        return text


def _as_shown(tag: re.Match[str]) -> str:
    """Replaces an HTML tag by its `alt`, `title` and `href` values, which a reader can also see."""
    values = [value.strip("\"'") for value in _SHOWN_ATTRIBUTE.findall(tag[2])]
    if not values and tag[1].lower() in _INLINE_TAGS:
        return ""
    return " ".join(["", *values, ""])


class _CommentRequest(_Message):
    comment: TextEntry
    # Perspective accepts a single string in place of a list, and some clients send one.
    languages: Annotated[list[str], Field(max_length=_MAX_ITEMS)] | str = Field([])
    do_not_store: bool = False
    client_token: str = ""
    community_id: str = ""
    section: str = ""

    @property
    def origin(self) -> Origin:
        return Origin(id=self.client_token or None, do_not_store=self.do_not_store)

    def to_judge(self, text: str) -> Comment:
        return Comment(text, self.section or self.community_id or None)

    def echo(self, service: Service, languages_key: str) -> dict[str, Any]:
        """Returns the request's fields that the response repeats: its languages and client token.

        A language that the model does not support causes only a warning in the log, because clients
        often name the wrong one.
        """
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
        min_length=1, max_length=_MAX_ITEMS
    )
    span_annotations: bool = False
    drop_unsupported_attributes: bool = False


class Score(_Message):
    value: Probability


class AttributeScores(_Message):
    summary_score: Score


class SuggestCommentScoreRequest(_CommentRequest):
    attribute_scores: dict[str, AttributeScores] = Field(min_length=1, max_length=_MAX_ITEMS)

    @property
    def values(self) -> dict[str, float]:
        return {name: each.summary_score.value for name, each in self.attribute_scores.items()}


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
                raise _not_scored(lacking, answers)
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
            raise _not_scored(body.values, answers)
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
