"""Extracts the word, skip and character n-grams of texts."""

from collections.abc import Sequence

import tensorflow as tf

from hatekeras.cleaning.steps import URL
from hatekeras.text.ops import id_table
from hatekeras.text.tokenizers import Tokenizer
from hatekeras.text.words import WordSplitter


class NgramSplitter(tf.Module):
    """Returns each text's n-grams as strings, prefixed with their kind: `w:`, `s:` or `c:`.

    Words are lower-cased, and any link is the word `<url>`. Characters stay as they are.

    Args:
        words: The lengths of word n-grams.
        characters: The lengths of character n-grams.
        skip: Also gives skip-bigrams, the pairs of words with 1 to `skip` words between them.
    """

    def __init__(self, words: Sequence[int], characters: Sequence[int] = (), skip: int = 0) -> None:
        super().__init__()
        self._words, self._characters, self._skip = list(words), list(characters), skip

    def __call__(self, texts: tf.Tensor) -> tf.RaggedTensor:
        words = WordSplitter()(tf.strings.lower(texts, "utf-8"))
        words = tf.strings.regex_replace(words, f"^{URL}$", "<url>")
        kinds = [_with_prefix("w:", tf.strings.ngrams(words, self._words))] if self._words else []
        for gap in range(2, self._skip + 2):
            later = words[:, gap:]
            kinds.append(later.with_values("s:" + words[:, :-gap].values + " " + later.values))
        if self._characters:
            letters = tf.strings.unicode_split(texts, "UTF-8")
            kinds.append(
                _with_prefix("c:", tf.strings.ngrams(letters, self._characters, separator=""))
            )
        return tf.concat(kinds, axis=1)


class NgramTokenizer(Tokenizer):
    """Returns the ids, counted from 1, of the distinct known n-grams in each text."""

    def __init__(self, known: Sequence[str], split: NgramSplitter) -> None:
        super().__init__()
        self.size, self._split, self._ids = len(known) + 1, split, id_table(known, 1, 0)

    def __call__(self, texts: tf.Tensor) -> tf.RaggedTensor:
        grams = self._split(texts)
        ids = tf.cast(self._ids.lookup(grams.values), tf.int64)
        found = tf.unique(tf.boolean_mask(grams.value_rowids() * self.size + ids, ids > 0)).y
        return tf.RaggedTensor.from_value_rowids(
            tf.cast(found % self.size, tf.int32), found // self.size, grams.nrows(), validate=False
        )


def _with_prefix(mark: str, grams: tf.RaggedTensor) -> tf.RaggedTensor:
    return grams.with_values(mark + grams.values)
