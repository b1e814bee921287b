"""Finds the languages that a corpus is written in."""

import re
from collections import Counter
from collections.abc import Iterable

from py3langid.langid import MODEL_FILE, LanguageIdentifier

from hatekeras.data.words import LINK, NOT_AT_UNSPACED_WORD

_NOT_PROSE = re.compile(rf"{LINK}|[@#&](?:{NOT_AT_UNSPACED_WORD}\S)+")
# The identifier often gets short posts wrong, but seldom confidently, so unsure guesses are
# dropped.
_MIN_CONFIDENCE, _MIN_SHARE = 0.8, 0.1
_NO_LANGUAGE = "zxx"
# py3langid reports some varieties separately, such as Egyptian Arabic (`arz`). They are counted as
# their main language (`ar`), because that is the code that API clients ask for.
_VARIETIES = {"arz": "ar", "ary": "ar", "wuu": "zh", "yue": "zh", "nn": "no"}


def languages_of(texts: Iterable[str]) -> tuple[str, ...]:
    """Returns the ISO 639 codes that cover 10% or more of identified texts, commonest first."""
    identifier = LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
    guesses = (identifier.classify(_NOT_PROSE.sub(" ", text)) for text in texts)
    sure = (code for code, confidence in guesses if confidence >= _MIN_CONFIDENCE)
    counts = Counter(_VARIETIES.get(code, code) for code in sure)
    del counts[_NO_LANGUAGE]
    return tuple(code for code, n in counts.most_common() if n >= _MIN_SHARE * counts.total())
