"""Prevents test leakage: keeps held-out texts and their near copies out of the training data."""

import html
import logging
import re
from collections import defaultdict
from collections.abc import Iterable
from functools import partial
from itertools import pairwise
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.feature_extraction.text import HashingVectorizer

from hatekeras.data.catalog import load_dataset
from hatekeras.data.corpus import Corpus
from hatekeras.data.duplicates import MENTION, duplicate_key
from hatekeras.data.words import LINK, find_words
from hatekeras.rebuild.readings import MEASURED_SETS
from hatekeras.rebuild.schema import RebuildConfig, suite_of
from hatekeras.rebuild.written import read_written

logger = logging.getLogger(__name__)

# A near copy has at least this Jaccard index of word pairs. Two eight-word texts that differ in one
# word share 7 of their 11 pairs, so they count.
_NEAR_FROM = 0.6
_TEXTS_AT_ONCE = 2000
# These datasets have minimal pairs (twins): texts that differ in one word or emoji, which flips the
# label. Their published splits separate many twins on purpose, so a training row is kept if it
# matches only held-out rows of its own dataset.
_TWIN_SETS = ("dynahate", "hatemoji")
# Datasets mask links, names and numbers in different ways, so the comparison ignores those.
_MASKED = re.compile(rf"{LINK}|{MENTION}|\[(?:user|url)\]|\brt\b|['’\d]")


def _word_pairs(text: str, is_english: bool) -> list[str]:
    text = _MASKED.sub("", html.unescape(text).casefold())
    # `find_words` also handles Chinese and Hindi. It would find other near copies among the English
    # rows that have a signature in such a script, and so change the rows of the shipped stages.
    words = re.findall(r"\w+", text) if is_english else [w.lstrip("#@") for w in find_words(text)]
    return list(map(" ".join, pairwise(["", *words, ""]))) if words else []


class HeldOutTexts:
    """Finds copies by their duplicate key, and near copies by the Jaccard index of word pairs.

    Args:
        held_out: The held-out rows, with the columns `text` and `source`.
        is_english: Whether the model is for English alone.
    """

    def __init__(self, held_out: pd.DataFrame, *, is_english: bool = False) -> None:
        analyzer = partial(_word_pairs, is_english=is_english)
        self._vectorizer = HashingVectorizer(
            analyzer=analyzer, n_features=2**24, binary=True, norm=None, dtype=np.float32
        )
        self._sources = _twin_sets(held_out["source"])
        self._keys: dict[str, set[int]] = defaultdict(set)
        for text, source in zip(held_out["text"], self._sources, strict=True):
            self._keys[duplicate_key(text)].add(source)
        pairs = self._vectorizer.transform(held_out["text"])
        self._pairs, self._sizes = pairs.T.tocsr(), pairs.getnnz(axis=1)

    @classmethod
    def of(cls, config: RebuildConfig) -> Self:
        """Gathers every held-out text of the datasets that any stage or any evaluation uses.

        All stages share one set, since each stage's weights carry over to the next.
        """
        codes = ["en", *config.languages]
        parts = [read_written(split, code) for split in ("validation", "test") for code in codes]
        measured = [*MEASURED_SETS, *config.language_datasets, *filter(None, map(suite_of, codes))]
        for dataset in map(load_dataset, {*config.datasets, *measured}):
            texts = dataset.texts[dataset.splits != "train"]
            parts.append(pd.DataFrame({"text": texts, "source": dataset.name}))
        return cls(pd.concat(parts), is_english=not config.languages)

    def without_equals(self, rows: Corpus) -> Corpus:
        """Drops exact copies. Call it before texts are cut into excerpts, which would not match."""
        return rows.take(~self._are_equal(rows.texts, _twin_sets([rows.name] * len(rows))))

    def without_copies(self, rows: pd.DataFrame) -> pd.DataFrame:
        """Drops the rows whose `text` equals or nearly equals a held-out one."""
        texts, sources = rows["text"].tolist(), _twin_sets(rows["source"])
        is_copy = self._are_equal(texts, sources)
        for start in range(0, len(texts), _TEXTS_AT_ONCE):
            pairs = self._vectorizer.transform(texts[start : start + _TEXTS_AT_ONCE])
            shared = (pairs @ self._pairs).tocoo()
            union = pairs.getnnz(axis=1)[shared.row] + self._sizes[shared.col] - shared.data
            is_near = shared.data >= _NEAR_FROM * union
            near, other = start + shared.row[is_near], shared.col[is_near]
            is_twin = (sources[near] >= 0) & (sources[near] == self._sources[other])
            is_copy[near[~is_twin]] = True
        if is_copy.any():
            logger.info("Texts left out as copies of held-out ones: %d", is_copy.sum())
        return rows[~is_copy]

    def _are_equal(self, texts: Iterable[str], sources: NDArray[np.int64]) -> NDArray[np.bool_]:
        holders = (self._keys.get(duplicate_key(text), ()) for text in texts)
        pairs = zip(holders, sources, strict=True)
        return np.array(
            [any(each < 0 or each != own for each in held) for held, own in pairs], bool
        )


def _twin_sets(sources: Iterable[str]) -> NDArray[np.int64]:
    """Returns each source's place in `_TWIN_SETS`, or -1."""
    return np.array([_TWIN_SETS.index(s) if s in _TWIN_SETS else -1 for s in sources], np.int64)
