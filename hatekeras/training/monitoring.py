"""The validation metrics by which training picks its best epoch."""

import numpy as np

from hatekeras.evaluation.metrics import attribute_metrics, headline_metrics, source_metrics
from hatekeras.evaluation.predictions import Predictions
from hatekeras.tasks import Task

COMBINED = "combined"
# `source_macro_f1` ignores a dataset with fewer validation rows than this, as its F1 is too noisy.
_MIN_ROWS_PER_SOURCE = 100


def monitored_metrics(predictions: Predictions, monitor: str) -> dict[str, float]:
    """Returns an epoch's validation metrics, which include the one named `monitor`.

    A model with attributes (extra outputs, such as toxicity) also gets the metric `COMBINED`. That
    is the mean of `monitor` for the classes, and of ROC-AUC minus the Brier score for the
    attributes. Either part is skipped if it has no labels. The Brier score is subtracted because
    ROC-AUC alone would reward scores that are well ranked but all near 0.5.
    """
    rows = predictions.labelled
    metrics = _class_metrics(rows, monitor) if len(rows.ids) else {}
    if not predictions.task.attributes:
        return metrics
    parts = [metrics[monitor]] if metrics else []
    by_attribute = attribute_metrics(predictions).values()
    aucs = [each.roc_auc for each in by_attribute if each.roc_auc is not None]
    if aucs:
        metrics["attribute_auc"] = float(np.mean(aucs))
        pairs = map(predictions.attribute, predictions.task.attributes)
        brier = np.nanmean([(scores - labels) ** 2 for scores, labels in pairs])
        parts.append(metrics["attribute_auc"] - brier)
    return metrics | {COMBINED: float(np.mean(parts or [0]))}


def monitor_of(task: Task, monitor: str) -> str:
    """Returns the name of the metric that picks the best epoch, given the recipe's `monitor`."""
    return COMBINED if task.attributes else monitor


def _class_metrics(predictions: Predictions, monitor: str) -> dict[str, float]:
    metrics = headline_metrics(predictions.confusion)
    if monitor in metrics:
        return metrics
    # `monitor` must be `source_macro_f1` here, which is the mean of each source dataset's macro-F1,
    # so that a large dataset does not outweigh a small one.
    sources = source_metrics(predictions).values()
    scores = [each.macro_f1 for each in sources if each.n >= _MIN_ROWS_PER_SOURCE]
    return metrics | {monitor: float(np.mean(scores or [metrics["macro_f1"]]))}
