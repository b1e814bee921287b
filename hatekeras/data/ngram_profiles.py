"""Stores the character n-gram statistics that identify a text's language.

The figures are a subset of py3langid's naive Bayes model (Lui and Baldwin 2012).
"""

import base64

import numpy as np
from numpy.typing import NDArray

from hatekeras.records import Record

LONGEST_NGRAM = 5

# An n-gram's cost in a language is its negative log-likelihood, relative to its likeliest language.
# Each cost is stored in one byte, in sixteenths of a nat. The cap stops one rare n-gram from ruling
# a language out.
STEPS_PER_NAT, MAX_COST = 16, 8


class NgramProfiles(Record):
    """The cost of each character n-gram in each language.

    Attributes:
        codes: The languages' ISO 639 codes.
        ngrams: The n-grams, in which a space marks the start or end of a word.
        packed_costs: The bytes of `steps`, encoded as base64.
    """

    codes: tuple[str, ...]
    ngrams: tuple[str, ...]
    packed_costs: str

    @property
    def steps(self) -> NDArray[np.uint8]:
        """The `(ngrams, languages)` matrix of costs, in units of `1 / STEPS_PER_NAT` nats."""
        return np.frombuffer(base64.b64decode(self.packed_costs), np.uint8).reshape(
            -1, len(self.codes)
        )
