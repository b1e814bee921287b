"""Weighs rare classes up."""

import numpy as np
from numpy.typing import NDArray


def class_weights(counts: NDArray[np.int64], power: float) -> NDArray[np.float32]:
    """Returns `n / (k * n_c)` raised to `power`, scaled so that the mean row weighs 1."""
    weights = (counts.sum() / (len(counts) * np.maximum(counts, 1))) ** power
    return (weights / np.average(weights, weights=counts)).astype(np.float32)
