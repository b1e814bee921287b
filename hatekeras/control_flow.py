"""Control flow for TensorFlow graphs, which the cleaning and the transformers share."""

from collections.abc import Callable

import tensorflow as tf


def branch(
    condition: tf.Tensor, if_true: Callable[[], tf.Tensor], if_false: Callable[[], tf.Tensor]
) -> tf.Tensor:
    """Like `tf.cond`, but avoids visiting every op of the untaken branch on each call.

    Those visits take a tenth of the time to score one text. Tracing for the single-threaded
    executor keeps the branches as functions, which any executor can then run.
    """
    if tf.executing_eagerly():
        return if_true() if condition else if_false()
    with tf.experimental.function_executor_type("SINGLE_THREADED_EXECUTOR"):
        return tf.cond(condition, if_true, if_false)
