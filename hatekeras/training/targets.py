"""Turns the training rows' labels into the targets and sample weights of the loss."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from hatekeras.data.corpus import Corpus, class_weights
from hatekeras.evaluation.calibration.temperature import LEAST_PROBABILITY


class Targets(NamedTuple):
    """The targets and sample weights of some rows, as float32 arrays or tensors.

    Attributes:
        classes: The class probabilities, of shape `(rows, classes)`. A hard label is one-hot.
        attributes: Soft labels from 0 to 1, such as the share of raters who found a text toxic, of
            shape `(rows, attributes)`.
        weights: The weight of the class loss and of each attribute's loss, of shape
            `(rows, 1 + attributes)`. A missing label has the weight 0.
    """

    classes: Any
    attributes: Any
    weights: Any


def targets_of(
    rows: Corpus, power: float, starting_scores: NDArray[np.float32] | None = None
) -> Targets:
    """Returns the targets of `rows`.

    Args:
        power: The exponent of the class weights. 0 weighs rows equally, and 1 balances the classes.
        starting_scores: The starting model's probabilities, with NaN for an output that it lacks.
            They replace each missing label, so that fine-tuning does not forget those outputs.
    """
    task = rows.task
    has_class = rows.labels >= 0
    classes = np.where(has_class[:, None], np.eye(len(task.classes))[rows.labels], 0.0)
    weights = classes @ class_weights(rows.class_counts(), power)
    attributes = rows.attribute_labels
    if starting_scores is not None:
        class_scores, attribute_scores = np.hsplit(starting_scores, [len(task.classes)])
        attributes = np.where(np.isfinite(attributes), attributes, attribute_scores)
        if rows.is_coarse:
            # The labels say only hateful or not, and the model has more classes. The target is the
            # starting model's distribution over the classes that agree with the label.
            agrees = np.isin(task.classes, task.hateful) == rows.is_hateful[:, None]
            classes = np.where(agrees, class_scores + LEAST_PROBABILITY, 0.0)
            classes /= classes.sum(axis=1, keepdims=True)
        classes = np.where(has_class[:, None], classes, np.nan_to_num(class_scores))
        weights = np.where(has_class, weights, np.isfinite(class_scores[:, 0]))
    return Targets(
        classes=classes.astype(np.float32),
        attributes=np.nan_to_num(attributes).astype(np.float32),
        weights=np.column_stack([weights, np.isfinite(attributes)]).astype(np.float32),
    )
