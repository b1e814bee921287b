"""Makes any bytes safe for the other text ops."""

import tensorflow as tf

from hatekeras.limits import MAX_TEXT_BYTES


def is_too_long(texts: tf.Tensor) -> tf.Tensor:
    return tf.strings.length(texts) > MAX_TEXT_BYTES


def sanitise(texts: tf.Tensor) -> tf.Tensor:
    """Cuts texts to the size limit, and leaves valid UTF-8 with no control characters."""
    return drop_invisible(valid_utf8(texts))


def valid_utf8(texts: tf.Tensor) -> tf.Tensor:
    """Cuts texts to the size limit, and turns each invalid byte into a space."""
    texts = tf.strings.substr(texts, 0, MAX_TEXT_BYTES)
    return tf.strings.unicode_transcode(texts, "UTF-8", "UTF-8", replacement_char=ord(" "))


def drop_invisible(texts: tf.Tensor) -> tf.Tensor:
    """Deletes zero-width and private-use characters. Controls and separators become spaces."""
    texts = tf.strings.regex_replace(texts, r"[\p{Cf}\p{Co}]", "")
    # This includes NUL, after which several ops would drop the rest of the text.
    return tf.strings.regex_replace(texts, r"[\p{Cc}\p{Z}\x{FFFD}]+", " ")
