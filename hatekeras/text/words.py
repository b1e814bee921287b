"""Tokenizers for encoders that read whole words."""

from collections.abc import Sequence

import tensorflow as tf

from hatekeras.cleaning.steps import URL
from hatekeras.text.ops import id_table
from hatekeras.text.tokenizers import Tokenizer

# This matches a link, a word (with any leading # or @, and inner apostrophes), or one other
# character.
_WORD = rf"{URL}|[#@]?[\pL\pM\pN_]+(?:['’]\pL+)*|\S"
_UNKNOWN, FIRST_WORD_ID = 1, 2

# ELMo's character ids are the 256 byte values, followed by these five special ids.
SENTENCE_START, SENTENCE_END, WORD_START, WORD_END, NO_CHARACTER = range(256, 261)


class WordSplitter(Tokenizer):
    """Splits texts into words, and returns them as strings."""

    def __call__(self, texts: tf.Tensor) -> tf.RaggedTensor:
        return tf.strings.split(tf.strings.regex_replace(texts, _WORD, r" \0 "))

    def pack(self, tokens: tf.Tensor, mask: tf.Tensor) -> dict[str, tf.Tensor]:
        return {"words": tokens, "padding_mask": mask}


class WordTokenizer(Tokenizer):
    """Returns each word's id. 0 is padding, 1 is any unknown word, and `words` count from 2.

    Args:
        split: Splits texts into words.
        phrases: Whether to merge up to four words into a phrase that `words` lists, as `a_b`.
    """

    def __init__(
        self, words: Sequence[str], split: WordSplitter | None = None, *, phrases: bool = False
    ) -> None:
        super().__init__()
        self.size = FIRST_WORD_ID + len(words)
        self._split = split or WordSplitter()
        self._ids = id_table(words, FIRST_WORD_ID, _UNKNOWN)
        self._joining_passes = 2 if phrases else 0

    def __call__(self, texts: tf.Tensor) -> tf.RaggedTensor:
        words = self._split(texts)
        for _ in range(self._joining_passes):
            words = self._join_pairs(words)
        return tf.ragged.map_flat_values(self._ids.lookup, words)

    def _join_pairs(self, words: tf.RaggedTensor) -> tf.RaggedTensor:
        values, rows = words.values, words.value_rowids()
        pairs = values + "_" + tf.roll(values, -1, 0)
        place = tf.range(tf.size(values, tf.int64))
        is_known = self._ids.lookup(pairs) != _UNKNOWN
        is_known &= place + 1 < tf.gather(words.row_limits(), rows)
        # Phrases are joined greedily from left to right. In "a b c d", if a_b, b_c and c_d are all
        # known, b_c is skipped. So in each run of known pairs, every second pair is joined.
        runs = tf.cumsum(tf.cast(~is_known, tf.int32), exclusive=True)
        starts = tf.gather(tf.math.segment_min(place, runs), runs)
        joins = is_known & ((place - starts) % 2 == 0)
        joined = words.with_values(tf.where(joins, pairs, values))
        return tf.ragged.boolean_mask(joined, words.with_values(~tf.roll(joins, 1, 0)))


class DeepMojiSplitter(WordSplitter):
    """Gives lower-case words, with DeepMoji's placeholders for mentions, links and numbers."""

    def __call__(self, texts: tf.Tensor) -> tf.RaggedTensor:
        words = super().__call__(tf.strings.lower(texts, "utf-8"))
        values = tf.strings.regex_replace(words.values, "’", "'")
        for pattern, mark in (("@.+", "AT"), (URL, "URL"), ("[0-9]+", "NUMBER")):
            values = tf.strings.regex_replace(values, f"^(?:{pattern})$", f"CUSTOM_{mark}")
        return words.with_values(values)


class CharacterTokenizer(WordSplitter):
    """Encodes each word as ELMo's character ids: start, leading UTF-8 bytes, end, padding."""

    def __init__(self, characters_per_word: int) -> None:
        super().__init__()
        self._max_bytes = characters_per_word - 2

    def pack(self, tokens: tf.Tensor, mask: tf.Tensor) -> dict[str, tf.Tensor]:
        words = tf.reshape(tokens, [-1])
        codes = tf.cast(tf.io.decode_raw(words, tf.uint8, fixed_length=self._max_bytes), tf.int32)
        codes = tf.pad(codes, [[0, 0], [1, 1]], constant_values=WORD_START)
        end = 1 + tf.minimum(tf.strings.length(words), self._max_bytes)[:, None]
        place = tf.range(self._max_bytes + 2)
        ids = tf.where(place < end, codes, tf.where(place == end, WORD_END, NO_CHARACTER))
        shape = [*tf.unstack(tf.shape(tokens)), self._max_bytes + 2]
        return {"character_ids": tf.reshape(ids, shape), "padding_mask": mask}
