"""The cleaning steps as a TensorFlow module."""

from collections.abc import Mapping, Sequence

import tensorflow as tf

from hatekeras.cleaning import sanitising
from hatekeras.cleaning.displaying import as_displayed
from hatekeras.cleaning.expansion import is_padded
from hatekeras.cleaning.readings import reader
from hatekeras.cleaning.steps import Lexicon, Steps, cleaner
from hatekeras.cleaning.strings import Step
from hatekeras.limits import MAX_TEXT_BYTES
from hatekeras.recipes.schema import CleaningSettings
from hatekeras.text.ops import split
from hatekeras.text.strings import TensorStrings


def _traced_once(step: Step) -> Step:
    """Wraps a cleaning step in a `tf.function`, so that all graphs that use it share one trace."""
    traced = tf.function(step, input_signature=[tf.TensorSpec([None], tf.string)], autograph=False)
    # The lambda hides the `tf.function` from `tf.Module`, which would save a second copy of its
    # graph.
    return lambda texts: step(texts) if tf.executing_eagerly() else traced(texts)


class Cleaner(tf.Module):
    """Cleans a batch of raw strings.

    `words`, `emoji` and `pairs` are the dictionaries that the steps look up. See `Lexicon`.
    """

    def __init__(
        self,
        settings: CleaningSettings,
        words: Sequence[str] = (),
        emoji: Mapping[str, str] | None = None,
        pairs: Sequence[str] = (),
    ) -> None:
        super().__init__()
        self.is_off, self.strings = settings.is_off, TensorStrings()
        steps = Steps(self.strings, settings, Lexicon(words, emoji or {}, pairs))
        self._clean, self._read = _traced_once(cleaner(steps)), reader(steps)

    def __call__(self, texts: tf.Tensor) -> tf.Tensor:
        return self._clean(texts)

    def readings(self, texts: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
        """Returns the distinct readings of all the texts, and the index of each reading's text.

        A reading is a version of a text that gets scored: first the cleaned text, and then any
        others, such as the words of a link that cleaning dropped. See `cleaning/readings.py`.
        """
        lines, text_indices, _ = split(self._read(texts), "\n")
        distinct, index = tf.unique(tf.strings.as_string(text_indices) + " " + lines)
        firsts = tf.math.unsorted_segment_min(tf.range(tf.size(index)), index, tf.size(distinct))
        return tf.gather(lines, firsts), tf.cast(tf.gather(text_indices, firsts), tf.int32)


@_traced_once
def displayed(texts: tf.Tensor) -> tf.Tensor:
    """Decodes raw texts, and rewrites them as a person would see them on a screen."""
    strings = TensorStrings()
    return as_displayed(strings, strings.decode(texts))


def sanitise(texts: tf.Tensor) -> tf.Tensor:
    return sanitising.sanitise(TensorStrings(), texts)


def is_truncated(texts: tf.Tensor) -> tf.Tensor:
    """Whether part of each raw text is cut off before it is scored.

    That happens past the size limit, or if it has too many characters that Unicode normalisation
    would expand.
    """
    strings = TensorStrings()
    return (tf.strings.length(texts) > MAX_TEXT_BYTES) | is_padded(strings, strings.decode(texts))
