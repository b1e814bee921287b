"""Pre-training objectives, over a corpus kept on the disk."""

import math
from abc import abstractmethod
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import keras
import numpy as np
import tensorflow as tf

from hatekeras.limits import to_bytes
from hatekeras.models.scorer import TEXT_SPEC
from hatekeras.pretraining.corpus import Texts
from hatekeras.pretraining.job import Outcome
from hatekeras.recipes.schema import TrainingSettings
from hatekeras.runs.checkpoints import Checkpoints
from hatekeras.text.preprocessor import Preprocessor
from hatekeras.training.loop import run_training_loop
from hatekeras.training.objectives import Batch, Objective
from hatekeras.training.step import variable_shape_spec

Inputs = dict[str, tf.Tensor]


class PretrainingObjective(Objective):
    """A pre-training task. Subclasses set `network`, and define `encode` and `measure`."""

    monitor = "log_likelihood"

    def __init__(self, texts: Texts, settings: TrainingSettings) -> None:
        self.texts, self.settings = texts, settings
        self.steps_per_epoch = math.ceil(len(texts.training) / settings.batch_size)

    @abstractmethod
    def encode(self, records: Sequence[Any], rng: np.random.Generator) -> tuple[Inputs, Any]:
        """Turns a batch of records into the network's inputs and targets."""

    @abstractmethod
    def measure(self, inputs: Inputs, targets: Any, training: bool) -> dict[str, tf.Tensor]:
        """Returns `log_likelihood` and any other metrics, for each row."""

    def batches(self, epoch: int, first: int) -> Iterator[Batch]:
        seed, size = [self.settings.seed, epoch], self.settings.batch_size
        for step in range(first, self.steps_per_epoch):
            records = self.texts.training.shuffled(seed, step * size, (step + 1) * size)
            yield self._batch(records, [*seed, step])

    def losses(self, inputs: Inputs, targets: Any) -> tf.Tensor:
        return -self.measure(inputs, targets, True)["log_likelihood"]

    def validate(self) -> dict[str, float]:
        held_out, size = self.texts.held_out, self.settings.batch_size
        sums: dict[str, float] = defaultdict(float)
        for start in range(0, len(held_out), size):
            inputs, targets, _ = self._batch(held_out.shuffled([0], start, start + size), [start])
            for name, values in self._measure_held_out(inputs, targets).items():
                sums[name] += float(tf.reduce_sum(values))
        return {name: total / len(held_out) for name, total in sums.items()}

    def learn(
        self,
        strategy: tf.distribute.Strategy,
        checkpoints: Checkpoints,
        write: Callable[[Path], None],
        **baselines: float,
    ) -> Outcome:
        """Trains, and returns the held-out metrics from before and after, with the `baselines`."""
        before = {f"{name}_before": value for name, value in self.validate().items()}
        history = run_training_loop(self, strategy, checkpoints).history
        return Outcome(dict(sorted((self.validate() | before | baselines).items())), history, write)

    def _batch(self, records: Sequence[Any], seed: Sequence[int]) -> Batch:
        with tf.device("CPU:0"):
            inputs, targets = self.encode(records, np.random.default_rng(seed))
            inputs, targets = tf.nest.map_structure(tf.convert_to_tensor, (inputs, targets))
        return Batch(inputs, targets, tf.ones(len(records)))

    @cached_property
    def _measure_held_out(self) -> Callable[..., dict[str, tf.Tensor]]:
        specs = tf.nest.map_structure(
            variable_shape_spec, self._batch([self.texts.held_out[0]], [0])[:2]
        )
        return tf.function(partial(self.measure, training=False), specs, autograph=False)


class PretextClassification(PretrainingObjective):
    """Predicts the class of each `[text, class]` record."""

    def __init__(
        self,
        texts: Texts,
        settings: TrainingSettings,
        preprocessor: Preprocessor,
        network: keras.Model,
    ) -> None:
        super().__init__(texts, settings)
        self.network = network
        self._encode = tf.function(preprocessor.first_windows, [TEXT_SPEC], autograph=False)

    def encode(self, records: Sequence[Any], rng: np.random.Generator) -> tuple[Inputs, Any]:
        texts, labels = zip(*records, strict=True)
        return self._encode(tf.constant(list(map(to_bytes, texts)))), np.array(labels, np.int32)

    def measure(self, inputs: Inputs, targets: Any, training: bool) -> dict[str, tf.Tensor]:
        return prediction_metrics(self.network(inputs, training=training), targets)

    @property
    def majority(self) -> float:
        """The held-out accuracy of always predicting the majority class."""
        labels = [label for _, label in self.texts.held_out]
        return float(np.bincount(labels).max() / len(labels))


def prediction_metrics(logits: tf.Tensor, targets: tf.Tensor) -> dict[str, tf.Tensor]:
    """Returns the log-likelihood and the accuracy of each prediction."""
    logits = tf.cast(logits, tf.float32)
    return {
        "log_likelihood": -tf.nn.sparse_softmax_cross_entropy_with_logits(targets, logits),
        "accuracy": tf.cast(tf.argmax(logits, -1, tf.int32) == targets, tf.float32),
    }


def mean_by_row(
    metrics: dict[str, tf.Tensor], rows: tf.Tensor, count: tf.Tensor
) -> dict[str, tf.Tensor]:
    """Averages per-token metrics over each row."""
    return {
        name: tf.math.unsorted_segment_mean(values, rows, count) for name, values in metrics.items()
    }
