"""The cleaning steps as a TensorFlow module."""

from collections.abc import Mapping, Sequence

import tensorflow as tf

from hatekeras.cleaning import sanitising
from hatekeras.cleaning.expansion import is_padded
from hatekeras.cleaning.steps import Lexicon, cleaner
from hatekeras.limits import MAX_TEXT_BYTES
from hatekeras.recipes.schema import CleaningSettings
from hatekeras.text.strings import TensorStrings


class Cleaner(tf.Module):
    """Cleans a batch of raw strings. The arguments after `settings` are those of `Lexicon`."""

    def __init__(
        self,
        settings: CleaningSettings,
        words: Sequence[str] = (),
        emoji: Mapping[str, str] | None = None,
        pairs: Sequence[str] = (),
    ) -> None:
        super().__init__()
        self.is_off, self.strings = settings.is_off, TensorStrings()
        self._clean = cleaner(self.strings, settings, Lexicon(words, emoji or {}, pairs))

    def __call__(self, texts: tf.Tensor) -> tf.Tensor:
        return self._clean(texts)


def sanitise(texts: tf.Tensor) -> tf.Tensor:
    return sanitising.sanitise(TensorStrings(), texts)


def is_truncated(texts: tf.Tensor) -> tf.Tensor:
    """Whether a part of each raw text goes unread."""
    strings = TensorStrings()
    return (tf.strings.length(texts) > MAX_TEXT_BYTES) | is_padded(strings, strings.decode(texts))
