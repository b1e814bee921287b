"""Chooses the rows that are worth training on."""

import logging

import numpy as np
import tensorflow as tf

from hatekeras.data.corpus import Corpus
from hatekeras.errors import HatekerasError
from hatekeras.models.batching import score_batches
from hatekeras.models.scorer import TEXT_SPEC
from hatekeras.text.frontend import TextFrontend

logger = logging.getLogger(__name__)


def drop_short_texts(rows: Corpus, frontend: TextFrontend, min_words: int) -> Corpus:
    """Leaves out rows with fewer than `min_words` words after cleaning, and says what is cut."""

    @tf.function(input_signature=[TEXT_SPEC], autograph=False)
    def measure(text: tf.Tensor) -> dict[str, tf.Tensor]:
        cleaned = frontend.cleaner(text)
        return {
            "words": tf.strings.split(cleaned).row_lengths(),
            "tokens": frontend.tokenizer(cleaned).row_lengths(),
        }

    measured = list(score_batches(measure, rows.texts))
    words, tokens = (np.concatenate([m[name] for m in measured]) for name in ("words", "tokens"))
    kept = rows.take(words >= min_words)
    if len(kept) < len(rows):
        logger.info(
            "Training rows left out for having under %d words after cleaning: %d",
            *(min_words, len(rows) - len(kept)),
        )
    if long := int(np.sum(tokens > frontend.window_size)):
        logger.warning(
            "Training rows of which only the first %d tokens are learnt from: %d. "
            "Raise text.max_length to use more.",
            *(frontend.window_size, long),
        )
    if not kept.class_counts().all():
        absent = kept.task.classes[kept.class_counts().argmin()]
        raise HatekerasError(
            f"No training row of class '{absent}' is left. Raise --limit, or lower text.min_words."
        )
    return kept
