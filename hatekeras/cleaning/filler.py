"""Removes filler: emoji and signs that are put between words, as in `go👏back👏home`.

Filler keeps a model from recognising the sentence, so `readings.py` also scores the text without
it.
"""

from hatekeras.cleaning.segmenting import split_at_capitals
from hatekeras.cleaning.strings import Strings, Texts

# Code point ranges replace Unicode categories such as `\pL` here. With those, the patterns would
# outgrow the memory of RE2's fast matcher (its DFA).
_LETTER = r"[a-zA-Z\x{C0}-\x{1FFF}]"
_WORD = rf"{_LETTER}+(?:['’]{_LETTER}+)?"
_EMOJI = r"\x{2190}-\x{2BFF}\x{3000}-\x{303F}\x{30FB}\x{FE0F}\x{1F000}-\x{1FAFF}"
_SIGNS = rf"!#-&*+\-./:-@\\^_`|~\x{{A1}}-\x{{BF}}\x{{2010}}-\x{{2017}}\x{{2020}}-\x{{205E}}{_EMOJI}"
_SIGN = f"[{_SIGNS}]"
# A wide gap between two words has an emoji or a run of signs, and a narrow one has any sign.
_WIDE_GAP = f" ?(?:(?:[{_EMOJI}…]|[:;]-?[()]|,,,+) ?|(?:{_SIGN} ?){{3}})(?:{_SIGN} ?)*"
# Ellipses around a phrase are ordinary writing, so a gap beside a phrase needs six signs.
_WIDER_GAP = f" ?(?:[{_EMOJI}] ?|(?:{_SIGN} ?){{6}})(?:{_SIGN} ?)*"
_NARROW_GAP = f"(?:{_SIGN}+| (?:{_SIGN}+ )+)"
_ANY_SIGN = rf"""[{_SIGNS},'"()\[\]{{}}]"""
# A text has filler if its gaps are closer together or longer than in ordinary writing.
FILLED = "|".join(
    (
        f"{_LETTER}{_WIDE_GAP}{_WORD}{_WIDE_GAP}{_LETTER}",
        f"{_LETTER}{_WIDER_GAP}{_WORD}(?: {_WORD}){{1,2}}{_WIDER_GAP}{_LETTER}",
        f"{_LETTER}(?:{_NARROW_GAP}{_WORD}){{3}}",
        f"^ ?{_WORD}(?:{_WIDE_GAP}{_WORD}|(?:{_NARROW_GAP}{_WORD}){{2}})[ {_SIGNS}]*$",
        f"{_LETTER} ?(?:[{_EMOJI}] ?){{6,}}{_LETTER}",
        f"{_LETTER} ?(?:{_ANY_SIGN} ?){{10,}}{_LETTER}",
    )
)
# This matches a hashtag of three or more words.
LONG_HASHTAG = r"#[a-zA-Z][a-z]*(?:(?:[A-Z]|_[a-zA-Z])[a-z]*){2,}[a-z]"
# Ordinary punctuation is a single sign before a space, perhaps with a quote or a bracket.
_PUNCTUATION = rf"""["')]?[.?!;:,]["')]? ["'(]?{_LETTER}"""
_FILLER = f"(?:{_SIGN}|{_ANY_SIGN}{{2}})(?:{_ANY_SIGN}| )*| {_SIGN}(?:{_ANY_SIGN}| )*"


def without_filler(strings: Strings, texts: Texts) -> Texts:
    """Replaces filler with spaces and splits hashtags. Ordinary punctuation is kept."""
    split_tags = strings.rewriter(r"#\pL+", lambda tags: split_at_capitals(strings, tags))
    keep_punctuation = strings.rewriter(
        f"{_PUNCTUATION}|{_FILLER}",
        lambda signs: strings.where(strings.is_match(signs, _PUNCTUATION), signs, " "),
    )
    return keep_punctuation(split_tags(texts))
