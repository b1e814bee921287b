"""Scores raw strings, with the same code for every kind of model."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cached_property
from typing import Any

import numpy as np
import tensorflow as tf
from numpy.typing import NDArray

from hatekeras.evaluation.calibration.policy import DECISIONS, Calibration
from hatekeras.evaluation.calibration.temperature import LEAST_PROBABILITY
from hatekeras.limits import batches, to_bytes
from hatekeras.scoring.backends import all_probabilities
from hatekeras.tasks import Task
from hatekeras.text.cleaning import Cleaner
from hatekeras.text.languages import LanguageDetector
from hatekeras.text.sanitising import is_too_long
from hatekeras.text.scripts import is_unreadable

TEXT_SPEC = tf.TensorSpec([None], tf.string, name="text")


class Scorer(ABC):
    """A single model or an ensemble."""

    task: Task
    detector: LanguageDetector | None = None
    # An export sets these from its manifest.
    threshold: float | None = None
    scripts: tuple[str, ...] = ()
    languages: tuple[str, ...] = ()
    calibration: Calibration | None = None

    @abstractmethod
    def probabilities(self, text: tf.Tensor) -> tf.Tensor:
        """Maps `(texts,)` strings to `(texts, classes + attributes)`, in TensorFlow ops."""

    @abstractmethod
    def state(self) -> list[Any]:
        """Lists the variables, tables and modules that `probabilities` uses."""

    @cached_property
    def score(self) -> tf.types.experimental.PolymorphicFunction:
        """The serving signature. Exports contain this same graph."""
        return tf.function(self._score, input_signature=[TEXT_SPEC], autograph=False)

    def apart(self, probabilities: tf.Tensor) -> list[tf.Tensor]:
        """Splits probabilities into those of the classes and those of the attributes."""
        return tf.split(probabilities, [len(self.task.classes), len(self.task.attributes)], axis=1)

    def hate_scores(self, probabilities: tf.Tensor) -> tf.Tensor:
        return tf.reduce_sum(tf.gather(probabilities, self.task.hateful_indices, axis=1), axis=1)

    def unreadable(self, text: tf.Tensor) -> tf.Tensor:
        """Whether each text is in another script or, if there is a detector, another language."""
        flags = is_unreadable(text, self.scripts)
        return flags | self.detector.is_foreign(text, self.languages) if self.detector else flags

    def _answers(self, probabilities: tf.Tensor) -> tf.Tensor:
        if self.threshold is None:
            return tf.argmax(probabilities, axis=1)
        is_hateful = [name in self.task.hateful for name in self.task.classes]
        on_side = tf.equal(is_hateful, (self.hate_scores(probabilities) >= self.threshold)[:, None])
        return tf.argmax(tf.where(on_side, probabilities, -1.0), axis=1)

    def _score(self, text: tf.Tensor) -> dict[str, tf.Tensor]:
        probabilities, attributes = self.apart(self.probabilities(text))
        probabilities = tf.ensure_shape(probabilities, [None, len(self.task.classes)])
        # Apply the threshold first: with three classes, a temperature can reorder hate scores.
        answers, probabilities = self._answers(probabilities), self._tempered(probabilities, None)
        outputs = {
            "probabilities": probabilities,
            "label": tf.gather(self.task.classes, answers),
            "hate_score": self.hate_scores(probabilities),
            "truncated": is_too_long(text),
            "unreadable": self.unreadable(text),
        }
        if names := self.task.attributes:
            pairs = (
                tf.stack([1 - each, each], 1) for each in tf.unstack(attributes, len(names), 1)
            )
            columns = [
                self._tempered(pair, name)[:, 1] for pair, name in zip(pairs, names, strict=True)
            ]
            outputs["attributes"] = tf.stack(columns, axis=1)
        return outputs | self._decisions(self.calibration, outputs) if self.calibration else outputs

    def _tempered(self, probabilities: tf.Tensor, attribute: str | None) -> tf.Tensor:
        if not (policy := self.calibration and self.calibration.of(attribute)):
            return probabilities
        logs = tf.math.log(tf.maximum(probabilities, LEAST_PROBABILITY))
        return tf.nn.softmax(logs / policy.temperature)

    def _decisions(
        self, calibration: Calibration, outputs: dict[str, tf.Tensor]
    ) -> dict[str, tf.Tensor]:
        """Takes the strictest of the decisions on hate and on each calibrated attribute."""
        unreadable, truncated = outputs["unreadable"], outputs["truncated"]
        is_hateful = tf.reduce_any(outputs["label"][:, None] == self.task.hateful, axis=1)
        # Of those that tie, the first is named: so an output comes before what could not be read.
        flags = {"hate": (is_hateful, tf.zeros_like(is_hateful))}
        for index, name in enumerate((None, *self.task.attributes), start=-1):
            if policy := calibration.of(name):
                scores = outputs["attributes"][:, index] if name else outputs["hate_score"]
                flags[f"attribute {name}" if name else "hate"] = policy.decide(scores, False)
        for name, is_unread in (("unreadable", unreadable), ("truncated", truncated)):
            flags[name] = (is_unread, tf.zeros_like(is_unread))
        levels = tf.math.count_nonzero(list(flags.values()), axis=1)
        level = tf.reduce_max(levels, axis=0)
        decisions = {"decision": tf.gather(DECISIONS, level)}
        if self.task.attributes:
            names = [name.removeprefix("attribute ") for name in flags]
            first = tf.reduce_sum(
                tf.math.cumprod(tf.cast(levels < level, tf.int32), axis=0), axis=0
            )
            decisions["decided_by"] = tf.where(level > 0, tf.gather(names, first), "")
        return decisions


ScoringFunction = Callable[..., Mapping[str, tf.Tensor]]


def score_batches(
    score: ScoringFunction, texts: Iterable[str | bytes]
) -> Iterator[dict[str, NDArray[Any]]]:
    """Yields the outputs of a Keras model's or a SavedModel's `score`, batch by batch."""
    for batch in batches(map(to_bytes, texts), len):
        outputs = score(text=tf.constant(batch, tf.string))
        yield {name: value.numpy() for name, value in outputs.items()}


def probabilities_of(score: ScoringFunction, texts: Iterable[str | bytes]) -> NDArray[np.float32]:
    """Returns `(texts, classes + attributes)` probabilities for one or more texts."""
    return np.concatenate(list(map(all_probabilities, score_batches(score, texts))))


def cleaned(texts: Iterable[str], cleaner: Cleaner) -> Iterator[str]:
    for outputs in score_batches(lambda text: {"text": cleaner(text)}, texts):
        yield from (text.decode() for text in outputs["text"])
