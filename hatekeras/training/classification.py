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
from hatekeras.models.batching import probabilities_of, to_bytes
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
        self._encode = tf.function(model.frontend.first_windows, [TEXT_SPEC], autograph=False)

    def batches(self, epoch: int, first: int) -> Iterator[Batch]:
        for rows, texts in self._sampler.batches(epoch, first):
            targets = self._targets[rows]
            with tf.device("CPU:0"):
                inputs = self._encode(tf.constant([to_bytes(text) for text in texts]))
            yield Batch(inputs, tf.constant(targets), tf.constant(targets @ self._class_weights))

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
