"""Lets a text's extra readings raise its hate score, and change nothing else about its classes."""

from typing import Any

import numpy as np

from hatekeras.tasks import Task

# This keeps a division finite where a window is wholly hateful.
_TINY = 1e-30


def with_hate_of(ops: Any, cleaned: Any, highest: Any, task: Task) -> Any:
    """Returns class probabilities that have the hateful classes of `highest`.

    The other classes share the rest as they do in `cleaned`. Otherwise a harmless user name, whose
    hate score is a shade above the text's, would turn an "offensive" text into "neither".

    Args:
        ops: NumPy, or `keras.ops` where an export traces this code into its graph.
        cleaned: For each text, the probabilities of the cleaned text's most hateful window.
        highest: The same for its most hateful window in any reading. See `cleaning/readings.py`.
    """
    is_hateful = np.isin(task.classes, task.hateful)
    if (~is_hateful).sum() < 2:
        return highest
    rest, cleaned_rest = (
        ops.sum(ops.where(is_hateful, 0.0, each), 1, keepdims=True) for each in (highest, cleaned)
    )
    return ops.where(is_hateful, highest, cleaned * (rest / ops.maximum(cleaned_rest, _TINY)))
