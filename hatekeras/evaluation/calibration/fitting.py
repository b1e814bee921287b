"""Fits review and block thresholds that meet a moderation goal, given how common hate is."""

import numpy as np
from numpy.typing import NDArray

from hatekeras.errors import HatekerasError
from hatekeras.evaluation.calibration.results import LEAST_OF_EACH_KIND, Calibration, Goal
from hatekeras.evaluation.calibration.temperature import (
    Scores,
    calibration_error,
    fit_temperature,
    temper,
)
from hatekeras.evaluation.calibration.thresholds import Cuts, effective_counts, risk_of_each
from hatekeras.evaluation.significance import Estimate, Share, interval_of
from hatekeras.policy.decisions import REVIEW, Thresholds

_DRAWS = 4000


def fit_calibration(
    probabilities: Scores,
    hateful: list[int],
    is_hateful: NDArray[np.bool_],
    goal: Goal,
    data: str,
    *,
    unreadable: NDArray[np.bool_] | None = None,
    other_levels: NDArray[np.int64] | None = None,
    weights: NDArray[np.int64] | None = None,
    candidates: int = 1,
    temperature: float | None = 1.0,
    review_from: float | None = None,
) -> Calibration:
    """Fits thresholds. Raises `HatekerasError` if the goal cannot be met.

    Args:
        probabilities: An uncalibrated model's probabilities for held-out rows.
        hateful: The columns of the hateful classes.
        data: The name of the rows, for messages and the result.
        unreadable: The rows that the model cannot read, which are never allowed.
        other_levels: What the model's other rules decide for each row, as `DECISIONS` indices.
        weights: Sampling weights: how many comments each row stands for, if the rows are not a
            uniform sample.
        candidates: How many models (such as one per epoch) were compared on these rows to choose
            this one. More candidates give more cautious thresholds.
        temperature: The temperature to scale the probabilities by, or None to fit one.
        review_from: A review threshold to use instead of fitting one. Its effect is still measured.
    """
    for kind, count in (("hateful", is_hateful.sum()), ("harmless", (~is_hateful).sum())):
        if count < LEAST_OF_EACH_KIND:
            raise HatekerasError(
                f"Too few {kind} examples to calibrate on: {data} has {count}, and it takes "
                f"{LEAST_OF_EACH_KIND}, or some hundreds for narrow intervals. Pass --data with "
                "more labelled rows that the model did not learn from."
            )
    repeated = np.repeat(np.arange(len(is_hateful)), 1 if weights is None else weights)
    temperature = temperature or fit_temperature(
        probabilities[repeated], hateful, is_hateful[repeated]
    )
    before, scores = (temper(probabilities, t)[:, hateful].sum(axis=1) for t in (1, temperature))
    unreadable = np.zeros_like(is_hateful) if unreadable is None else unreadable
    others = np.maximum(unreadable, 0 if other_levels is None else other_levels)
    risk, effective = risk_of_each(goal, candidates), effective_counts(is_hateful, weights)
    cuts = Cuts(scores, is_hateful, unreadable, others > 0, goal, risk, weights)
    share, block = cuts.hate_share, cuts.block()
    thresholds = Thresholds(review_from or cuts.review_from(block), float(cuts.thresholds[block]))
    own_levels = thresholds.level(np, scores)
    expected = _expected(np.maximum(own_levels, others), is_hateful, share, effective)
    expected.pop("block_precision", None)
    if own_levels.max() == 2:
        # The precision goal applies to this threshold alone, so other rules' blocks are left out.
        expected["block_precision"] = _expected(own_levels, is_hateful, share, effective)[
            "block_precision"
        ]
    return Calibration(
        temperature=temperature,
        review_from=thresholds.review,
        block_from=thresholds.block if block else None,
        goal=goal,
        hate_share=share,
        data=data,
        n=len(scores),
        n_hateful=int(is_hateful.sum()),
        calibration_error={
            "before": calibration_error(before[repeated], is_hateful[repeated]),
            "after": calibration_error(scores[repeated], is_hateful[repeated]),
        },
        expected=expected,
    )


def fit_to_budget(
    scores: Scores, other_levels: NDArray[np.int64], goal: Goal, data: str, temperature: float
) -> Calibration:
    """Fits a threshold that sends at most `goal.review_budget` of unlabelled comments to review.

    Args:
        scores: The comments' scores, after `temperature`.
        other_levels: What the model's other rules decide for each comment, as `DECISIONS` indices.
            They include the rule for unreadable text.
    """
    never = np.zeros(len(scores), bool)
    cuts = Cuts(scores, never, never, other_levels > 0, goal, risk_of_each(goal, 1))
    thresholds = Thresholds(cuts.review_from(block=0))
    is_reviewed = np.maximum(thresholds.level(np, scores), other_levels) == REVIEW
    share = Share.of(int(is_reviewed.sum()), len(scores))
    return Calibration(
        temperature=temperature,
        review_from=thresholds.review,
        block_from=None,
        goal=goal,
        hate_share=0,
        data=data,
        n=len(scores),
        n_hateful=0,
        calibration_error={},
        expected={"review_share": Estimate(value=share.value, interval=share.interval)},
    )


def _precision(recall: Scores, false_alarms: Scores, share: float) -> Scores:
    return share * recall / (share * recall + (1 - share) * false_alarms)


def _alarm_rate(alarms: Scores, harmless: float) -> Scores:
    # Add half a false alarm, so that seeing none in a few rows does not give a precision of 1.
    return (alarms + 0.5) / (harmless + 1)


def _expected(
    levels: NDArray[np.int64], is_hateful: NDArray[np.bool_], share: float, effective: Scores
) -> dict[str, Estimate]:
    """Estimates each metric with an interval, using a Jeffreys prior on the decision counts."""

    def metrics(hateful: Scores, harmless: Scores, alarms: Scores) -> dict[str, Scores]:
        mixed = share * hateful + (1 - share) * harmless
        flagged = {
            "recall": 1 - hateful[0],
            "false_alarms": 1 - harmless[0],
            "flagged_precision": _precision(1 - hateful[0], alarms[0], share),
            "review_share": mixed[1],
        }
        if levels.max() < 2:
            return flagged
        return flagged | {
            "block_share": mixed[2],
            "block_recall": hateful[2],
            "block_precision": _precision(hateful[2], alarms[1], share),
        }

    def at_or_above(values: NDArray[np.generic]) -> NDArray[np.generic]:
        return np.cumsum(values[::-1], axis=0)[::-1][1:]

    counts = [np.bincount(levels[kind], effective[kind], 3) for kind in (is_hateful, ~is_hateful)]
    alarms = _alarm_rate(at_or_above(counts[1]).astype(float), counts[1].sum())
    values = metrics(counts[0] / counts[0].sum(), counts[1] / counts[1].sum(), alarms)
    rng = np.random.default_rng(0)
    prior = 0.5 * np.isin(range(3), [0, 1, levels.max()])
    hateful, harmless = (rng.dirichlet(count + prior, _DRAWS).T for count in counts)
    draws = metrics(hateful, harmless, at_or_above(harmless).astype(float))
    estimates = {}
    for name, value in values.items():
        low, high = interval_of(draws[name].astype(float))
        ends = (min(low, float(value)), max(high, float(value)))
        estimates[name] = Estimate(value=float(value), interval=ends)
    return estimates
