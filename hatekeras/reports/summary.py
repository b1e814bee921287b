"""Describes a run's calibration goals and its results on the test split, in plain sentences."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from hatekeras.evaluation.calibration.results import Calibration
from hatekeras.evaluation.predictions import Predictions
from hatekeras.evaluation.significance import Share
from hatekeras.policy.decisions import ALLOW, BLOCK
from hatekeras.scoring.postprocessor import Postprocessor

# The report warns if the test has fewer hateful texts than this, or fewer other texts. A rate
# measured on so few can have a 95% interval over 25 percentage points wide.
_FEW_TEXTS = 50


def goals(calibration: Calibration | None) -> list[str]:
    """Returns a sentence on the goal for hate, and then one for each calibrated attribute."""
    of_hate = calibration and calibration.of(None)
    others = [rule for rule in (calibration.every if calibration else ()) if rule.attribute]
    no_goal = "No goal has been set for hate, so the model flags each text that it labels hateful."
    return [_goal(of_hate) if of_hate else no_goal, *map(_goal, others)]


def _goal(rule: Calibration) -> str:
    subject = rule.attribute or "hate"
    if rule.inherited_from:
        return (
            f"The thresholds for {subject} come from {rule.inherited_from}. No goal has been "
            "checked for this model."
        )
    goal, kind = rule.goal, f"labelled {rule.attribute}" if rule.attribute else "hateful"
    parts = []
    if goal.recall:
        parts.append(f"review or block at least {_percent(goal.recall)} of texts that are {kind}")
    if goal.precision:
        parts.append(f"be right about at least {_percent(goal.precision)} of the texts it blocks")
    if goal.review_budget:
        parts.append(f"send at most {_percent(goal.review_budget)} of all texts to review")
    if not parts:
        return f"No goal has been set for {subject}, which is reviewed from {rule.review_from:.2f}."
    assumed = ""
    if goal.hate_share:
        assumed = f" That assumes that {_percent(goal.hate_share)} of all texts are {kind}."
    return f"For {subject}, the model must {', and '.join(parts)}.{assumed}"


def _percent(share: float) -> str:
    return f"{100 * share:.4g}%"


def small_test_warning(test: Predictions) -> str | None:
    """Warns if the test has too few hateful or other texts for its figures to be trusted."""
    is_hateful = test.labelled.is_hateful
    hateful, others = is_hateful.sum(), (~is_hateful).sum()
    if not len(is_hateful) or min(hateful, others) >= _FEW_TEXTS:
        return None
    return (
        f"These figures are uncertain, because the test is small: {hateful:,} hateful and "
        f"{others:,} other texts. Go by the 95% intervals, and label more texts to narrow them."
    )


def outcomes(test: Predictions, calibration: Calibration | None) -> Iterator[str]:
    """Yields sentences on how many hateful and other test texts the model reviews or blocks."""
    levels = Postprocessor(test.task, test.threshold, calibration).levels_of(test)
    # Each column of `levels` is one rule's decision. An uncalibrated model has no thresholds, so
    # only column 0, its predicted label for hate, is counted.
    level = levels.max(axis=1) if calibration else levels[:, 0]
    verb = "reviews or blocks" if calibration else "flags"
    kinds = {"hateful": test.is_hateful, "other": ~test.is_hateful & (test.labels >= 0)}
    for kind, rows in kinds.items():
        if rows.any():
            sentence = f"Of {rows.sum():,} {kind} texts, it {verb} {_count(level[rows] > ALLOW)}."
            if (level == BLOCK).any():
                sentence += f" It blocks {np.sum(level[rows] == BLOCK):,} of those."
            yield sentence
    others = [rule.attribute for rule in calibration.every if rule.attribute] if calibration else []
    if others and (test.labels >= 0).any():
        yield f"Those counts include texts that it holds for {' or '.join(others)}."


def _count(hits: NDArray[np.bool_]) -> str:
    share = Share.of(int(hits.sum()), len(hits))
    low, high = share.interval
    return f"{share.count:,}, or {share.value:.1%} (95% interval {low:.1%} to {high:.1%})"
