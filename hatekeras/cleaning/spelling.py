"""Corrects words that are one typo away from a common word.

At each position after a word's first letter, `Strings.correct` tries three edits, in this order. It
inserts each letter (or puts it in place of a star), it swaps the next two letters, and at a
repeated letter it collapses all repeats. A word shorter than `LEAST_TO_GUESS` is edited only at a
star or at three equal letters.
"""

import math
import re
from collections.abc import Sequence

from hatekeras.cleaning.segmenting import cost_of_rank
from hatekeras.cleaning.strings import Step, Strings, Texts

# Shorter words are not guessed at, since one edit often gives another real word: "prod", "proud".
LEAST_TO_GUESS = 6
# The pattern matches whole words in any script, so that part of a word is never corrected.
_WORD = r"[\pL\pM\pN][\pL\pM\pN*]{2,}[\pL\pM\pN]"
_MENDABLE = r"[a-z*]{4,20}"
_INFLECTED = r"^(\w{3,}?)(?:s|ed|ing|er|ly)$"
# A correction must be a common word. A token that resembles a rare word is more often a name.
_COMMON_WORDS = 12_000
_REPEATS = re.compile(r"(.)\1+")


def without_repeats(word: str) -> str:
    return _REPEATS.sub(lambda run: run[1], word)


def spelling_mender(
    strings: Strings, ranked_words: Sequence[str], pairs: Sequence[str], cost: Step
) -> Step:
    """Corrects a starred, missing, repeated or transposed letter, or a missing space.

    A word of the dictionary is never changed, with or without an ending such as `s` or `ing`.

    Args:
        ranked_words: Lower-case words, commonest first.
        pairs: Common pairs of words. Only these are split, so `winking` is not made `win king`.
        cost: The lookup of word costs that `segmenting.word_costs` returns.
    """
    rarest_first = reversed(ranked_words[:_COMMON_WORDS])
    unstretched = strings.table({without_repeats(word): word for word in rarest_first}, "")
    pair_of = strings.table({pair.replace(" ", ""): pair for pair in reversed(pairs)}, "")

    def likeliest(words: Texts) -> Texts:
        found = strings.correct(words, cost, unstretched)
        return strings.where(cost(found) <= cost_of_rank(_COMMON_WORDS), found, pair_of(words))

    def mend(words: Texts) -> Texts:
        lower = strings.lower(words, only_ascii=True)
        unlisted = strings.where(cost(lower) == math.inf, lower, "")
        is_unknown = cost(strings.replace(unlisted, _INFLECTED, r"\1")) == math.inf
        found = strings.only_if(
            is_unknown & strings.is_match(unlisted, _MENDABLE), lower, likeliest
        )
        return strings.where(found != "", found, words)

    return strings.rewriter(_WORD, mend, in_words=True)
