"""One optimizer step, which gives the same result on any number of replicas."""

from collections.abc import Callable
from typing import Any

import tensorflow as tf

from hatekeras.models.text_model import TextModel
from hatekeras.recipes.schema import TrainingSettings
from hatekeras.training.optimizer import AdamW


def make_step(
    model: TextModel,
    settings: TrainingSettings,
    total_steps: int,
    strategy: tf.distribute.Strategy,
) -> Callable[[Any], tf.Tensor]:
    """Returns a function that trains on an iterator's next batch, and returns its mean loss."""
    network = model.network
    variables = network.trainable_weights
    with strategy.scope():
        optimizer = AdamW(variables, model.pretrained, settings, total_steps)

    def replica_step(inputs: Any, labels: tf.Tensor, weights: tf.Tensor) -> tf.Tensor:
        replica = tf.distribute.get_replica_context()
        rows = replica.all_reduce("SUM", tf.math.count_nonzero(weights, dtype=tf.float32))
        with tf.GradientTape() as tape:
            log_probabilities = network(inputs, training=True)
            losses = -tf.gather(log_probabilities, labels, batch_dims=1)
            loss = tf.reduce_sum(weights * losses) / rows
        # A sparse gradient holds a row once for each use, which would spoil its norm and square.
        gradients = tape.gradient(loss, variables, unconnected_gradients="zero")
        gradients = replica.all_reduce("SUM", [tf.convert_to_tensor(g) for g in gradients])
        scale = tf.minimum(1.0, settings.clip_norm / tf.linalg.global_norm(gradients))
        optimizer.apply([gradient * scale for gradient in gradients])
        return loss

    @tf.function(autograph=False)
    def step(batches: Any) -> tf.Tensor:
        return strategy.reduce("SUM", strategy.run(replica_step, next(batches)), axis=None)

    return step
