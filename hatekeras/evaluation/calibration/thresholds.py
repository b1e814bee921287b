"""Chooses thresholds that will meet a goal on new texts, not only on the calibration rows.

Each is chosen by a one-sided Clopper-Pearson confidence bound, as in Angelopoulos et al. (2021),
"Learn then Test".
"""

import math

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.stats import beta

from hatekeras.errors import HatekerasError
from hatekeras.evaluation.calibration.results import Goal
from hatekeras.evaluation.calibration.temperature import Scores

# `_RISK` is the allowed chance of missing a goal. It is below the 10% that the docs state, because
# a site checks the goal on a finite sample of new texts, which adds sampling error.
_RISK = 0.05
# Precision is not estimated from fewer blocked texts than this.
_LEAST_BLOCKED = 10


def risk_of_each(goal: Goal, candidates: int) -> float:
    """Returns the risk per bound, Bonferroni-corrected for the targets and the models compared."""
    parts = sum(part is not None for part in (goal.precision, goal.recall, goal.review_budget))
    return min(_RISK, 2 * _RISK / candidates) / max(parts, 1)


def lower_bound(hits: ArrayLike, trials: ArrayLike, risk: float) -> Scores:
    return np.nan_to_num(beta.ppf(risk, hits, np.subtract(trials, hits) + 1))


def upper_bound(hits: ArrayLike, trials: ArrayLike, risk: float) -> Scores:
    return 1 - lower_bound(np.subtract(trials, hits), trials, risk)


def effective_counts(is_hateful: NDArray[np.bool_], weights: NDArray[np.int64] | None) -> Scores:
    """Rescales sampling weights so that they can be used as counts in binomial bounds.

    The hateful rows add up to Kish's effective sample size, and so do the harmless ones. This is
    the method of Korn and Graubard (1998) for weighted surveys.
    """
    counts = np.ones(len(is_hateful)) if weights is None else weights.astype(float)
    for kind in (is_hateful, ~is_hateful):
        counts[kind] *= counts[kind].sum() / max(np.square(counts[kind]).sum(), 1)
    return counts


