"""Shifts scores by their text's language, so that one threshold means the same in each language."""

from typing import Any

import numpy as np

from hatekeras.runs.manifests import LanguageShifts
from hatekeras.tasks import Task


def shift_scores(ops: Any, scores: Any, languages: Any, task: Task, shifts: LanguageShifts) -> Any:
    """Adds each text's shifts to the log-odds of its hate score and of its attributes.

    Args:
        ops: NumPy, or `keras.ops` where an export traces this code into its graph.
        scores: Probabilities, of shape `(texts, classes + attributes)`.
        languages: The code of each text's language.
    """
    count = len(task.classes)
    outputs = [*("hate" if name in task.hateful else "" for name in task.classes), *task.attributes]
    # Adding to the log-odds equals multiplying the odds by a factor.
    factors = np.ones((1, len(outputs)), np.float32)
    for code, own in shifts.items():
        row = np.exp([own.get(name, 0) for name in outputs], dtype=np.float32)
        factors = ops.where((languages == code)[:, None], row, factors)
    scaled = scores * factors
    classes, attributes = scaled[:, :count], scaled[:, count:]
    totals = ops.sum(classes, 1, keepdims=True), attributes + (1 - scores[:, count:])
    return ops.concatenate([classes / totals[0], attributes / totals[1]], 1)
