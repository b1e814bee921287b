"""Early exits in TensorFlow ops. `runs/exits.py` describes the method.

A batch's windows all go through every block here. The exits only give the same scores as they do on
the ONNX engine, and save no time.
"""

from collections.abc import Sequence

import tensorflow as tf

from hatekeras.pretrained.families.keras_ops import Packing
from hatekeras.runs.exits import BLEND, Exits


def with_exits(
    exits: Exits,
    blocks: Sequence[tuple[tf.Tensor, Packing]],
    scores: tf.Tensor,
    *,
    classes: int,
    are_open: tf.Tensor | bool,
) -> tf.Tensor:
    """Returns the windows' scores with early exits, given the whole network's `scores`.

    Args:
        blocks: Each block's output, as `recording_blocks` lists them.
        classes: How many of the scores are of classes. The others are of attributes.
    """
    # An earlier exit takes its share first, so it is applied last.
    for depth, probe in sorted(exits.items(), reverse=True):
        hidden = tf.nn.relu(_pooled(*blocks[depth - 1]) @ probe.input_kernel + probe.hidden_bias)
        logits = hidden @ probe.output_kernel + probe.output_bias
        margins = tf.reduce_min(probe.limits - logits, axis=1, keepdims=True)
        share = tf.clip_by_value(margins / BLEND, 0, tf.cast(are_open, tf.float32))
        estimates = [tf.nn.softmax(logits[:, :classes]), tf.sigmoid(logits[:, classes:])]
        scores = share * tf.concat(estimates, axis=1) + (1 - share) * scores
    return scores


def _pooled(states: tf.Tensor, packing: Packing) -> tf.Tensor:
    first, windows = tf.gather(states, packing.rows[:, 0]), packing.places[:, 0]
    others = (pool(states, windows) for pool in (tf.math.segment_mean, tf.math.segment_max))
    return tf.concat([first, *others], axis=1)
