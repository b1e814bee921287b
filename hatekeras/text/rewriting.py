"""Replaces matches of a pattern with computed text, which `regex_replace` alone cannot."""

from collections.abc import Callable

import tensorflow as tf

from hatekeras.text.branching import branch

# A control character, so sanitised text never holds it.
_BOUNDARY = "\x01"


def rewrite_matches(
    texts: tf.Tensor, pattern: str, rewrite: Callable[[tf.Tensor], tf.Tensor]
) -> tf.Tensor:
    """Passes all matches in a batch of sanitised texts through `rewrite`, as one vector."""
    marked = tf.strings.regex_replace(texts, pattern, rf"{_BOUNDARY}\0{_BOUNDARY}")

    def rewritten() -> tf.Tensor:
        pieces = tf.strings.split(marked, _BOUNDARY)
        rows = pieces.value_rowids()
        # In each text, plain stretches and matches alternate.
        place = tf.range(tf.size(rows, tf.int64)) - tf.gather(pieces.row_starts(), rows)
        matches = tf.where(place % 2 == 1)
        distinct, index = tf.unique(tf.gather_nd(pieces.values, matches))
        values = tf.tensor_scatter_nd_update(
            pieces.values, matches, tf.gather(rewrite(distinct), index)
        )
        return tf.strings.unsorted_segment_join(values, rows, tf.size(texts))

    # Most texts have no match, and one text at a time is a common load.
    result = branch(tf.reduce_any(marked != texts), rewritten, lambda: texts)
    return tf.ensure_shape(result, [None])
