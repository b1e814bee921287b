"""One optimizer step, which gives the same result on any number of replicas."""

from collections.abc import Callable
from typing import Any

import keras
import tensorflow as tf

from hatekeras.recipes.schema import TrainingSettings


class WarmupThenDecay(keras.optimizers.schedules.LearningRateSchedule):
    """Rises in a line to `peak`, then falls in a line towards 0. No step has a rate of 0."""

    def __init__(self, peak: float, warmup_steps: int, total_steps: int) -> None:
        self.peak = peak
        self.warmup_steps = warmup_steps
        self.total_steps = total_steps

    def __call__(self, step: Any) -> tf.Tensor:
        step = tf.cast(step, tf.float32)
        rising = (step + 1) / (self.warmup_steps + 1)
        falling = (self.total_steps - step) / (self.total_steps - self.warmup_steps)
        return self.peak * tf.minimum(rising, falling)


def make_step(
    network: keras.Model,
    settings: TrainingSettings,
    total_steps: int,
    strategy: tf.distribute.Strategy,
) -> Callable[[Any], tf.Tensor]:
    """Returns a function that trains on an iterator's next batch, and returns its mean loss."""
    variables = network.trainable_variables
    with strategy.scope():
        warmup_steps = int(settings.warmup * total_steps)
        optimizer = keras.optimizers.AdamW(
            WarmupThenDecay(settings.learning_rate, warmup_steps, total_steps),
            weight_decay=settings.weight_decay,
            epsilon=1e-6,
        )
        # As in BERT's own optimizer, biases and normalisation do not decay.
        optimizer.exclude_from_weight_decay([v for v in variables if len(v.shape) == 1])
        optimizer.build(variables)

    def replica_step(inputs: Any, labels: tf.Tensor, weights: tf.Tensor) -> tf.Tensor:
        replica = tf.distribute.get_replica_context()
        rows = replica.all_reduce("SUM", tf.math.count_nonzero(weights, dtype=tf.float32))
        with tf.GradientTape() as tape:
            log_probabilities = network(inputs, training=True)
            losses = -tf.gather(log_probabilities, labels, batch_dims=1)
            loss = tf.reduce_sum(weights * losses) / rows
        # A sparse gradient holds a row once for each use, which would spoil its norm and square.
        gradients = [tf.convert_to_tensor(g) for g in tape.gradient(loss, variables)]
        gradients = replica.all_reduce("SUM", gradients)
        scale = tf.minimum(1.0, settings.clip_norm / tf.linalg.global_norm(gradients))
        # The optimizer sums over the replicas again.
        scale /= replica.num_replicas_in_sync
        optimizer.apply([gradient * scale for gradient in gradients], variables)
        return loss

    @tf.function(autograph=False)
    def step(batches: Any) -> tf.Tensor:
        return strategy.reduce("SUM", strategy.run(replica_step, next(batches)), axis=None)

    return step
