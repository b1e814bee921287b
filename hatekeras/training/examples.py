"""Chooses the training rows, and feeds them to the loop as batches of token ids."""

import logging
import math

import numpy as np
import tensorflow as tf

from hatekeras.data.corpus import Corpus
from hatekeras.data.weighting import class_weights
from hatekeras.errors import HatekerasError
from hatekeras.models.batching import score_batches, to_bytes
from hatekeras.models.scorer import TEXT_SPEC
from hatekeras.recipes.schema import TrainingSettings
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


def steps_per_epoch(rows: Corpus, settings: TrainingSettings) -> int:
    return math.ceil(len(rows) / settings.batch_size)


def training_batches(
    rows: Corpus, frontend: TextFrontend, settings: TrainingSettings, replicas: int
) -> tf.data.Dataset:
    """Returns every epoch's `(inputs, labels, weights)`, in an order that the seed fixes.

    A batch is filled up to a multiple of `replicas` with rows that weigh 0, so that no replica
    is ever left with an empty one.
    """
    texts = tf.constant([to_bytes(text) for text in rows.texts])
    labels = tf.constant(rows.labels, tf.int32)
    weights = class_weights(rows.class_counts(), settings.class_weight_power)

    def shuffled_batches(epoch: tf.Tensor) -> tf.data.Dataset:
        seed = tf.stack([tf.constant(settings.seed, tf.int64), epoch])
        order = tf.random.experimental.stateless_shuffle(tf.range(len(rows)), seed)
        return tf.data.Dataset.from_tensor_slices(order).batch(settings.batch_size)

    def encode(batch: tf.Tensor) -> tuple[dict[str, tf.Tensor], tf.Tensor, tf.Tensor]:
        filling = [[0, -tf.size(batch) % replicas]]
        row_weights = tf.pad(tf.gather(weights, tf.gather(labels, batch)), filling)
        batch = tf.pad(batch, filling)
        inputs = frontend.first_windows(tf.gather(texts, batch))
        return inputs, tf.gather(labels, batch), row_weights

    return tf.data.Dataset.range(settings.epochs).flat_map(shuffled_batches).map(encode).prefetch(2)
