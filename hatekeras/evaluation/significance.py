"""Accuracy and macro-F1 from confusion matrices, with bootstrap intervals."""

from collections.abc import Sequence
from itertools import islice
from statistics import NormalDist, fmean, stdev
from typing import Self

import numpy as np
from numpy.typing import NDArray

from hatekeras.evaluation.predictions import Predictions
from hatekeras.records import Interval, Omitted, Record

Counts = NDArray[np.int64]

CONFIDENCE, _RESAMPLES = 0.95, 2000
Z_SCORE = NormalDist().inv_cdf((1 + CONFIDENCE) / 2)


class Estimate(Record):
    """A figure with its 95% interval."""

    value: float
    interval: Interval


class Spread(Record):
    """A metric's mean over seeds and, if there are several, its standard deviation."""

    mean: float
    deviation: Omitted[float] = None

    @classmethod
    def of(cls, values: Sequence[float]) -> Self:
        return cls(mean=fmean(values), deviation=stdev(values) if len(values) > 1 else None)

    def __str__(self) -> str:
        return f"{self.mean:.4f}" + ("" if self.deviation is None else f" ± {self.deviation:.4f}")


class Share(Record):
    """A count, its share of the comments, and Wilson's 95% interval for that share."""

    count: int
    value: float
    interval: Interval

    @classmethod
    def of(cls, count: int, total: int) -> Self:
        z = Z_SCORE
        centre = (count + z**2 / 2) / (total + z**2)
        margin = z * (count * (total - count) / total + z**2 / 4) ** 0.5 / (total + z**2)
        # With a count of 0 or of `total`, the bound is set to exactly 0 or 1. Floating-point error
        # could otherwise put the share just outside its own interval.
        interval = (centre - margin if count else 0, centre + margin if count < total else 1)
        return cls(count=count, value=count / total, interval=interval)

    def __str__(self) -> str:
        return "{:,}: {:.1%} ({:.1%} to {:.1%})".format(self.count, self.value, *self.interval)


class Gain(Record):
    """How far one model leads another on the same rows, with a paired 95% interval.

    Attributes:
        p_value: The two-sided p-value of no difference. Results of earlier releases have none.
    """

    difference: float
    interval: Interval
    p_value: Omitted[float] = None

    @classmethod
    def of(cls, differences: NDArray[np.float64]) -> Self:
        """Builds a `Gain` from the observed difference (item 0) and its bootstrap resamples."""
        resamples = differences[1:]
        # Adding 1 keeps the p-value above 0, since a finite number of resamples cannot show that it
        # is exactly 0.
        tail = (min(np.sum(resamples <= 0), np.sum(resamples >= 0)) + 1) / (len(resamples) + 1)
        return cls(
            difference=differences[0], interval=interval_of(resamples), p_value=min(2 * tail, 1)
        )

    def written(self, digits: int) -> str:
        """Returns text such as `+0.031 (+0.004 to +0.058), p = 0.024`."""
        low, high = self.interval
        text = f"{self.difference:+.{digits}f} ({low:+.{digits}f} to {high:+.{digits}f})"
        if self.p_value is None:
            return text
        return f"{text}, p < 0.001" if self.p_value < 0.001 else f"{text}, p = {self.p_value:.3f}"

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


def counted_and_resampled(
    cells: tuple[Counts, ...], shape: tuple[int, ...], weights: Counts | None
) -> Counts:
    """Returns a contingency table of the rows, followed by the tables of bootstrap resamples.

    Args:
        cells: For each axis of the table, each row's index along it.
        weights: What each row adds to its cell, in place of 1.
    """
    # The bootstrap must resample rows, not units of weight. So the table gets an extra axis for the
    # distinct weights, and is multiplied by them after it is resampled.
    distinct_weights, weight_index = np.unique(
        np.ones_like(cells[0]) if weights is None else weights, return_inverse=True
    )
    counts = np.zeros((*shape, len(distinct_weights)), np.int64)
    np.add.at(counts, (*cells, weight_index), 1)
    return np.concatenate([counts[None], resampled(counts)]) @ distinct_weights


def interval_of(values: NDArray[np.float64]) -> Interval:
    low, high = np.quantile(values, [(1 - CONFIDENCE) / 2, (1 + CONFIDENCE) / 2]).tolist()
    return low, high


def paired_difference(
    first: Sequence[Predictions], second: Sequence[Predictions], metric: str = ""
) -> Gain:
    """Returns the gain of model `first` over `second`. Each has one `Predictions` per seed."""
    ours, theirs = resampled_scores([first, second], metric or first[0].task.main_metric)
    return Gain.of(ours - theirs)


def resampled_scores(
    models: Sequence[Sequence[Predictions]], metric: str
) -> list[NDArray[np.float64]]:
    """Returns each model's metric, averaged over seeds: first as observed, then per resample.

    This is the multi-bootstrap of Sellam et al. (2022). All models share the same resampled rows,
    and each model's seeds are resampled independently.
    """
    runs = [run for seeds in models for run in seeds]
    size, rng = len(runs[0].task.classes), np.random.default_rng(0)
    rows = np.stack([runs[0].labels, *(run.predicted for run in runs)], axis=1)
    # Rows with the same label and predictions are interchangeable, so only their counts are drawn.
    outcomes, outcome_of_row = np.unique(rows, axis=0, return_inverse=True)
    draws = counted_and_resampled((outcome_of_row,), (len(outcomes),), runs[0].weights).astype(
        float
    )
    cells = (np.eye(size**2)[outcomes[:, 0] * size + predicted] for predicted in outcomes.T[1:])
    scores = (scores_of((draws @ each).reshape(-1, size, size))[metric] for each in cells)
    means = []
    for count in map(len, models):
        seed_weights = rng.multinomial(count, np.full(count, 1 / count), len(draws)).T / count
        seed_weights[:, 0] = 1 / count
        means.append(np.sum(seed_weights * list(islice(scores, count)), axis=0))
    return means
