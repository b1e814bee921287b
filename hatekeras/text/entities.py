"""Turns HTML entities back into their characters."""

import html
from html.entities import html5

import tensorflow as tf

from hatekeras.text.ops import rewrite_matches, string_table
from hatekeras.text.sanitising import drop_invisible

_ENTITY = r"&(?:#[0-9]{1,7}|#[xX][0-9a-fA-F]{1,6}|[a-zA-Z][a-zA-Z0-9]{1,31});"
_MAX_DIGITS = 7


class HtmlUnescaper(tf.Module):
    """Decodes `&amp;`, `&#128514;` and `&#x27;`. An unknown name stays as it is."""

    def __init__(self) -> None:
        super().__init__()
        entities = {f"&{name}": text for name, text in html5.items() if name.endswith(";")}
        # HTML reads these numbers as Windows-1252.
        entities |= {f"&#{code};": html.unescape(f"&#{code};") for code in range(128, 160)}
        self.known = string_table(entities)

    def __call__(self, texts: tf.Tensor) -> tf.Tensor:
        return drop_invisible(rewrite_matches(texts, _ENTITY, self._decode))

    def _decode(self, entities: tf.Tensor) -> tf.Tensor:
        known = self.known.lookup(entities)
        is_numeric = tf.strings.substr(entities, 1, 1) == "#"
        return tf.where(
            known != "", known, tf.where(is_numeric, _decode_numbers(entities), entities)
        )


def _decode_numbers(entities: tf.Tensor) -> tf.Tensor:
    entities = tf.strings.lower(entities)
    base = tf.where(tf.strings.substr(entities, 2, 1) == "x", 16, 10)
    digits = "0" * _MAX_DIGITS + tf.strings.regex_replace(entities, "[^0-9a-f]", "")
    digits = tf.strings.substr(digits, -_MAX_DIGITS, _MAX_DIGITS)
    codes = tf.cast(tf.reshape(tf.io.decode_raw(digits, tf.uint8), [-1, _MAX_DIGITS]), tf.int32)
    values = tf.where(codes >= ord("a"), codes - ord("a") + 10, codes - ord("0"))
    place_values = base[:, None] ** tf.range(_MAX_DIGITS - 1, -1, -1)
    return tf.strings.unicode_encode(
        tf.reduce_sum(values * place_values, axis=1, keepdims=True), "UTF-8", errors="replace"
    )
