"""The one path from a text's scores to `allow`, `review` or `block`.

`ops` is NumPy, or `keras.ops` where an export traces this code into its graph. A level is an index
into `DECISIONS`. Where an attribute's name is expected, None stands for the hate score.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from hatekeras.tasks import Task

DECISIONS = ("allow", "review", "block")
ALLOW, REVIEW, BLOCK = range(len(DECISIONS))


class Thresholds(NamedTuple):
    """The lowest scores that are reviewed and blocked."""

    review: float = math.inf
    block: float = math.inf

    def level(self, ops: Any, scores: Any) -> Any:
        is_reviewed, is_blocked = (scores >= np.float32(each) for each in self)
        return ops.where(is_blocked, BLOCK, ops.where(is_reviewed, REVIEW, ALLOW))


@dataclass(frozen=True)
class Rules:
    """A model's thresholds, or those that a site's policy makes of them.

    Attributes:
        reviews_label: Whether a hateful label is reviewed, in place of a threshold to review hate.
        unreadable: The level of a text that the model cannot read.
    """

    task: Task
    thresholds: Mapping[str | None, Thresholds]
    reviews_label: bool
    unreadable: int = REVIEW

    @property
    def causes(self) -> tuple[str, ...]:
        return ("hate", *self.task.attributes, "unreadable", "truncated")

    @property
    def in_use(self) -> list[str]:
        """Names the scores that can hold a text."""
        names = [name or "hate" for name, each in self.thresholds.items() if min(each) <= 1]
        return list(dict.fromkeys(["hate"] * self.reviews_label + names))

    def levels(self, ops: Any, outputs: Mapping[str, Any], has_hateful_label: Any) -> Any:
        """Returns the `(texts, causes)` levels of a model's outputs. The highest one decides."""
        scores = outputs["hate_score"][:, None]
        if self.task.attributes:
            scores = ops.concatenate([scores, outputs["attributes"]], 1)
        levels = self._levels(ops, scores, has_hateful_label, slice(None))
        unread = ops.stack([outputs["unreadable"], outputs["truncated"]], 1)
        of_unread = ops.where(unread, np.array([self.unreadable, REVIEW], np.int32), ALLOW)
        return ops.concatenate([levels, of_unread], 1)

    def flags(self, attribute: str | None, scores: Any, labels: Any) -> Any:
        """Whether each text is held for this score. An attribute with no rule counts from 0.5."""
        if attribute and attribute not in self.thresholds:
            return scores >= 0.5
        column = (None, *self.task.attributes).index(attribute)
        scores, is_hateful = (
            np.asarray(scores, np.float32)[..., None],
            np.isin(labels, self.task.hateful),
        )
        return self._levels(np, scores, is_hateful, slice(column, column + 1))[..., 0] > ALLOW

    @cached_property
    def _table(self) -> np.ndarray:
        """A row of thresholds to review and a row to block, with a column for each score."""
        names = (None, *self.task.attributes)
        return np.array([self.thresholds.get(name, Thresholds()) for name in names], np.float32).T

    def _levels(self, ops: Any, scores: Any, has_hateful_label: Any, columns: slice) -> Any:
        levels = Thresholds(*self._table[:, columns]).level(ops, scores)
        if not self.reviews_label or columns.start:
            return levels
        by_label = np.array([REVIEW, *(ALLOW for _ in self.task.attributes)], np.int32)[columns]
        return ops.maximum(levels, ops.where(has_hateful_label[..., None], by_label, ALLOW))
