"""Tokenizers for encoders that read whole words."""

from collections.abc import Sequence

import tensorflow as tf

from hatekeras.text.cleaning import URL
from hatekeras.text.tokenizer import Tokenizer

# A link, a word with any # or @ before it and apostrophes inside it, or one other character.
_WORD = rf"{URL}|[#@]?[\pL\pM\pN_]+(?:['’]\pL+)*|\S"
_FIRST_WORD_ID = 2

# ELMo's alphabet is the 256 bytes and these.
SENTENCE_START, SENTENCE_END, WORD_START, WORD_END, NO_CHARACTER = range(256, 261)


class WordSplitter(Tokenizer):
    """Gives the words as strings."""

    def __call__(self, texts: tf.Tensor) -> tf.RaggedTensor:
        return tf.strings.split(tf.strings.regex_replace(texts, _WORD, r" \0 "))

    def pack(self, tokens: tf.Tensor, mask: tf.Tensor) -> dict[str, tf.Tensor]:
        return {"words": tokens, "padding_mask": mask}


class WordTokenizer(Tokenizer):
    """Gives each word's id: 0 is padding, 1 is any unknown word, and `words` follow."""

    def __init__(self, words: Sequence[str]) -> None:
        super().__init__()
        self.size = _FIRST_WORD_ID + len(words)
        self._split = WordSplitter()
        ids = tf.range(_FIRST_WORD_ID, self.size)
        self._ids = tf.lookup.StaticHashTable(
            tf.lookup.KeyValueTensorInitializer(words, ids, tf.string, tf.int32), 1
        )

    def __call__(self, texts: tf.Tensor) -> tf.RaggedTensor:
        return tf.ragged.map_flat_values(self._ids.lookup, self._split(texts))


class CharacterTokenizer(WordSplitter):
    """Spells each word in ELMo's alphabet: a start, its first UTF-8 bytes, an end, and filling."""

    def __init__(self, characters_per_word: int) -> None:
        super().__init__()
        self._room = characters_per_word - 2

    def pack(self, tokens: tf.Tensor, mask: tf.Tensor) -> dict[str, tf.Tensor]:
        words = tf.reshape(tokens, [-1])
        codes = tf.cast(tf.io.decode_raw(words, tf.uint8, fixed_length=self._room), tf.int32)
        codes = tf.pad(codes, [[0, 0], [1, 1]], constant_values=WORD_START)
        end = 1 + tf.minimum(tf.strings.length(words), self._room)[:, None]
        place = tf.range(self._room + 2)
        ids = tf.where(place < end, codes, tf.where(place == end, WORD_END, NO_CHARACTER))
        shape = [*tf.unstack(tf.shape(tokens)), self._room + 2]
        return {"character_ids": tf.reshape(ids, shape), "padding_mask": mask}
