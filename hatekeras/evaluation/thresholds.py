"""Chooses the hate score from which a text is called hateful."""

import numpy as np

from hatekeras.evaluation.predictions import Predictions


def best_threshold(predictions: Predictions) -> float:
    """Returns the threshold with the best macro-F1 of hateful against not. Ties go towards 0.5."""
    scores, rows = np.unique(predictions.hate_scores, return_inverse=True)
    is_hateful = predictions.is_hateful
    if len(scores) < 2:
        return 0.5
    # Of each kind, how many rows lie at or below each score but the highest.
    missed, passed = (np.cumsum(np.bincount(rows, kind))[:-1] for kind in (is_hateful, ~is_hateful))
    caught = is_hateful.sum() - missed
    wrong = missed + (~is_hateful).sum() - passed
    f1 = sum(right / np.maximum(2 * right + wrong, 1) for right in (caught, passed))
    between = (scores[:-1].astype(float) + scores[1:]) / 2
    return float(between[np.lexsort((np.abs(between - 0.5), -np.round(f1, 12)))[0]])
