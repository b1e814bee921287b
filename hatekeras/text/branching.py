"""A conditional whose other branch costs nothing."""

from collections.abc import Callable

import tensorflow as tf


def branch(
    condition: tf.Tensor, if_true: Callable[[], tf.Tensor], if_false: Callable[[], tf.Tensor]
) -> tf.Tensor:
    """Works as `tf.cond`, which would visit every op of both branches on each call.

    That takes a tenth of the time of scoring one text. Traced for this executor, the branches stay
    functions, and any executor runs them.
    """
    if tf.executing_eagerly():
        return if_true() if condition else if_false()
    with tf.experimental.function_executor_type("SINGLE_THREADED_EXECUTOR"):
        return tf.cond(condition, if_true, if_false)
