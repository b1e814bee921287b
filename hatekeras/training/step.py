"""The train step, which gives the same result on any number of replicas."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import keras
import tensorflow as tf

from hatekeras.training.objectives import Batch, Objective
from hatekeras.training.optimizer import AdamW, LossScale

# More than a layer ever draws from its seed in one step.
_DRAWS_PER_STEP = 1024


class TrainStep:
    """Trains `weights`, by default all that can be trained, on one batch at a time."""

    def __init__(
        self,
        objective: Objective,
        strategy: tf.distribute.Strategy,
        weights: Sequence[keras.Variable] | None = None,
    ) -> None:
        self._objective, self._strategy, self._settings = objective, strategy, objective.settings
        self._weights = list(weights or objective.network.trainable_weights)
        stored = {id(weight) for weight in objective.network.weights}
        self._seeds = [seed for seed in objective.network.variables if id(seed) not in stored]
        total_steps = objective.steps_per_epoch * self._settings.epochs
        with strategy.scope():
            self._optimizer = AdamW(
                self._weights, objective.pretrained, self._settings, total_steps
            )
            self._scale = LossScale() if self._settings.precision == "mixed_float16" else None
        self._traced: Any = None

    @property
    def variables(self) -> list[tf.Variable]:
        """What a checkpoint must hold besides the network's weights."""
        return [*self._optimizer.state, *(self._scale.state if self._scale else ())]

    def step(self, batch: Batch, number: int) -> tf.Tensor:
        """Returns the batch's mean loss. Dropout depends on the seed and on `number` alone."""
        if self._traced is None:
            specs = [tf.nest.map_structure(variable_shape_spec, batch), tf.TensorSpec([], tf.int64)]
            self._traced = tf.function(self._step, specs, autograph=False)
        return self._traced(batch, tf.constant(number, tf.int64))

    def _step(self, batch: Batch, number: tf.Tensor) -> tf.Tensor:
        losses = self._strategy.run(self._replica_step, (batch, number))
        return self._strategy.reduce("SUM", losses, axis=None)

    def _replica_step(self, batch: Batch, number: tf.Tensor) -> tf.Tensor:
        replica = tf.distribute.get_replica_context()
        index = tf.cast(replica.replica_id_in_sync_group, tf.int32)
        self._seed_dropout(number, index)
        loss, gradients = self._accumulate(batch, index)
        if replica.num_replicas_in_sync > 1:
            gradients = replica.all_reduce("SUM", list(map(tf.convert_to_tensor, gradients)))
        gradients = list(map(_without_repeats, gradients))

        unscale = 1 / self._scale.value if self._scale else 1.0
        norm = tf.linalg.global_norm(gradients) * unscale
        factor = unscale * tf.minimum(1.0, self._settings.clip_norm / norm)

        apply = partial(self._optimizer.apply, gradients, factor)
        if self._scale:
            self._scale.apply_if_finite(norm, apply)
        else:
            apply()
        return loss

    def _seed_dropout(self, number: tf.Tensor, replica: tf.Tensor) -> None:
        # Reseed on each step, so that checkpoints need no random state and replicas' masks differ.
        key = tf.stack([self._settings.seed * 2**16 + tf.cast(replica, tf.int64), number])
        most = 2**31 - _DRAWS_PER_STEP
        states = tf.random.stateless_uniform([len(self._seeds), 2], key, 0, most, tf.int32)
        for place, seed in enumerate(self._seeds):
            state = tf.cast(states[place], seed.value.dtype)
            tf.raw_ops.AssignVariableOp(resource=seed.value.handle, value=state)

    def _accumulate(self, batch: Batch, replica: tf.Tensor) -> tuple[tf.Tensor, list[Any]]:
        turns = self._settings.accumulation
        parts = turns * self._strategy.num_replicas_in_sync
        if turns == 1:
            return self._gradients(batch, replica, parts)

        def add(turn: tf.Tensor, sums: list[tf.Tensor]) -> tuple[tf.Tensor, list[tf.Tensor]]:
            loss, gradients = self._gradients(batch, replica * turns + turn, parts)
            terms = zip(sums, [loss, *gradients], strict=True)
            return turn + 1, [total + tf.reshape(term, total.shape) for total, term in terms]

        zeros = [tf.zeros(shape) for shape in ((), *(weight.shape for weight in self._weights))]
        loss, *gradients = tf.while_loop(
            lambda turn, _: turn < turns, add, (0, zeros), parallel_iterations=1
        )[1]
        return loss, gradients

    def _gradients(self, batch: Batch, part: tf.Tensor, parts: int) -> tuple[tf.Tensor, list[Any]]:
        """Returns one micro-batch's contribution to the batch's mean loss and its gradients."""
        size = tf.size(batch.weights)
        # Layers fail on an empty batch, so an empty micro-batch repeats a row with zero weight.
        rows = tf.range(tf.minimum(part, size - 1), size, parts)
        share = tf.nest.map_structure(lambda values: tf.gather(values, rows), batch)
        weights = share.weights * tf.cast(part < size, tf.float32) / tf.cast(size, tf.float32)
        with tf.GradientTape(watch_accessed_variables=False) as tape:
            variables = [weight.value for weight in self._weights]
            tape.watch(variables)
            loss = tf.reduce_sum(weights * self._objective.losses(share.inputs, share.targets))
            scaled = loss * self._scale.value if self._scale else loss
        return loss, tape.gradient(scaled, variables, unconnected_gradients="zero")


def variable_shape_spec(values: tf.Tensor) -> tf.TensorSpec:
    shape = [None if axis < 2 else size for axis, size in enumerate(values.shape)]
    return tf.TensorSpec(shape, values.dtype)


def _without_repeats(gradient: Any) -> Any:
    # An embedding's sparse gradient repeats a row for each use. Sum those for a correct norm.
    if not isinstance(gradient, tf.IndexedSlices):
        return gradient
    rows, places = tf.unique(gradient.indices)
    sums = tf.math.unsorted_segment_sum(gradient.values, places, tf.size(rows))
    return tf.IndexedSlices(sums, rows, gradient.dense_shape)
