"""Finds known substrings of user names in a text's @-mentions."""

from collections.abc import Sequence

import tensorflow as tf

from hatekeras.text.ops import id_table
from hatekeras.text.tokenizers import Tokenizer
from hatekeras.text.words import WordSplitter

SHORTEST_PIECE = 3
# Twitter names have at most 15 characters. These limits bound the work on other kinds of text.
_LONGEST_NAME, _MOST_MENTIONS = 20, 16
_SPANS = [
    (start, length)
    for start in range(_LONGEST_NAME)
    for length in range(SHORTEST_PIECE, _LONGEST_NAME - start + 1)
]


class NamePieces(Tokenizer):
    """Returns an id for each substring of an @-mention that is in `pieces`. Ids start at 1."""

    def __init__(self, pieces: Sequence[str]) -> None:
        super().__init__()
        self.size, self._ids = len(pieces) + 1, id_table(pieces, 1, 0)

    def __call__(self, texts: tf.Tensor) -> tf.RaggedTensor:
        # An @ inside a word, as in an email address, does not start a mention.
        words = WordSplitter()(tf.strings.regex_replace(texts, r"\b@", " "))
        is_mention = tf.strings.regex_full_match(words, "@.+")
        mentions = tf.ragged.boolean_mask(words, is_mention)[:, :_MOST_MENTIONS]
        # Every name is padded with spaces, so that all the substrings in `_SPANS` exist. One that
        # runs past the name's end contains a space, and so is never in the vocabulary.
        names = tf.strings.lower(mentions.values, "utf-8") + " " * _LONGEST_NAME
        names = tf.tile(names[:, None], [1, len(_SPANS)])
        starts, lengths = (
            tf.broadcast_to(values, tf.shape(names)) for values in zip(*_SPANS, strict=True)
        )
        ids = self._ids.lookup(tf.strings.substr(names, starts + 1, lengths, "UTF8_CHAR"))
        by_text = tf.RaggedTensor.from_row_splits(
            tf.reshape(ids, [-1]), mentions.row_splits * len(_SPANS), validate=False
        )
        return tf.ragged.boolean_mask(by_text, by_text.with_values(by_text.values > 0))
