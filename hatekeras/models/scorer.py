"""Scores raw strings, with the same code for every kind of model."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cached_property
from typing import Any

import keras
import numpy as np
import tensorflow as tf
from numpy.typing import NDArray

from hatekeras.evaluation.calibration.results import Calibration
from hatekeras.limits import batches, to_bytes
from hatekeras.runs.manifests import LanguageShifts
from hatekeras.scoring.engines import Outputs, all_probabilities, concatenate_outputs
from hatekeras.scoring.language_shifts import shift_scores
from hatekeras.scoring.postprocessor import Postprocessor
from hatekeras.tasks import Task
from hatekeras.text.cleaning import Cleaner, displayed, is_truncated
from hatekeras.text.languages import LanguageDetector
from hatekeras.text.scripts import is_unreadable

TEXT_SPEC = tf.TensorSpec([None], tf.string, name="text")


class Scorer(ABC):
    """The base class of a single model and of an ensemble, which maps raw strings to scores."""

    task: Task
    detector: LanguageDetector | None = None
    # Exporting sets these from the manifest, so that they become part of the graph.
    threshold: float | None = None
    scripts: tuple[str, ...] = ()
    languages: tuple[str, ...] = ()
    calibration: Calibration | None = None
    language_shifts: LanguageShifts | None = None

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

    def signatures(self) -> dict[str, Any]:
        """Returns the concrete functions that a SavedModel offers, by name."""
        return {"serving_default": self.score.get_concrete_function()}

    def split_probabilities(self, probabilities: tf.Tensor) -> list[tf.Tensor]:
        """Splits probabilities into those of the classes and those of the attributes."""
        return tf.split(probabilities, [len(self.task.classes), len(self.task.attributes)], axis=1)

    def hate_scores(self, probabilities: tf.Tensor) -> tf.Tensor:
        return tf.reduce_sum(tf.gather(probabilities, self.task.hateful_indices, axis=1), axis=1)

    def reading(self, text: tf.Tensor) -> dict[str, tf.Tensor]:
        """Returns `unreadable`, which marks texts in a script or language that the model lacks.

        With a language detector, the result also has each text's `language`.
        """
        text = displayed(text)
        flags = is_unreadable(text, self.scripts)
        if not self.detector:
            return {"unreadable": flags}
        flags, language = self.detector.read(text, flags, self.languages)
        return {"unreadable": flags, "language": language}

    def shifted(self, probabilities: tf.Tensor, text: tf.Tensor) -> tf.Tensor:
        """Applies any `language_shifts` to the texts' probabilities."""
        if not self.language_shifts:
            return probabilities
        languages = self.reading(text)["language"]
        return shift_scores(keras.ops, probabilities, languages, self.task, self.language_shifts)

    def _score(self, text: tf.Tensor) -> dict[str, tf.Tensor]:
        return self._outputs(text, self.probabilities(text))

    def _outputs(self, text: tf.Tensor, probabilities: tf.Tensor) -> dict[str, tf.Tensor]:
        postprocessor = Postprocessor(self.task, self.threshold, self.calibration)
        width = len(self.task.classes + self.task.attributes)
        scores = tf.ensure_shape(self.shifted(probabilities, text), [None, width])
        is_cut = is_truncated(text)
        reading = self.reading(text)
        outputs = postprocessor.outputs(keras.ops, scores, reading["unreadable"], is_cut)
        return reading | {
            name: tf.gather(postprocessor.names[name], value)
            if name in postprocessor.names
            else value
            for name, value in outputs.items()
        }


ScoringFunction = Callable[..., Mapping[str, tf.Tensor]]


def score_batches(
    score: ScoringFunction, texts: Iterable[str | bytes]
) -> Iterator[dict[str, NDArray[Any]]]:
    """Yields the outputs of a Keras model's or a SavedModel's `score`, batch by batch."""
    for batch in batches(map(to_bytes, texts), len):
        outputs = score(text=tf.constant(batch, tf.string))
        yield {name: value.numpy() for name, value in outputs.items()}


def outputs_of(score: ScoringFunction, texts: Iterable[str | bytes]) -> Outputs:
    return concatenate_outputs(list(score_batches(score, texts)))


def probabilities_of(score: ScoringFunction, texts: Iterable[str | bytes]) -> NDArray[np.float32]:
    """Returns `(texts, classes + attributes)` probabilities for one or more texts."""
    return all_probabilities(outputs_of(score, texts))


def cleaned(texts: Iterable[str], cleaner: Cleaner) -> Iterator[str]:
    for outputs in score_batches(lambda text: {"text": cleaner(text)}, texts):
        yield from (text.decode() for text in outputs["text"])
