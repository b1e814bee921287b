"""Tables from strings to their places in a list, or to other strings."""

from collections.abc import Mapping, Sequence

import tensorflow as tf


def id_table(items: Sequence[str], first: int, absent: int) -> tf.lookup.StaticHashTable:
    """Numbers distinct `items` from `first`. Any other string gets `absent`."""
    ids = tf.range(first, first + len(items))
    initializer = tf.lookup.KeyValueTensorInitializer(items, ids, tf.string, tf.int32)
    return tf.lookup.StaticHashTable(initializer, absent)


def string_table(pairs: Mapping[str, str]) -> tf.lookup.StaticHashTable:
    """Any other string gets an empty one."""
    # TensorFlow refuses an empty table.
    keys, values = list(pairs) or [""], list(pairs.values()) or [""]
    initializer = tf.lookup.KeyValueTensorInitializer(keys, values, tf.string, tf.string)
    return tf.lookup.StaticHashTable(initializer, "")
