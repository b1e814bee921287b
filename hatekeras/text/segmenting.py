"""Splits a run of letters into words: `notracism` becomes `not racism`."""

import math
import re
from collections import Counter
from collections.abc import Collection, Sequence

import tensorflow as tf

from hatekeras.text.counting import count_tokens
from hatekeras.text.ops import rewrite_matches, table

# A longer run of letters is left whole, which bounds the search.
MAX_LETTERS = 40
_MAX_WORDS = 40_000
# Costs are negative log probabilities. These keep an unknown name whole instead of splitting it.
_UNKNOWN_WORD_COST = 8.0
_UNKNOWN_LETTER_COST = 2.0


def rank_words(texts: Collection[str], vocabulary: Sequence[str], min_texts: int) -> list[str]:
    """Builds the dictionary, with the commonest word first.

    Args:
        texts: The training texts, which supply slang.
        vocabulary: An encoder's tokens, commonest first, which supply ordinary words.
        min_texts: How many distinct texts must contain a word that the vocabulary lacks.
    """
    proses = (re.sub(r"[#@&]\w+|https?://\S+|['’]", "", text.lower()) for text in texts)
    counts = count_tokens(texts, (re.findall(r"[^\W\d_]+", prose) for prose in proses), min_texts)
    total = counts.total()
    shares = Counter({word: count / total for word, count in counts.items() if count > 1})
    # Skip single letters, which a vocabulary lists first regardless of their frequency.
    words = (token.lower() for token in vocabulary if token.isalpha() and len(token) > 1)
    for rank, word in enumerate(dict.fromkeys(words), start=1):
        shares[word] += _zipf_share(rank)  # type: ignore[assignment]
    return [word for word, _ in shares.most_common(_MAX_WORDS)]


def _zipf_share(rank: int) -> float:
    return 1 / (rank * math.log(_MAX_WORDS))


def cost_of_rank(rank: int) -> float:
    return -math.log(_zipf_share(rank))


class Segmenter(tf.Module):
    """Splits each run of letters into its likeliest words, putting a space before each.

    Args:
        ranked_words: Lower-case words, commonest first. Zipf's law gives their probabilities.
    """

    def __init__(self, ranked_words: Sequence[str]) -> None:
        super().__init__()
        costs = [cost_of_rank(rank + 1) for rank in range(len(ranked_words))]
        self.costs = table(ranked_words, costs, math.inf)

    def __call__(self, runs: tf.Tensor) -> tf.Tensor:
        """Viterbi search over all runs at once. Column `i` is the best split of `i` letters."""
        lengths = tf.strings.length(runs, "UTF8_CHAR")
        searched = tf.where(lengths <= MAX_LETTERS, lengths, 0)
        letters = tf.strings.unicode_split(tf.where(searched > 0, runs, ""), "UTF-8").to_tensor()
        # Column `j` is the substring from letter `j` up to the search's current position.
        words = letters[:, :0]
        costs = tf.zeros([tf.size(runs), 1])
        splits = tf.fill([tf.size(runs), 1], "")
        best = runs

        def extend(
            end: tf.Tensor, words: tf.Tensor, costs: tf.Tensor, splits: tf.Tensor, best: tf.Tensor
        ) -> tuple[tf.Tensor, ...]:
            words = tf.concat([words, splits[:, :1]], axis=1) + letters[:, end - 1 : end]
            unknown = _UNKNOWN_WORD_COST + _UNKNOWN_LETTER_COST * tf.range(
                end, 0, -1, dtype=tf.float32
            )
            known = self.costs.lookup(tf.strings.lower(words, "utf-8"))
            totals = costs + tf.minimum(known, unknown)
            start = tf.argmin(totals, axis=1)
            split = (
                tf.gather(splits, start, batch_dims=1) + " " + tf.gather(words, start, batch_dims=1)
            )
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


class HashtagSplitter(tf.Module):
    """Splits at capitals, digits and underscores, then into the likeliest dictionary words."""

    def __init__(self, segment: Segmenter) -> None:
        super().__init__()
        self._segment = segment

    def __call__(self, texts: tf.Tensor) -> tf.Tensor:
        return rewrite_matches(texts, r"#[\pL\pM\pN_]+", self._split_tags)

    def _split_tags(self, tags: tf.Tensor) -> tf.Tensor:
        tags = tf.strings.regex_replace(tags, "[#_]", " ")
        for boundary in (
            r"(\p{Ll})(\p{Lu})",
            r"(\p{Lu})(\p{Lu}\p{Ll}{2})",
            r"(\pL)(\pN)",
            r"(\pN)(\pL)",
        ):
            tags = tf.strings.regex_replace(tags, boundary, r"\1 \2")
        return rewrite_matches(tags, r"[\pL\pM]{4,}", self._segment) + " "
