"""Accuracy, precision, recall and F1, with intervals and the majority baseline."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.metrics import precision_recall_fscore_support

from hatekeras.data.corpus import sources_of
from hatekeras.evaluation.predictions import Predictions
from hatekeras.evaluation.reliability import calibration_error
from hatekeras.tasks import Task

Metrics = dict[str, Any]

_CONFIDENCE = 0.95
_RESAMPLES = 2000
# A smaller source would pick the epoch by chance.
_LEAST_ROWS_OF_A_SOURCE = 100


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
    occurs = _occurs(confusion)
    majority = int(support.argmax())
    constant_answers = np.zeros_like(confusion)
    constant_answers[:, majority] = support
    return {
        "data": data,
        "split": predictions.role,
        "n": len(truth),
        **_point_figures(confusion),
        "macro_precision": float(precision[occurs].mean()),
        "macro_recall": float(recall[occurs].mean()),
        "ece": calibration_error(predictions.hate_scores, predictions.is_hateful),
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
        **_by_facet(confusion, predictions.task),
        **_by_source(predictions),
        "caveats": list(dict.fromkeys(caveats)),
    }


def headline_metrics(predictions: Predictions) -> dict[str, float]:
    """Returns `accuracy` and `macro_f1` alone, with no intervals."""
    return _point_figures(_confusion(predictions))


def paper_figures(predictions: Predictions) -> dict[str, tuple[float, list[float]]]:
    """Returns each figure that one of the papers reports, with its interval."""
    confusion, task = _confusion(predictions), predictions.task
    stack = np.array([confusion, *_resampled_confusions(confusion)])
    sides = np.eye(2, dtype=int)[np.isin(task.classes, task.hateful).astype(int)]
    precision = np.diagonal(stack, axis1=1, axis2=2) / np.maximum(stack.sum(axis=1), 1)
    figures = _headline_figures(stack) | {
        "macro_precision": precision.sum(axis=1) / _occurs(stack).sum(axis=1),
        "hateful_f1": _class_f1(sides.T @ stack @ sides)[:, 1],
    }
    return {name: (float(each[0]), interval_of(each[1:])) for name, each in figures.items()}


def monitored_metrics(predictions: Predictions, monitor: str) -> dict[str, float]:
    """Returns the headline figures and `monitor`. The mean over sources weighs each alike."""
    figures = headline_metrics(predictions)
    if monitor in figures:
        return figures
    sources = _by_source(predictions).get("per_source", {}).values()
    scores = [each["macro_f1"] for each in sources if each["n"] >= _LEAST_ROWS_OF_A_SOURCE]
    return figures | {monitor: float(np.mean(scores or [figures["macro_f1"]]))}


def main_figure(predictions: Predictions) -> float:
    return headline_metrics(predictions)[predictions.task.main_metric]


def paired_difference(first: Predictions, second: Predictions, metric: str = "") -> Metrics:
    """Returns `first`'s lead, by default in the main figure, with an interval from shared rows."""
    size, metric = len(first.task.classes), metric or first.task.main_metric
    rows = np.stack([first.labels, first.predicted, second.predicted], axis=1)
    kinds, counts = np.unique(rows, axis=0, return_counts=True)
    draws, figures = _resampled(counts), []
    for predicted in (kinds[:, 1], kinds[:, 2]):
        confusions = np.zeros((size, size, len(draws)), np.int64)
        np.add.at(confusions, (kinds[:, 0], predicted), draws.T)
        figures.append(_headline_figures(np.moveaxis(confusions, -1, 0))[metric])
    difference = headline_metrics(first)[metric] - headline_metrics(second)[metric]
    return {"difference": difference, "interval": interval_of(figures[0] - figures[1])}


def _by_facet(confusion: NDArray[np.int64], task: Task) -> Metrics:
    """HatEval's figures for task B: all facets right at once, and the macro-F1 of each."""
    f1 = {}
    for facet, members in task.facets.items():
        answers = np.eye(2, dtype=int)[[int(name in members) for name in task.classes]]
        f1[facet] = _point_figures(answers.T @ confusion @ answers)["macro_f1"]
    exact = _point_figures(confusion)["accuracy"]
    return {"exact_match_ratio": exact, "facet_f1": f1} if f1 else {}


def _by_source(predictions: Predictions) -> Metrics:
    sources = sources_of(predictions.ids)
    figures = {}
    for source in dict.fromkeys(sources):
        confusion = _confusion(predictions.take(sources == source))
        figures[source] = {
            "n": int(confusion.sum()),
            "accuracy": _point_figures(confusion)["accuracy"],
            # A source may lack a class altogether, as OLID has no hateful one.
            "macro_f1": float(_class_f1(confusion)[confusion.any(axis=1)].mean()),
        }
    return {"per_source": figures} if len(figures) > 1 else {}


def _confusion(predictions: Predictions) -> NDArray[np.int64]:
    size = len(predictions.task.classes)
    cells = predictions.labels * size + predictions.predicted
    return np.bincount(cells, minlength=size * size).reshape(size, size)


def _class_f1(confusion: NDArray[np.int64]) -> NDArray[np.float64]:
    right = np.diagonal(confusion, axis1=-2, axis2=-1)
    return 2 * right / np.maximum(confusion.sum(axis=-1) + confusion.sum(axis=-2), 1)


def _point_figures(confusion: NDArray[np.int64]) -> dict[str, float]:
    return {name: float(value) for name, value in _headline_figures(confusion).items()}


def _headline_figures(confusion: NDArray[np.int64]) -> dict[str, NDArray[np.float64]]:
    """Computes accuracy and macro-F1 for any stack of confusion matrices at once."""
    return {
        "accuracy": np.trace(confusion, axis1=-2, axis2=-1) / confusion.sum(axis=(-2, -1)),
        "macro_f1": _class_f1(confusion).sum(axis=-1) / _occurs(confusion).sum(axis=-1),
    }


def _occurs(confusion: NDArray[np.int64]) -> NDArray[np.bool_]:
    # As in scikit-learn, a class that is neither true nor predicted of any row does not count.
    return np.asarray(confusion.sum(axis=-1) + confusion.sum(axis=-2) > 0)


def _bootstrap_intervals(confusion: NDArray[np.int64]) -> dict[str, list[float]]:
    confusions = _resampled_confusions(confusion)
    return {name: interval_of(values) for name, values in _headline_figures(confusions).items()}


def _resampled_confusions(confusion: NDArray[np.int64]) -> NDArray[np.int64]:
    return _resampled(confusion.ravel()).reshape(-1, *confusion.shape)


def _resampled(counts: NDArray[np.int64]) -> NDArray[np.int64]:
    # Drawing rows with replacement is the same as drawing their kinds from a multinomial.
    return np.random.default_rng(0).multinomial(counts.sum(), counts / counts.sum(), _RESAMPLES)


def interval_of(values: NDArray[np.float64]) -> list[float]:
    tail = (1 - _CONFIDENCE) / 2
    return np.quantile(values, [tail, 1 - tail]).tolist()
