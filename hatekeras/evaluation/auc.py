"""Computes ROC-AUC, with the variance and the paired test of DeLong et al. (1988)."""

from collections.abc import Sequence
from statistics import fmean, variance
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hatekeras.evaluation.predictions import Predictions
from hatekeras.evaluation.significance import CONFIDENCE, Gain

Floats = NDArray[np.float64]


class Auc(NamedTuple):
    """An area under the ROC curve (`value`), with each row's contribution to its variance.

    Attributes:
        influence: DeLong's structural components, one for each row, centred and scaled so that
            their squares add up to the variance of `value`. Subtracting two models' influences
            gives the variance of the difference between their AUCs, for a paired test.
    """

    value: float
    influence: Floats


def auc_of(
    scores: NDArray[np.floating],
    is_positive: NDArray[np.bool_],
    is_negative: NDArray[np.bool_],
    weights: NDArray[np.int64] | None = None,
) -> Auc:
    """Returns the ROC-AUC: the chance that a positive row outscores a negative one.

    A tie counts as half. Each mask must select two rows or more. A row that is in neither mask is
    ignored.
    """
    weights = np.ones(len(scores), np.int64) if weights is None else weights
    of_positives = _share_below(scores[is_positive], scores[is_negative], weights[is_negative])
    of_negatives = 1 - _share_below(scores[is_negative], scores[is_positive], weights[is_positive])
    value = float(np.average(of_positives, weights=weights[is_positive]))
    influence = np.zeros(len(scores))
    for side, components in ((is_positive, of_positives), (is_negative, of_negatives)):
        shares, count = weights[side] / weights[side].sum(), side.sum()
        influence[side] = shares * (components - value) * np.sqrt(count / (count - 1))
    return Auc(value, influence)


def _share_below(
    scores: NDArray[np.floating], others: NDArray[np.floating], weights: NDArray[np.int64]
) -> Floats:
    """Returns the weighted share of `others` that is below each score. A tie counts as half."""
    order = np.argsort(others)
    totals = np.concatenate([[0], np.cumsum(weights[order])])
    below = totals[np.searchsorted(others[order], scores, "left")]
    up_to = totals[np.searchsorted(others[order], scores, "right")]
    return (below + up_to) / (2 * totals[-1])


def mean_auc(seeds: Sequence[Predictions]) -> float | None:
    """Returns the mean ROC-AUC over a model's seeds, or None if a class has under two rows."""
    aucs = _aucs_of_seeds(seeds)
    return fmean(auc.value for auc in aucs) if aucs else None


def _aucs_of_seeds(seeds: Sequence[Predictions]) -> list[Auc]:
    is_hateful = seeds[0].is_hateful
    if min(is_hateful.sum(), (~is_hateful).sum()) < 2:
        return []
    return [auc_of(each.hate_scores, is_hateful, ~is_hateful, each.weights) for each in seeds]


def auc_gain(first: Sequence[Predictions], second: Sequence[Predictions]) -> Gain | None:
    """Tests whether model `first` has a higher ROC-AUC than model `second` on the same rows.

    Each argument has one `Predictions` per training seed. With one seed each, this is DeLong's
    two-sided test. With more, the variance between seeds is added, with Welch's degrees of freedom.
    The result is None if a class has under two rows.
    """
    from scipy.stats import t as student

    difference, influence = 0.0, np.zeros(len(first[0].ids))
    seed_variance = welch_denominator = 0.0
    for sign, seeds in ((1, first), (-1, second)):
        if not (aucs := _aucs_of_seeds(seeds)):
            return None
        difference += sign * fmean(auc.value for auc in aucs)
        influence += sign * np.mean([auc.influence for auc in aucs], axis=0)
        if len(aucs) > 1:
            variance_of_mean = variance(auc.value for auc in aucs) / len(aucs)
            seed_variance += variance_of_mean
            welch_denominator += variance_of_mean**2 / (len(aucs) - 1)
    total_variance = float(influence @ influence) + seed_variance
    if not total_variance:
        # The variance is 0, as when both models rank the rows alike, so no t-test is possible.
        p_value = 0.0 if difference else 1.0
        return Gain(difference=difference, interval=(difference, difference), p_value=p_value)
    # Student's t with infinite degrees of freedom is the normal distribution.
    freedom = total_variance**2 / welch_denominator if welch_denominator else np.inf
    error = total_variance**0.5
    return Gain(
        difference=difference,
        interval=student.interval(CONFIDENCE, freedom, difference, error),
        p_value=2 * student.sf(abs(difference) / error, freedom),
    )
