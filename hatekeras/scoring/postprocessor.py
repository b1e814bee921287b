"""Turns a network's probabilities into the outputs that both engines give."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hatekeras.evaluation.calibration.results import Calibration, rules_of
from hatekeras.evaluation.calibration.temperature import LEAST_PROBABILITY
from hatekeras.evaluation.predictions import Predictions
from hatekeras.policy.decisions import DECISIONS, Rules
from hatekeras.tasks import Task


@dataclass(frozen=True)
class Postprocessor:
    """The last step of scoring. `ops` is NumPy, or `keras.ops` where an export traces it.

    Attributes:
        threshold: If given, the lowest uncalibrated hate score that gives a hateful label.
    """

    task: Task
    threshold: float | None = None
    calibration: Calibration | None = None

    @cached_property
    def names(self) -> dict[str, tuple[str, ...]]:
        """For each output that is a string, the strings that its indices stand for."""
        causes = ("", *self._rules.causes)
        return {"label": self.task.classes, "decision": DECISIONS, "decided_by": causes}

    def outputs(self, ops: Any, scores: Any, unreadable: Any, truncated: Any) -> dict[str, Any]:
        """Takes `(texts, classes + attributes)` probabilities, and two flags for each text."""
        count = len(self.task.classes)
        probabilities, attributes = scores[:, :count], scores[:, count:]
        # Apply the threshold first: with three classes, a temperature can reorder hate scores.
        label, powers = self._label(ops, probabilities), self._powers
        if powers[0] != 1:
            odds = _at_least(ops, probabilities) ** powers[0]
            probabilities = odds / ops.sum(odds, 1, keepdims=True)
        if (powers[1:] != 1).any():
            yes, no = (_at_least(ops, each) ** powers[1:] for each in (attributes, 1 - attributes))
            attributes = ops.where(powers[1:] == 1, attributes, yes / (yes + no))
        outputs = {
            "probabilities": probabilities,
            "label": label,
            "hate_score": self._hate_scores(ops, probabilities),
            "truncated": truncated,
            "unreadable": unreadable,
        }
        if self.task.attributes:
            outputs["attributes"] = attributes
        if self.calibration:
            levels = self.levels(ops, outputs)
            outputs["decision"] = ops.max(levels, 1)
            if self.task.attributes:
                # Of the causes that tie for the strictest decision, the first is named.
                cause = 1 + ops.argmax(levels, 1)
                outputs["decided_by"] = ops.where(outputs["decision"] > 0, cause, 0)
        return outputs

    def levels(self, ops: Any, outputs: dict[str, Any]) -> Any:
        """Returns what each rule decides about `outputs`, as `Rules.levels` does."""
        return self._rules.levels(ops, outputs, ops.take(self._is_hateful, outputs["label"]) == 1)

    def levels_of(self, rows: Predictions) -> NDArray[np.int64]:
        """Returns what each rule decides for stored predictions, as `Rules.levels` does."""
        assert rows.attribute_scores is not None
        scores = np.hstack([rows.probabilities, rows.attribute_scores])
        never = np.zeros(len(scores), bool)
        unreadable = never if rows.unreadable is None else rows.unreadable
        return self.levels(np, self.outputs(np, scores, unreadable, never))

    def other_levels(self, levels: NDArray[np.int64], attribute: str | None) -> NDArray[np.int64]:
        """Returns each text's strictest level among all rules but that of `attribute`.

        Calibration needs it, because a text that another rule holds also counts towards the goal.
        """
        column = (None, *self.task.attributes).index(attribute)
        return np.delete(levels, column, axis=1).max(axis=1)

    def temperature(self, attribute: str | None) -> float:
        """Returns an attribute's temperature, or for None the classes'. It is 1 if uncalibrated."""
        calibration = self.calibration.of(attribute) if self.calibration else None
        return calibration.temperature if calibration else 1.0

    @cached_property
    def _rules(self) -> Rules:
        return rules_of(self.task, self.calibration)

    @cached_property
    def _is_hateful(self) -> NDArray[np.float32]:
        return np.isin(self.task.classes, self.task.hateful).astype(np.float32)

    @cached_property
    def _powers(self) -> NDArray[np.float32]:
        """The inverse temperatures of hate and of each attribute."""
        names = (None, *self.task.attributes)
        return np.array([1 / self.temperature(name) for name in names], np.float32)

    def _hate_scores(self, ops: Any, probabilities: Any) -> Any:
        return ops.sum(probabilities * self._is_hateful, 1)

    def _label(self, ops: Any, probabilities: Any) -> Any:
        if self.threshold is not None:
            is_over = self._hate_scores(ops, probabilities)[:, None] >= self.threshold
            on_side = ops.equal(is_over, self._is_hateful == 1)
            probabilities = ops.where(on_side, probabilities, -1.0)
        return ops.argmax(probabilities, 1)


def _at_least(ops: Any, probabilities: Any) -> Any:
    return ops.maximum(probabilities, LEAST_PROBABILITY)
