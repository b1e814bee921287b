"""Turns strings into their places in a list."""

from collections.abc import Sequence

import tensorflow as tf


def id_table(items: Sequence[str], first: int, absent: int) -> tf.lookup.StaticHashTable:
    """Numbers distinct `items` from `first`. Any other string gets `absent`."""
    ids = tf.range(first, first + len(items))
    initializer = tf.lookup.KeyValueTensorInitializer(items, ids, tf.string, tf.int32)
    return tf.lookup.StaticHashTable(initializer, absent)
