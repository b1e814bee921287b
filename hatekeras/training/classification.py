"""The lesson of a recipe: labelled texts, with their classes weighed."""

import math
from collections.abc import Iterator

import numpy as np
import tensorflow as tf

from hatekeras.data.corpus import Corpus
from hatekeras.data.weighting import class_weights
from hatekeras.evaluation.metrics import headline_metrics
from hatekeras.evaluation.predictions import Predictions
from hatekeras.models.batching import probabilities_of, to_bytes
from hatekeras.models.outputs import losses_from
from hatekeras.models.scorer import TEXT_SPEC
from hatekeras.models.text_model import TextModel
from hatekeras.recipes.schema import TrainingSettings
from hatekeras.training.lesson import Batch, Lesson


class Classification(Lesson):
    def __init__(
        self, model: TextModel, training: Corpus, validation: Corpus, settings: TrainingSettings
    ) -> None:
        self.network, self.pretrained, self.settings = model.network, model.pretrained, settings
        self.steps_per_epoch = math.ceil(len(training) / settings.batch_size)
        self.monitor = settings.monitor
        self._model, self._texts, self._validation = model, training.texts, validation
        self._targets = np.eye(len(training.task.classes), dtype=np.float32)[training.labels]
        self._class_weights = class_weights(training.class_counts(), settings.class_weight_power)
        self._encode = tf.function(model.frontend.first_windows, [TEXT_SPEC], autograph=False)

    def batches(self, epoch: int, first: int) -> Iterator[Batch]:
        order = np.random.default_rng([self.settings.seed, epoch]).permutation(len(self._texts))
        size = self.settings.batch_size
        for start in range(first * size, len(order), size):
            rows = order[start : start + size]
            targets = self._targets[rows]
            with tf.device("CPU:0"):
                inputs = self._encode(tf.constant([to_bytes(text) for text in self._texts[rows]]))
            yield Batch(inputs, tf.constant(targets), tf.constant(targets @ self._class_weights))

    def losses(self, inputs: dict[str, tf.Tensor], targets: tf.Tensor) -> tf.Tensor:
        return losses_from(self.network(inputs, training=True), targets, self.network.layers[-1])

    def validate(self) -> dict[str, float]:
        probabilities = probabilities_of(self._model.score, self._validation.texts)
        if not np.isfinite(probabilities).all():
            return {self.monitor: math.nan}
        return headline_metrics(Predictions.of_split(self._validation, probabilities))
