"""Splits runs of letters into words, as `cleaning/segmenting.py` describes, in TensorFlow ops."""

import tensorflow as tf

from hatekeras.cleaning.segmenting import MAX_LETTERS, UNKNOWN_LETTER_COST, UNKNOWN_WORD_COST
from hatekeras.cleaning.strings import Step


def segment(runs: tf.Tensor, cost: Step) -> tf.Tensor:
    """Splits each run of letters, such as a hashtag, into the words with the lowest total cost.

    This is a Viterbi search over the whole batch. Column `i` of `splits` is the best split of a
    run's first `i` letters, and `costs` has its cost.
    """
    lengths = tf.strings.length(runs, "UTF8_CHAR")
    searched = tf.where(lengths <= MAX_LETTERS, lengths, 0)
    letters = tf.strings.unicode_split(tf.where(searched > 0, runs, ""), "UTF-8").to_tensor()
    # Column `j` of `words` is the substring from letter `j` up to the search's current position.
    words = letters[:, :0]
    costs = tf.zeros([tf.size(runs), 1])
    splits = tf.fill([tf.size(runs), 1], "")
    best = runs

    def extend(
        end: tf.Tensor, words: tf.Tensor, costs: tf.Tensor, splits: tf.Tensor, best: tf.Tensor
    ) -> tuple[tf.Tensor, ...]:
        words = tf.concat([words, splits[:, :1]], axis=1) + letters[:, end - 1 : end]
        unknown = UNKNOWN_WORD_COST + UNKNOWN_LETTER_COST * tf.range(end, 0, -1, dtype=tf.float32)
        known = cost(tf.strings.lower(words, "utf-8"))
        totals = costs + tf.minimum(known, unknown)
        start = tf.argmin(totals, axis=1)
        split = tf.gather(splits, start, batch_dims=1) + " " + tf.gather(words, start, batch_dims=1)
        return (
            end + 1,
            words,
            tf.concat([costs, tf.reduce_min(totals, axis=1, keepdims=True)], axis=1),
            tf.concat([splits, split[:, None]], axis=1),
            tf.where(searched == end, split, best),
        )

    table = tf.TensorShape([None, None])
    return tf.while_loop(
        lambda end, *_: end <= tf.shape(letters)[1],
        extend,
        (1, words, costs, splits, best),
        shape_invariants=(tf.TensorShape([]), table, table, table, tf.TensorShape([None])),
    )[-1]
