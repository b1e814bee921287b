"""Scores raw strings, with the same code for every kind of model."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cached_property
from typing import Any

import numpy as np
import tensorflow as tf
from numpy.typing import NDArray

from hatekeras.evaluation.calibration.policy import DECISIONS, DecisionPolicy
from hatekeras.evaluation.calibration.temperature import LEAST_PROBABILITY
from hatekeras.limits import batches, to_bytes
from hatekeras.tasks import Task
from hatekeras.text.cleaning import Cleaner
from hatekeras.text.sanitising import is_too_long
from hatekeras.text.scripts import is_unreadable

TEXT_SPEC = tf.TensorSpec([None], tf.string, name="text")


class Scorer(ABC):
    """A single model or an ensemble."""

    task: Task
    # An export sets these from its manifest.
    threshold: float | None = None
    scripts: tuple[str, ...] = ()
    policy: DecisionPolicy | None = None

    @abstractmethod
    def probabilities(self, text: tf.Tensor) -> tf.Tensor:
        """Maps `(texts,)` strings to `(texts, classes)`, in TensorFlow ops."""

    @abstractmethod
    def state(self) -> list[Any]:
        """Lists the variables, tables and modules that `probabilities` uses."""

    @cached_property
    def score(self) -> tf.types.experimental.PolymorphicFunction:
        """The serving signature. Exports contain this same graph."""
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
        # Apply the threshold first: with three classes, a temperature can reorder hate scores.
        answers = self._answers(probabilities)
        if self.policy:
            logs = tf.math.log(tf.maximum(probabilities, LEAST_PROBABILITY))
            probabilities = tf.nn.softmax(logs / self.policy.temperature)
        outputs = {
            "probabilities": probabilities,
            "label": tf.gather(self.task.classes, answers),
            "hate_score": self.hate_scores(probabilities),
            "truncated": is_too_long(text),
            "unreadable": is_unreadable(text, self.scripts),
        }
        if self.policy:
            flags = self.policy.decide(*map(outputs.get, ("hate_score", "unreadable", "truncated")))
            outputs["decision"] = tf.gather(DECISIONS, tf.math.count_nonzero(flags, axis=0))
        return outputs


ScoringFunction = Callable[..., Mapping[str, tf.Tensor]]


def score_batches(
    score: ScoringFunction, texts: Iterable[str | bytes]
) -> Iterator[dict[str, NDArray[Any]]]:
    """Yields the outputs of a Keras model's or a SavedModel's `score`, batch by batch."""
    for batch in batches(map(to_bytes, texts), len):
        outputs = score(text=tf.constant(batch, tf.string))
        yield {name: value.numpy() for name, value in outputs.items()}


def probabilities_of(score: ScoringFunction, texts: Iterable[str | bytes]) -> NDArray[np.float32]:
    """Returns (texts, classes) probabilities for one or more texts."""
    return np.concatenate([outputs["probabilities"] for outputs in score_batches(score, texts)])


def cleaned(texts: Iterable[str], cleaner: Cleaner) -> Iterator[str]:
    for outputs in score_batches(lambda text: {"text": cleaner(text)}, texts):
        yield from (text.decode() for text in outputs["text"])
