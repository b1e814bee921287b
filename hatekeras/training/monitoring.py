"""The validation metrics by which training picks its best epoch."""

import numpy as np

from hatekeras.evaluation.metrics import attribute_metrics, headline_metrics, source_metrics
from hatekeras.evaluation.predictions import Predictions
from hatekeras.tasks import Task

COMBINED = "combined"
# A smaller source's macro-F1 is too noisy to choose the best epoch by.
_LEAST_ROWS_OF_A_SOURCE = 100


def monitored_metrics(predictions: Predictions, monitor: str) -> dict[str, float]:
    """Returns the headline metrics and `monitor`, and `COMBINED` if there are attributes.

    That is the mean of `monitor` and of the attributes' ROC-AUC less their Brier score, or the one
    that is defined. ROC-AUC alone is content with scores that are in order but all near 0.5.
    """
    rows = predictions.labelled
    metrics = _class_metrics(rows, monitor) if len(rows.ids) else {}
    if not predictions.task.attributes:
        return metrics
    parts = [metrics[monitor]] if metrics else []
    if areas := [
        m.roc_auc for m in attribute_metrics(predictions).values() if m.roc_auc is not None
    ]:
        metrics["attribute_auc"] = float(np.mean(areas))
        pairs = map(predictions.attribute, predictions.task.attributes)
        brier = np.nanmean([(scores - shares) ** 2 for scores, shares in pairs])
        parts.append(metrics["attribute_auc"] - brier)
    return metrics | {COMBINED: float(np.mean(parts or [0]))}


def monitor_of(task: Task, monitor: str) -> str:
    return COMBINED if task.attributes else monitor


def _class_metrics(predictions: Predictions, monitor: str) -> dict[str, float]:
    metrics = headline_metrics(predictions.confusion)
    if monitor in metrics:
        return metrics
    sources = source_metrics(predictions).values()
    scores = [each.macro_f1 for each in sources if each.n >= _LEAST_ROWS_OF_A_SOURCE]
    return metrics | {monitor: float(np.mean(scores or [metrics["macro_f1"]]))}
