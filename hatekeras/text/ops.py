"""String operations that TensorFlow lacks, built from those that it has."""

from collections.abc import Callable, Sequence
from typing import TypeVar

import tensorflow as tf

from hatekeras.control_flow import branch

Value = TypeVar("Value", int, float, str)


def table(keys: Sequence[str], values: Sequence[Value], absent: Value) -> tf.lookup.StaticHashTable:
    """Maps distinct `keys` to `values`, and any other string to `absent`."""
    if not keys:
        # TensorFlow refuses an empty table.
        keys, values = [""], [absent]
    initializer = tf.lookup.KeyValueTensorInitializer(tf.constant(keys), tf.constant(values))
    return tf.lookup.StaticHashTable(initializer, absent)


def id_table(items: Sequence[str], first: int, absent: int) -> tf.lookup.StaticHashTable:
    """Maps distinct `items` to ids that count up from `first`, and any other string to `absent`."""
    return table(items, list(range(first, first + len(items))), absent)


# The three functions below use raw ops. Ragged tensors would add dozens of ops to the graph at
# each of their many uses, which slows tracing, saving and loading.


def split(texts: tf.Tensor, separator: str) -> tuple[tf.Tensor, tf.Tensor, tf.Tensor]:
    """Splits texts at `separator`, and returns the pieces of all of them as one flat vector.

    The other two results give the index of each piece's text, and its position within that text.
    """
    indices, pieces, _ = tf.raw_ops.StringSplitV2(input=texts, sep=separator)
    rows, places = tf.unstack(indices, 2, axis=1)
    return pieces, rows, places


def code_points(texts: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
    """Returns all the texts' code points, and the index of each one's text."""
    splits, codes = tf.raw_ops.UnicodeDecode(input=texts, input_encoding="UTF-8", Tsplits=tf.int32)
    return codes, tf.searchsorted(splits, tf.range(tf.size(codes)), side="right") - 1


def characters(codes: tf.Tensor) -> tf.Tensor:
    splits = tf.range(tf.size(codes) + 1)
    return tf.raw_ops.UnicodeEncode(
        input_values=codes, input_splits=splits, output_encoding="UTF-8"
    )


# `rewrite_matches` puts this control character around each match, and then splits at it. Sanitising
# removes control characters, so it cannot occur in the text itself.
_BOUNDARY = "\x01"


def rewrite_matches(
    texts: tf.Tensor, pattern: str, rewrite: Callable[[tf.Tensor], tf.Tensor]
) -> tf.Tensor:
    """Replaces each match of `pattern` in sanitised texts by what `rewrite` makes of it.

    `rewrite` is called once, on a vector of the whole batch's distinct matches.
    """
    marked = tf.strings.regex_replace(texts, pattern, rf"{_BOUNDARY}\0{_BOUNDARY}")

    def rewritten() -> tf.Tensor:
        pieces, rows, places = split(marked, _BOUNDARY)
        # Each text was split at both ends of every match, so its odd-numbered pieces are the
        # matches.
        matches = tf.where(places % 2 == 1)
        distinct, index = tf.unique(tf.gather_nd(pieces, matches))
        values = tf.tensor_scatter_nd_update(pieces, matches, tf.gather(rewrite(distinct), index))
        return tf.strings.unsorted_segment_join(values, rows, tf.size(texts))

    # Most texts have no match, so a conditional skips the split and the rewrite when no text in the
    # batch has one. That speeds up requests for a single text.
    result = branch(tf.reduce_any(marked != texts), rewritten, lambda: texts)
    return tf.ensure_shape(result, [None])
