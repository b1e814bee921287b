"""The whole way from raw strings to a network's inputs."""

from collections.abc import Mapping

import tensorflow as tf

from hatekeras.text.cleaning import Cleaner
from hatekeras.text.sanitising import sanitise
from hatekeras.text.tokenizer import Tokenizer
from hatekeras.text.windows import Windows, cut_windows


class TextFrontend(tf.Module):
    """Cleans, tokenises and windows texts.

    Args:
        cleaner: The cleaning steps.
        tokenizer: The encoder's tokenizer.
        max_length: The most tokens in a window, with any start and end tokens.
        features: Tokenizers of the whole text, before any cleaning, by the network's input.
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

    def __call__(self, texts: tf.Tensor) -> Windows:
        windows = cut_windows(self.tokenizer(self.cleaner(texts)), self.window_size)
        features = {name: find(sanitise(texts)) for name, find in self.features.items()}
        return windows._replace(features=features)

    def first_windows(self, texts: tf.Tensor) -> dict[str, tf.Tensor]:
        """Returns a network's inputs for the start of each text."""
        windows = self(texts)
        return self.network_inputs(windows, windows.firsts)

    def network_inputs(self, windows: Windows, chosen: tf.Tensor) -> dict[str, tf.Tensor]:
        """Returns the `chosen` windows between any start and end tokens, padded to the longest."""
        margin = len(self.tokenizer.boundaries) // 2
        starts = tf.gather(windows.starts, chosen)[:, None]
        lengths = tf.gather(windows.lengths, chosen)[:, None]
        # One step at least, since many layers fail on none.
        place = tf.range(-margin, tf.maximum(tf.reduce_max(lengths) + margin, 1))[None, :]
        # With the special tokens in front of the others, one gather fills every position.
        dtype = windows.tokens.dtype
        specials = [tf.zeros([1], dtype), tf.constant(self.tokenizer.boundaries, dtype)]
        tokens = tf.concat([*specials, windows.tokens], axis=0)
        special = margin * tf.where(place < 0, 1, tf.where(place == lengths, 2, 0))
        index = tf.where((place >= 0) & (place < lengths), 1 + 2 * margin + starts + place, special)
        owners = tf.gather(windows.owners, chosen)
        return self.tokenizer.pack(tf.gather(tokens, index), place < lengths + margin) | {
            name: tf.pad(tf.gather(ids, owners).to_tensor(), [[0, 0], [0, 1]])
            for name, ids in windows.features.items()
        }
