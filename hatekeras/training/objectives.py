"""Training objectives: the interface, classification and distillation."""

import math
from abc import ABC, abstractmethod
from collections.abc import Iterator
from typing import Any, NamedTuple

import keras
import numpy as np
import tensorflow as tf
from numpy.typing import ArrayLike
from scipy.special import expit, logit

from hatekeras.data.corpus import Corpus
from hatekeras.evaluation.calibration.temperature import temper
from hatekeras.evaluation.predictions import Predictions
from hatekeras.limits import to_bytes
from hatekeras.models.outputs import losses_from, split_outputs
from hatekeras.models.scorer import TEXT_SPEC, probabilities_of
from hatekeras.models.text_model import TextModel
from hatekeras.recipes.schema import Recipe, TrainingSettings
from hatekeras.training.distillation import Distillation
from hatekeras.training.monitoring import monitor_of, monitored_metrics
from hatekeras.training.sampling import Sampler
from hatekeras.training.targets import Targets, targets_of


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
    """Cross-entropy on the classes, plus binary cross-entropy on each labelled attribute.

    Args:
        temperatures: Softens each attribute's targets and scores. Only a raised one teaches the
            order of scores near 0, by which ordinary texts are ranked.
    """

    def __init__(
        self,
        model: TextModel,
        training: Corpus,
        validation: Corpus,
        recipe: Recipe,
        targets: Targets | None = None,
        temperatures: ArrayLike = 1.0,
    ) -> None:
        settings = recipe.training
        self._sampler = Sampler(training, recipe)
        self.network, self.pretrained, self.settings = model.network, model.pretrained, settings
        self.steps_per_epoch = self._sampler.steps_per_epoch
        self.monitor = monitor_of(model.task, settings.monitor)
        self._model, self._validation = model, validation
        targets = targets or targets_of(training, settings.class_weight_power)
        self._temperatures = np.asarray(temperatures, np.float32)
        softened = expit(logit(targets.attributes) / self._temperatures)
        self._targets = targets._replace(attributes=softened)
        self._is_cut = recipe.text.train_on_first_window
        numbers = tf.TensorSpec([None], tf.int32)
        self._encode = tf.function(self._windows, [TEXT_SPEC, numbers, numbers], autograph=False)
        self._find_worst = tf.function(model.worst_windows, [TEXT_SPEC], autograph=False)

    def batches(self, epoch: int, first: int) -> Iterator[Batch]:
        for rows, texts in self._sampler.batches(epoch, first):
            targets = Targets(*(column[rows] for column in self._targets))
            inputs, targets = self._inputs(tf.constant([to_bytes(text) for text in texts]), targets)
            # The loss is a mean over texts, however many windows they need.
            weights = tf.fill([len(targets.weights)], len(targets.weights) / len(rows))
            yield Batch(dict(inputs), Targets(*map(tf.constant, targets)), weights)

    def _inputs(self, texts: tf.Tensor, targets: Targets) -> tuple[dict[str, tf.Tensor], Targets]:
        """Encodes texts. Each output of a long one trains on the window that gives its score."""
        text_indices = np.arange(len(texts), dtype=np.int32)
        worst = np.zeros_like(targets.weights, np.int32)
        with tf.device("CPU:0"):
            inputs, counts = self._encode(texts, text_indices, worst[:, 0])
        is_long = counts.numpy() > 1
        if self._is_cut or not is_long.any():
            return inputs, targets
        worst[is_long] = self._find_worst(texts[is_long])
        rows, outputs = np.nonzero(targets.weights)
        text_indices, numbers = np.unique([rows, worst[rows, outputs]], axis=1).astype(np.int32)
        targets = Targets(*(column[text_indices] for column in targets))
        targets = targets._replace(
            weights=targets.weights * (worst[text_indices] == numbers[:, None])
        )
        with tf.device("CPU:0"):
            return self._encode(texts, text_indices, numbers)[0], targets

    def _windows(
        self, texts: tf.Tensor, text_indices: tf.Tensor, numbers: tf.Tensor
    ) -> tuple[dict[str, tf.Tensor], tf.Tensor]:
        windows = self._model.preprocessor(texts)
        chosen = tf.gather(windows.firsts, text_indices) + numbers
        return self._model.preprocessor.network_inputs(windows, chosen), windows.counts

    def losses(self, inputs: dict[str, tf.Tensor], targets: Targets) -> tf.Tensor:
        logs, logits = split_outputs(self.network(inputs, training=True))
        losses = targets.weights[:, 0] * self._class_losses(logs, targets.classes)
        if not self._model.task.attributes:
            return losses
        softened = logits / self._temperatures
        each = tf.nn.sigmoid_cross_entropy_with_logits(targets.attributes, softened)
        # Less the targets' own entropy, so that matching them shows as a loss of 0.
        each += sum(tf.math.xlogy(p, p) for p in (targets.attributes, 1 - targets.attributes))
        each *= self._temperatures**2
        return losses + tf.reduce_sum(targets.weights[:, 1:] * each, axis=1)

    def _class_losses(self, logs: tf.Tensor, targets: tf.Tensor) -> tf.Tensor:
        return losses_from(logs, targets, self.network)

    def validate(self) -> dict[str, float]:
        probabilities = probabilities_of(self._model.score, self._validation.texts)
        if not np.isfinite(probabilities).all():
            return {self.monitor: math.nan}
        predictions = Predictions.of_split(self._validation, probabilities)
        return monitored_metrics(predictions, self.settings.monitor)


class DistillationObjective(ClassificationObjective):
    """Matches a teacher's probabilities at a raised temperature (Hinton et al. 2015)."""

    def __init__(
        self, model: TextModel, distillation: Distillation, validation: Corpus, recipe: Recipe
    ) -> None:
        self._distillation, targets = distillation, distillation.targets
        classes = temper(targets.classes, distillation.temperature).astype(np.float32)
        targets, temperature = targets._replace(classes=classes), distillation.attribute_temperature
        super().__init__(model, distillation.rows, validation, recipe, targets, temperature)

    def _class_losses(self, logs: tf.Tensor, targets: tf.Tensor) -> tf.Tensor:
        temperature = self._distillation.temperature
        softened = tf.nn.log_softmax(logs / temperature)
        return temperature**2 * super()._class_losses(softened, targets)
