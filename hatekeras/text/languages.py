"""Detects each text's language, and flags a text in a language that the model did not learn."""

from collections.abc import Sequence

import tensorflow as tf

from hatekeras.cleaning.languages import (
    LONGEST_WORD,
    MOST_PER_WORD,
    PASSAGE_WORDS,
    SHORT_WORD,
    SHORT_WORD_WEIGHT,
    UNDETERMINED,
    can_tell,
    margins,
    priors,
    prose,
    without_names,
)
from hatekeras.control_flow import branch
from hatekeras.data.ngram_profiles import LONGEST_NGRAM, STEPS_PER_NAT, NgramProfiles
from hatekeras.text.cleaning import sanitise
from hatekeras.text.ops import id_table
from hatekeras.text.strings import TensorStrings


class LanguageDetector(tf.Module):
    """Naive Bayes language detection in TensorFlow ops, by the rules in `cleaning/languages.py`."""

    def __init__(self, profiles: NgramProfiles) -> None:
        super().__init__()
        self._codes = profiles.codes
        self.rows = id_table(profiles.ngrams, first=1, absent=0)
        costs = tf.cast(profiles.steps, tf.float32) / STEPS_PER_NAT
        self.costs = tf.Variable(tf.pad(costs, [[1, 0], [0, 0]]), trainable=False)

    def read(
        self, texts: tf.Tensor, in_other_script: tf.Tensor, languages: Sequence[str]
    ) -> tuple[tf.Tensor, tf.Tensor]:
        """Returns whether the model cannot read each text, and each text's main language.

        A text is unreadable if `in_other_script` marks it as in a writing system that the model did
        not learn, or if it has a passage in a language outside `languages`.
        """
        codes, count = self._codes, tf.size(texts)
        if not can_tell(languages, codes):
            return in_other_script, tf.fill([count], UNDETERMINED)
        texts, is_own = sanitise(texts), [code in languages for code in codes]

        def has_foreign_passage(costs: tf.Tensor, text_indices: tf.Tensor) -> tf.Tensor:
            own = tf.reduce_min(tf.where(is_own, costs, float("inf")), axis=1)
            lead = own - tf.reduce_min(costs + margins(codes), axis=1)
            return tf.math.unsorted_segment_max(lead, text_indices, count) > 0

        def by_ordinary_words() -> tf.Tensor:
            ordinary = without_names(TensorStrings(), tf.where(by_all_words, texts, ""))
            return has_foreign_passage(*self._passage_costs(ordinary, SHORT_WORD_WEIGHT))

        costs, text_indices = self._passage_costs(texts)
        by_all_words = has_foreign_passage(costs, text_indices)
        is_foreign = branch(tf.reduce_any(by_all_words), by_ordinary_words, lambda: by_all_words)
        is_unreadable = in_other_script | is_foreign
        totals = tf.math.unsorted_segment_sum(costs, text_indices, count)
        either = (priors(codes, languages, readable=each) for each in (False, True))
        best = tf.argmin(totals + tf.where(is_unreadable[:, None], *either), axis=1)
        has_evidence = tf.reduce_any(totals > 0, axis=1)
        return is_unreadable, tf.where(has_evidence, tf.gather(codes, best), UNDETERMINED)

    def _passage_costs(
        self, texts: tf.Tensor, short_weight: int = 1
    ) -> tuple[tf.Tensor, tf.Tensor]:
        """Cuts texts into passages, and returns their costs and the index of each one's text.

        The costs are negative log probabilities, of shape `(passages, languages)`.
        """
        words = tf.strings.split(prose(TensorStrings(), texts))
        distinct, index = tf.unique(words.values, tf.int64)
        # Each word counts once per text, since repeating it is no further evidence of a language.
        count = tf.maximum(tf.size(distinct, tf.int64), 1)
        pairs = tf.unique(words.value_rowids() * count + index).y
        kept = tf.RaggedTensor.from_value_rowids(
            pairs % count, pairs // count, tf.size(texts, tf.int64), validate=False
        )
        lengths, rows = kept.row_lengths(), kept.value_rowids()
        parts = tf.maximum(lengths // PASSAGE_WORDS, 1)
        place = tf.range(tf.size(rows, tf.int64)) - tf.gather(kept.row_starts(), rows)
        passages = tf.gather(tf.cumsum(parts, exclusive=True), rows)
        passages += place * tf.gather(parts, rows) // tf.gather(lengths, rows)
        is_short = tf.strings.length(distinct, "UTF8_CHAR") <= SHORT_WORD
        weights = tf.where(is_short, float(short_weight), 1.0)[:, None]
        costs = tf.gather(weights * self._word_costs(distinct), kept.values)
        return (
            tf.math.unsorted_segment_sum(costs, passages, tf.reduce_sum(parts)),
            tf.repeat(tf.range(tf.size(texts)), parts),
        )

    def _word_costs(self, words: tf.Tensor) -> tf.Tensor:
        words = " " + tf.strings.substr(words, 0, LONGEST_WORD, unit="UTF8_CHAR") + " "
        ends = tf.ragged.range(1, tf.strings.length(words, "UTF8_CHAR") + 1)
        word_indices, rows = ends.value_rowids(), tf.zeros_like(ends.values)
        for size in range(1, LONGEST_NGRAM + 1):
            starts = tf.maximum(ends.values - size, 0)
            ngrams = tf.strings.substr(
                tf.gather(words, word_indices), starts, ends.values - starts, unit="UTF8_CHAR"
            )
            found = self.rows.lookup(ngrams)
            rows = tf.where(found > 0, found, rows)
        costs = tf.math.unsorted_segment_sum(
            tf.gather(self.costs, rows), word_indices, tf.size(words)
        )
        return tf.minimum(costs - tf.reduce_min(costs, axis=1, keepdims=True), MOST_PER_WORD)
