"""What a network should answer for each training row, and how much each answer counts."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from hatekeras.data.corpus import Corpus, class_weights
from hatekeras.evaluation.calibration.temperature import LEAST_PROBABILITY


class Targets(NamedTuple):
    """Arrays or tensors of float32.

    Attributes:
        classes: `(rows, classes)` probabilities.
        attributes: `(rows, attributes)` shares.
        weights: `(rows, 1 + attributes)`, for the classes and each attribute. 0 where no label is.
    """

    classes: Any
    attributes: Any
    weights: Any


def targets_of(
    rows: Corpus, power: float, starting_scores: NDArray[np.float32] | None = None
) -> Targets:
    """Turns labels into targets, with rare classes weighted up by `power`.

    Args:
        starting_scores: A model's probabilities, with NaN for an output that it lacks. They take
            the place of each missing label, so that those outputs stay as they were.
    """
    task, has_class, counts = rows.task, rows.labels >= 0, rows.class_counts()
    classes = np.eye(len(task.classes))[rows.labels] * has_class[:, None]
    weights, attributes = classes @ class_weights(counts, power), rows.attribute_labels
    if starting_scores is not None:
        own, others = np.hsplit(starting_scores, [len(task.classes)])
        attributes = np.where(np.isfinite(attributes), attributes, others)
        if rows.is_coarse:
            # The label gives the side, and the starting model the classes' shares of it.
            on_side = np.isin(task.classes, task.hateful) == rows.is_hateful[:, None]
            classes = on_side * (own + LEAST_PROBABILITY)
            classes /= classes.sum(axis=1, keepdims=True)
        classes = np.where(has_class[:, None], classes, np.nan_to_num(own))
        weights = np.where(has_class, weights, np.isfinite(own[:, 0]))
    weights = np.column_stack([weights, np.isfinite(attributes)])
    return Targets(
        *(each.astype(np.float32) for each in (classes, np.nan_to_num(attributes), weights))
    )
