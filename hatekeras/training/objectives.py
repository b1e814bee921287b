"""Training objectives: the interface, classification and distillation."""

import math
from abc import ABC, abstractmethod
from collections.abc import Iterator
from typing import Any, NamedTuple

import keras
import numpy as np
import tensorflow as tf

from hatekeras.data.corpus import Corpus, class_weights
from hatekeras.evaluation.calibration.temperature import temper
from hatekeras.evaluation.metrics import monitored_metrics
from hatekeras.evaluation.predictions import Predictions
from hatekeras.limits import to_bytes
from hatekeras.models.outputs import losses_from
from hatekeras.models.scorer import TEXT_SPEC, probabilities_of
from hatekeras.models.text_model import TextModel
from hatekeras.recipes.schema import Recipe, TrainingSettings
from hatekeras.training.distillation import Distillation
from hatekeras.training.sampling import Sampler


class Batch(NamedTuple):
    """Tensors whose first axis is the rows. Only the first two axes may vary in size."""

    inputs: dict[str, tf.Tensor]
    targets: Any
    weights: tf.Tensor


class Objective(ABC):
    """A network, with its training batches, its loss and its validation metrics.

    Attributes:
        pretrained: The paths of the pretrained weights.
        monitor: The metric from `validate` that picks the best epoch. Higher is better.
    """

    network: keras.Model
    settings: TrainingSettings
    steps_per_epoch: int
    monitor: str
    pretrained: frozenset[str] = frozenset()

    @abstractmethod
    def batches(self, epoch: int, first: int) -> Iterator[Batch]:
        """Yields an epoch's batches from index `first`, determined by the seed and epoch."""

    @abstractmethod
    def losses(self, inputs: dict[str, tf.Tensor], targets: Any) -> tf.Tensor:
        """Runs the network in training mode, and returns each row's loss in float32."""

    @abstractmethod
    def validate(self) -> dict[str, float]:
        """Returns metrics on held-out rows."""


class ClassificationObjective(Objective):
    def __init__(
        self, model: TextModel, training: Corpus, validation: Corpus, recipe: Recipe
    ) -> None:
        settings = recipe.training
        self._sampler = Sampler(training, recipe)
        self.network, self.pretrained, self.settings = model.network, model.pretrained, settings
        self.steps_per_epoch = self._sampler.steps_per_epoch
        self.monitor = settings.monitor
        self._model, self._validation = model, validation
        self._targets = np.eye(len(training.task.classes), dtype=np.float32)[training.labels]
        self._class_weights = class_weights(training.class_counts(), settings.class_weight_power)
        self._is_cut = recipe.text.train_on_first_window
        numbers = tf.TensorSpec([None], tf.int32)
        self._encode = tf.function(self._windows, [TEXT_SPEC, numbers], autograph=False)
        self._find_worst = tf.function(model.worst_windows, [TEXT_SPEC], autograph=False)

    def batches(self, epoch: int, first: int) -> Iterator[Batch]:
        for rows, texts in self._sampler.batches(epoch, first):
            targets = self._targets[rows]
            inputs = self._inputs(tf.constant([to_bytes(text) for text in texts]))
            yield Batch(inputs, tf.constant(targets), tf.constant(targets @ self._class_weights))

    def _inputs(self, texts: tf.Tensor) -> dict[str, tf.Tensor]:
        """Encodes texts. A long one trains on its most hateful window, which gives its score."""
        numbers = np.zeros(len(texts), np.int32)
        with tf.device("CPU:0"):
            inputs, counts = self._encode(texts, numbers)
        is_long = counts.numpy() > 1
        if self._is_cut or not is_long.any():
            return dict(inputs)
        numbers[is_long] = self._find_worst(texts[is_long])
        with tf.device("CPU:0"):
            return dict(self._encode(texts, numbers)[0])

    def _windows(
        self, texts: tf.Tensor, numbers: tf.Tensor
    ) -> tuple[dict[str, tf.Tensor], tf.Tensor]:
        windows = self._model.preprocessor(texts)
        chosen = windows.firsts + numbers
        return self._model.preprocessor.network_inputs(windows, chosen), windows.counts

    def losses(self, inputs: dict[str, tf.Tensor], targets: tf.Tensor) -> tf.Tensor:
        return losses_from(self.network(inputs, training=True), targets, self.network.layers[-1])

    def validate(self) -> dict[str, float]:
        probabilities = probabilities_of(self._model.score, self._validation.texts)
        if not np.isfinite(probabilities).all():
            return {self.monitor: math.nan}
        return monitored_metrics(
            Predictions.of_split(self._validation, probabilities), self.monitor
        )


class DistillationObjective(ClassificationObjective):
    """Matches a teacher's probabilities at a raised temperature (Hinton et al. 2015)."""

    _TEMPERATURE = 3.0

    def __init__(
        self, model: TextModel, distillation: Distillation, validation: Corpus, recipe: Recipe
    ) -> None:
        super().__init__(model, distillation.rows, validation, recipe)
        self._targets = temper(distillation.probabilities, self._TEMPERATURE).astype(np.float32)
        # The teacher's probabilities already reflect its class weights.
        self._class_weights = np.ones_like(self._class_weights)

    def losses(self, inputs: dict[str, tf.Tensor], targets: tf.Tensor) -> tf.Tensor:
        softened = tf.nn.log_softmax(self.network(inputs, training=True) / self._TEMPERATURE)
        return self._TEMPERATURE**2 * losses_from(softened, targets, self.network.layers[-1])
