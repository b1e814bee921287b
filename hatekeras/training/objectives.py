"""Objectives, which give the training loop its batches, its loss and its validation metrics."""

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
    """The inputs, targets and sample weights of one step.

    Each tensor's first axis is the batch. The step is traced once, so only the first two axes may
    change in size between batches.
    """

    inputs: dict[str, tf.Tensor]
    targets: Any
    weights: tf.Tensor


class Objective(ABC):
    """A network, with its training batches, its loss and its validation metrics.

    Attributes:
        pretrained: The `Variable.path` of each weight that was loaded from a pretrained encoder.
        monitor: The metric from `validate` that picks the best epoch. Higher is better.
    """

    network: keras.Model
    settings: TrainingSettings
    steps_per_epoch: int
    monitor: str
    pretrained: frozenset[str] = frozenset()

    @abstractmethod
    def batches(self, epoch: int, first: int) -> Iterator[Batch]:
        """Yields an epoch's batches, starting at batch number `first`.

        They must depend only on the seed and the epoch, so that a resumed run gets the same ones.
        """

    @abstractmethod
    def losses(self, inputs: dict[str, tf.Tensor], targets: Any) -> tf.Tensor:
        """Runs the network in training mode, and returns each row's loss in float32."""

    @abstractmethod
    def validate(self) -> dict[str, float]:
        """Returns metrics on held-out rows."""


class ClassificationObjective(Objective):
    """Cross-entropy on the classes, plus binary cross-entropy on each labelled attribute.

    Args:
        targets: What to learn for each training row. By default, the rows' own labels.
        temperatures: The distillation temperature of each attribute. Most texts score near 0, and
            only a temperature above 1 makes the differences between those scores affect the loss.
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
        self._first_window_only = recipe.text.train_on_first_window
        indices = tf.TensorSpec([None], tf.int32)
        self._encode = tf.function(self._windows, [TEXT_SPEC, indices, indices], autograph=False)
        self._find_worst = tf.function(model.worst_windows, [TEXT_SPEC], autograph=False)

    def batches(self, epoch: int, first: int) -> Iterator[Batch]:
        for rows, texts in self._sampler.batches(epoch, first):
            targets = Targets(*(column[rows] for column in self._targets))
            inputs, targets = self._inputs(tf.constant([to_bytes(text) for text in texts]), targets)
            # A long text can fill several rows of the batch, one for each of its windows (chunks).
            # The train step averages the loss over rows, so these weights rescale it to a mean over
            # texts.
            weights = tf.fill([len(targets.weights)], len(targets.weights) / len(rows))
            yield Batch(dict(inputs), Targets(*map(tf.constant, targets)), weights)

    def _inputs(self, texts: tf.Tensor, targets: Targets) -> tuple[dict[str, tf.Tensor], Targets]:
        """Tokenises a batch of texts, and returns the chosen windows with their targets.

        A text that is longer than `text.max_length` is split into windows. At inference, each
        output (the classes, or one attribute) takes its score from the text's highest-scoring
        window. Each output is therefore trained on that window, as in multiple-instance learning.
        """
        text_indices = np.arange(len(texts), dtype=np.int32)
        # `worst[text, output]` will be the index of that text's window that scores highest on that
        # output. It starts at 0, the first window, which is right for every short text.
        worst = np.zeros_like(targets.weights, np.int32)
        with tf.device("CPU:0"):
            inputs, counts = self._encode(texts, text_indices, worst[:, 0])
        is_long = counts.numpy() > 1
        if self._first_window_only or not is_long.any():
            return inputs, targets
        worst[is_long] = self._find_worst(texts[is_long])
        # Each output with a label is trained on its own highest-scoring window, so the batch gets
        # one row for each distinct (text, window) pair.
        rows, outputs = np.nonzero(targets.weights)
        chosen = np.unique([rows, worst[rows, outputs]], axis=1)
        text_indices, window_numbers = chosen.astype(np.int32)
        targets = Targets(*(column[text_indices] for column in targets))
        # Set an output's loss weight to 0 in every window except its highest-scoring one.
        is_chosen = worst[text_indices] == window_numbers[:, None]
        targets = targets._replace(weights=np.where(is_chosen, targets.weights, np.float32(0)))
        with tf.device("CPU:0"):
            inputs, _ = self._encode(texts, text_indices, window_numbers)
        return inputs, targets

    def _windows(
        self, texts: tf.Tensor, text_indices: tf.Tensor, window_numbers: tf.Tensor
    ) -> tuple[dict[str, tf.Tensor], tf.Tensor]:
        """Returns the network's inputs for the given windows, and each text's count of windows."""
        windows = self._model.preprocessor(texts)
        chosen = tf.gather(windows.firsts, text_indices) + window_numbers
        return self._model.preprocessor.network_inputs(windows, chosen), windows.counts

    def losses(self, inputs: dict[str, tf.Tensor], targets: Targets) -> tf.Tensor:
        log_probabilities, logits = split_outputs(self.network(inputs, training=True))
        losses = targets.weights[:, 0] * self._class_losses(log_probabilities, targets.classes)
        if not self._model.task.attributes:
            return losses
        softened = logits / self._temperatures
        each = tf.nn.sigmoid_cross_entropy_with_logits(targets.attributes, softened)
        # Subtracting the targets' entropy gives the KL divergence, which is 0 for a perfect match.
        each += sum(tf.math.xlogy(p, p) for p in (targets.attributes, 1 - targets.attributes))
        # Dividing the logits by a temperature T scales the gradients by 1/T², so multiply the loss
        # by T² to restore their size (Hinton et al. 2015).
        each *= self._temperatures**2
        return losses + tf.reduce_sum(targets.weights[:, 1:] * each, axis=1)

    def _class_losses(self, log_probabilities: tf.Tensor, targets: tf.Tensor) -> tf.Tensor:
        return losses_from(log_probabilities, targets, self.network)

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
        self._distillation = distillation
        softened = temper(distillation.targets.classes, distillation.temperature)
        targets = distillation.targets._replace(classes=softened.astype(np.float32))
        temperatures = distillation.attribute_temperature
        super().__init__(model, distillation.rows, validation, recipe, targets, temperatures)

    def _class_losses(self, log_probabilities: tf.Tensor, targets: tf.Tensor) -> tf.Tensor:
        temperature = self._distillation.temperature
        softened = tf.nn.log_softmax(log_probabilities / temperature)
        return temperature**2 * super()._class_losses(softened, targets)