class Cuts:
    """The candidate thresholds ("cuts"), one between each two distinct scores, highest first.

    Args:
        unreadable: The rows that are reviewed, whatever their score, unless they are blocked.
        is_held: The rows that are unreadable or that another rule holds. They use up the review
            budget at any threshold.
        risk: The chance that any one bound is wrong.
        weights: Sampling weights: how many comments each row stands for, if the rows are not a
            uniform sample.
    """

    def __init__(
        self,
        scores: Scores,
        is_hateful: NDArray[np.bool_],
        unreadable: NDArray[np.bool_],
        is_held: NDArray[np.bool_],
        goal: Goal,
        risk: float,
        weights: NDArray[np.int64] | None = None,
    ) -> None:
        # Scores are rounded, because closer ones could swap order in the export's float32.
        distinct, rows = np.unique(-np.round(scores, 5), return_inverse=True)
        self.thresholds = np.array([2, *(-(distinct[:-1] + distinct[1:]) / 2), 0])
        # Each array of counts below has two rows: hateful texts first, and harmless texts second.
        kinds = np.array([is_hateful, ~is_hateful]) * effective_counts(is_hateful, weights)
        self._totals = kinds.sum(axis=1, keepdims=True)

        def counts(always: NDArray[np.bool_]) -> Scores:
            """Counts the rows that score above each cut. Rows in `always` count at every cut."""
            above = [np.append(0, np.cumsum(np.bincount(rows, kind))) for kind in kinds * ~always]
            return np.array(above) + (kinds * always).sum(axis=1, keepdims=True)

        # Recall leaves out what other rules catch, so it stays valid when one of them changes.
        self._flagged, self._caught = counts(np.zeros_like(is_held)), counts(unreadable)
        self._held, self._held_share = counts(is_held), np.average(is_held, weights=weights)
        self._goal, self._risk = goal, risk
        self.hate_share = goal.hate_share or float(np.average(is_hateful, weights=weights))
        self._is_unweighted = weights is None
        self._out_of_reach = (
            f"is out of reach where {100 * self.hate_share:.3g}% of texts are hateful"
            if is_hateful.any()
            else "is out of reach"
        )

    def block(self) -> int:
        """Returns the cut that blocks the most hate at the goal's precision. Cut 0 blocks none."""
        if not (wanted := self._goal.precision):
            return 0
        precision = self._precision_bounds()
        if precision.max() < wanted:
            raise HatekerasError(
                f"A precision of {wanted:.1%} {self._out_of_reach}: the most that these rows can "
                f"promise is {_floor(precision.max())}. Lower --precision, or leave it out so that "
                "a person reviews all that is flagged. More labelled rows may promise more."
            )
        # `argmax` takes the first of the cuts that tie, which has the fewest false alarms.
        return int(np.where(precision >= wanted, self._flagged[0], 0).argmax())

    def review_from(self, block: int) -> float:
        goal, reviewed = self._goal, self._review_share_bounds(block)
        if not goal.recall and not goal.review_budget:
            return min(0.5, float(self.thresholds[block]))
        recall = lower_bound(self._caught[0], self._totals[0], self._risk)
        needed = max(block, self._for_recall(recall, goal.recall) if goal.recall else 1)
        affordable = int(np.sum(reviewed <= (goal.review_budget or math.inf))) - 1
        if needed <= affordable:
            return float(self.thresholds[needed if goal.recall else affordable])

        subject, remedy = f"A review budget of {goal.review_budget:.1%}", "add rows"
        if goal.recall:
            subject, remedy = (
                f"A recall of {goal.recall:.1%} within {subject.lower()}",
                "lower --recall",
            )
        details = [f"it takes a budget of {math.ceil(1000 * reviewed[needed]) / 1000:.1%}"]
        if goal.recall and affordable >= block:
            details.append(f"yours gives a recall of {_floor(recall[affordable])}")
        if share := self._held_share:
            details.append(f"{share:.1%} of the rows are unreadable or held by another rule")
        raise HatekerasError(
            f"{subject} {self._out_of_reach}: {', and '.join(details)}. Raise --review-budget, or "
            f"{remedy}."
        )

    def _for_recall(self, recall: Scores, wanted: float) -> int:
        if recall[-1] < wanted:
            rows = math.ceil(math.log(self._risk) / math.log(wanted))
            raise HatekerasError(
                f"A recall of {wanted:.1%} is out of reach with {self._totals[0, 0]:,.0f} hateful "
                f"rows: the most that they can promise is {_floor(recall[-1])}. Lower --recall, or "
                f"pass --data with {rows:,} hateful rows at the very least."
            )
        return int((recall >= wanted).argmax())

    def _precision_bounds(self) -> Scores:
        """Returns a lower bound on each cut's precision. The bounds hold simultaneously.

        Fixed-sequence testing needs no multiplicity correction. As precision is not monotone, the
        sequence restarts whenever the blocked count doubles, and the restarts share the risk.
        """
        blocked = self._flagged.sum(axis=0)
        sequences = np.floor(np.log2(np.maximum(blocked, 1) / _LEAST_BLOCKED))
        starts = np.unique(sequences[sequences >= 0])
        bound = lower_bound(self._flagged[0], blocked, self._risk / max(len(starts), 1))
        lowest = np.zeros_like(bound)
        for start in starts:
            lowest[sequences == start] = np.minimum.accumulate(bound[sequences == start])
        # Reweight from the share of hate in these rows to the share in the site's traffic.
        hateful, harmless = np.array([self.hate_share, 1 - self.hate_share]) / self._totals[:, 0]
        return hateful * lowest / (hateful * lowest + harmless * (1 - lowest))

    def _review_share_bounds(self, block: int) -> Scores:
        """Returns, for each cut, an upper bound on the share of all texts that go to review."""
        counts = np.maximum(self._held, self._held[:, [block]]) - self._flagged[:, [block]]
        if self._goal.hate_share is None and self._is_unweighted:
            return upper_bound(counts.sum(axis=0), self._totals.sum(), self._risk)
        # The hateful and harmless margins combine as independent errors (Zou and Donner 2008).
        shares, rates = np.array([[self.hate_share], [1 - self.hate_share]]), counts / self._totals
        margins = shares * (upper_bound(counts, self._totals, self._risk) - rates)
        return np.maximum.accumulate((shares * rates).sum(axis=0) + np.hypot(*margins))


def _floor(share: float) -> str:
    # The share is rounded down, so that a goal set to the printed value can be met.
    return f"{math.floor(1000 * share) / 1000:.1%}"
