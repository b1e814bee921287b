"""Finds and counts words, also in the scripts that have no spaces between them."""

import math
import re
import unicodedata

# The next three constants are character ranges, for use inside `[...]` in a regular expression.
# Thai, Lao, Burmese, Khmer, Japanese and Chinese are written without spaces between words.
UNSPACED = (
    "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3005-\u3007\u3040-\u30ff\u3400-\u9fff"
    "\U00020000-\U0003ffff"
)
# Korean has spaces, but a grammatical particle is attached to the word before it.
HANGUL = "\uac00-\ud7a3"
# Python's `\w` does not match the combining vowel signs of Hebrew, Arabic, Hindi, Thai and the
# scripts between them in Unicode.
VOWEL_SIGNS = "".join(
    sign for sign in map(chr, range(0x591, 0x1800)) if unicodedata.category(sign)[0] == "M"
)

# This lookahead ends a link or an @mention where text in a script without spaces begins, which is
# taken to be at two such characters in a row.
NOT_AT_UNSPACED_WORD = f"(?![{UNSPACED}]{{2}})"
LINK = rf"https?://(?:{NOT_AT_UNSPACED_WORD}\S)+"

_UNSPACED = re.compile(f"[{UNSPACED}]")
_WORD = re.compile(rf"([{UNSPACED}]+)|[#@]?(?:[^\W{UNSPACED}]|[{VOWEL_SIGNS}])+")
# Most Chinese words have two characters.
_CHARACTERS_PER_WORD = 2


def count_words(text: str) -> int:
    """Counts the words between spaces. In a script without spaces, two characters are one word."""
    if not _UNSPACED.search(text):
        return len(text.split())
    sizes = (len(_UNSPACED.findall(part)) for part in text.split())
    return sum(max(math.ceil(size / _CHARACTERS_PER_WORD), 1) for size in sizes)


def find_words(text: str) -> list[str]:
    """Lists words, hashtags and mentions in order.

    Segmenting a script without spaces would need a dictionary. Character bigrams stand in for its
    words, as they do in search engines.
    """
    words = []
    for match in _WORD.finditer(text):
        if run := match[1]:
            starts = range(max(len(run) - _CHARACTERS_PER_WORD, 0) + 1)
            words += [run[start : start + _CHARACTERS_PER_WORD] for start in starts]
        else:
            words.append(match[0])
    return words
