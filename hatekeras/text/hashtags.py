"""Splits hashtags into words: `#NotRacism` becomes `Not Racism`."""

import tensorflow as tf

from hatekeras.text.rewriting import rewrite_matches
from hatekeras.text.segmenting import Segmenter


class HashtagSplitter(tf.Module):
    """Splits at capitals, digits and underscores, then into the likeliest dictionary words."""

    def __init__(self, segment: Segmenter) -> None:
        super().__init__()
        self._segment = segment

    def __call__(self, texts: tf.Tensor) -> tf.Tensor:
        return rewrite_matches(texts, r"#[\pL\pM\pN_]+", self._split_tags)

    def _split_tags(self, tags: tf.Tensor) -> tf.Tensor:
        tags = tf.strings.regex_replace(tags, "[#_]", " ")
        for boundary in (
            r"(\p{Ll})(\p{Lu})",
            r"(\p{Lu})(\p{Lu}\p{Ll}{2})",
            r"(\pL)(\pN)",
            r"(\pN)(\pL)",
        ):
            tags = tf.strings.regex_replace(tags, boundary, r"\1 \2")
        return rewrite_matches(tags, r"[\pL\pM]{4,}", self._segment) + " "
