"""The one scoring path: what any model gives for raw strings."""

from abc import ABC, abstractmethod
from functools import cached_property
from typing import Any

import tensorflow as tf

from hatekeras.evaluation.decisions import DECISIONS, LEAST_PROBABILITY, Calibration
from hatekeras.tasks import Task
from hatekeras.text.sanitising import is_too_long
from hatekeras.text.scripts import is_unreadable

TEXT_SPEC = tf.TensorSpec([None], tf.string, name="text")


class Scorer(ABC):
    """A single model or an ensemble."""

    task: Task
    # An export sets these from its manifest.
    threshold: float | None = None
    scripts: tuple[str, ...] = ()
    calibration: Calibration | None = None

    @abstractmethod
    def probabilities(self, text: tf.Tensor) -> tf.Tensor:
        """Maps `(texts,)` strings to `(texts, classes)`, in TensorFlow ops."""

    @abstractmethod
    def state(self) -> list[Any]:
        """Lists the variables, tables and modules that `probabilities` uses."""

    @cached_property
    def score(self) -> tf.types.experimental.PolymorphicFunction:
        """The serving signature. Exports hold this very graph."""
        return tf.function(self._score, input_signature=[TEXT_SPEC], autograph=False)

    def hate_scores(self, probabilities: tf.Tensor) -> tf.Tensor:
        return tf.reduce_sum(tf.gather(probabilities, self.task.hateful_indices, axis=1), axis=1)

    def _answers(self, probabilities: tf.Tensor) -> tf.Tensor:
        if self.threshold is None:
            return tf.argmax(probabilities, axis=1)
        is_hateful = [name in self.task.hateful for name in self.task.classes]
        on_side = tf.equal(is_hateful, (self.hate_scores(probabilities) >= self.threshold)[:, None])
        return tf.argmax(tf.where(on_side, probabilities, -1.0), axis=1)

    def _score(self, text: tf.Tensor) -> dict[str, tf.Tensor]:
        probabilities = tf.ensure_shape(self.probabilities(text), [None, len(self.task.classes)])
        # A temperature can reorder the hate scores of three classes, so no threshold survives it.
        answers = self._answers(probabilities)
        if self.calibration:
            logs = tf.math.log(tf.maximum(probabilities, LEAST_PROBABILITY))
            probabilities = tf.nn.softmax(logs / self.calibration.temperature)
        outputs = {
            "probabilities": probabilities,
            "label": tf.gather(self.task.classes, answers),
            "hate_score": self.hate_scores(probabilities),
            "truncated": is_too_long(text),
            "unreadable": is_unreadable(text, self.scripts),
        }
        return outputs | (
            {"decision": _decide(outputs, self.calibration)} if self.calibration else {}
        )


def _decide(outputs: dict[str, tf.Tensor], calibration: Calibration) -> tf.Tensor:
    scores = outputs["hate_score"]
    # What the model could not read is never allowed, and a score of it is no reason to block.
    is_doubtful = (scores >= calibration.review_from) | outputs["truncated"] | outputs["unreadable"]
    level = tf.cast(is_doubtful, tf.int32)
    if calibration.block_from is not None:
        level = tf.where((scores >= calibration.block_from) & ~outputs["unreadable"], 2, level)
    return tf.gather(DECISIONS, level)
