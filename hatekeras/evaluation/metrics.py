"""Accuracy, precision, recall and F1, with intervals and the majority baseline."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.metrics import confusion_matrix, precision_recall_fscore_support

from hatekeras.evaluation.predictions import Predictions

Metrics = dict[str, Any]

_CONFIDENCE = 0.95
_RESAMPLES = 2000


def compute_metrics(predictions: Predictions, data: str, caveats: Sequence[str] = ()) -> Metrics:
    """Returns what `evaluate --json` prints.

    Args:
        predictions: The rows to measure.
        data: The dataset's name.
        caveats: The stand-ins behind the figures, which travel with them.
    """
    classes, truth = predictions.task.classes, predictions.labels
    confusion = _confusion(predictions)
    precision, recall, f1, support = precision_recall_fscore_support(
        truth, predictions.predicted, labels=range(len(classes)), average=None, zero_division=0
    )
    majority = int(support.argmax())
    constant_answers = np.zeros_like(confusion)
    constant_answers[:, majority] = support
    return {
        "data": data,
        "split": predictions.role,
        "n": len(truth),
        **_point_figures(confusion),
        "macro_precision": float(precision.mean()),
        "macro_recall": float(recall.mean()),
        "intervals": _bootstrap_intervals(confusion),
        "per_class": {
            name: {
                "precision": float(precision[index]),
                "recall": float(recall[index]),
                "f1": float(f1[index]),
                "n": int(support[index]),
            }
            for index, name in enumerate(classes)
        },
        "confusion_matrix": confusion.tolist(),
        "majority_baseline": {"label": classes[majority], **_point_figures(constant_answers)},
        "caveats": list(dict.fromkeys(caveats)),
    }


def headline_metrics(predictions: Predictions) -> dict[str, float]:
    """Returns `accuracy` and `macro_f1` alone, with no intervals."""
    return _point_figures(_confusion(predictions))


def _confusion(predictions: Predictions) -> NDArray[np.int64]:
    indices = range(len(predictions.task.classes))
    return confusion_matrix(predictions.labels, predictions.predicted, labels=indices)


def _point_figures(confusion: NDArray[np.int64]) -> dict[str, float]:
    return {name: float(value) for name, value in _headline_figures(confusion).items()}


def _headline_figures(confusion: NDArray[np.int64]) -> dict[str, NDArray[np.float64]]:
    """Computes accuracy and macro-F1 for any stack of confusion matrices at once."""
    right = np.diagonal(confusion, axis1=-2, axis2=-1)
    true_and_predicted = confusion.sum(axis=-1) + confusion.sum(axis=-2)
    return {
        "accuracy": right.sum(axis=-1) / confusion.sum(axis=(-2, -1)),
        "macro_f1": (2 * right / np.maximum(true_and_predicted, 1)).mean(axis=-1),
    }


def _bootstrap_intervals(confusion: NDArray[np.int64]) -> dict[str, list[float]]:
    # Drawing rows with replacement is the same as drawing the matrix's cells from a multinomial.
    rows = confusion.sum()
    cells = np.random.default_rng(0).multinomial(rows, confusion.ravel() / rows, _RESAMPLES)
    tail = (1 - _CONFIDENCE) / 2
    return {
        name: np.quantile(values, [tail, 1 - tail]).tolist()
        for name, values in _headline_figures(cells.reshape(-1, *confusion.shape)).items()
    }
