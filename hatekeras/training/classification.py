"""The lesson of a recipe: labelled texts, with their classes weighed."""

import math
from collections.abc import Iterator

import numpy as np
import tensorflow as tf

from hatekeras.data.corpus import Corpus
from hatekeras.data.weighting import class_weights
from hatekeras.evaluation.metrics import monitored_metrics
from hatekeras.evaluation.predictions import Predictions
from hatekeras.evaluation.reliability import temper
from hatekeras.limits import to_bytes
from hatekeras.models.batching import probabilities_of
from hatekeras.models.outputs import losses_from
from hatekeras.models.scorer import TEXT_SPEC
from hatekeras.models.text_model import TextModel
from hatekeras.recipes.schema import Recipe
from hatekeras.training.lesson import Batch, Lesson
from hatekeras.training.sampling import Sampler
from hatekeras.training.teaching import Teaching


class Classification(Lesson):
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
        """Gives a long text's most hateful window, since that is the one that it is scored by."""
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
        windows = self._model.frontend(texts)
        chosen = windows.firsts + numbers
        return self._model.frontend.network_inputs(windows, chosen), windows.counts

    def losses(self, inputs: dict[str, tf.Tensor], targets: tf.Tensor) -> tf.Tensor:
        return losses_from(self.network(inputs, training=True), targets, self.network.layers[-1])

    def validate(self) -> dict[str, float]:
        probabilities = probabilities_of(self._model.score, self._validation.texts)
        if not np.isfinite(probabilities).all():
            return {self.monitor: math.nan}
        return monitored_metrics(
            Predictions.of_split(self._validation, probabilities), self.monitor
        )


class Imitation(Classification):
    """Learns a teacher's probabilities, with both sides softened (Hinton et al. 2015)."""

    _TEMPERATURE = 3.0

    def __init__(
        self, model: TextModel, teaching: Teaching, validation: Corpus, recipe: Recipe
    ) -> None:
        super().__init__(model, teaching.rows, validation, recipe)
        self._targets = temper(teaching.probabilities, self._TEMPERATURE).astype(np.float32)
        # The teacher's scores have weighed the classes already.
        self._class_weights = np.ones_like(self._class_weights)

    def losses(self, inputs: dict[str, tf.Tensor], targets: tf.Tensor) -> tf.Tensor:
        softened = tf.nn.log_softmax(self.network(inputs, training=True) / self._TEMPERATURE)
        return self._TEMPERATURE**2 * losses_from(softened, targets, self.network.layers[-1])
