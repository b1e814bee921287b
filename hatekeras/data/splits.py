"""Assigns split roles, and picks subsets.

Rows are ordered by a hash, not by a random generator, so that a split depends on the dataset
alone: not on a model's seed, the order of the rows or a library's version.
"""

import hashlib
import html
import re
from collections import Counter, defaultdict
from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from hatekeras.data.corpus import Corpus

_HELD_OUT_SHARES = {"test": 0.1, "validation": 0.1}
_RETWEET_NOISE = re.compile(r"https?://\S+|@\w+|\brt\b")


def duplicate_key(text: str) -> str:
    """Returns what is left of a text without links, mentions, "RT", case and punctuation."""
    content = _RETWEET_NOISE.sub("", html.unescape(text).casefold())
    return "".join(filter(str.isalnum, content)) or text


def assign_roles(texts: Iterable[str], labels: NDArray[np.int64]) -> NDArray[np.object_]:
    """Splits each class 80/10/10 into train, validation and test, keeping duplicates together."""
    duplicates: dict[str, list[int]] = defaultdict(list)
    for row, text in enumerate(texts):
        duplicates[_digest(duplicate_key(text))].append(row)

    wanted = {
        role: np.round(share * np.bincount(labels)) for role, share in _HELD_OUT_SHARES.items()
    }
    roles = np.full(len(labels), "train", dtype=object)
    for _, rows in sorted(duplicates.items()):
        counts = Counter(labels[rows].tolist())
        for role, room in wanted.items():
            if all(room[label] >= count for label, count in counts.items()):
                roles[rows] = role
                np.subtract.at(room, labels[rows], 1)
                break
    return roles


def stratified_subset(corpus: Corpus, size: int) -> Corpus:
    """Returns `size` rows with the corpus's class shares, one of each class coming first."""
    order = np.argsort([_digest(row_id) for row_id in corpus.ids])
    # Spread each class evenly over [0, 1): then every prefix has the right shares.
    position = np.empty(len(corpus))
    for label in np.unique(corpus.labels):
        rows = order[corpus.labels[order] == label]
        position[rows] = np.arange(len(rows)) / len(rows)
    return corpus.take(np.sort(np.argsort(position, kind="stable")[:size]))


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="surrogatepass")).hexdigest()
