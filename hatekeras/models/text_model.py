"""A single model, which maps raw strings to probabilities."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import keras
import tensorflow as tf

from hatekeras.layers import MeanFusion
from hatekeras.models.exits import with_exits
from hatekeras.models.outputs import probabilities_from, split_outputs
from hatekeras.models.scorer import TEXT_SPEC, Scorer
from hatekeras.pretrained.families.keras_ops import recording_blocks
from hatekeras.runs.exits import Exits
from hatekeras.scoring.engines import WHOLE_NETWORK
from hatekeras.scoring.extra_readings import with_hate_of
from hatekeras.tasks import Task
from hatekeras.text.languages import LanguageDetector
from hatekeras.text.preprocessor import Preprocessor, Windows

# Windows are scored in groups of about this many tokens, which bounds the memory of any call.
_TOKENS_PER_GROUP = 1536
# Two groups run at once, so that the other cores have work during single-threaded ops.
_PARALLEL_GROUPS = 2
# Each window counts as this many tokens longer, to allow for its start and end tokens.
_EXTRA_TOKENS_PER_WINDOW = 2


@dataclass(eq=False)
class TextModel(Scorer):
    """A preprocessor that cuts texts into windows of tokens, and the networks that score those.

    Attributes:
        networks: One network, or one for each fold, whose probabilities are averaged.
        learnt: The classes that the networks output. If they subdivide the task's classes, their
            probabilities are summed into those.
        resources: TensorFlow objects that the networks use besides their variables.
        pretrained: The paths of the pretrained weights.
        exits: The early exits. Only an export sets them, so training and ensembles go without.
    """

    task: Task
    preprocessor: Preprocessor
    networks: tuple[keras.Model, ...]
    learnt: Task
    resources: tuple[Any, ...] = ()
    pretrained: frozenset[str] = frozenset()
    detector: LanguageDetector | None = None
    exits: Exits | None = None

    @classmethod
    def averaging(cls, folds: Sequence[Self]) -> Self:
        return replace(
            folds[0],
            networks=tuple(fold.network for fold in folds),
            resources=tuple(resource for fold in folds for resource in fold.resources),
        )

    @property
    def network(self) -> keras.Model:
        (only,) = self.networks
        return only

    @property
    def named_weights(self) -> dict[str, keras.Variable]:
        """The weights, keyed by the names that they have in a stored run."""
        return {
            f"fold_{index}/{weight.path}" if len(self.networks) > 1 else weight.path: weight
            for index, network in enumerate(self.networks)
            for weight in network.weights
        }

    def state(self) -> list[Any]:
        # Use `.variables`, because `.weights` leaves out the dropout seeds.
        variables = [variable.value for network in self.networks for variable in network.variables]
        return [self.preprocessor, *self.resources, *variables]

    def signatures(self) -> dict[str, Any]:
        if not self.exits:
            return super().signatures()

        # Both signatures call this function, so that the SavedModel contains its graph only once.
        @tf.function(autograph=False)
        def score(text: tf.Tensor, use_exits: tf.Tensor) -> dict[str, tf.Tensor]:
            return self._outputs(text, self.probabilities(text, use_exits))

        def signature(use_exits: bool) -> Any:
            function = tf.function(
                lambda text: score(text, tf.constant(use_exits)), autograph=False
            )
            return function.get_concrete_function(TEXT_SPEC)

        return {"serving_default": signature(True), WHOLE_NETWORK: signature(False)}

    def probabilities(self, text: tf.Tensor, use_exits: tf.Tensor | bool = True) -> tf.Tensor:
        """Scores every window of each text, and combines them into one row for the text.

        The class probabilities are those of the window with the highest hate score, as far as
        `with_hate_of` allows. Each attribute gets its maximum over the windows.
        """
        windows = self.preprocessor(text, every_reading=True)
        classes, attributes = self.split_probabilities(self._score_windows(windows, use_exits))
        hate = self.hate_scores(classes)
        cleaned, highest = (
            tf.gather(classes, _first_highest(scores, windows.text_indices))
            for scores in (tf.where(windows.is_extra, -1.0, hate), hate)
        )
        classes = with_hate_of(keras.ops, cleaned, highest, self.task)
        if not self.task.attributes:
            return classes
        return tf.concat([classes, tf.math.segment_max(attributes, windows.text_indices)], axis=1)

    def worst_windows(self, text: tf.Tensor) -> tf.Tensor:
        """Returns the index of each text's highest-scoring window, for hate and for each attribute.

        The shape is `(texts, 1 + attributes)`, and an index counts from the text's first window.
        """
        windows = self.preprocessor(text)
        classes, attributes = self.split_probabilities(self._score_windows(windows))
        columns = [self.hate_scores(classes), *tf.unstack(attributes, len(self.task.attributes), 1)]
        worst = [
            _first_highest(scores, windows.text_indices) - windows.firsts for scores in columns
        ]
        return tf.stack(worst, axis=1)

    def _sum_to_task_classes(self, probabilities: tf.Tensor) -> tf.Tensor:
        if self.learnt.classes == self.task.classes:
            return probabilities
        return probabilities @ tf.constant(self.learnt.aggregation_matrix(self.task))

    def _score_windows(self, windows: Windows, use_exits: tf.Tensor | bool = False) -> tf.Tensor:
        # Group windows of similar length, so that attention sees little padding.
        order = tf.argsort(windows.lengths, stable=True)
        filled = tf.cumsum(
            tf.gather(windows.lengths, order) + _EXTRA_TOKENS_PER_WINDOW, exclusive=True
        )
        sizes = tf.unique_with_counts(filled // _TOKENS_PER_GROUP).count
        starts = tf.cumsum(sizes, exclusive=True)
        width, average = len(self.task.classes + self.task.attributes), MeanFusion(dtype="float32")

        def score_group(index: tf.Tensor, done: tf.TensorArray) -> tuple[tf.Tensor, tf.TensorArray]:
            chosen = order[starts[index] : starts[index] + sizes[index]]
            inputs = self.preprocessor.network_inputs(windows, chosen)
            with recording_blocks() as blocks:
                folds = [split_outputs(each(inputs, training=False)) for each in self.networks]
            scores = self._sum_to_task_classes(
                average([probabilities_from(logs) for logs, _ in folds])
            )
            if self.task.attributes:
                attributes = tf.reduce_mean([tf.sigmoid(logits) for _, logits in folds], axis=0)
                scores = tf.concat([scores, attributes], axis=1)
            if self.exits:
                count = len(self.task.classes)
                scores = with_exits(self.exits, blocks, scores, classes=count, are_open=use_exits)
            return index + 1, done.write(index, scores)

        # With no texts the loop never runs. That matters, as some layers fail on an empty batch.
        groups = tf.TensorArray(
            tf.float32, tf.size(sizes), infer_shape=False, element_shape=[None, width]
        )
        probabilities = tf.while_loop(
            lambda index, _: index < tf.size(sizes),
            score_group,
            (0, groups),
            parallel_iterations=_PARALLEL_GROUPS,
        )[1].concat()
        return tf.gather(probabilities, tf.math.invert_permutation(order))


def _first_highest(scores: tf.Tensor, text_indices: tf.Tensor) -> tf.Tensor:
    """Returns the index of each text's highest-scoring window, the first in a tie."""
    beaten = scores < tf.gather(tf.math.segment_max(scores, text_indices), text_indices)
    indices = tf.where(beaten, tf.size(scores), tf.range(tf.size(scores)))
    return tf.math.segment_min(indices, text_indices)
