"""Builds a vocabulary from texts."""

from collections import Counter
from collections.abc import Callable, Iterable

import tensorflow as tf

from hatekeras.limits import batches

_MOST_COUNTED = 10_000_000


def commonest(
    texts: Iterable[str], split: Callable[[tf.Tensor], tf.RaggedTensor], most: int, min_count: int
) -> list[str]:
    """Returns up to `most` tokens of cleaned texts, commonest first."""
    counts: Counter[bytes] = Counter()
    for batch in batches(texts, len):
        counts.update(split(tf.constant(batch)).values.numpy())
        if len(counts) > _MOST_COUNTED:
            counts = Counter(dict(counts.most_common(_MOST_COUNTED // 2)))
    ranked = sorted(sorted(counts), key=counts.__getitem__, reverse=True)[:most]
    return [token.decode() for token in ranked if counts[token] >= min_count]
