"""Writes a run's report.html as one self-contained file with no JavaScript."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from hatekeras.evaluation.calibration.policy import DECISIONS, Calibration
from hatekeras.evaluation.calibration.temperature import temper
from hatekeras.evaluation.mistakes import worst_rows
from hatekeras.evaluation.predictions import Predictions
from hatekeras.reports import plots
from hatekeras.reports.document import write_page
from hatekeras.reports.progress import format_duration
from hatekeras.runs.rollout import standing_calibration
from hatekeras.runs.run import Run

_MISTAKES_OF_A_CLASS = 8
_CURVES = {
    "loss": "training loss",
    "validation_macro_f1": "validation macro-F1",
    "validation_attribute_auc": "validation ROC-AUC of the attributes",
}


def write_report(run: Run) -> Path:
    manifest, calibration, history = run.manifest, standing_calibration(run), run.manifest.history
    return write_page(
        run.folder / "report.html",
        "report.html",
        private=True,
        run=manifest,
        metrics=run.read_metrics(),
        duration=format_duration(manifest.cost.seconds),
        curves={
            title: plots.learning_curve(history, metric, title)
            for metric, title in _CURVES.items()
            if history and metric in history[0]
        },
        plots=_score_plots(run.read_predictions("test").labelled, calibration)
        if run.is_measured
        else {},
        mistakes=_mistakes(run) if run.is_measured else [],
        decisions=calibration,
        audit=run.read_audit(),
    )


def _score_plots(test: Predictions, calibration: Calibration | None) -> dict[str, str]:
    if test.is_hateful.all() or not test.is_hateful.any():
        return {}
    versions = {"as trained": test}
    # With more classes and no threshold, no one score says where the label changes.
    is_sharp = test.threshold is not None or len(test.task.classes) == 2
    thresholds = {"hateful": test.threshold or 0.5} if is_sharp else {}
    if of_hate := calibration and calibration.of(None):
        tempered = temper(test.probabilities, of_hate.temperature).astype(np.float32)
        versions["calibrated"] = replace(test, probabilities=tempered)
        pairs = zip(DECISIONS[1:], of_hate.thresholds, strict=True)
        thresholds = {name: score for name, score in pairs if score <= 1}
    curve = plots.precision_recall(test)
    scores = plots.histogram(versions.get("calibrated", test), thresholds)
    return {
        "The hate scores of each true class. The less they overlap, the better.": scores,
        "Precision against recall, at the test split's share of hate.": curve,
        "On the dotted line, a score of 0.8 is right 8 times in 10.": plots.calibration(versions),
    }


def _mistakes(run: Run) -> list[dict[str, Any]]:
    predictions, texts = run.read_predictions("validation").labelled, run.read_mistakes()
    rows = [row for row in worst_rows(predictions) if predictions.ids[row] in texts]
    predicted, hate_scores, classes = (
        predictions.predicted,
        predictions.hate_scores,
        predictions.task.classes,
    )
    return [
        {
            "id": predictions.ids[row],
            "label": name,
            "predicted": classes[predicted[row]],
            "hate_score": hate_scores[row],
            "text": texts[predictions.ids[row]],
        }
        for label, name in enumerate(classes)
        for row in [row for row in rows if predictions.labels[row] == label][:_MISTAKES_OF_A_CLASS]
    ]
