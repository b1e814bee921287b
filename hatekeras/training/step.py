"""The train step, which gives the same result on any number of replicas."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import keras
import tensorflow as tf

from hatekeras.training.objectives import Batch, Objective
from hatekeras.training.optimizer import AdamW, LossScale

# A Keras seed generator increments its state on each draw. New states stay this far below the
# int32 limit, so that one step's draws cannot overflow them.
_MAX_DRAWS_PER_STEP = 1024


class TrainStep:
    """Computes one batch's gradients, clips them and applies them with AdamW.

    Every replica gets the whole batch and takes its own micro-batches from it. The gradients are
    summed across replicas before clipping, so the number of devices does not change the update.

    Args:
        weights: The weights to train. By default, all of the network's trainable weights.
    """

    def __init__(
        self,
        objective: Objective,
        strategy: tf.distribute.Strategy,
        weights: Sequence[keras.Variable] | None = None,
    ) -> None:
        self._objective, self._strategy, self._settings = objective, strategy, objective.settings
        self._weights = list(weights or objective.network.trainable_weights)
        # The variables that are not weights are the states of the dropout layers' seed generators.
        weight_ids = {id(weight) for weight in objective.network.weights}
        self._seeds = [seed for seed in objective.network.variables if id(seed) not in weight_ids]
        total_steps = objective.steps_per_epoch * self._settings.epochs
        with strategy.scope():
            self._optimizer = AdamW(
                self._weights, objective.pretrained, self._settings, total_steps
            )
            self._scale = LossScale() if self._settings.precision == "mixed_float16" else None
        self._traced: Any = None

    @property
    def variables(self) -> list[tf.Variable]:
        """The state of the optimizer and of the loss scale, which a checkpoint must contain."""
        return [*self._optimizer.state, *(self._scale.state if self._scale else ())]

    def step(self, batch: Batch, number: int) -> tf.Tensor:
        """Trains on a batch and returns its mean loss. The step's `number` seeds the dropout."""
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
        gradients = list(map(_sum_duplicate_rows, gradients))

        unscale = 1 / self._scale.value if self._scale else 1.0
        norm = tf.linalg.global_norm(gradients) * unscale
        # One factor both undoes the loss scaling and clips the gradients by their global norm.
        factor = unscale * tf.minimum(1.0, self._settings.clip_norm / norm)

        apply = partial(self._optimizer.apply, gradients, factor)
        if self._scale:
            self._scale.apply_if_finite(norm, apply)
        else:
            apply()
        return loss

    def _seed_dropout(self, number: tf.Tensor, replica: tf.Tensor) -> None:
        # The dropout seeds are derived from the step number, so checkpoints need no random state.
        # The replica's index is mixed in, so that each replica draws different masks.
        key = tf.stack([self._settings.seed * 2**16 + tf.cast(replica, tf.int64), number])
        limit = 2**31 - _MAX_DRAWS_PER_STEP
        states = tf.random.stateless_uniform([len(self._seeds), 2], key, 0, limit, tf.int32)
        for index, seed in enumerate(self._seeds):
            state = tf.cast(states[index], seed.value.dtype)
            tf.raw_ops.AssignVariableOp(resource=seed.value.handle, value=state)

    def _accumulate(self, batch: Batch, replica: tf.Tensor) -> tuple[tf.Tensor, list[Any]]:
        """Sums the loss and gradients of this replica's micro-batches (gradient accumulation)."""
        per_replica = self._settings.accumulation
        parts = per_replica * self._strategy.num_replicas_in_sync
        if per_replica == 1:
            return self._gradients(batch, replica, parts)

        def add(index: tf.Tensor, sums: list[tf.Tensor]) -> tuple[tf.Tensor, list[tf.Tensor]]:
            loss, gradients = self._gradients(batch, replica * per_replica + index, parts)
            terms = zip(sums, [loss, *gradients], strict=True)
            return index + 1, [total + tf.reshape(term, total.shape) for total, term in terms]

        zeros = [tf.zeros(()), *(tf.zeros(weight.shape) for weight in self._weights)]
        # Parallel iterations would keep several micro-batches in memory at once, which would defeat
        # the purpose of gradient accumulation.
        _, (loss, *gradients) = tf.while_loop(
            lambda index, _: index < per_replica, add, (0, zeros), parallel_iterations=1
        )
        return loss, gradients

    def _gradients(self, batch: Batch, part: tf.Tensor, parts: int) -> tuple[tf.Tensor, list[Any]]:
        """Returns one micro-batch's contribution to the batch's mean loss, and its gradients.

        The micro-batch has the rows `batch[part::parts]`.
        """
        size = tf.size(batch.weights)
        # Layers fail on an empty batch, so an empty micro-batch repeats a row with zero weight.
        rows = tf.range(tf.minimum(part, size - 1), size, parts)
        micro_batch = tf.nest.map_structure(lambda values: tf.gather(values, rows), batch)
        weights = micro_batch.weights * tf.cast(part < size, tf.float32) / tf.cast(size, tf.float32)
        with tf.GradientTape(watch_accessed_variables=False) as tape:
            variables = [weight.value for weight in self._weights]
            tape.watch(variables)
            losses = self._objective.losses(micro_batch.inputs, micro_batch.targets)
            loss = tf.reduce_sum(weights * losses)
            scaled = loss * self._scale.value if self._scale else loss
        return loss, tape.gradient(scaled, variables, unconnected_gradients="zero")


def variable_shape_spec(values: tf.Tensor) -> tf.TensorSpec:
    """Returns a spec that accepts any batch size and sequence length, which avoids retracing."""
    shape = [None if axis < 2 else size for axis, size in enumerate(values.shape)]
    return tf.TensorSpec(shape, values.dtype)


def _sum_duplicate_rows(gradient: Any) -> Any:
    # An embedding's sparse gradient has one row for each occurrence of a token. The global norm is
    # only correct once the rows of the same token have been summed.
    if not isinstance(gradient, tf.IndexedSlices):
        return gradient
    rows, segment_ids = tf.unique(gradient.indices)
    sums = tf.math.unsorted_segment_sum(gradient.values, segment_ids, tf.size(rows))
    return tf.IndexedSlices(sums, rows, gradient.dense_shape)
