"""Applies thresholds to a text's scores, to decide on `allow`, `review` or `block`.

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
    """The lowest score at which a text is sent to review, and the lowest at which it is blocked."""

    review: float = math.inf
    block: float = math.inf

    def level(self, ops: Any, scores: Any) -> Any:
        is_reviewed, is_blocked = (scores >= np.float32(each) for each in self)
        return ops.where(is_blocked, BLOCK, ops.where(is_reviewed, REVIEW, ALLOW))


@dataclass(frozen=True)
class Rules:
    """The thresholds in force: a model's own, or those after a site's policy has been applied.

    Attributes:
        reviews_label: Whether a text goes to review when its predicted label is hateful. This is
            used where hate has no review threshold.
        unreadable: The decision level for a text in a language that the model cannot read.
    """

    task: Task
    thresholds: Mapping[str | None, Thresholds]
    reviews_label: bool
    unreadable: int = REVIEW

    @property
    def causes(self) -> tuple[str, ...]:
        """The names of the rules that can review or block a text, as ordered in `levels`."""
        return ("hate", *self.task.attributes, "unreadable", "truncated")

    @property
    def in_use(self) -> list[str]:
        """The names of the scores that have an active rule, and so can review or block a text."""
        names = [name or "hate" for name, each in self.thresholds.items() if min(each) <= 1]
        if self.reviews_label:
            names.insert(0, "hate")
        return list(dict.fromkeys(names))

    def levels(self, ops: Any, outputs: Mapping[str, Any], has_hateful_label: Any) -> Any:
        """Returns each rule's decision on each text, as a `(texts, causes)` array of levels.

        A level is `ALLOW`, `REVIEW` or `BLOCK`. A text's decision is the highest in its row.
        """
        scores = outputs["hate_score"][:, None]
        if self.task.attributes:
            scores = ops.concatenate([scores, outputs["attributes"]], 1)
        levels = self._levels(ops, scores, has_hateful_label, slice(None))
        unread = ops.stack([outputs["unreadable"], outputs["truncated"]], 1)
        of_unread = ops.where(unread, np.array([self.unreadable, REVIEW], np.int32), ALLOW)
        return ops.concatenate([levels, of_unread], 1)

    def flags(self, attribute: str | None, scores: Any, labels: Any) -> Any:
        """Whether one attribute's score, or the hate score for None, flags each text.

        An attribute with no thresholds is flagged from 0.5.
        """
        if attribute and attribute not in self.thresholds:
            return scores >= 0.5
        column = (None, *self.task.attributes).index(attribute)
        scores = np.asarray(scores, np.float32)[..., None]
        is_hateful = np.isin(labels, self.task.hateful)
        return self._levels(np, scores, is_hateful, slice(column, column + 1))[..., 0] > ALLOW

    @cached_property
    def _table(self) -> np.ndarray:
        """The thresholds as a `(2, scores)` array: review in the first row, block in the second."""
        names = (None, *self.task.attributes)
        return np.array([self.thresholds.get(name, Thresholds()) for name in names], np.float32).T

    def _levels(self, ops: Any, scores: Any, has_hateful_label: Any, columns: slice) -> Any:
        levels = Thresholds(*self._table[:, columns]).level(ops, scores)
        # With `reviews_label`, a hateful predicted label also sends a text to review. That rule
        # belongs to the hate score (column 0), so it is skipped if `columns` starts later.
        if not self.reviews_label or columns.start:
            return levels
        by_label = np.array([REVIEW, *(ALLOW for _ in self.task.attributes)], np.int32)[columns]
        return ops.maximum(levels, ops.where(has_hateful_label[..., None], by_label, ALLOW))
