"""Finds the writing systems of the training data, and flags texts written in other ones."""

from collections.abc import Sequence

import tensorflow as tf

from hatekeras.cleaning.scripts import count_without, in_other_script
from hatekeras.text.cleaning import sanitise
from hatekeras.text.strings import TensorStrings

_SCRIPTS = (
    "Latin",
    "Cyrillic",
    "Greek",
    "Armenian",
    "Georgian",
    "Hebrew",
    "Arabic",
    "Ethiopic",
    "Devanagari",
    "Bengali",
    "Gurmukhi",
    "Gujarati",
    "Oriya",
    "Tamil",
    "Telugu",
    "Kannada",
    "Malayalam",
    "Sinhala",
    "Thai",
    "Lao",
    "Tibetan",
    "Myanmar",
    "Khmer",
    "Han",
    "Hiragana",
    "Katakana",
    "Hangul",
)
_MIN_SHARE_OF_LETTERS = 0.02


def learnt_scripts(texts: Sequence[bytes]) -> tuple[str, ...]:
    """Names the writing systems, such as Latin, that make up 2% or more of the texts' letters.

    If half of the letters are in scripts that are not listed here, the result is empty, and
    `is_unreadable` then flags nothing.
    """
    sample = sanitise(tf.constant(texts, tf.string))

    def count(kind: str) -> int:
        return int(tf.reduce_sum(count_without(TensorStrings(), sample, rf"\P{{{kind}}}")))

    counts, letters = {name: count(name) for name in _SCRIPTS}, count("L")
    if 2 * sum(counts.values()) <= letters:
        return ()
    return tuple(name for name, n in counts.items() if n >= _MIN_SHARE_OF_LETTERS * letters)


def is_unreadable(texts: tf.Tensor, scripts: Sequence[str]) -> tf.Tensor:
    if not scripts:
        return tf.zeros_like(texts, tf.bool)
    return in_other_script(TensorStrings(), sanitise(texts), scripts)
