"""The operations of `cleaning/strings.py` on vectors of strings, in TensorFlow ops."""

from collections.abc import Mapping
from typing import Any

import tensorflow as tf
import tensorflow_text

from hatekeras.cleaning.strings import BYTE_OF, STRETCH, Step, Value
from hatekeras.limits import MAX_TEXT_BYTES
from hatekeras.text import ops, segmenting, spelling

_MAX_DIGITS = 7


class TensorStrings(tf.Module):
    """Implements the `Strings` protocol in TensorFlow.

    It keeps each lookup table that it makes in `tables`, so that a SavedModel tracks and saves it.
    """

    replace = staticmethod(tf.strings.regex_replace)
    is_match = staticmethod(tf.strings.regex_full_match)
    where = staticmethod(tf.where)
    strip = staticmethod(tf.strings.strip)
    segment = staticmethod(segmenting.segment)
    correct = staticmethod(spelling.correct)

    def __init__(self) -> None:
        super().__init__()
        self.tables: list[tf.lookup.StaticHashTable] = []

    def decode(self, data: tf.Tensor) -> tf.Tensor:
        data = tf.strings.substr(data, 0, MAX_TEXT_BYTES)
        return tf.strings.unicode_transcode(data, "UTF-8", "UTF-8", replacement_char=ord(" "))

    def redecode(self, texts: tf.Tensor) -> tf.Tensor:
        known = sorted(BYTE_OF)
        codes, rows = ops.code_points(texts)
        places = tf.searchsorted([ord(char) for char in known], codes)
        data = tf.gather([bytes([BYTE_OF[char]]) for char in known], places)
        return self.decode(tf.strings.unsorted_segment_join(data, rows, tf.size(texts)))

    def rewriter(self, pattern: str, rewrite: Step, *, in_words: bool = False) -> Step:
        return lambda texts: ops.rewrite_matches(texts, pattern, rewrite)

    def only_if(self, condition: tf.Tensor, texts: tf.Tensor, step: Step) -> tf.Tensor:
        places, empty = tf.where(condition), tf.fill(tf.shape(texts), "")

        def changed() -> tf.Tensor:
            return tf.tensor_scatter_nd_update(empty, places, step(tf.gather_nd(texts, places)))

        return tf.ensure_shape(ops.branch(tf.size(places) > 0, changed, lambda: empty), [None])

    def length(self, texts: tf.Tensor) -> tf.Tensor:
        return tf.strings.length(texts, "UTF8_CHAR")

    def lower(self, texts: tf.Tensor, *, only_ascii: bool = False) -> tf.Tensor:
        return tf.strings.lower(texts, "" if only_ascii else "utf-8")

    def normalise(self, texts: tf.Tensor, *, fold_case: bool = False) -> tf.Tensor:
        if fold_case:
            return tensorflow_text.case_fold_utf8(texts)
        return tensorflow_text.normalize_utf8(texts, "NFKC")

    def decompose(self, texts: tf.Tensor) -> tf.Tensor:
        return tensorflow_text.normalize_utf8(texts, "NFD")

    def reverse(self, texts: tf.Tensor) -> tf.Tensor:
        codes, rows = ops.code_points(texts)
        characters = ops.characters(codes[::-1])
        return tf.strings.unsorted_segment_join(characters, rows[::-1], tf.size(texts))

    def table(self, entries: Mapping[str, Value], absent: Value) -> Step:
        self.tables.append(table := ops.table(list(entries), list(entries.values()), absent))
        return lambda keys: table.lookup(keys)

    def translator(self, entries: Mapping[str, str]) -> Step:
        look_up = self.table(entries, "")

        def translate(words: tf.Tensor) -> tf.Tensor:
            codes, rows = ops.code_points(words)
            letters = ops.characters(codes)
            found = look_up(letters)
            changed = tf.where(found != "", found, letters)
            return tf.strings.unsorted_segment_join(changed, rows, tf.size(words))

        return translate

    def shorten_runs(self, texts: tf.Tensor, kind: str) -> tf.Tensor:
        # Find runs of one repeated character, as in "sooo". RE2 has no back-references, so code
        # points are compared instead. Each text gets a leading space, so that a run cannot continue
        # from one text into the next.
        characters = tf.strings.unicode_decode(" " + texts, "UTF-8")
        codes = characters.values
        starts_run = codes != tf.concat([[-1], codes], axis=0)[:-1]
        run = tf.cumsum(tf.cast(starts_run, tf.int32)) - 1
        run_length = tf.gather(tf.math.segment_sum(tf.ones_like(run), run), run)
        repeats = tf.where((run_length >= STRETCH) & ~starts_run)
        repeated = tf.strings.unicode_encode(tf.gather(codes, repeats), "UTF-8")
        keep = tf.tensor_scatter_nd_update(
            tf.ones_like(starts_run), repeats, ~tf.strings.regex_full_match(repeated, kind)
        )
        kept = tf.ragged.boolean_mask(characters, characters.with_values(keep))
        return tf.strings.unicode_encode(kept[:, 1:], "UTF-8")

    def character(self, digits: tf.Tensor, base: Any) -> tf.Tensor:
        digits = tf.strings.substr("0" * _MAX_DIGITS + digits, -_MAX_DIGITS, _MAX_DIGITS)
        codes = tf.cast(tf.reshape(tf.io.decode_raw(digits, tf.uint8), [-1, _MAX_DIGITS]), tf.int32)
        values = tf.where(codes >= ord("a"), codes - ord("a") + 10, codes - ord("0"))
        place_values = base[:, None] ** tf.range(_MAX_DIGITS - 1, -1, -1)
        return tf.strings.unicode_encode(
            tf.reduce_sum(values * place_values, axis=1, keepdims=True), "UTF-8", errors="replace"
        )
