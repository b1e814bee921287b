"""The one path from a text's scores to `allow`, `review` or `block`.

`ops` is NumPy, or `keras.ops` where an export traces this code into its graph. A level is an index
into `DECISIONS`. Where an attribute's name is expected, None stands for the hate score.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass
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
        levels = [self._level(ops, None, outputs["hate_score"], has_hateful_label)]
        for index, name in enumerate(self.task.attributes):
            levels.append(self._level(ops, name, outputs["attributes"][:, index], None))
        levels.append(ops.where(outputs["unreadable"], self.unreadable, ALLOW))
        levels.append(ops.where(outputs["truncated"], REVIEW, ALLOW))
        return ops.stack(levels, 1)

    def flags(self, attribute: str | None, scores: Any, labels: Any) -> Any:
        """Whether each text is held for this score. An attribute with no rule counts from 0.5."""
        if attribute and attribute not in self.thresholds:
            return scores >= 0.5
        is_hateful = np.isin(labels, self.task.hateful)
        return self._level(np, attribute, np.float32(scores), is_hateful) > ALLOW

    def _level(self, ops: Any, attribute: str | None, scores: Any, has_hateful_label: Any) -> Any:
        level = self.thresholds.get(attribute, Thresholds()).level(ops, scores)
        if attribute is None and self.reviews_label:
            return ops.maximum(level, ops.where(has_hateful_label, REVIEW, ALLOW))
        return level
