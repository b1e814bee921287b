"""Cuts long token sequences into overlapping windows."""

from typing import NamedTuple

import tensorflow as tf


class Windows(NamedTuple):
    """Stretches of one flat vector of tokens. A text's windows are next to each other.

    Attributes:
        tokens: The tokens of all the texts, end to end.
        starts: Where in `tokens` each window starts.
        lengths: How many tokens each window has.
        owners: The index of each window's text.
        features: Ids for each whole text, which all of its windows get.
    """

    tokens: tf.Tensor
    starts: tf.Tensor
    lengths: tf.Tensor
    owners: tf.Tensor
    features: dict[str, tf.RaggedTensor]

    @property
    def counts(self) -> tf.Tensor:
        """How many windows each text has."""
        return tf.math.segment_sum(tf.ones_like(self.owners), self.owners)

    @property
    def firsts(self) -> tf.Tensor:
        """The index of each text's first window."""
        return tf.cumsum(self.counts, exclusive=True)


def cut_windows(token_ids: tf.RaggedTensor, size: int) -> Windows:
    """Covers each text with windows of up to `size` tokens that overlap by a quarter or more.

    An empty text gets one empty window.
    """
    token_ids = token_ids.with_row_splits_dtype(tf.int32)
    stride = size - size // 4
    lengths = token_ids.row_lengths()
    last_starts = tf.maximum(lengths - size, 0)
    numbers = tf.ragged.range(1 + (last_starts + stride - 1) // stride, row_splits_dtype=tf.int32)
    owners = numbers.value_rowids()
    # The last window ends with its text, so that it is never a few tokens without context.
    offsets = tf.minimum(numbers.values * stride, tf.gather(last_starts, owners))
    return Windows(
        tokens=token_ids.values,
        starts=tf.gather(token_ids.row_starts(), owners) + offsets,
        lengths=tf.gather(tf.minimum(lengths, size), owners),
        owners=owners,
        features={},
    )
