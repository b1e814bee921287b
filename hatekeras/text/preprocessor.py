"""Cleans and tokenizes raw strings, and cuts them into windows that fit a network's input."""

from collections.abc import Mapping
from typing import NamedTuple

import tensorflow as tf

from hatekeras.cleaning.expansion import without_padding
from hatekeras.cleaning.windows import window_count, window_start
from hatekeras.text.cleaning import Cleaner, sanitise
from hatekeras.text.tokenizers import Tokenizer


class Windows(NamedTuple):
    """A batch's windows, each of which is a slice of one flat vector of tokens.

    A window is as much of a text as the network takes at once. A text's windows are consecutive. If
    it has several readings (see `Cleaner.readings`), they cover each of those in turn.

    Attributes:
        tokens: The tokens of all the texts, end to end.
        starts: Where in `tokens` each window starts.
        lengths: How many tokens each window has.
        text_indices: The index of each window's text.
        is_extra: Whether each window is of a reading after its text's first.
        features: Feature ids of each whole text, which all of its windows share.
    """

    tokens: tf.Tensor
    starts: tf.Tensor
    lengths: tf.Tensor
    text_indices: tf.Tensor
    is_extra: tf.Tensor
    features: dict[str, tf.RaggedTensor]

    @property
    def counts(self) -> tf.Tensor:
        """How many windows each text has."""
        return tf.math.segment_sum(tf.ones_like(self.text_indices), self.text_indices)

    @property
    def firsts(self) -> tf.Tensor:
        """The index of each text's first window."""
        return tf.cumsum(self.counts, exclusive=True)


def cut_windows(token_ids: tf.RaggedTensor, size: int) -> Windows:
    token_ids = token_ids.with_row_splits_dtype(tf.int32)
    lengths = token_ids.row_lengths()
    numbers = tf.ragged.range(window_count(lengths, size), row_splits_dtype=tf.int32)
    text_indices = numbers.value_rowids()
    offsets = window_start(numbers.values, tf.gather(lengths, text_indices), size)
    return Windows(
        tokens=token_ids.values,
        starts=tf.gather(token_ids.row_starts(), text_indices) + offsets,
        lengths=tf.gather(tf.minimum(lengths, size), text_indices),
        text_indices=text_indices,
        is_extra=tf.zeros_like(text_indices, tf.bool),
        features={},
    )


class Preprocessor(tf.Module):
    """Cleans, tokenises and windows texts.

    Args:
        cleaner: The cleaning steps.
        tokenizer: The encoder's tokenizer.
        max_length: The most tokens in a window, with any start and end tokens.
        features: Tokenizers of the whole uncleaned text, keyed by the network's input name.
    """

    def __init__(
        self,
        cleaner: Cleaner,
        tokenizer: Tokenizer,
        max_length: int,
        features: Mapping[str, Tokenizer] | None = None,
    ) -> None:
        super().__init__()
        self.cleaner = cleaner
        self.tokenizer = tokenizer
        self.features = dict(features or {})
        self.window_size = max_length - len(tokenizer.boundaries)

    def __call__(self, texts: tf.Tensor, *, every_reading: bool = False) -> Windows:
        """Cleans and tokenises raw texts, and cuts them into windows.

        With `every_reading`, windows also cover the other versions ("readings") of a text, such as
        the words of a link that cleaning dropped. Scoring uses those. Training does not, since a
        text's label may be wrong for a reading that has only a part of it.
        """
        strings, text_indices = self.cleaner.strings, tf.range(tf.size(texts))
        # With cleaning off, the tokenizer gets the raw text, so that an imported model gives the
        # same scores as in the transformers library.
        if self.tokenizer.reads_raw_text and self.cleaner.is_off:
            readings = without_padding(strings, strings.decode(texts))
        elif every_reading:
            readings, text_indices = self.cleaner.readings(texts)
        else:
            readings = self.cleaner(texts)
        windows = cut_windows(self.tokenizer(readings), self.window_size)
        features = {name: find(sanitise(texts)) for name, find in self.features.items()}
        # A text's readings are consecutive, so an extra one has the same text as the one before.
        is_extra = text_indices == tf.concat([[-1], text_indices], axis=0)[:-1]
        return windows._replace(
            text_indices=tf.gather(text_indices, windows.text_indices),
            is_extra=tf.gather(is_extra, windows.text_indices),
            features=features,
        )

    def first_windows(self, texts: tf.Tensor) -> dict[str, tf.Tensor]:
        """Returns a network's inputs for the start of each text."""
        windows = self(texts)
        return self.network_inputs(windows, windows.firsts)

    def network_inputs(self, windows: Windows, chosen: tf.Tensor) -> dict[str, tf.Tensor]:
        """Returns the `chosen` windows as a padded batch, with any start and end tokens added."""
        margin = len(self.tokenizer.boundaries) // 2
        starts = tf.gather(windows.starts, chosen)[:, None]
        lengths = tf.gather(windows.lengths, chosen)[:, None]
        # The batch has at least one time step, since many layers fail on a zero-length sequence.
        place = tf.range(-margin, tf.maximum(tf.reduce_max(lengths) + margin, 1))[None, :]
        # `tokens` starts with the padding token and any start and end tokens, so that one gather
        # can fill every position.
        dtype = windows.tokens.dtype
        specials = [tf.zeros([1], dtype), tf.constant(self.tokenizer.boundaries, dtype)]
        tokens = tf.concat([*specials, windows.tokens], axis=0)
        special = margin * tf.where(place < 0, 1, tf.where(place == lengths, 2, 0))
        index = tf.where((place >= 0) & (place < lengths), 1 + 2 * margin + starts + place, special)
        text_indices = tf.gather(windows.text_indices, chosen)
        return self.tokenizer.pack(tf.gather(tokens, index), place < lengths + margin) | {
            name: tf.pad(tf.gather(ids, text_indices).to_tensor(), [[0, 0], [0, 1]])
            for name, ids in windows.features.items()
        }
