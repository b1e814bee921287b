"""Detects a text's language in plain Python. `cleaning/languages.py` describes the method."""

import math
from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise
from operator import add, mul
from struct import Struct

from hatekeras.cleaning.languages import (
    LONGEST_WORD,
    MOST_PER_WORD,
    PASSAGE_WORDS,
    SHORT_WORD,
    SHORT_WORD_WEIGHT,
    UNDETERMINED,
    can_tell,
    margins,
    priors,
    prose,
    without_names,
)
from hatekeras.cleaning.steps import READING_VERSION
from hatekeras.data.ngram_profiles import LONGEST_NGRAM, STEPS_PER_NAT, NgramProfiles
from hatekeras.scoring.onnx.strings import PlainStrings

_CACHED_WORDS = 30_000
_MAX_WORD_COST = round(STEPS_PER_NAT * MOST_PER_WORD)
_STRINGS = PlainStrings()


class PlainDetector:
    """A naive Bayes language detector, which gives the same answers as `text/languages.py`.

    A cost is a negative log probability, as an integer. The costs of all languages are packed into
    one Python integer, 16 bits each, since adding those is several times as fast as adding arrays.

    Args:
        languages: The languages that the model can read.
        version: The version of the cleaning rules that the export was built with.
    """

    def __init__(
        self, profiles: NgramProfiles, languages: Sequence[str], version: int = READING_VERSION
    ) -> None:
        self._counts_names = version == 1
        self._codes = codes = profiles.codes
        self._readable = list(map(codes.index, languages)) if can_tell(languages, codes) else []
        self._rows = {ngram: row for row, ngram in enumerate(profiles.ngrams)}
        self._steps = memoryview(profiles.steps.astype("<u2").tobytes())
        self._packing = Struct(f"<{len(codes)}H")
        self._margins = _in_steps(margins(codes))
        if self._readable:
            self._priors_if_readable = _in_steps(priors(codes, languages, readable=True))
            self._priors_if_unreadable = _in_steps(priors(codes, languages, readable=False))
        self._word_costs = lru_cache(_CACHED_WORDS)(self._costs_of)

    def read(self, text: str, in_other_script: bool) -> tuple[bool, str]:
        """Returns whether a sanitised text is unreadable, and the language of most of it."""
        if not self._readable:
            return in_other_script, UNDETERMINED
        passages = self._passage_costs(text)
        is_foreign = any(map(self._is_foreign, passages))
        if is_foreign and not self._counts_names:
            # Foreign names alone must not make a text unreadable, so check it again without them.
            ordinary = self._passage_costs(without_names(_STRINGS, text), SHORT_WORD_WEIGHT)
            is_foreign = any(map(self._is_foreign, ordinary))
        is_unreadable = in_other_script or is_foreign
        totals = list(map(sum, zip(*passages, strict=True))) if len(passages) > 1 else passages[0]
        prior = self._priors_if_unreadable if is_unreadable else self._priors_if_readable
        posterior = list(map(add, totals, prior))
        language = self._codes[posterior.index(min(posterior))] if any(totals) else UNDETERMINED
        return is_unreadable, language

    def _passage_costs(self, text: str, short_weight: int = 1) -> list[tuple[int, ...]]:
        """Splits a text's distinct words into passages, and returns each one's cost by language."""
        words = dict.fromkeys(prose(_STRINGS, text).split())
        costs = [self._word_costs(word[:LONGEST_WORD]) for word in words]
        if short_weight > 1:
            weights = (short_weight if len(word) <= SHORT_WORD else 1 for word in words)
            costs = list(map(mul, costs, weights))
        parts = max(len(costs) // PASSAGE_WORDS, 1)
        edges = (math.ceil(part * len(costs) / parts) for part in range(parts + 1))
        return [self._unpacked(sum(costs[start:end])) for start, end in pairwise(edges)]

    def _is_foreign(self, costs: tuple[int, ...]) -> bool:
        """Whether some language fits better, by its margin, than all that the model can read."""
        return min(costs[index] for index in self._readable) > min(map(add, costs, self._margins))

    def _costs_of(self, word: str) -> int:
        """Returns a word's packed costs, relative to its likeliest language.

        The costs are capped, so that one odd word cannot decide the language of a text.
        """
        word, total, size = f" {word} ", 0, self._packing.size
        for end in range(1, len(word) + 1):
            for start in range(end - LONGEST_NGRAM if end > LONGEST_NGRAM else 0, end):
                if (row := self._rows.get(word[start:end])) is not None:
                    total += int.from_bytes(self._steps[row * size : (row + 1) * size], "little")
                    break
        costs = self._unpacked(total)
        least = min(costs)
        capped = [
            cost - least if cost - least < _MAX_WORD_COST else _MAX_WORD_COST for cost in costs
        ]
        return int.from_bytes(self._packing.pack(*capped), "little")

    def _unpacked(self, costs: int) -> tuple[int, ...]:
        return self._packing.unpack(costs.to_bytes(self._packing.size, "little"))


def _in_steps(nats: list[float]) -> list[float]:
    """Converts costs from nats to the fixed-point units that the profiles are stored in."""
    return [STEPS_PER_NAT * each for each in nats]
