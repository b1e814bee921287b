"""What all the APIs share: the model, the policy, the queues and the operator's settings."""

import asyncio
from collections.abc import Mapping, Sequence
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any, NamedTuple

from pydantic import AliasChoices, BaseModel, ConfigDict, Field

from hatekeras.limits import MAX_REQUEST_TEXTS, MAX_TEXT_BYTES, to_bytes
from hatekeras.policy.judge import Comment, Row, Ruling, rests_of
from hatekeras.review.entries import Entry, Origin
from hatekeras.scoring.explanation import Explanation, explain_text
from hatekeras.scoring.result import Result, result_from_row, result_from_ruling
from hatekeras.server import monitoring
from hatekeras.server.attributes import AttributeMap
from hatekeras.server.errors import ApiError
from hatekeras.server.feedback import Feedback
from hatekeras.server.policy_file import PolicyFile
from hatekeras.server.queues import Queues
from hatekeras.server.recorder import Recorder
from hatekeras.server.shadow import Shadow
from hatekeras.server.sources import Source
from hatekeras.server.versions import Text, Version

_EXPLAINED_AT_ONCE = 4
# This future completes when the client of the current request closes its connection.
CLIENT_GONE: ContextVar[asyncio.Future[Any]] = ContextVar("client_gone")


class Body(BaseModel):
    """A strictly typed request body. Unknown keys are ignored, as newer clients may send them."""

    model_config = ConfigDict(strict=True, allow_inf_nan=False)


class CommentsBody(Body):
    """A request with comments to judge.

    Both `doNotStore` and `do_not_store` are accepted, so that a request for privacy is never
    ignored as an unknown key.
    """

    do_not_store: bool = Field(False, validation_alias=AliasChoices("doNotStore", "do_not_store"))

    @property
    def origin(self) -> Origin:
        return Origin(do_not_store=self.do_not_store)


def require_count(count: int) -> None:
    if not 0 < count <= MAX_REQUEST_TEXTS:
        raise ApiError(400, f"The request has {count:,} texts. Send 1 to {MAX_REQUEST_TEXTS:,}.")


def require_sizes(texts: Sequence[str]) -> None:
    require_count(len(texts))
    if (size := max(len(text.encode()) for text in texts)) > MAX_TEXT_BYTES:
        message = f"A text has {size:,} bytes, over the limit of {MAX_TEXT_BYTES:,}. Split it."
        raise ApiError(400, message, "too_long")


class Judged(NamedTuple):
    """The outcome for one comment.

    Attributes:
        ruling: The policy's decision, with the rules that led to it.
        result: The scores and the decision, as `hatekeras predict` gives them.
        record: The store's fields for the response, such as `recorded` and `id`.
    """

    ruling: Ruling
    result: Result
    record: Mapping[str, Any] = {}


@dataclass
class Service:
    source: Source
    queues: Queues
    attributes: AttributeMap
    feedback: Feedback | None
    timeout: float
    policy_file: PolicyFile | None = None
    recorder: Recorder | None = None
    shadow: Shadow | None = None
    _explaining: int = 0

    @property
    def always_decides(self) -> bool:
        """Whether responses include a decision even if the model has no calibrated thresholds."""
        return bool(self.policy_file or self.recorder)

    async def rows(self, version: Version, texts: Sequence[Text]) -> list[Row]:
        """Queues texts for the model and returns its outputs, unless time runs out first."""
        gone = CLIENT_GONE.get()
        if not gone.done():
            version = version.under(self.policy_file.policy if self.policy_file else None)
            scoring = asyncio.wrap_future(self.queues.submit(version, texts))
            await asyncio.wait([scoring, gone], timeout=self.timeout, return_when="FIRST_COMPLETED")
            if not scoring.cancel():
                return scoring.result()
        if gone.done():
            raise ApiError(499, "The client closed the connection.")
        message = f"The texts were not scored in {self.timeout:g} seconds. Send fewer at once."
        raise ApiError(504, message)

    async def results(self, version: Version, texts: Sequence[str]) -> list[Result]:
        return [
            result_from_row(row, version.manifest.task) for row in await self.rows(version, texts)
        ]

    async def judge(
        self, version: Version, comments: Sequence[Comment], origins: Sequence[Origin]
    ) -> list[Judged]:
        """Decides on a client's comments, counts them in the metrics and stores the decisions."""
        for comment, origin in zip(comments, origins, strict=True):
            if self.feedback and origin.do_not_store:
                self.feedback.forbid(to_bytes(comment.text).decode(errors="replace"))
        judged = await self.preview(version, comments)
        monitoring.note_rulings(each.ruling for each in judged)
        if self.recorder is None:
            return judged
        pairs = zip(judged, origins, strict=True)
        entries = [Entry.of(each.ruling, version.name, origin) for each, origin in pairs]
        if (receipts := await self.recorder.record(entries)) is None:
            return [each._replace(record={"recorded": False}) for each in judged]
        # The shadow model is a candidate that is compared with moderators' verdicts. Only comments
        # in the review queue will get a verdict, so it scores no others.
        queued = {r.number: c for r, c in zip(receipts, comments, strict=True) if r.is_queued}
        if self.shadow and queued:
            policy = self.policy_file.policy if self.policy_file else None
            self.shadow.submit(self.attributes.judge_of(self.shadow.version, policy), queued)
        return [
            each._replace(record=receipt.answer())
            for each, receipt in zip(judged, receipts, strict=True)
        ]

    async def preview(self, version: Version, comments: Sequence[Comment]) -> list[Judged]:
        """Decides as `judge` does, but does not count or store the decisions."""
        # The policy is read once, so that a reload cannot change it in the middle of a request.
        policy = self.policy_file.policy if self.policy_file else None
        judge = self.attributes.judge_of(version, policy)
        rows = await self.rows(version, [comment.text for comment in comments])
        if policy and policy.has_words:
            # The word search runs in a thread, since a long text would block the event loop.
            found = await asyncio.to_thread(judge.find_words, comments)
        else:
            found = judge.find_words(comments)
        rest_rows = await self.rows(version, rests) if (rests := rests_of(found)) else []
        return [
            Judged(
                ruling, result_from_ruling(ruling, version.manifest, has_policy=self.always_decides)
            )
            for ruling in judge.decide(comments, rows, found, rest_rows)
        ]

    async def explanations(
        self, version: Version, texts: Sequence[str], results: Sequence[Result]
    ) -> list[Explanation]:
        if self._explaining >= _EXPLAINED_AT_ONCE:
            raise ApiError(429, "Too many explanations are under way. Try again in a second.")
        loop, hateful = asyncio.get_running_loop(), version.manifest.task.hateful

        def score(variants: Sequence[str]) -> list[Result]:
            results = self.results(version.without_exits, variants)
            return asyncio.run_coroutine_threadsafe(results, loop).result()

        self._explaining += 1
        try:
            return [
                await asyncio.to_thread(explain_text, text, result, score, hateful)
                for text, result in zip(texts, results, strict=True)
            ]
        finally:
            self._explaining -= 1
