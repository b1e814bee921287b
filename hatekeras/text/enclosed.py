"""Reads circled, squared and flag letters, which Unicode files as symbols, as plain letters."""

import string

import emoji
import tensorflow as tf

from hatekeras.text.ops import rewrite_matches, string_table, translate

# Where each alphabet starts. The last is that of the regional indicators, whose pairs are flags.
_ALPHABETS = (0x249C, 0x24B6, 0x24D0, 0x1F110, 0x1F130, 0x1F150, 0x1F170, 0x1F1E6)
_LETTERS = {
    chr(start + index): letter
    for start in _ALPHABETS
    for index, letter in enumerate(string.ascii_lowercase)
}
_ANY = "".join(f"{chr(start)}-{chr(start + 25)}" for start in _ALPHABETS)
_FLAGS = "|".join(sorted(name for name in emoji.EMOJI_DATA if "🇦" <= name[0] <= "🇿"))


class EnclosedLetters(tf.Module):
    """Rewrites each run of such letters, unless all of it is real flags."""

    def __init__(self) -> None:
        super().__init__()
        self.letters = string_table(_LETTERS)

    def __call__(self, texts: tf.Tensor) -> tf.Tensor:
        return rewrite_matches(texts, rf"(?:[{_ANY}]\x{{FE0F}}?)+", self._spell)

    def _spell(self, runs: tf.Tensor) -> tf.Tensor:
        plain = translate(tf.strings.regex_replace(runs, r"\x{FE0F}", ""), self.letters)
        return tf.where(tf.strings.regex_full_match(runs, f"(?:{_FLAGS})+"), runs, plain)
