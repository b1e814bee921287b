"""The rules of language detection, which is naive Bayes over character n-grams.

A text's cost in a language is its negative log probability in nats, summed over its distinct words.
At each letter of a word, only the longest known n-gram that ends there counts. A text is foreign if
some other language costs less than all of the model's, by a margin. Each engine has its own
detector, in `text/languages.py` and `scoring/onnx/languages.py`.
"""

import math
from collections.abc import Sequence

from hatekeras.cleaning.strings import Strings, Texts

# ISO 639 has this code for a language that could not be determined.
UNDETERMINED = "und"
# Links, mentions, hashtags, HTML entities, tags and words with digits do not show the language.
_NOT_PROSE = r"(?:https?://|www\.)\S*|[@#&]\w+|</?\w[^<>]{0,200}>|\[/?\w+\]|\w*[\d_]\w*"
_CODE = r"`[^`]*`|\w+(?:[./]\w+)+|\b[a-z]+[A-Z]\w*"
# Names are looked for only in Latin letters, which keeps the pattern small.
_UPPER, _LOWER = (
    "[A-ZÀ-ÞĀĂĄĆČĎĐĒĘĚĞĪİĶĽŁŃŇŌŐŘŚŞŠŢŤŪŰŹŻŽȘȚ]",
    r"[a-z\x{DF}-\x{24F}\x{1E00}-\x{1EFF}]",
)
_REST_OF_WORD = r"[a-zA-Z\x{C0}-\x{24F}\x{1E00}-\x{1EFF}'’]*"
_CAPITALISED = f"{_UPPER}['’]?{_LOWER}{_REST_OF_WORD}"
_PARTICLE = "(?:van|von|de[lrn]?|d[aio]s?|du|la|le|[ae]l|bin|ibn|te[rn]|y)"
_LONG_WORD = f"{_LOWER}{{5,}}"
# This pattern deletes proper names. What its capture groups match is not a name, and is kept. The
# first alternative that matches wins.
_NAMES = "|".join(
    (
        # Five capitalised words in a row are a sentence in title case.
        rf"((?:(?:{_CAPITALISED}|{_UPPER}) +){{5,}})",
        rf"{_CAPITALISED}(?:(?: {_PARTICLE}){{1,2}} {_CAPITALISED}| {_CAPITALISED})+",
        rf"{_CAPITALISED}(?:-{_LOWER}+)+-{_CAPITALISED}",
        # A list of long words often names things, such as dishes or plants, in any language.
        rf"{_LONG_WORD}(?:, {_LONG_WORD}){{2,}}",
        # A sentence's first word has a capital whether or not it is a name.
        rf"((?:^|[.!?] )[ ¿¡]*{_CAPITALISED},? {_LOWER}{_REST_OF_WORD})",
        _CAPITALISED,
        f"((?:{_UPPER}|{_LOWER}){_REST_OF_WORD})",
    )
)
# Short words weigh more, because they are mostly function words, which are seldom borrowed.
SHORT_WORD, SHORT_WORD_WEIGHT = 4, 3
LONGEST_WORD = 24
# A long text is judged in passages of about this many words. Otherwise a lot of English could hide
# one foreign paragraph.
PASSAGE_WORDS = 30
# One word's cost is capped at the margin, so that a single name or loanword cannot make a text
# foreign.
MOST_PER_WORD = _MARGIN = 10.0
# Rarer languages need a wider margin. There are so many that one often fits a few words by chance.
_COMMON, _RARER_MARGIN = ("en", "es", "pt", "de", "fr", "it"), 18.0
# The model's other languages get this extra cost, so that a short, ambiguous text is assigned to
# the commonest language of its training data.
_NOT_THE_COMMONEST = 2.0


def prose(strings: Strings, texts: Texts) -> Texts:
    """Reduces sanitised texts to their lower-case words, separated by spaces."""
    texts = strings.normalise(texts, fold_case=True)
    for pattern, replacement in (("’", "'"), (_NOT_PROSE, " "), (r"[^\pL\pM' ]+", " ")):
        texts = strings.replace(texts, pattern, replacement)
    return texts


def without_names(strings: Strings, texts: Texts) -> Texts:
    """Deletes names and code from sanitised texts, since those alone do not make a text foreign."""
    texts = strings.replace(strings.normalise(texts), f"{_NOT_PROSE}|{_CODE}", " ")
    texts = strings.replace(texts + " ", _NAMES, r"\1\2\3 ")
    # A lone word between names, such as "met", may belong to several languages.
    return strings.replace(texts, r"^[ -@]*[a-z]{1,4}[ -@]*$", " ")


def can_tell(languages: Sequence[str], codes: Sequence[str]) -> bool:
    """Whether all of the model's `languages` are among the `codes` that have n-gram profiles.

    A language with no profile would be mistaken for another.
    """
    return bool(languages) and set(languages) <= set(codes)


def margins(codes: Sequence[str]) -> list[float]:
    """Returns how much less each language must cost than the model's to make a passage foreign."""
    return [_MARGIN if code in _COMMON else _RARER_MARGIN for code in codes]


def priors(codes: Sequence[str], languages: Sequence[str], *, readable: bool) -> list[float]:
    """Returns the prior cost of each language in `codes`, for naming a text's language.

    A `readable` text is known to be in one of the model's `languages`, so the others cost infinity.
    """
    own = dict.fromkeys(languages, _NOT_THE_COMMONEST) | {languages[0]: 0.0}
    others = [math.inf if readable else margin / 4 for margin in margins(codes)]
    return [own.get(code, other) for code, other in zip(codes, others, strict=True)]
