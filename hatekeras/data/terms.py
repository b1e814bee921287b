"""Finds shortcut terms, which predict a label, and terms whose hate rate shifts between splits."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from hatekeras.data.corpus import Corpus
from hatekeras.data.words import HANGUL, LINK, UNSPACED, find_words
from hatekeras.files.escaping import unescape_html
from hatekeras.records import Record

_LINK = re.compile(LINK)
# Chinese and Korean words need not end at a space, so such terms are matched as substrings.
_MAY_BE_JOINED = re.compile(f"[{UNSPACED}{HANGUL}]")
_MIN_ROWS = 5
# A term's hate rate is the share of the rows containing it that are hateful. A model is unlikely to
# rely on a term unless that rate differs by this much from the rate of the whole split.
_MIN_HATE_RATE_GAP = 0.2


class Usage(Record):
    """How a term is used in one split.

    Attributes:
        rows: The number of rows that contain the term.
        share: Those rows as a share of the split.
        hate_rate: The share of those rows that are hateful, or None if that is undefined.
    """

    rows: int
    share: float
    hate_rate: float | None


class TellingTerm(Record):
    """A term that predicts a class.

    Attributes:
        precision: The share of the rows with the term that are in the class.
        coverage: The share of the class's rows that contain the term, which is its recall.
    """

    term: str
    rows: int
    precision: float
    coverage: float


class TermCounts:
    """Counts the rows of each class that contain each term (its document frequency)."""

    def __init__(self, rows: Corpus) -> None:
        self.rows = rows = rows.labelled
        self.totals = rows.class_counts()
        self._texts = [_LINK.sub(" ", unescape_html(text).casefold()) for text in rows.texts]
        self._rows = [frozenset(find_words(text)) for text in self._texts]

    @cached_property
    def common(self) -> dict[str, NDArray[np.int64]]:
        """The counts by class of each term that occurs in at least `_MIN_ROWS` rows."""
        by_class: list[Counter[str]] = [Counter() for _ in self.totals]
        for terms, label in zip(self._rows, self.rows.labels, strict=True):
            by_class[label].update(terms)
        return {
            term: np.array([counts[term] for counts in by_class])
            for term, rows in sorted(sum(by_class, Counter()).items())
            if rows >= _MIN_ROWS
        }

    def of_any(self, terms: Sequence[str]) -> NDArray[np.int64]:
        """Counts the rows of each class that contain any of `terms`."""
        joined = list(filter(_MAY_BE_JOINED.search, terms))
        found = [
            not row.isdisjoint(terms) or any(term in text for term in joined)
            for row, text in zip(self._rows, self._texts, strict=True)
        ]
        return np.bincount(self.rows.labels[found], minlength=len(self.totals))

    def hate_rate(self, counts: NDArray[np.int64]) -> float | None:
        hateful = self.rows.task.hateful_indices
        return float(counts[hateful].sum() / counts.sum()) if hateful and counts.any() else None

    def usage(self, counts: NDArray[np.int64]) -> Usage:
        rows = int(counts.sum())
        return Usage(
            rows=rows, share=rows / max(len(self.rows), 1), hate_rate=self.hate_rate(counts)
        )


def telling_terms(counts: TermCounts, limit: int) -> dict[str, list[TellingTerm]]:
    """Lists for each class the terms that correlate most with it, by the phi coefficient."""
    terms = list(counts.common)
    table = np.array(list(counts.common.values()), float).reshape(len(terms), len(counts.totals))
    size, rows = len(counts.rows), table.sum(axis=1, keepdims=True)
    spread = np.sqrt(rows * (size - rows) * counts.totals * (size - counts.totals))
    correlation = (size * table - rows * counts.totals) / np.maximum(spread, 1)
    return {
        name: [
            TellingTerm(
                term=terms[row],
                rows=int(rows[row, 0]),
                precision=table[row, label] / rows[row, 0],
                coverage=table[row, label] / counts.totals[label],
            )
            for row in np.argsort(-correlation[:, label], kind="stable")[:limit]
            if correlation[row, label] > 0
        ]
        for label, name in enumerate(counts.rows.task.classes)
    }


def shifting_terms(first: TermCounts, second: TermCounts, limit: int) -> list[str]:
    """Lists the terms that would most mislead a model trained on `first` and tested on `second`.

    A term qualifies if its hate rate in `first` is unusual. It is ranked by the change in that
    rate, times the share of the rows of `second` that contain it.
    """
    usual = first.hate_rate(first.totals)
    shift_sizes = {}
    for term in first.common.keys() & second.common.keys():
        before, after = first.hate_rate(first.common[term]), second.usage(second.common[term])
        if usual is not None and abs((before or 0) - usual) >= _MIN_HATE_RATE_GAP:
            shift_sizes[term] = after.share * abs((after.hate_rate or 0) - (before or 0))
    return sorted(shift_sizes, key=lambda term: (-shift_sizes[term], term))[:limit]
