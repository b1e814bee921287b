"""Normalises text for the search of a policy's word lists.

*Folding* rewrites a text as lower-case words between single spaces, so that a substring search
finds whole words.
"""

import re
import unicodedata
from collections.abc import Iterator
from functools import partial

from hatekeras.data.obfuscation import LETTERS, SIGNS
from hatekeras.data.words import HANGUL, UNSPACED

# In a script without spaces, each character is treated as a word. So is a Korean letter outside a
# syllable, since laughter (ㅋㅋ) and tears (ㅠㅠ) are typed straight after a word.
_UNSPACED = re.compile(f"[{UNSPACED}\u1100-\u11ff]")
_MAX_REMEMBERED = 50_000
_VARIATION_SELECTOR = re.compile("[\ufe00-\ufe0f]")

# This letter looks like a disguised "i", but in Turkish it tells ordinary words from rude ones.
DOTLESS_I = "ı"
_LOOK_ALIKES = {
    sign: letter
    for letter, signs in (*SIGNS.items(), *LETTERS.items())
    for sign in signs
    if sign != DOTLESS_I
}
_SIGN = f"[{re.escape(''.join(_LOOK_ALIKES))}]"
# These tables turn look-alikes into Latin letters. The first reads "1" as "l", the second as "i".
_TO_LATIN = (str.maketrans(_LOOK_ALIKES), str.maketrans(_LOOK_ALIKES | {"1": "i"}))
_SPACED_OUT = re.compile(r"(?<![\w'’])(?:\w[ ._*/-]){2,}\w\b")
_STRETCHED = re.compile(r"([^\W\d])\1\1+")
_MIXED = re.compile(f"[a-zA-Z]{_SIGN}+[a-zA-Z]")
_MASK = re.compile(r"(?<=[a-zA-Z])\*(?=[a-zA-Z])")
# People disguise a Korean word by putting a digit or a symbol between its syllables.
_BETWEEN_SYLLABLES = re.compile(rf"(?<=[{HANGUL}])[\d.*_/@~-]{{1,2}}(?=[{HANGUL}])")
_NAME_OR_HASHTAG = re.compile(r"[@#]\w*[a-z][A-Z]\w*")
_BEFORE_CAPITAL = re.compile("(?<=[a-z])(?=[A-Z])")
# In Turkish, "I" is the capital of the dotless i. The English word "I" is left out, to save time.
_CAPITAL_I = re.compile(r"\BI|I\B")
_RUN = re.compile(r"[\w@$€]+(?:[!|][\w@$€]+)*")


class Fold(dict[int, str]):
    """Normalises ("folds") a text into lower-case words between single spaces, when called.

    The object is also its own `str.translate` table, which caches each character on first use.

    Args:
        keeps_signs: Whether each punctuation mark or emoji is kept as a word. Otherwise it becomes
            a space.
    """

    def __init__(self, *, keeps_signs: bool) -> None:
        self._keeps_signs = keeps_signs

    def __missing__(self, code: int) -> str:
        # Unicode lowers the Turkish "İ" to an "i" with a second dot, which nobody types.
        lowered = unicodedata.normalize("NFKC", chr(code)).replace("İ", "i").casefold()
        folded = "".join(map(self._fold, lowered))
        if len(self) < _MAX_REMEMBERED:
            self[code] = folded
        return folded

    def _fold(self, character: str) -> str:
        category = unicodedata.category(character)
        if category == "Cf" or _VARIATION_SELECTOR.match(character):
            return ""
        if category[0] in "LMN":
            return f" {character} " if _UNSPACED.match(character) else character
        # An emoji that is newer than Python's Unicode data has the category Cn (unassigned).
        is_sign = category[0] in "PS" or category == "Cn"
        return f" {character} " if is_sign and self._keeps_signs else " "

    def __call__(self, text: str) -> str:
        """Returns the words with a space before, between and after them."""
        return f" {' '.join(composed(text).translate(self).split())} "

    def origins(self, text: str) -> list[int]:
        """Maps each position in the normalised text back to its index in `text`.

        `text` must be in Unicode's NFC form.
        """
        origins, is_after_space = [0], True
        for index, character in enumerate(text):
            for folded in self[ord(character)]:
                if folded != " " or not is_after_space:
                    origins.append(index)
                is_after_space = folded == " "
        return origins


WORDS, WORDS_AND_SIGNS = Fold(keeps_signs=False), Fold(keeps_signs=True)


def composed(text: str) -> str:
    return unicodedata.normalize("NFC", text)


def key_of(entry: str) -> str:
    """Returns the normalised form by which a policy's word or phrase is searched for.

    It is "" for a blank entry. Punctuation between words is ignored. An entry keeps its symbols if
    it has an emoji, or starts or ends with a symbol, because otherwise `c++` would match every "c".
    """
    if "İ" in composed(entry):
        entry = composed(entry).replace("I", DOTLESS_I)
    words, exact = WORDS(entry), WORDS_AND_SIGNS(entry)
    if not (parts := exact.split()):
        return ""
    has_emoji = any(unicodedata.category(character) == "So" for character in entry)
    has_sign_at_end = WORDS(parts[0]).isspace() or WORDS(parts[-1]).isspace()
    return exact if has_emoji or has_sign_at_end else words


def undisguised_variants(text: str) -> Iterator[str]:
    """Yields variants of the text with common disguises undone, such as "b a d" and "baaad".

    The model's cleaning undoes these only for words in its dictionary, which a site's listed
    words may not be in.
    """
    text, joined = _SPACED_OUT.subn(lambda run: run[0][::2], text)
    if _MIXED.search(text):
        yield from (_in_latin(text, table) for table in _TO_LATIN)
    elif joined:
        yield text
    if _MASK.search(text):
        yield from (_MASK.sub(vowel, text) for vowel in "aeiou")
    if _BETWEEN_SYLLABLES.search(text):
        yield _BETWEEN_SYLLABLES.sub("", text)
    if _CAPITAL_I.search(text):
        yield _CAPITAL_I.sub(DOTLESS_I, text)
    if _NAME_OR_HASHTAG.search(text):
        yield _NAME_OR_HASHTAG.sub(lambda name: _BEFORE_CAPITAL.sub(" ", name[0]), text)
    if _STRETCHED.search(text):
        # A stretched letter is shortened both to one ("baaad" to "bad") and to two ("goood" to
        # "good"). At the start of a word it always becomes one, since few words begin with a double
        # letter.
        for count in (1, 2):
            yield _STRETCHED.sub(partial(_unstretched, count=count), text)


def _in_latin(text: str, table: dict[int, str]) -> str:
    return _RUN.sub(lambda run: run[0].translate(table) if _MIXED.search(run[0]) else run[0], text)


def _unstretched(run: re.Match[str], count: int) -> str:
    if run.string[max(run.start() - 1, 0) : run.start()].isalpha():
        return run[1] * count
    # A word that is nothing but the repeated letter, such as "www", is left as it is.
    return run[1] if run.string[run.end() : run.end() + 1].isalpha() else run[0]
