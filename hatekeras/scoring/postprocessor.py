"""Turns a network's probabilities into a label, calibrated scores and a decision."""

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
    """The last step of scoring, which both engines share.

    The argument `ops` is the array library: NumPy for the ONNX engine, or `keras.ops` when this
    code is traced into a SavedModel. A *level* is a decision as a number: 0 allows a text, 1 sends
    it to review, and 2 blocks it.

    Attributes:
        threshold: The lowest uncalibrated hate score that gives a hateful label. If it is None, the
            label is the likeliest class.
        calibration: The temperatures, and the thresholds for reviewing and blocking.
    """

    task: Task
    threshold: float | None = None
    calibration: Calibration | None = None

    @cached_property
    def names(self) -> dict[str, tuple[str, ...]]:
        """The lookup tables that turn the indices in `outputs` into the strings that users see."""
        causes = ("", *self._rules.causes)
        return {"label": self.task.classes, "decision": DECISIONS, "decided_by": causes}

    def outputs(self, ops: Any, scores: Any, unreadable: Any, truncated: Any) -> dict[str, Any]:
        """Returns the outputs of the serving signature, with indices in place of strings.

        Args:
            scores: The network's probabilities, of shape `(texts, classes + attributes)`.
            unreadable: Whether each text is in a script or language that the model has not learnt.
            truncated: Whether a part of each text was too long to be read.
        """
        count = len(self.task.classes)
        probabilities, attributes = scores[:, :count], scores[:, count:]
        # The label is chosen before temperature scaling, because `threshold` was tuned on unscaled
        # scores. With three or more classes, scaling can even change how the texts are ranked.
        label = self._label(ops, probabilities)
        # Raising probabilities to the power 1/T and normalising equals dividing their logits by T.
        powers = self._inverse_temperatures
        if powers[0] != 1:
            scaled = _clip_above_zero(ops, probabilities) ** powers[0]
            probabilities = scaled / ops.sum(scaled, 1, keepdims=True)
        if (powers[1:] != 1).any():
            complements = 1 - attributes
            yes = _clip_above_zero(ops, attributes) ** powers[1:]
            no = _clip_above_zero(ops, complements) ** powers[1:]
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
                # `decided_by` names the first rule that gave the strictest decision. Its index 0 is
                # the empty string, for an allowed text.
                cause = 1 + ops.argmax(levels, 1)
                outputs["decided_by"] = ops.where(outputs["decision"] > 0, cause, 0)
        return outputs

    def levels(self, ops: Any, outputs: dict[str, Any]) -> Any:
        """Returns the level that each rule gives each text, of shape `(texts, rules)`.

        The rules are those for hate, for each attribute, for unreadable and for truncated text.
        """
        return self._rules.levels(ops, outputs, ops.take(self._is_hateful, outputs["label"]) == 1)

    def levels_of(self, rows: Predictions) -> NDArray[np.int64]:
        """Returns `levels` for a run's stored predictions. None of them counts as truncated."""
        assert rows.attribute_scores is not None
        scores = np.hstack([rows.probabilities, rows.attribute_scores])
        all_false = np.zeros(len(scores), bool)
        unreadable = all_false if rows.unreadable is None else rows.unreadable
        return self.levels(np, self.outputs(np, scores, unreadable, truncated=all_false))

    def other_levels(self, levels: NDArray[np.int64], attribute: str | None) -> NDArray[np.int64]:
        """Returns each text's strictest level among all rules but that of `attribute`.

        Calibration needs it, because a text that another rule reviews also uses the review budget.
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
    def _inverse_temperatures(self) -> NDArray[np.float32]:
        names = (None, *self.task.attributes)
        return np.array([1 / self.temperature(name) for name in names], np.float32)

    def _hate_scores(self, ops: Any, probabilities: Any) -> Any:
        return ops.sum(probabilities * self._is_hateful, 1)

    def _label(self, ops: Any, probabilities: Any) -> Any:
        if self.threshold is not None:
            # The threshold decides between hateful and not, and the likeliest such class wins.
            is_over = self._hate_scores(ops, probabilities)[:, None] >= self.threshold
            is_candidate = ops.equal(is_over, self._is_hateful == 1)
            probabilities = ops.where(is_candidate, probabilities, -1.0)
        return ops.argmax(probabilities, 1)


def _clip_above_zero(ops: Any, probabilities: Any) -> Any:
    return ops.maximum(probabilities, LEAST_PROBABILITY)
