"""The request bodies of Google's Perspective API, and the error for an unknown attribute."""

import re
from collections.abc import Iterable
from typing import Annotated, Any, Literal

from pydantic import ConfigDict, Field, model_validator
from pydantic.alias_generators import to_camel

from hatekeras.errors import quoted
from hatekeras.files.escaping import unescape_html
from hatekeras.policy.judge import Comment
from hatekeras.review.entries import Origin
from hatekeras.server.errors import ApiError
from hatekeras.server.service import Body, Service, require_sizes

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


def not_scored(attributes: Iterable[str], answers: Iterable[str]) -> ApiError:
    scored = " or ".join(filter(str.isupper, answers))
    return ApiError(
        400,
        f"The model does not score {quoted(attributes)}. Ask for {scored}, set "
        "dropUnsupportedAttributes, or have the operator serve with --map ATTRIBUTE.",
        "attribute",
    )
