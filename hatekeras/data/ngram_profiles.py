"""How likely each run of letters is in each of many languages.

The figures are a small part of py3langid's naive Bayes model (Lui and Baldwin 2012).
"""

import base64

import numpy as np
from numpy.typing import NDArray

from hatekeras.records import Record

LONGEST_NGRAM = 5

# Costs are stored in one byte each, as sixteenths of a nat. The cap keeps one odd n-gram from
# ruling a language out.
STEPS_PER_NAT, MAX_COST = 16, 8


class NgramProfiles(Record):
    """`packed_costs` is base64 of a byte for each n-gram and language. A space is a word's edge."""

    codes: tuple[str, ...]
    ngrams: tuple[str, ...]
    packed_costs: str

    @property
    def steps(self) -> NDArray[np.uint8]:
        """`(ngrams, languages)`: how much less likely than in its likeliest language."""
        return np.frombuffer(base64.b64decode(self.packed_costs), np.uint8).reshape(
            -1, len(self.codes)
        )
