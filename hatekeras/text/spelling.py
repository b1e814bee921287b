"""Corrects words that are one typo away from a common word."""

import math
import re
import string
from collections.abc import Collection, Sequence
from itertools import pairwise

import tensorflow as tf

from hatekeras.text.counting import count_tokens
from hatekeras.text.ops import branch, rewrite_matches, string_table
from hatekeras.text.segmenting import Segmenter, cost_of_rank

# Matches whole words in any script, so that part of a word is never corrected by itself.
_WORD = r"[\pL\pM\pN][\pL\pM\pN*]{2,}[\pL\pM\pN]"
_MENDABLE = r"[a-z*]{4,20}"
# One slip from a shorter word is another real word more often than not: "prod" and "proud".
_LEAST_TO_GUESS = 6
_INFLECTED = r"^(\w{3,}?)(?:s|ed|ing|er|ly)$"
# Only common words are corrections: a rare match is more often a name's chance near-miss.
_COMMON_WORDS = 12_000
_COMMON_PAIRS = 40_000


def common_pairs(texts: Collection[str], min_texts: int) -> list[str]:
    """Lists the word bigrams found in at least `min_texts` distinct texts, commonest first."""

    def pairs(text: str) -> list[str]:
        phrases = re.findall(r"\b[a-z]+(?: [a-z]+)+\b", text.lower())
        return [" ".join(pair) for phrase in phrases for pair in pairwise(phrase.split())]

    counts = count_tokens(texts, map(pairs, texts), min_texts)
    return [pair for pair, count in counts.most_common(_COMMON_PAIRS) if count > 1]


class SpellingMender(tf.Module):
    """Corrects a starred, missing, repeated or transposed letter, or a missing space.

    A word of the dictionary is never changed, with or without an ending such as `s` or `ing`.

    Args:
        ranked_words: Lower-case words, commonest first.
        pairs: From `common_pairs`. Only these are split, so `winking` is not made `win king`.
        segmenter: Holds each word's cost.
    """

    def __init__(
        self, ranked_words: Sequence[str], pairs: Sequence[str], segmenter: Segmenter
    ) -> None:
        super().__init__()
        rarest_first = reversed(ranked_words[:_COMMON_WORDS])
        self.squeezed = string_table({re.sub(r"(.)\1+", r"\1", w): w for w in rarest_first})
        self.pairs = string_table({pair.replace(" ", ""): pair for pair in reversed(pairs)})
        self.costs = segmenter.costs

    def __call__(self, texts: tf.Tensor) -> tf.Tensor:
        return rewrite_matches(texts, _WORD, self._mend_unknown)

    def _mend_unknown(self, words: tf.Tensor) -> tf.Tensor:
        lower = tf.strings.lower(words)
        stems = tf.strings.regex_replace(lower, _INFLECTED, r"\1")
        is_unknown = tf.math.is_inf(tf.minimum(self.costs.lookup(lower), self.costs.lookup(stems)))
        places = tf.where(is_unknown & tf.strings.regex_full_match(lower, _MENDABLE))

        def mended() -> tf.Tensor:
            found = self._likeliest(tf.gather_nd(lower, places))
            chosen = tf.where(found != "", found, tf.gather_nd(words, places))
            return tf.tensor_scatter_nd_update(words, places, chosen)

        return tf.ensure_shape(branch(tf.size(places) > 0, mended, lambda: words), [None])

    def _likeliest(self, words: tf.Tensor) -> tf.Tensor:
        """Returns each word's most frequent correction, or an empty string."""
        # Each row is one position in one word, after its first letter.
        cuts = tf.ragged.range(1, tf.strings.length(words))
        owners, cut = cuts.value_rowids(), cuts.values
        word = tf.gather(words, owners)

        def part(start: tf.Tensor, length: tf.Tensor | int = -1) -> tf.Tensor:
            start = tf.minimum(start, tf.strings.length(word))
            return tf.strings.substr(word, start, tf.zeros_like(start) + length)

        head, letter, rest = part(tf.zeros_like(cut), cut), part(cut, 1), part(cut)
        repeats = letter == part(cut - 1, 1)
        kept = tf.strings.unsorted_segment_join(
            tf.where(repeats, "", letter), owners, tf.size(words)
        )
        unstretched = self.squeezed.lookup(tf.strings.substr(words, 0, 1) + kept)
        after = tf.where(letter == "*", part(cut + 1), rest)
        readings = tf.concat(
            [
                head[:, None] + tf.constant([list(string.ascii_lowercase)]) + after[:, None],
                (head + part(cut + 1, 1) + letter + part(cut + 2))[:, None],
                tf.where(repeats, tf.gather(unstretched, owners), "")[:, None],
            ],
            axis=1,
        )
        is_stretched = repeats & (letter == part(cut + 1, 1))
        is_safe = (tf.strings.length(word) >= _LEAST_TO_GUESS) | (letter == "*") | is_stretched
        costs = tf.where(is_safe[:, None], self.costs.lookup(readings), math.inf)
        at_place = tf.gather(readings, tf.argmin(costs, axis=1), batch_dims=1)
        of_word = cuts.with_values(tf.reduce_min(costs, axis=1)).to_tensor(math.inf)
        best = tf.gather(at_place, cuts.row_starts() + tf.argmin(of_word, axis=1))
        is_common = tf.reduce_min(of_word, axis=1) <= cost_of_rank(_COMMON_WORDS)
        return tf.where(is_common, best, self.pairs.lookup(words))
