"""Finds the writing systems of the training data, and flags texts written in other ones."""

from collections.abc import Sequence

import tensorflow as tf

from hatekeras.text.sanitising import sanitise

_SCRIPTS = (
    *("Latin", "Cyrillic", "Greek", "Armenian", "Georgian", "Hebrew", "Arabic", "Ethiopic"),
    *("Devanagari", "Bengali", "Gurmukhi", "Gujarati", "Oriya", "Tamil", "Telugu", "Kannada"),
    *("Malayalam", "Sinhala", "Thai", "Lao", "Tibetan", "Myanmar", "Khmer"),
    *("Han", "Hiragana", "Katakana", "Hangul"),
)
_LEAST_SHARE_LEARNT = 0.02
# A text is unreadable once this share or this number of its letters are in other scripts.
_FOREIGN_SHARE, _FOREIGN_LETTERS = 0.25, 20
# Up to this many lone letters are signs, as in a shrug or a formula. More may spell a word.
_MOST_SIGNS = 4
# Small capitals and upside-down letters, which count as Latin but are in no vocabulary.
_FANCY = r"\x{1D00}-\x{1D2B}ꜰꜱɪʀɴɢʜʟʏʙɐɔǝɟƃɥɾʞɯɹʇʌʍʎ"
_FANCY_SHARE = 0.4


def learnt_scripts(texts: Sequence[bytes]) -> tuple[str, ...]:
    """Names the scripts common in `texts`. An empty result turns off `is_unreadable`."""
    sample = sanitise(tf.constant(texts, tf.string))
    counts = {name: int(tf.reduce_sum(_count(sample, rf"\P{{{name}}}"))) for name in _SCRIPTS}
    letters = int(tf.reduce_sum(_count(sample, r"\PL")))
    if 2 * sum(counts.values()) <= letters:
        return ()
    return tuple(name for name, count in counts.items() if count >= _LEAST_SHARE_LEARNT * letters)


def is_unreadable(texts: tf.Tensor, scripts: Sequence[str]) -> tf.Tensor:
    if not scripts:
        return tf.zeros_like(texts, tf.bool)
    texts, own = sanitise(texts), "".join(rf"\p{{{name}}}" for name in scripts)
    # Look-alike letters inside a word of a known script are obfuscation, not another language.
    alike = rf"[{own}\p{{Cyrillic}}\p{{Greek}}\p{{Armenian}}]*"
    texts = tf.strings.regex_replace(texts, r"\pM", "")
    foreign = tf.strings.regex_replace(texts, rf"{alike}[{own}]{alike}|[\PL\p{{Common}}]", " ")
    # In Chinese and Korean, one letter can be a word.
    signs = _count(foreign, r"\pL{2,}|[ \p{Han}\p{Hangul}]")
    count = _count(foreign, " ") - tf.where(signs <= _MOST_SIGNS, signs, 0)
    letters = tf.cast(_count(texts, r"\PL+"), tf.float32)
    most = tf.clip_by_value(_FOREIGN_SHARE * letters, 1, _FOREIGN_LETTERS)
    fancy = tf.cast(_count(texts, f"[^{_FANCY}]+"), tf.float32)
    return (tf.cast(count, tf.float32) >= most) | (fancy > tf.maximum(_FANCY_SHARE * letters, 2))


def _count(texts: tf.Tensor, others: str) -> tf.Tensor:
    return tf.strings.length(tf.strings.regex_replace(texts, others, ""), "UTF8_CHAR")
