"""Restores obfuscated words, checking a dictionary so that `A320` and `4th` stay unchanged."""

from collections.abc import Sequence

import tensorflow as tf
import tensorflow_text

from hatekeras.data.obfuscation import LETTERS, SIGNS
from hatekeras.text.ops import rewrite_matches, string_table, translate
from hatekeras.text.segmenting import MAX_LETTERS, Segmenter

_FOREIGN = "".join(LETTERS.values())
_IN_WORD = r"[\pL\pM0-9@$€]"
# "!" and "|" stand for letters only inside a word.
_ODD_WORD = rf"{_IN_WORD}*(?:[0-9@$€{_FOREIGN}]|{_IN_WORD}[!|]{_IN_WORD})(?:[!|]?{_IN_WORD})*"
_GAP = r"[ ._*/-]"
# The first alternative consumes the "s" of "it's", so that it cannot start a spaced-out word.
_SPACED = rf"['’]\pL|\b(?:[a-zA-Z0-9@$]{_GAP}){{2,{MAX_LETTERS - 1}}}[a-zA-Z0-9]\b"
_NUMBER_OR_CODE = r"\PL*|[A-Z]{1,2}\d+|[$€]?\d+(?i:st|nd|rd|th|s|[ap]m|[kmgt]b?|bn|l|in|ft)"
# Invisible letters, and the blank Braille cell.
_FILLERS = r"[\x{115F}\x{1160}\x{34F}\x{2800}]"
# Three characters often match a rare word by chance, so three-letter words must be common.
_LEAST_LETTERS, _RANKS_OF_SHORTEST = 3, 3000
_LEAST_TO_SEGMENT = 5
# Longer than nearly any English word. A still longer run is matched a piece at a time.
_RUN_TOGETHER = f"[a-zA-Z]{{24,{MAX_LETTERS}}}"


class Deobfuscator(tf.Module):
    """Normalises styled fonts, look-alike letters, digits as letters, and spaced or joined words.

    Args:
        ranked_words: Lower-case words, commonest first.
        segment: Splits a run of spaced-out letters into words.
    """

    def __init__(self, ranked_words: Sequence[str], segment: Segmenter) -> None:
        super().__init__()
        latin = {other: letter for letter, others in LETTERS.items() for other in others}
        signs = {sign: letter for letter, others in SIGNS.items() for sign in others}
        # "1" may stand for "i" or "l", so the lookup treats those two letters as one.
        shapes = {key: letter.replace("l", "i") for key, letter in (latin | signs).items()}
        words: dict[str, str] = {}
        for rank, word in enumerate(ranked_words):
            if len(word) >= _LEAST_LETTERS + (rank >= _RANKS_OF_SHORTEST) and word.isascii():
                words.setdefault(word.replace("l", "i"), word)
        self.latin, self.words = string_table(latin), string_table(words)
        self.shapes = string_table(shapes | {"l": "i", "L": "i"})
        self._segment = segment

    def __call__(self, texts: tf.Tensor) -> tf.Tensor:
        texts = tensorflow_text.normalize_utf8(texts, "NFKC")
        texts = tf.strings.regex_replace(texts, _FILLERS, "")
        texts = rewrite_matches(rewrite_matches(texts, _ODD_WORD, self._spell), _SPACED, self._join)
        return rewrite_matches(texts, _RUN_TOGETHER, lambda runs: self._segment(runs) + " ")

    def _known(self, words: tf.Tensor) -> tf.Tensor:
        """Returns the dictionary word that each of `words` looks like, or an empty string."""
        found = self.words.lookup(tf.strings.lower(translate(words, self.shapes)))
        return tf.where(tf.strings.regex_full_match(words, _NUMBER_OR_CODE), "", found)

    def _spell(self, words: tf.Tensor) -> tf.Tensor:
        known, latin = self._known(words), translate(words, self.latin)
        # No language mixes alphabets within a word, so a mixed word is converted to Latin.
        is_mixed = tf.strings.regex_full_match(words, ".*[a-zA-Z].*")
        return tf.where(known != "", known, tf.where(is_mixed, latin, words))

    def _join(self, runs: tf.Tensor) -> tf.Tensor:
        joined = tf.strings.regex_replace(runs, _GAP, "")
        known = self._known(joined)
        is_words = tf.strings.regex_full_match(joined, rf"\pL{{{_LEAST_TO_SEGMENT},}}")
        # Keep a spelling that is already a word: merging "i" and "l" could turn "lie" into "ile".
        is_plain = tf.math.is_finite(self._segment.costs.lookup(tf.strings.lower(joined)))
        known = tf.where(is_plain & (known != ""), joined, known)
        words = tf.strings.strip(self._segment(tf.where(is_words & (known == ""), joined, "")))
        return tf.where(known != "", known, tf.where(is_words, words, runs))
