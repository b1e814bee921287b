"""The data that is passed to the store about one comment, and helpers that make text storable."""

import hashlib
import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple, Self

from hatekeras.review.reasons import HATE, SELF_HARM, THREAT

if TYPE_CHECKING:
    from hatekeras.policy.judge import Ruling

URGENT_CAUSES = (SELF_HARM, THREAT)
_LONGEST_NAME = 200


class Origin(NamedTuple):
    """A comment's metadata from the site. `parent` is the text that the comment replies to."""

    id: str | None = None
    author: str | None = None
    url: str | None = None
    parent: str | None = None
    do_not_store: bool = False


@dataclass(frozen=True)
class Entry:
    """A comment, and what was decided about it.

    Attributes:
        cause: The rule that sent the comment to review or blocked it. If several did, self-harm and
            threats come first.
        listed_word: The word or phrase from the policy's review or block list that it contains.
    """

    text: str
    scores: Mapping[str, float]
    decision: str
    model: str
    policy: str
    cause: str | None = None
    listed_word: str | None = None
    section: str | None = None
    origin: Origin = Origin()  # noqa: RUF009

    @classmethod
    def of(cls, ruling: "Ruling", model: str, origin: Origin) -> Self:
        text, row = ruling.comment.text, ruling.row
        attributes = zip(ruling.rules.task.attributes, row.get("attributes", ()), strict=True)
        scores = {HATE: row["hate_score"], **dict(attributes)}
        cause = next((name for name in URGENT_CAUSES if name in ruling.held_for), ruling.cause)
        words = (name.partition(":")[2] for name in ruling.held_for)
        return cls(
            text=text.decode(errors="replace") if isinstance(text, bytes) else text,
            scores={name: round(score, 5) for name, score in scores.items()},
            decision=ruling.decision,
            model=model,
            policy=ruling.policy,
            cause=cause if ruling.held_for else None,
            listed_word=next(filter(None, words), None),
            section=ruling.comment.section,
            origin=origin,
        )


def storable(text: str) -> str:
    """Replaces NUL, which PostgreSQL refuses, and lone surrogates, which both databases refuse."""
    return text.encode(errors="replace").decode().replace("\0", "\ufffd")


def short_name(name: str | None) -> str | None:
    """Shortens an id, author or section to fit a database index.

    The end of a long name is replaced by a hash, so that two long names stay distinct.
    """
    if not name or len(name := storable(name)) <= _LONGEST_NAME:
        return name or None
    digest = hashlib.sha256(name.encode()).hexdigest()[:32]
    return name[: _LONGEST_NAME - len(digest)] + digest


def searchable(text: str) -> str:
    """Normalises a text for case-insensitive search, which SQLite itself does only for ASCII."""
    return unicodedata.normalize("NFKC", storable(text)).casefold()
