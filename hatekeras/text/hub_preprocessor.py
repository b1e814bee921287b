"""Tokenises with the preprocessor that TF Hub pairs with a BERT."""

from typing import Any

import tensorflow as tf

from hatekeras.text.tokenizer import Tokenizer

# Few enough words that their pieces fit in one sequence of a preprocessor.
_TOKENS_PER_WORD = 8


class HubTokenizer(Tokenizer):
    """Gives all of a text's ids, where the preprocessor alone would cut it at a fixed length.

    Attributes:
        length: That length.
    """

    def __init__(self, preprocessor: Any) -> None:
        super().__init__()
        self._preprocessor = preprocessor
        empty = preprocessor(tf.constant([""]))["input_word_ids"][0].numpy().tolist()
        self.boundaries = (empty[0], empty[1])
        self.length = len(empty)

    def __call__(self, texts: tf.Tensor) -> tf.RaggedTensor:
        if hasattr(self._preprocessor, "tokenize"):
            return tf.cast(self._preprocessor.tokenize(texts).merge_dims(1, -1), tf.int32)
        words = max(self.length // _TOKENS_PER_WORD, 1)
        stretches = tf.strings.split(
            tf.strings.regex_replace(texts, rf"(?:\S+ ){{{words}}}", "\\0\n"), "\n"
        )
        packed = self._preprocessor(stretches.values)
        lengths = tf.reduce_sum(packed["input_mask"], axis=1) - len(self.boundaries)
        ids = tf.RaggedTensor.from_tensor(
            packed["input_word_ids"][:, 1:], tf.cast(lengths, tf.int64)
        )
        return tf.cast(stretches.with_values(ids).merge_dims(1, 2), tf.int32)
