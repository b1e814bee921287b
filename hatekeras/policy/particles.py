"""Recognises the particles and endings that Korean joins to a noun, as in 바보야 and 바보들은."""

import re
import unicodedata

from hatekeras.data.words import HANGUL

# Some Korean particles have one form after a consonant and another after a vowel. Accepting only
# the form that fits the word before it prevents false matches. For example, the listed word 나
# ("I") must not match the unrelated word 나이 ("age").
_AFTER_CONSONANT = "이|은|을|과|아|으로"
_AFTER_VOWEL = "가|는|를|와|야|로"
_AFTER_EITHER = (
    "의|에|에게|에서|한테|한테서|께|께서|로서|로써|도|만|뿐|까지|부터|조차|마저|밖에|보다|처럼|만큼"
    "|마다|끼리|하고|더러|보고|따위|주제에|때문에|같이|같은|같아|같다|같네|같음"
)
# These are the forms of the copula ("to be"), and the particles that likewise insert 이 after a
# consonant.
_COPULA = (
    "이?(?:다|다가|야|냐|니|니까|네|네요|지|죠|고|구나|구만|구먼|군|군요|나|랑|라|라고|라는|라도|라서"
    "|라니|라면|란|래|면|며|든|여|요|에요|예요|잖아|었[다어네지음냐]|였[다어네지음냐]|세요)"
    "|인|인가|인데|인지|인듯|인줄|인거|일까|임|입니다|입니까"
)
_ANY = f"{_AFTER_CONSONANT}|{_AFTER_VOWEL}|{_AFTER_EITHER}|{_COPULA}"
_SYLLABLE = re.compile(f"[{HANGUL}]")


def _chain(first: str) -> re.Pattern[str]:
    """Returns a pattern for one to three particles at a word's end. 들 is the plural suffix."""
    return re.compile(f"(?:들|{first}|{_AFTER_EITHER}|{_COPULA})(?:들|{_ANY}){{0,2}}(?= )")


_OF_VOWEL, _OF_CONSONANT = _chain(_AFTER_VOWEL), _chain(_AFTER_CONSONANT)
# After a number or a foreign word, the spelling does not show whether the last sound is a consonant
# or a vowel, so both forms of each particle are accepted.
_OF_UNKNOWN = _chain(f"{_AFTER_CONSONANT}|{_AFTER_VOWEL}")
# A Korean word whose last letter is the consonant ㄹ (U+11AF) is an exception, because it takes the
# particle 로, as a word that ends in a vowel does.
_FINAL_L, _OF_L = "\u11af", _chain(f"{_AFTER_CONSONANT}|로")


def end_of_word(folded: str, place: int) -> int | None:
    """Returns the end of the word in `folded`, given that a listed word matches up to `place`.

    Korean particles after the match count as part of the word. If any other letters follow, the
    match is only part of a longer word, and the result is None.
    """
    if folded[place] == " ":
        return place
    if not _SYLLABLE.match(folded, place):
        return None
    # In Unicode's NFD form, a Korean syllable is a consonant, a vowel and perhaps a final
    # consonant. `final` is that third letter, or "".
    final = unicodedata.normalize("NFD", folded[place - 1])[2:]
    if not _SYLLABLE.match(folded, place - 1):
        particles = _OF_UNKNOWN
    elif final == _FINAL_L:
        particles = _OF_L
    else:
        particles = _OF_CONSONANT if final else _OF_VOWEL
    match = particles.match(folded, place)
    return match.end() if match else None
