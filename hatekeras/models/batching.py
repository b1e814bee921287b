"""Feeds any number of texts to a scoring function, in batches of a bounded size."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any

import numpy as np
import tensorflow as tf
from numpy.typing import NDArray

from hatekeras.limits import batches, to_bytes
from hatekeras.text.cleaning import Cleaner

ScoringFunction = Callable[..., Mapping[str, tf.Tensor]]


def score_batches(
    score: ScoringFunction, texts: Iterable[str | bytes]
) -> Iterator[dict[str, NDArray[Any]]]:
    """Yields the outputs of `score`, the Keras model's or a SavedModel's, batch by batch."""
    for batch in batches(map(to_bytes, texts), len):
        outputs = score(text=tf.constant(batch, tf.string))
        yield {name: value.numpy() for name, value in outputs.items()}


def probabilities_of(score: ScoringFunction, texts: Iterable[str | bytes]) -> NDArray[np.float32]:
    """Returns (texts, classes) probabilities for one or more texts."""
    return np.concatenate([outputs["probabilities"] for outputs in score_batches(score, texts)])


def cleaned(texts: Iterable[str], cleaner: Cleaner) -> Iterator[str]:
    for outputs in score_batches(lambda text: {"text": cleaner(text)}, texts):
        yield from (text.decode() for text in outputs["text"])
