"""Computes the bias AUCs of Borkan et al. (2019), and Jigsaw's combined score of them."""

import numpy as np
from numpy.typing import NDArray

from hatekeras.evaluation.auc import Auc, auc_of
from hatekeras.evaluation.audit.bias_results import AUC_KINDS, LEAST_ROWS, Bias, GroupBias
from hatekeras.evaluation.significance import Z_SCORE, Estimate, Share

# `Members` maps the name of each group of people to the indices of the rows about it.
Members = dict[str, list[int]]

# Jigsaw's Kaggle competition used a power mean with this exponent, so the worst groups count most.
_POWER = -5
# The power mean's exponent is negative, and a negative power of 0 is undefined. So each AUC is
# clipped to at least this value.
_SMALLEST_AUC = 1e-9


def measure_bias(
    scores: NDArray[np.floating],
    is_positive: NDArray[np.bool_],
    members: Members,
    weights: NDArray[np.int64] | None = None,
    *,
    data: str,
    question: str = "hate",
    columns: tuple[str, ...] = (),
) -> Bias:
    """Computes each group's subgroup, BPSN and BNSP AUCs, and Jigsaw's combined score.

    BPSN is "background positive, subgroup negative", and BNSP is the reverse. A group's background
    is every row outside that group.
    """
    is_negative, groups = ~is_positive, {}
    means = {kind: _PowerMean() for kind in AUC_KINDS}
    for name, indices in members.items():
        inside = np.zeros(len(scores), bool)
        inside[indices] = True
        sides = {
            "subgroup_auc": (is_positive & inside, is_negative & inside),
            "bpsn_auc": (is_positive & ~inside, is_negative & inside),
            "bnsp_auc": (is_positive & inside, is_negative & ~inside),
        }
        fewest = {kind: min(side.sum() for side in pair) for kind, pair in sides.items()}
        aucs = {
            kind: auc_of(scores, *pair, weights)
            for kind, pair in sides.items()
            if fewest[kind] >= LEAST_ROWS
        }
        estimates = {kind: _group_estimate(auc, fewest[kind]) for kind, auc in aucs.items()}
        groups[name] = GroupBias(n=inside.sum(), positive=is_positive[inside].sum(), **estimates)
        if groups[name].is_complete:
            for kind, auc in aucs.items():
                means[kind].add(auc)

    overall = combined = None
    if (smaller_class := min(is_positive.sum(), is_negative.sum())) >= LEAST_ROWS:
        whole = auc_of(scores, is_positive, is_negative, weights)
        overall = _estimate(whole, smaller_class)
        if complete := [group for group in groups.values() if group.is_complete]:
            parts = [whole, *(mean.result() for mean in means.values())]
            smallest = min(min(group.positive, group.n - group.positive) for group in complete)
            combined = _estimate(_mean(parts), smallest)
    return Bias(
        data=data,
        question=question,
        columns=columns,
        n=len(scores),
        positive=is_positive.sum(),
        overall_auc=overall,
        combined_score=combined,
        groups=dict(sorted(groups.items(), key=lambda item: (item[1].lowest_auc, -item[1].n))),
    )


class _PowerMean:
    """A running power mean of AUCs, which avoids keeping an array of rows for every group."""

    def __init__(self) -> None:
        self._powers: list[float] = []
        self._influence = np.zeros(1)

    def add(self, auc: Auc) -> None:
        value = max(auc.value, _SMALLEST_AUC)
        self._powers.append(value**_POWER)
        self._influence = self._influence + value ** (_POWER - 1) * auc.influence

    def result(self) -> Auc:
        """Returns the power mean. Its variance is derived from the AUCs' by the delta method."""
        mean = float(np.mean(self._powers)) ** (1 / _POWER)
        return Auc(mean, mean ** (1 - _POWER) * self._influence / len(self._powers))


def _mean(parts: list[Auc]) -> Auc:
    value = float(np.mean([part.value for part in parts]))
    return Auc(value, np.mean([part.influence for part in parts], axis=0))


def _group_estimate(auc: Auc, fewest_rows: int) -> Estimate:
    """Returns a group's AUC with a confidence interval that is widened for small groups.

    A small group often lacks the rare rows that the model gets badly wrong. Its AUC is then near 1,
    and DeLong's variance is far too small. So the interval also covers the AUC that would result
    from one more row, ranked either perfectly or worst of all.
    """
    low, high = _estimate(auc, fewest_rows).interval
    lowest, highest = ((auc.value * fewest_rows + row) / (fewest_rows + 1) for row in (0, 1))
    return Estimate(value=auc.value, interval=(min(low, lowest), max(high, highest)))


def _estimate(auc: Auc, fewest_rows: int) -> Estimate:
    """Returns an AUC with DeLong's interval, computed on the logit scale to stay within 0 to 1."""
    from scipy.special import expit, logit

    value = auc.value
    if value in (0, 1):
        # For an AUC of exactly 0 or 1, DeLong's variance is 0 however few the rows are. So Wilson's
        # interval for a proportion is used, with the smaller class's size as n. That is
        # conservative, because an AUC's variance is never more than that proportion's.
        share = Share.of(int(value) * fewest_rows, fewest_rows)
        return Estimate(value=value, interval=share.interval)
    margin = Z_SCORE * np.linalg.norm(auc.influence) / (value * (1 - value))
    low, high = expit(logit(value) + np.array([-margin, margin]))
    return Estimate(value=value, interval=(low, high))
