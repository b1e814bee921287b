"""Shortens runs of one character."""

import tensorflow as tf

_STRETCH = 3


def shorten_runs(texts: tf.Tensor, kind: str) -> tf.Tensor:
    """Shortens each run of three or more of one character that fits `kind` to a single one."""
    # Patterns have no back-references, so runs are found among the code points.
    # The leading space keeps a run from reaching into the next text.
    characters = tf.strings.unicode_decode(" " + texts, "UTF-8")
    codes = characters.values
    starts_run = codes != tf.concat([[-1], codes], axis=0)[:-1]
    run = tf.cumsum(tf.cast(starts_run, tf.int32)) - 1
    run_length = tf.gather(tf.math.segment_sum(tf.ones_like(run), run), run)
    repeats = tf.where((run_length >= _STRETCH) & ~starts_run)
    repeated = tf.strings.unicode_encode(tf.gather(codes, repeats), "UTF-8")
    keep = tf.tensor_scatter_nd_update(
        tf.ones_like(starts_run), repeats, ~tf.strings.regex_full_match(repeated, kind)
    )
    kept = tf.ragged.boolean_mask(characters, characters.with_values(keep))
    return tf.strings.unicode_encode(kept, "UTF-8")
