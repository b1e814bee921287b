"""Limits the work caused by characters that expand into many tokens.

An emoji becomes its name, and Unicode normalisation turns U+FDFA into 18 characters. Truncating the
expanded text would let a writer hide a message behind such padding. So a text that has too many of
these characters loses them, and keeps its words.
"""

from typing import Any

from hatekeras.cleaning.mojibake import CONTINUATION
from hatekeras.cleaning.strings import Strings, Texts
from hatekeras.limits import MAX_EXPANDING_CHARACTERS

# Normalisation (NFKC) more than doubles the length of these ligatures, fractions and symbols.
_LIGATURES = (
    r"\x{BC}-\x{BE}\x{385}\x{F77}\x{F79}\x{2034}\x{2037}\x{2057}\x{3200}-\x{33FF}\x{FDF0}-\x{FDFD}"
    r"\x{1D160}-\x{1D1C0}"
)
_EMOJI = (
    r"\x{203C}\x{2049}\x{2139}\x{2190}-\x{23FF}\x{24C2}\x{25A0}-\x{27BF}\x{2900}-\x{2BFF}\x{3030}"
    r"\x{303D}\x{1F004}\x{1F0CF}\x{1F170}-\x{1FAFF}"
)
# An expanding character may also be written as an HTML entity, percent escapes or mojibake.
_EXPANDING = (
    rf"[{_LIGATURES}{_EMOJI}]|&#(?:[0-9]{{4,7}}|[xX][[:xdigit:]]{{4,6}});"
    rf"|(?i:%(?:e[23f]|f0%9.)%[89ab].%[89ab].)|[âãïð]{CONTINUATION}{{2,3}}"
)


def is_padded(strings: Strings, texts: Texts) -> Any:
    """Whether a text has too many expanding characters. Its result is then marked `truncated`."""
    texts = strings.where(strings.length(texts) > MAX_EXPANDING_CHARACTERS, texts, "")
    # Appending a dot to each match makes the text longer by the number of matches.
    added = strings.length(strings.replace(texts, _EXPANDING, r"\0.")) - strings.length(texts)
    return added > MAX_EXPANDING_CHARACTERS


def without_padding(strings: Strings, texts: Texts) -> Texts:
    padded = is_padded(strings, texts)
    left = strings.replace(strings.where(padded, texts, ""), f"(?:{_EXPANDING})+", " ")
    return strings.where(padded, left, texts)
