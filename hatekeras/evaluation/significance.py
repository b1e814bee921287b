"""Accuracy and macro-F1 from confusion matrices, with bootstrap intervals."""

import numpy as np
from numpy.typing import NDArray

from hatekeras.evaluation.predictions import Predictions
from hatekeras.records import Interval, Record

Counts = NDArray[np.int64]

_CONFIDENCE, _RESAMPLES = 0.95, 2000


class Gain(Record):
    """How far one model leads another on the same rows, with a paired 95% interval."""

    difference: float
    interval: Interval

    @property
    def verdict(self) -> str:
        if self.interval[0] > 0:
            return "a gain"
        if self.interval[1] < 0:
            return "no gain, it is worse"
        return "no gain beyond chance" if self.difference > 0 else "no gain"


def confusion_of(is_hateful: NDArray[np.bool_], flagged: NDArray[np.bool_]) -> Counts:
    return np.bincount(2 * is_hateful + flagged, minlength=4).reshape(2, 2)


def scores_of(confusions: Counts) -> dict[str, NDArray[np.float64]]:
    """Computes `accuracy` and the macro averages, for one confusion matrix or a stack of them."""
    right = np.diagonal(confusions, axis1=-2, axis2=-1)
    # As in scikit-learn, a class that is absent from both labels and predictions is skipped.
    classes = np.sum(confusions.sum(axis=-1) + confusions.sum(axis=-2) > 0, axis=-1)
    means = {f"macro_{k}": each.sum(axis=-1) / classes for k, each in by_class(confusions).items()}
    return {"accuracy": right.sum(axis=-1) / confusions.sum(axis=(-2, -1)), **means}


def by_class(confusions: Counts) -> dict[str, NDArray[np.float64]]:
    """Computes each class's `precision`, `recall` and `f1`. An undefined one is 0."""
    right = np.diagonal(confusions, axis1=-2, axis2=-1)
    true, predicted = confusions.sum(axis=-1), confusions.sum(axis=-2)
    return {
        "precision": right / np.maximum(predicted, 1),
        "recall": right / np.maximum(true, 1),
        "f1": 2 * right / np.maximum(true + predicted, 1),
    }


def resampled(counts: Counts) -> Counts:
    """Returns a stack of bootstrap resamples of a table of counts, such as a confusion matrix."""
    # Drawing rows with replacement is the same as drawing the counts from a multinomial.
    shares = counts.ravel() / counts.sum()
    draws = np.random.default_rng(0).multinomial(counts.sum(), shares, _RESAMPLES)
    return draws.reshape(-1, *counts.shape)


def interval_of(values: NDArray[np.float64]) -> Interval:
    low, high = np.quantile(values, [(1 - _CONFIDENCE) / 2, (1 + _CONFIDENCE) / 2]).tolist()
    return low, high


def paired_difference(first: Predictions, second: Predictions, metric: str = "") -> Gain:
    """Returns the gain of `first` over `second`, by default in the task's main metric."""
    size, metric = len(first.task.classes), metric or first.task.main_metric
    rows = np.stack([first.labels, first.predicted, second.predicted], axis=1)
    kinds, counts = np.unique(rows, axis=0, return_counts=True)
    draws, scores = np.vstack([counts, resampled(counts)]), []
    for predicted in (kinds[:, 1], kinds[:, 2]):
        confusions = np.zeros((size, size, len(draws)), np.int64)
        np.add.at(confusions, (kinds[:, 0], predicted), draws.T)
        scores.append(scores_of(np.moveaxis(confusions, -1, 0))[metric])
    leads = scores[0] - scores[1]
    return Gain(difference=leads[0], interval=interval_of(leads[1:]))
