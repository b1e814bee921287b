"""The whole way from raw strings to a network's inputs."""

import tensorflow as tf

from hatekeras.text.cleaning import Cleaner
from hatekeras.text.windows import Windows, cut_windows
from hatekeras.text.wordpiece import WordPieceTokenizer


class TextFrontend(tf.Module):
    """Cleans, tokenises and windows texts.

    Args:
        cleaner: The cleaning steps.
        tokenizer: The encoder's tokenizer.
        max_length: The most tokens in a window, its start and end tokens included.
    """

    def __init__(self, cleaner: Cleaner, tokenizer: WordPieceTokenizer, max_length: int) -> None:
        super().__init__()
        self.cleaner = cleaner
        self.tokenizer = tokenizer
        self.window_size = max_length - 2

    def __call__(self, texts: tf.Tensor) -> Windows:
        return cut_windows(self.tokenizer(self.cleaner(texts)), self.window_size)

    def network_inputs(self, windows: Windows, chosen: tf.Tensor) -> dict[str, tf.Tensor]:
        """Returns the `chosen` windows between start and end tokens, padded to the longest."""
        starts = tf.gather(windows.starts, chosen)[:, None]
        lengths = tf.gather(windows.lengths, chosen)[:, None]
        place = tf.range(-1, tf.reduce_max(lengths) + 1)[None, :]
        # With the special ids in front of the tokens, one gather fills every position.
        ids = tf.concat([[0, self.tokenizer.start_id, self.tokenizer.end_id], windows.tokens], 0)
        special = tf.where(place < 0, 1, tf.where(place == lengths, 2, 0))
        index = tf.where((place >= 0) & (place < lengths), 3 + starts + place, special)
        return {"token_ids": tf.gather(ids, index), "padding_mask": place <= lengths}
