"""The endpoint that gives a comment's decision and verdict. It never returns the stored text."""

from dataclasses import dataclass, fields
from datetime import UTC, datetime
from typing import Literal

from fastapi import APIRouter

from hatekeras.review.finding import status_of
from hatekeras.server.errors import ApiError
from hatekeras.server.service import Service


@dataclass
class CommentStatus:
    """The state of one recorded comment.

    `waiting` says whether it is in the moderators' queue. `revision` starts at 1, and rises each
    time the comment is edited.
    """

    id: str
    revision: int
    decision: Literal["allow", "review", "block"]
    verdict: Literal["publish", "remove"] | None
    reason: str | None
    waiting: bool
    cause: str | None
    scores: dict[str, float]
    section: str | None
    model: str
    policy: str
    time: datetime


def routes(service: Service) -> APIRouter:
    router = APIRouter(tags=["hatekeras"])

    @router.get("/v1/comments/{comment_id:path}")
    def comment(comment_id: str) -> CommentStatus:
        if service.recorder is None:
            raise ApiError(404, "Decisions are not recorded. Serve with --store FILE.")
        if not (record := status_of(service.recorder.store, comment_id)):
            raise ApiError(404, "No comment has this id. Send it to /v1/classify first.")
        values = {
            **record,
            "waiting": record["is_waiting"],
            "time": datetime.fromtimestamp(record["time"], UTC),
        }
        return CommentStatus(**{each.name: values[each.name] for each in fields(CommentStatus)})

    return router
