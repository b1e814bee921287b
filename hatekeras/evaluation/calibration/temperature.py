"""Measures the calibration of hate scores, and corrects it by temperature scaling."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Scores = NDArray[np.floating]

# This floor keeps the logarithm finite where a probability has rounded to 0.
LEAST_PROBABILITY = 1e-12
_BINS = 10
# The temperature is bounded, since perfectly classified rows would drive it to 0.
_TEMPERATURES = (0.25, 20.0)


class Bins(NamedTuple):
    """The non-empty bins of a reliability diagram, each a tenth of the score's range."""

    rows: NDArray[np.int64]
    mean_score: Scores
    hateful_share: Scores


def reliability(hate_scores: Scores, is_hateful: NDArray[np.bool_]) -> Bins:
    bins = np.minimum((hate_scores * _BINS).astype(int), _BINS - 1)
    used = np.unique(bins)
    rows = np.bincount(bins)[used]
    return Bins(rows, *(np.bincount(bins, each)[used] / rows for each in (hate_scores, is_hateful)))


def calibration_error(hate_scores: Scores, is_hateful: NDArray[np.bool_]) -> float:
    """The expected calibration error: the mean gap between a bin's score and its hateful share."""
    bins = reliability(hate_scores, is_hateful)
    return float(np.average(np.abs(bins.mean_score - bins.hateful_share), weights=bins.rows))


def temper(probabilities: Scores, temperature: float) -> Scores:
    logs = np.log(np.maximum(probabilities.astype(float), LEAST_PROBABILITY))
    odds = np.exp((logs - logs.max(axis=1, keepdims=True)) / temperature)
    return odds / odds.sum(axis=1, keepdims=True)


def fit_temperature(
    probabilities: Scores, hateful: list[int], is_hateful: NDArray[np.bool_]
) -> float:
    """Returns the maximum-likelihood temperature, or 1 if that does not lower the ECE."""
    from scipy.optimize import minimize_scalar

    is_right = np.isin(range(probabilities.shape[1]), hateful) == is_hateful[:, None]

    def loss(log_temperature: float) -> float:
        tempered = temper(probabilities, math.exp(log_temperature))
        return float(-np.log((tempered * is_right).sum(axis=1)).mean())

    def error(temperature: float) -> float:
        return calibration_error(temper(probabilities, temperature)[:, hateful].sum(1), is_hateful)

    best = minimize_scalar(loss, bounds=np.log(_TEMPERATURES), method="bounded").x
    return min(1.0, math.exp(best), key=error)
