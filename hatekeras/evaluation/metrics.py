"""Computes accuracy, precision, recall and F1, with intervals and the majority baseline."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from hatekeras.data.corpus import sources_of
from hatekeras.evaluation.calibration.temperature import calibration_error
from hatekeras.evaluation.predictions import Predictions
from hatekeras.evaluation.results import (
    TITLES,
    AttributeMetrics,
    Baseline,
    ClassMetrics,
    DecisionCounts,
    Metrics,
    SourceMetrics,
)
from hatekeras.evaluation.significance import (
    Counts,
    by_class,
    counted_and_resampled,
    interval_of,
    resampled,
    scores_of,
)
from hatekeras.policy.decisions import DECISIONS
from hatekeras.records import Interval
from hatekeras.tasks import Task


def compute_metrics(predictions: Predictions, data: str, caveats: Sequence[str] = ()) -> Metrics:
    """Computes the metrics for the dataset named `data`, and attaches `caveats` to them."""
    rows, predictions = predictions.labelled, predictions.represented
    shared: dict[str, Any] = {
        "data": data,
        "split": predictions.split,
        "caveats": tuple(dict.fromkeys(caveats)),
    }
    shared["attributes"], predictions = attribute_metrics(predictions) or None, predictions.labelled
    if not len(predictions.ids):
        unknown: dict[str, Any] = dict.fromkeys(["accuracy", "macro_f1"], math.nan)
        return Metrics(
            **shared,
            **unknown,
            n=0,
            macro_precision=math.nan,
            macro_recall=math.nan,
            ece=math.nan,
            intervals={},
            per_class={},
            confusion_matrix=[],
            majority_baseline=Baseline(label="", **unknown),
        )
    task, confusion = predictions.task, predictions.confusion
    tables = counted_and_resampled((rows.labels, rows.predicted), confusion.shape, rows.weights)
    support, resamples = confusion.sum(axis=1), scores_of(tables[1:])
    constant_answers = np.outer(support, np.arange(len(support)) == support.argmax())
    per_class = zip(task.classes, *by_class(confusion).values(), support, strict=True)
    scores = {name: float(value) for name, value in scores_of(confusion).items()}
    facets = {name: _as_binary(confusion, task, yes) for name, yes in task.facets.items()}
    return Metrics(
        **shared,
        n=len(rows.ids),
        **scores,
        ece=calibration_error(predictions.hate_scores, predictions.is_hateful),
        intervals={name: interval_of(resamples[name]) for name in TITLES},
        per_class={
            name: ClassMetrics(precision=precision, recall=recall, f1=f1, n=n)
            for name, precision, recall, f1, n in per_class
        },
        confusion_matrix=confusion.tolist(),
        majority_baseline=Baseline(
            label=task.classes[support.argmax()], **headline_metrics(constant_answers)
        ),
        **ranking_metrics(predictions.is_hateful, predictions.hate_scores),
        decisions=_by_decision(predictions),
        exact_match_ratio=scores["accuracy"] if facets else None,
        facet_f1={name: scores_of(each)["macro_f1"] for name, each in facets.items()} or None,
        per_source=source_metrics(predictions) or None,
    )


def ranking_metrics(is_yes: np.ndarray, scores: np.ndarray) -> dict[str, Any]:
    """Returns `roc_auc` and `average_precision`, which are None unless both answers occur."""
    from sklearn.metrics import average_precision_score, roc_auc_score

    has_both = 0 < is_yes.sum() < len(is_yes)
    return {
        "roc_auc": roc_auc_score(is_yes, scores) if has_both else None,
        "average_precision": average_precision_score(is_yes, scores) if has_both else None,
    }


def _by_decision(predictions: Predictions) -> dict[str, DecisionCounts] | None:
    if predictions.decisions is None:
        return None
    kinds = {name: predictions.is_hateful[predictions.decisions == name] for name in DECISIONS}
    return {
        name: DecisionCounts(hateful=each.sum(), harmless=(~each).sum())
        for name, each in kinds.items()
    }


def attribute_metrics(predictions: Predictions) -> dict[str, AttributeMetrics]:
    """Computes the metrics of each attribute, such as `toxicity`, for which any row has a label."""
    metrics = {}
    for name in predictions.task.attributes:
        scores, shares = predictions.attribute(name)
        scores, is_yes = scores[np.isfinite(shares)], shares[np.isfinite(shares)] >= 0.5
        if len(is_yes):
            ranking = ranking_metrics(is_yes, scores)
            if predictions.decisions is not None:
                is_held = predictions.decisions[np.isfinite(shares)] != "allow"
                ranking["held"] = (is_held[is_yes].sum(), is_held[~is_yes].sum())
            metrics[name] = AttributeMetrics(n=len(is_yes), positive=is_yes.sum(), **ranking)
    return metrics


def headline_metrics(confusion: Counts) -> dict[str, float]:
    """Returns `accuracy` and `macro_f1`, with no intervals."""
    scores = scores_of(confusion)
    return {name: float(scores[name]) for name in TITLES}


def main_metric(predictions: Predictions) -> float:
    return headline_metrics(predictions.confusion)[predictions.task.main_metric]


def paper_metrics(predictions: Predictions) -> dict[str, tuple[float, Interval]]:
    """Returns the metrics that the reproduced papers report, each with a bootstrap interval."""
    confusion, task = predictions.confusion, predictions.task
    stack = np.array([confusion, *resampled(confusion)])
    metrics = scores_of(stack)
    del metrics["macro_recall"]
    metrics["hateful_f1"] = by_class(_as_binary(stack, task, task.hateful))["f1"][:, 1]
    return {name: (float(each[0]), interval_of(each[1:])) for name, each in metrics.items()}


def _as_binary(confusions: Counts, task: Task, yes: Sequence[str]) -> Counts:
    """Collapses confusion matrices to 2x2: index 1 is the classes in `yes`, and 0 the rest."""
    sides = np.eye(2, dtype=int)[np.isin(task.classes, yes).astype(int)]
    return sides.T @ confusions @ sides


def source_metrics(predictions: Predictions) -> dict[str, SourceMetrics]:
    sources, metrics = sources_of(predictions.ids), {}
    for source in dict.fromkeys(sources):
        confusion = predictions.take(sources == source).confusion
        # F1 is averaged only over the classes that occur in this source dataset. A merged dataset's
        # source may lack one, as OLID has no hateful class.
        f1 = by_class(confusion)["f1"][confusion.any(axis=1)].mean()
        accuracy = headline_metrics(confusion)["accuracy"]
        metrics[source] = SourceMetrics(n=confusion.sum(), accuracy=accuracy, macro_f1=f1)
    return metrics if len(metrics) > 1 else {}
