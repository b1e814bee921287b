"""Drops training rows that are too short after cleaning."""

import logging

import numpy as np
import tensorflow as tf
from numpy.typing import NDArray

from hatekeras.data.corpus import Corpus
from hatekeras.errors import HatekerasError
from hatekeras.models.scorer import TEXT_SPEC, score_batches
from hatekeras.text.preprocessor import Preprocessor

logger = logging.getLogger(__name__)


def drop_short_texts(
    rows: Corpus, preprocessor: Preprocessor, min_words: int, needed: NDArray[np.bool_]
) -> Corpus:
    """Leaves out rows with under `min_words` words after cleaning. `needed` classes must remain."""

    @tf.function(input_signature=[TEXT_SPEC], autograph=False)
    def measure(text: tf.Tensor) -> dict[str, tf.Tensor]:
        return {"words": tf.strings.split(preprocessor.cleaner(text)).row_lengths()}

    words = np.concatenate([batch["words"] for batch in score_batches(measure, rows.texts)])
    kept = rows.take(words >= min_words)
    if len(kept) < len(rows):
        logger.info(
            "Training rows left out for having under %d words after cleaning: %d",
            *(min_words, len(rows) - len(kept)),
        )
    if (lost := (kept.class_counts() == 0) & needed).any():
        absent = kept.task.classes[lost.argmax()]
        raise HatekerasError(
            f"No training row of class '{absent}' is left. Raise --limit, or lower text.min_words."
        )
    return kept
