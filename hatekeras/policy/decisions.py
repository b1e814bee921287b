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


class Thresholds(NamedTuple):
    """The lowest scores that are reviewed and blocked."""

    review: float = math.inf
    block: float = math.inf

    def level(self, ops: Any, scores: Any) -> Any:
        is_reviewed, is_blocked = (scores >= np.float32(each) for each in self)
        return ops.where(is_blocked, 2, ops.where(is_reviewed, 1, 0))


@dataclass(frozen=True)
class Rules:
    """A model's thresholds. Hate that has none is reviewed wherever the label is hateful."""

    task: Task
    thresholds: Mapping[str | None, Thresholds]

    @property
    def causes(self) -> tuple[str, ...]:
        return ("hate", *self.task.attributes, "unreadable", "truncated")

    def levels(self, ops: Any, outputs: Mapping[str, Any], has_hateful_label: Any) -> Any:
        """Returns the `(texts, causes)` levels of a model's outputs. The highest one decides."""
        levels = [self._level(ops, None, outputs["hate_score"], has_hateful_label)]
        for index, name in enumerate(self.task.attributes):
            levels.append(self._level(ops, name, outputs["attributes"][:, index], None))
        levels += (ops.where(outputs[name], 1, 0) for name in ("unreadable", "truncated"))
        return ops.stack(levels, 1)

    def flags(self, attribute: str | None, scores: Any, labels: Any) -> Any:
        """Whether each text is held for this score. An attribute with no rule counts from 0.5."""
        if attribute and attribute not in self.thresholds:
            return scores >= 0.5
        is_hateful = np.isin(labels, self.task.hateful)
        return self._level(np, attribute, np.float32(scores), is_hateful) > 0

    def _level(self, ops: Any, attribute: str | None, scores: Any, has_hateful_label: Any) -> Any:
        if attribute is None and None not in self.thresholds:
            return ops.where(has_hateful_label, 1, 0)
        return self.thresholds.get(attribute, Thresholds()).level(ops, scores)
