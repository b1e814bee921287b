"""Restores obfuscated words, checking a dictionary so that `A320` and `4th` stay unchanged."""

import math
from collections.abc import Sequence

from hatekeras.cleaning.segmenting import MAX_LETTERS
from hatekeras.cleaning.strings import Step, Strings, Texts
from hatekeras.data.obfuscation import LETTERS, SIGNS

_FOREIGN = "".join(LETTERS.values())
_IN_WORD = r"[\pL\pM0-9@$€]"
# "!" and "|" stand for letters only inside a word.
_ODD_WORD = rf"{_IN_WORD}*(?:[0-9@$€{_FOREIGN}]|{_IN_WORD}[!|]{_IN_WORD})(?:[!|]?{_IN_WORD})*"
_GAP = r"[ ._*/-]"
# The first alternative consumes the "s" of "it's", so that it cannot start a spaced-out word.
_SPACED = rf"['’]\pL|\b(?:[a-zA-Z0-9@$]{_GAP}){{2,{MAX_LETTERS - 1}}}[a-zA-Z0-9]\b"
_NUMBER_OR_CODE = r"\PL*|[A-Z]{1,2}\d+|[$€]?\d+(?i:st|nd|rd|th|s|[ap]m|[kmgt]b?|bn|l|in|ft)"
# These characters look blank: the Hangul fillers, the grapheme joiner and the empty Braille cell.
_FILLERS = r"[\x{115F}\x{1160}\x{34F}\x{2800}]"
# Three characters often match a rare word by chance, so three-letter words must be common.
_LEAST_LETTERS, _RANKS_OF_SHORTEST = 3, 3000
_LEAST_TO_SEGMENT = 5
# Hardly any English word has 24 letters, so such a run is taken for words without spaces. A run
# over `MAX_LETTERS` is matched a piece at a time.
_RUN_TOGETHER = f"[a-zA-Z]{{24,{MAX_LETTERS}}}"


def deobfuscator(
    strings: Strings, ranked_words: Sequence[str], cost: Step, *, spares_hashtags: bool
) -> Step:
    """Returns a step that undoes styled fonts, look-alikes, leetspeak and spaced or joined words.

    Args:
        ranked_words: Lower-case words, commonest first.
        cost: The lookup of word costs that `segmenting.word_costs` returns.
        spares_hashtags: Whether to leave a long CamelCase hashtag whole, so that it can later be
            split at its capitals.
    """
    latin = {other: letter for letter, others in LETTERS.items() for other in others}
    signs = {sign: letter for letter, others in SIGNS.items() for sign in others}
    # "1" may stand for "i" or "l", so the lookup treats those two letters as one.
    shapes = {key: letter.replace("l", "i") for key, letter in (latin | signs).items()}
    by_shape: dict[str, str] = {}
    for rank, word in enumerate(ranked_words):
        if len(word) >= _LEAST_LETTERS + (rank >= _RANKS_OF_SHORTEST) and word.isascii():
            by_shape.setdefault(word.replace("l", "i"), word)
    to_latin, word_of = strings.translator(latin), strings.table(by_shape, "")
    to_shape = strings.translator(shapes | {"l": "i", "L": "i"})

    def look_alike(words: Texts) -> Texts:
        """Returns the dictionary word that each of `words` looks like, or an empty string."""
        found = word_of(strings.lower(to_shape(words), only_ascii=True))
        return strings.where(strings.is_match(words, _NUMBER_OR_CODE), "", found)

    def spell(words: Texts) -> Texts:
        # No language mixes alphabets within a word, so a mixed word is converted to Latin.
        known, is_mixed = look_alike(words), strings.is_match(words, ".*[a-zA-Z].*")
        return strings.where(known != "", known, strings.where(is_mixed, to_latin(words), words))

    def join(runs: Texts) -> Texts:
        joined = strings.replace(runs, _GAP, "")
        known = look_alike(joined)
        is_words = strings.is_match(joined, rf"\pL{{{_LEAST_TO_SEGMENT},}}")
        # Keep a spelling that is already a word: merging "i" and "l" could turn "lie" into "ile".
        is_plain = cost(strings.lower(joined, only_ascii=True)) < math.inf
        known = strings.where(is_plain & (known != ""), joined, known)
        words = strings.segment(strings.where(is_words & (known == ""), joined, ""), cost)
        words = strings.where(is_words, strings.strip(words), runs)
        return strings.where(known != "", known, words)

    def split_run(runs: Texts) -> Texts:
        words = strings.segment(strings.replace(runs, "#", ""), cost) + " "
        is_marked = strings.is_match(runs, "#[a-z]*(?:[A-Z]{1,2}[a-z]+){3,}[A-Z]?")
        return strings.where(is_marked, runs, words)

    spell_odd, join_spaced = strings.rewriter(_ODD_WORD, spell), strings.rewriter(_SPACED, join)
    split = strings.rewriter(f"#?{_RUN_TOGETHER}" if spares_hashtags else _RUN_TOGETHER, split_run)
    return lambda texts: split(
        join_spaced(spell_odd(strings.replace(strings.normalise(texts), _FILLERS, "")))
    )
