"""Deletes the combining marks of struck-through, underlined and "zalgo" (stacked accents) text."""

from hatekeras.cleaning.strings import Strings, Texts

_LINES = r"[\x{305}\x{332}-\x{338}\x{33F}\x{35E}\x{35F}]|&#(?:81[89]|82[0-4]|[xX]0*33[2-8]);"
# These combining marks are not tied to any script. U+20E3 is left out, as keycap emoji need it.
MARKS = (
    r"\x{300}-\x{36F}\x{488}\x{489}\x{1AB0}-\x{1AFF}\x{1DC0}-\x{1DFF}\x{20D0}-\x{20E2}"
    r"\x{20E4}-\x{20FF}\x{FE20}-\x{FE2F}"
)
# Languages that are written in Latin letters use these marks as real accents.
_ACCENTS = r"\x{300}-\x{304}\x{306}-\x{30C}\x{31B}\x{323}-\x{328}\x{32D}\x{331}"
# A text is zalgo if it has what no language does: any other mark on a Latin letter, three marks on
# one letter, or five marked letters in a row.
_IS_ZALGO = (
    rf"(?s).*(?:\p{{Latin}}[{_ACCENTS}]*[^\PM{_ACCENTS}\x{{FE0E}}\x{{FE0F}}]"
    rf"|\pL[{MARKS}]{{3}}|(?:\p{{Latin}}\pM+){{5}}).*"
)
_MARKED_WORD = r"\p{Latin}+\pM[\p{Latin}\pM]*"


def drop_decoration(strings: Strings, texts: Texts) -> Texts:
    """Deletes decorative marks, but not real accents or Arabic, Hebrew and Indic vowel signs."""
    texts = strings.replace(texts, _LINES, "")
    is_zalgo = strings.is_match(texts, _IS_ZALGO)
    # Unicode normalisation (NFC) on a site merges a letter with its first mark, so words are
    # decomposed again before their marks are deleted.
    undecorate = strings.rewriter(
        _MARKED_WORD, lambda words: strings.replace(strings.decompose(words), r"\pM", "")
    )
    plain = strings.replace(undecorate(strings.where(is_zalgo, texts, "")), f"[{MARKS}]", "")
    return strings.where(is_zalgo, plain, texts)
