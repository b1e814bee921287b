"""Tells languages apart, by naive Bayes over the n-grams of each distinct word.

At each letter of a word, the longest known n-gram that ends there counts. Costs are in nats.
"""

import math
from collections.abc import Sequence

from hatekeras.cleaning.strings import Strings, Texts

# ISO 639's code for a language that could not be determined.
UNDETERMINED = "und"
# Addresses, names of accounts, entities, tags, and words that hold digits.
_NOT_PROSE = r"(?:https?://|www\.)\S*|[@#&]\w+|</?\w[^<>]{0,200}>|\[/?\w+\]|\w*[\d_]\w*"
_CODE = r"`[^`]*`|\w+(?:[./]\w+)+|\b[a-z]+[A-Z]\w*"
# Only Latin letters are looked at, which keeps the pattern small. Other scripts are never names.
_UPPER, _LOWER = (
    "[A-ZÀ-ÞĀĂĄĆČĎĐĒĘĚĞĪİĶĽŁŃŇŌŐŘŚŞŠŢŤŪŰŹŻŽȘȚ]",
    r"[a-z\x{DF}-\x{24F}\x{1E00}-\x{1EFF}]",
)
_REST_OF_WORD = r"[a-zA-Z\x{C0}-\x{24F}\x{1E00}-\x{1EFF}'’]*"
_CAPITALISED = f"{_UPPER}['’]?{_LOWER}{_REST_OF_WORD}"
_PARTICLE = "(?:van|von|de[lrn]?|d[aio]s?|du|la|le|[ae]l|bin|ibn|te[rn]|y)"
_LONG_WORD = f"{_LOWER}{{5,}}"
# The groups hold the words that stay. The earliest alternative that matches wins.
_NAMES = "|".join(
    (
        # Five capitalised words in a row are a sentence in title case.
        rf"((?:(?:{_CAPITALISED}|{_UPPER}) +){{5,}})",
        rf"{_CAPITALISED}(?:(?: {_PARTICLE}){{1,2}} {_CAPITALISED}| {_CAPITALISED})+",
        rf"{_CAPITALISED}(?:-{_LOWER}+)+-{_CAPITALISED}",
        # The items of a list name things, such as dishes or plants.
        rf"{_LONG_WORD}(?:, {_LONG_WORD}){{2,}}",
        # A sentence's first word has a capital whether or not it is a name.
        rf"((?:^|[.!?] )[ ¿¡]*{_CAPITALISED},? {_LOWER}{_REST_OF_WORD})",
        _CAPITALISED,
        f"((?:{_UPPER}|{_LOWER}){_REST_OF_WORD})",
    )
)
# Short words are mostly those of grammar, which a text does not borrow from another language.
SHORT_WORD, SHORT_WORD_WEIGHT = 4, 3
LONGEST_WORD = 24
# A longer text is judged in parts, or English padding would hide a foreign paragraph.
PASSAGE_WORDS = 30
# No single word, which may be a name or a loan, counts for more than the margin.
MOST_PER_WORD = _MARGIN = 10.0
# With many rarer languages to choose from, one often fits a few odd words by chance.
_COMMON, _RARER_MARGIN = ("en", "es", "pt", "de", "fr", "it"), 18.0
# A word or two that fit many languages are taken for the model's commonest.
_NOT_THE_COMMONEST = 2.0


def prose(strings: Strings, texts: Texts) -> Texts:
    """Leaves the lower-case words of sanitised texts, with spaces between them."""
    texts = strings.normalise(texts, fold_case=True)
    for pattern, replacement in (("’", "'"), (_NOT_PROSE, " "), (r"[^\pL\pM' ]+", " ")):
        texts = strings.replace(texts, pattern, replacement)
    return texts


def without_names(strings: Strings, texts: Texts) -> Texts:
    """Leaves the ordinary words of sanitised texts. They too must be foreign for a text to be."""
    texts = strings.replace(strings.normalise(texts), f"{_NOT_PROSE}|{_CODE}", " ")
    texts = strings.replace(texts + " ", _NAMES, r"\1\2\3 ")
    # A lone word between names, such as "met", may belong to several languages.
    return strings.replace(texts, r"^[ -@]*[a-z]{1,4}[ -@]*$", " ")


def can_tell(languages: Sequence[str], codes: Sequence[str]) -> bool:
    """A language with no profile would be taken for one of the others."""
    return bool(languages) and set(languages) <= set(codes)


def margins(codes: Sequence[str]) -> list[float]:
    """By how much each language must beat a model's own for a passage to be foreign."""
    return [_MARGIN if code in _COMMON else _RARER_MARGIN for code in codes]


def priors(codes: Sequence[str], languages: Sequence[str], *, readable: bool) -> list[float]:
    """What is added to each language's cost to name a text's. A readable text is in `languages`."""
    own = dict.fromkeys(languages, _NOT_THE_COMMONEST) | {languages[0]: 0.0}
    others = [math.inf if readable else margin / 4 for margin in margins(codes)]
    return [own.get(code, other) for code, other in zip(codes, others, strict=True)]
