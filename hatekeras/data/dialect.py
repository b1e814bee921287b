"""Estimates whether a text is in African-American English.

The word counts and the method are from Blodgett, Green and O'Connor (2016), who fitted them on
geolocated tweets and census data. The estimate describes a text, not its writer.
"""

import html
import re
from collections.abc import Iterable
from typing import Self

import numpy as np
from numpy.typing import NDArray

from hatekeras.files.downloads import fetch

_ADDRESS = (
    "https://raw.githubusercontent.com/slanglab/twitteraae/"
    "db4d6d126ca26b9bb9a70d7ce18bdd5833077523/model"
)
_CHECKSUMS = {
    "model_vocab.txt": "6ef8e0ed59ed13776ad015a7dc14a0dd26a24ce9f6906edf860dfe40bf679133",
    "model_count_table.txt": "9907158995bea09301022050736bb91dda71bd577af9d3e643ae434d5c3fbf4e",
}
_NOT_WORDS = re.compile(r"https?://\S+|@\w+|\brt\b")
_TOKEN = re.compile(r"#?\w+(?:'\w+)*|[.!?]+|\S")
_PASSES = 5
_AFRICAN_AMERICAN_FROM = 0.5


class DialectTagger:
    """Treats a text as a mixture of the word distributions of several dialects.

    Args:
        counts: A `(words, dialects)` matrix of counts. Column 0 is African-American English.
    """

    def __init__(self, words: Iterable[str], counts: NDArray[np.float64]) -> None:
        self._rows = {word: row for row, word in enumerate(words)}
        self._likelihoods = (counts + 1) / counts.sum(axis=0)

    @classmethod
    def published(cls) -> Self:
        """Loads the TwitterAAE model (6 MB). Raises `UnavailableError` if the download fails."""
        vocabulary, counts = (
            fetch(f"twitteraae/{name}", f"{_ADDRESS}/{name}", checksum)
            for name, checksum in _CHECKSUMS.items()
        )
        lines = vocabulary.read_bytes().decode().removesuffix("\n").split("\n")
        return cls((line.partition("\t")[2] for line in lines), np.loadtxt(counts))

    def share(self, text: str) -> float:
        """Returns the share of a text's known words that African-American English accounts for."""
        plain = _NOT_WORDS.sub(" ", html.unescape(text).lower().replace("’", "'"))
        rows = [self._rows[token] for token in _TOKEN.findall(plain) if token in self._rows]
        if not rows:
            return 0.0
        # Each pass re-estimates every word's dialect probabilities, with the dialects of the text's
        # other words as the prior (collapsed variational inference, CVB0).
        likelihoods = self._likelihoods[rows]
        shares = np.zeros_like(likelihoods)
        for _ in range(_PASSES):
            shares = likelihoods * (shares.sum(axis=0) - shares + 1)
            shares /= shares.sum(axis=1, keepdims=True)
        return float(shares[:, 0].mean())

    def is_african_american(self, texts: Iterable[str]) -> NDArray[np.bool_]:
        return np.array([self.share(text) >= _AFRICAN_AMERICAN_FROM for text in texts], bool)
