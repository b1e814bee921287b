"""The one scoring path, from raw strings to probabilities."""

from dataclasses import dataclass
from functools import cached_property

import keras
import tensorflow as tf

from hatekeras.tasks import Task
from hatekeras.text.frontend import TextFrontend
from hatekeras.text.sanitising import is_too_long
from hatekeras.text.windows import Windows

TEXT_SPEC = tf.TensorSpec([None], tf.string, name="text")

# Bounds the memory of a call, however many texts it brings and however long they are.
_WINDOWS_AT_ONCE = 32


@dataclass(frozen=True, eq=False)
class TextModel:
    """A text front end, and the network that maps its windows to log probabilities."""

    frontend: TextFrontend
    network: keras.Model
    task: Task

    @cached_property
    def score(self) -> tf.types.experimental.PolymorphicFunction:
        """Gives each text the scores of its most hateful window. Exports hold this very graph."""
        return tf.function(self._score, input_signature=[TEXT_SPEC], autograph=False)

    def _score(self, text: tf.Tensor) -> dict[str, tf.Tensor]:
        windows = self.frontend(text)
        probabilities = self._score_windows(windows)
        hate_scores = tf.reduce_sum(tf.gather(probabilities, self.task.hateful_indices, axis=1), 1)
        chosen = _first_highest(hate_scores, windows.owners)
        probabilities = tf.gather(probabilities, chosen)
        return {
            "probabilities": tf.ensure_shape(probabilities, [None, len(self.task.classes)]),
            "label": tf.gather(self.task.classes, tf.argmax(probabilities, axis=1)),
            "hate_score": tf.gather(hate_scores, chosen),
            "truncated": is_too_long(text),
        }

    def _score_windows(self, windows: Windows) -> tf.Tensor:
        # Windows of like length go together, so that attention sees little padding.
        order = tf.argsort(windows.lengths, stable=True)
        classes = len(self.task.classes)

        def score_next(done: tf.Tensor) -> tuple[tf.Tensor]:
            chosen = order[tf.shape(done)[0] :][:_WINDOWS_AT_ONCE]
            inputs = self.frontend.network_inputs(windows, chosen)
            return (tf.concat([done, tf.exp(self.network(inputs, training=False))], axis=0),)

        # With no texts the loop never runs, which spares layers that fail on an empty batch.
        (probabilities,) = tf.while_loop(
            lambda done: tf.shape(done)[0] < tf.size(order),
            score_next,
            (tf.zeros([0, classes]),),
            shape_invariants=(tf.TensorShape([None, classes]),),
            parallel_iterations=1,
        )
        return tf.gather(probabilities, tf.math.invert_permutation(order))


def _first_highest(scores: tf.Tensor, owners: tf.Tensor) -> tf.Tensor:
    """Returns the index of each owner's highest score."""
    beaten = scores < tf.gather(tf.math.segment_max(scores, owners), owners)
    indices = tf.where(beaten, tf.size(scores), tf.range(tf.size(scores)))
    return tf.math.segment_min(indices, owners)
