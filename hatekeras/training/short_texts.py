"""Drops training rows that are too short after cleaning."""

import logging

import numpy as np
from numpy.typing import NDArray

from hatekeras.data.corpus import Corpus
from hatekeras.data.words import count_words
from hatekeras.errors import HatekerasError
from hatekeras.models.scorer import cleaned
from hatekeras.text.preprocessor import Preprocessor

logger = logging.getLogger(__name__)


def drop_short_texts(
    rows: Corpus, preprocessor: Preprocessor, min_words: int, needed: NDArray[np.bool_]
) -> Corpus:
    """Drops the rows that have fewer than `min_words` words after cleaning.

    Args:
        needed: A mask over the classes. It is an error if one of these is left with no rows.
    """
    words = np.array([count_words(text) for text in cleaned(rows.texts, preprocessor.cleaner)])
    kept = rows.take(words >= min_words)
    if len(kept) < len(rows):
        logger.info(
            "Training rows left out for having under %d words after cleaning: %d",
            min_words,
            len(rows) - len(kept),
        )
    is_missing = needed & (kept.class_counts() == 0)
    if is_missing.any():
        absent = kept.task.classes[is_missing.argmax()]
        raise HatekerasError(
            f"No training row of class '{absent}' is left. Raise --limit, or lower text.min_words."
        )
    return kept
