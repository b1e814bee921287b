"""What is handed to the store about one comment."""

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
    """What a site says about a comment. `parent` is the text that it answers."""

    id: str | None = None
    author: str | None = None
    url: str | None = None
    parent: str | None = None
    do_not_store: bool = False


@dataclass(frozen=True)
class Entry:
    """A comment, and what was decided about it.

    Attributes:
        cause: The rule that held it. Of several, an urgent one is named.
        listed_word: The entry of the policy that held it.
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
    """PostgreSQL refuses NUL, and both databases refuse half of a surrogate pair."""
    return text.encode(errors="replace").decode().replace("\0", "\ufffd")


def short_name(name: str | None) -> str | None:
    """Makes an id, author or section fit an index. Long ones stay distinct through a hash."""
    if not name or len(name := storable(name)) <= _LONGEST_NAME:
        return name or None
    digest = hashlib.sha256(name.encode()).hexdigest()[:32]
    return name[: _LONGEST_NAME - len(digest)] + digest


def searchable(text: str) -> str:
    """Folds case here, since SQLite only does so for ASCII."""
    return unicodedata.normalize("NFKC", storable(text)).casefold()
