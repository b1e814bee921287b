"""Early exits in TensorFlow ops. `runs/exits.py` describes the method.

A batch's windows all go through every block here. The exits only give the same scores as they do on
the ONNX engine, and save no time.
"""

from collections.abc import Sequence

import tensorflow as tf

from hatekeras.pretrained.families.keras_ops import Packing
from hatekeras.runs.exits import BLEND, Exits, Probe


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
        states, packing = blocks[depth - 1]
        logits = probe_logits(probe, states, packing.places[:, 0], packing.rows[:, 0])
        margins = tf.reduce_min(probe.limits - logits, axis=1, keepdims=True)
        share = tf.clip_by_value(margins / BLEND, 0, tf.cast(are_open, tf.float32))
        estimates = [tf.nn.softmax(logits[:, :classes]), tf.sigmoid(logits[:, classes:])]
        scores = share * tf.concat(estimates, axis=1) + (1 - share) * scores
    return scores


def probe_logits(
    probe: Probe, states: tf.Tensor, windows: tf.Tensor, firsts: tf.Tensor
) -> tf.Tensor:
    """Returns a probe's estimates for each window.

    Args:
        states: A row for each token of the windows.
        windows: The number of each token's window.
        firsts: The row of each window's first token.
    """
    tokens = tf.nn.relu(tf.matmul(states, probe.token_kernel) + probe.token_bias)
    pools = (pool(tokens, windows) for pool in (tf.math.segment_mean, tf.math.segment_max))
    pooled = tf.concat([tf.gather(tokens, firsts), *pools], axis=1)
    hidden = tf.nn.relu(pooled @ probe.hidden_kernel + probe.hidden_bias)
    return hidden @ probe.output_kernel + probe.output_bias
