"""Tables from strings to their places in a list, or to other values."""

from collections.abc import Mapping, Sequence
from typing import TypeVar

import tensorflow as tf

Value = TypeVar("Value", int, float, str)


def table(keys: Sequence[str], values: Sequence[Value], absent: Value) -> tf.lookup.StaticHashTable:
    """Maps distinct `keys` to `values`, and any other string to `absent`."""
    if not keys:
        # TensorFlow refuses an empty table.
        keys, values = [""], [absent]
    initializer = tf.lookup.KeyValueTensorInitializer(tf.constant(keys), tf.constant(values))
    return tf.lookup.StaticHashTable(initializer, absent)


def id_table(items: Sequence[str], first: int, absent: int) -> tf.lookup.StaticHashTable:
    """Numbers distinct `items` from `first`."""
    return table(items, list(range(first, first + len(items))), absent)


def string_table(pairs: Mapping[str, str]) -> tf.lookup.StaticHashTable:
    """Any other string gets an empty one."""
    return table(list(pairs), list(pairs.values()), "")
