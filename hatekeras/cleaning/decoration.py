"""Deletes the combining marks of struck-through, underlined and "zalgo" text."""

from hatekeras.cleaning.strings import Strings, Texts

_LINES = r"[\x{305}\x{332}-\x{338}\x{33F}\x{35E}\x{35F}]|&#(?:81[89]|82[0-4]|[xX]0*33[2-8]);"
# The marks that belong to no one script. U+20E3 is left out, since it makes a keycap emoji.
MARKS = (
    r"\x{300}-\x{36F}\x{488}\x{489}\x{1AB0}-\x{1AFF}\x{1DC0}-\x{1DFF}\x{20D0}-\x{20E2}"
    r"\x{20E4}-\x{20FF}\x{FE20}-\x{FE2F}"
)
# The accents of languages that are written in Latin letters.
_ACCENTS = r"\x{300}-\x{304}\x{306}-\x{30C}\x{31B}\x{323}-\x{328}\x{32D}\x{331}"
# No language has other marks on a Latin letter, three on one letter, or five such letters in a row.
_IS_ZALGO = (
    rf"(?s).*(?:\p{{Latin}}[{_ACCENTS}]*[^\PM{_ACCENTS}\x{{FE0E}}\x{{FE0F}}]"
    rf"|\pL[{MARKS}]{{3}}|(?:\p{{Latin}}\pM+){{5}}).*"
)
_MARKED_WORD = r"\p{Latin}+\pM[\p{Latin}\pM]*"


def drop_decoration(strings: Strings, texts: Texts) -> Texts:
    """Real accents stay, and so do the vowel signs of Arabic, Hebrew and Indian scripts."""
    texts = strings.replace(texts, _LINES, "")
    is_zalgo = strings.is_match(texts, _IS_ZALGO)
    # A site that normalises its texts has merged the first mark of a stack into its letter.
    undecorate = strings.rewriter(
        _MARKED_WORD, lambda words: strings.replace(strings.decompose(words), r"\pM", "")
    )
    plain = strings.replace(undecorate(strings.where(is_zalgo, texts, "")), f"[{MARKS}]", "")
    return strings.where(is_zalgo, plain, texts)
