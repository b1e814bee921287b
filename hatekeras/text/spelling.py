"""Corrects one-letter typos, as `cleaning/spelling.py` describes, in TensorFlow ops."""

import math
import string

import tensorflow as tf

from hatekeras.cleaning.spelling import LEAST_TO_GUESS
from hatekeras.cleaning.strings import Step


def correct(words: tf.Tensor, cost: Step, unstretch: Step) -> tf.Tensor:
    """Returns the commonest dictionary word that is one typo away from each word, or else ""."""
    # Candidates are built for all words at once, with one row for each (word, position) pair. The
    # first letter is never edited, so positions start at 1.
    cuts = tf.ragged.range(1, tf.strings.length(words))
    word_indices, cut = cuts.value_rowids(), cuts.values
    word = tf.gather(words, word_indices)

    def part(start: tf.Tensor, length: tf.Tensor | int = -1) -> tf.Tensor:
        start = tf.minimum(start, tf.strings.length(word))
        return tf.strings.substr(word, start, tf.zeros_like(start) + length)

    head, letter, rest = part(tf.zeros_like(cut), cut), part(cut, 1), part(cut)
    repeats = letter == part(cut - 1, 1)
    kept = tf.strings.unsorted_segment_join(
        tf.where(repeats, "", letter), word_indices, tf.size(words)
    )
    unstretched = unstretch(tf.strings.substr(words, 0, 1) + kept)
    after = tf.where(letter == "*", part(cut + 1), rest)
    candidates = tf.concat(
        [
            head[:, None] + tf.constant([list(string.ascii_lowercase)]) + after[:, None],
            (head + part(cut + 1, 1) + letter + part(cut + 2))[:, None],
            tf.where(repeats, tf.gather(unstretched, word_indices), "")[:, None],
        ],
        axis=1,
    )
    is_stretched = repeats & (letter == part(cut + 1, 1))
    is_safe = (tf.strings.length(word) >= LEAST_TO_GUESS) | (letter == "*") | is_stretched
    costs = tf.where(is_safe[:, None], cost(candidates), math.inf)
    at_place = tf.gather(candidates, tf.argmin(costs, axis=1), batch_dims=1)
    of_word = cuts.with_values(tf.reduce_min(costs, axis=1)).to_tensor(math.inf)
    best = tf.gather(at_place, cuts.row_starts() + tf.argmin(of_word, axis=1))
    return tf.where(tf.reduce_min(of_word, axis=1) < math.inf, best, "")
