"""Splits a run of letters into words: `notracism` becomes `not racism`.

A word's cost is its negative log probability, estimated from its frequency rank by Zipf's law.
`Strings.segment` finds the split with the lowest total cost, and puts a space before each word. If
two splits tie, it takes the one whose last word is longer.
"""

import math
from collections.abc import Sequence

from hatekeras.cleaning.strings import Step, Strings, Texts

# A longer run of letters is left whole, which bounds the search.
MAX_LETTERS = 40
MAX_WORDS = 40_000
# An unknown word costs a base amount plus an amount per letter. The values are set so that an
# unknown name stays whole instead of being split into short words.
UNKNOWN_WORD_COST, UNKNOWN_LETTER_COST = 8.0, 2.0
# Costs are rounded to multiples of 2**-14, which add up exactly in float32. Both engines therefore
# break ties in the same way.
_COST_STEPS = 2**14
_BOUNDARIES = (r"(\p{Ll})(\p{Lu})", r"(\p{Lu})(\p{Lu}\p{Ll}{2})", r"(\pL)(\pN)", r"(\pN)(\pL)")


def zipf_share(rank: int) -> float:
    return 1 / (rank * math.log(MAX_WORDS))


def cost_of_rank(rank: int) -> float:
    return round(-math.log(zipf_share(rank)) * _COST_STEPS) / _COST_STEPS


def word_costs(strings: Strings, ranked_words: Sequence[str]) -> Step:
    """Returns a lookup from a lower-case word to its cost. An unlisted word costs infinity."""
    costs = {word: cost_of_rank(rank) for rank, word in enumerate(ranked_words, start=1)}
    return strings.table(costs, math.inf)


def split_at_capitals(strings: Strings, texts: Texts) -> Texts:
    """`IAmAFan` becomes `I Am A Fan`."""
    texts = strings.replace(texts, r"(\p{Ll})(\p{Lu})", r"\1 \2")
    return strings.replace(texts, r"(\p{Lu})(\p{Lu}\p{Ll})", r"\1 \2")


def hashtag_splitter(strings: Strings, cost: Step) -> Step:
    """Splits at capitals, digits and underscores, then into the likeliest dictionary words."""
    split_words = strings.rewriter(r"[\pL\pM]{4,}", lambda runs: strings.segment(runs, cost))

    def split(tags: Texts) -> Texts:
        tags = strings.replace(tags, "[#_]", " ")
        for boundary in _BOUNDARIES:
            tags = strings.replace(tags, boundary, r"\1 \2")
        return split_words(tags) + " "

    return strings.rewriter(r"#[\pL\pM\pN_]+", split)
