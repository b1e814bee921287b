"""Bounds the work that a text can cause through characters that are read as many tokens.

An emoji becomes its name, and Unicode normalisation makes 18 characters of U+FDFA. Cutting the
expanded text would let padding hide its end, so the padding itself is left out.
"""

from typing import Any

from hatekeras.cleaning.mojibake import CONTINUATION
from hatekeras.cleaning.strings import Strings, Texts
from hatekeras.limits import MAX_EXPANDING_CHARACTERS

# The ligatures, fractions and squared words that normalisation more than doubles.
_LIGATURES = (
    r"\x{BC}-\x{BE}\x{385}\x{F77}\x{F79}\x{2034}\x{2037}\x{2057}\x{3200}-\x{33FF}\x{FDF0}-\x{FDFD}"
    r"\x{1D160}-\x{1D1C0}"
)
_EMOJI = (
    r"\x{203C}\x{2049}\x{2139}\x{2190}-\x{23FF}\x{24C2}\x{25A0}-\x{27BF}\x{2900}-\x{2BFF}\x{3030}"
    r"\x{303D}\x{1F004}\x{1F0CF}\x{1F170}-\x{1FAFF}"
)
# An HTML entity, a link's escapes or mis-decoded UTF-8 can stand for any of them.
_EXPANDING = (
    rf"[{_LIGATURES}{_EMOJI}]|&#(?:[0-9]{{4,7}}|[xX][[:xdigit:]]{{4,6}});"
    rf"|(?i:%(?:e[23f]|f0%9.)%[89ab].%[89ab].)|[âãïð]{CONTINUATION}{{2,3}}"
)


def is_padded(strings: Strings, texts: Texts) -> Any:
    """Whether a decoded text has too many such characters to read them. It is then `truncated`."""
    texts = strings.where(strings.length(texts) > MAX_EXPANDING_CHARACTERS, texts, "")
    added = strings.length(strings.replace(texts, _EXPANDING, r"\0.")) - strings.length(texts)
    return added > MAX_EXPANDING_CHARACTERS


def without_padding(strings: Strings, texts: Texts) -> Texts:
    padded = is_padded(strings, texts)
    left = strings.replace(strings.where(padded, texts, ""), f"(?:{_EXPANDING})+", " ")
    return strings.where(padded, left, texts)
