"""Writes a run's report.html as one self-contained file with no JavaScript."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from hatekeras.evaluation.calibration.results import Calibration
from hatekeras.evaluation.calibration.temperature import temper
from hatekeras.evaluation.mistakes import worst_rows
from hatekeras.evaluation.predictions import Predictions
from hatekeras.policy.decisions import DECISIONS
from hatekeras.reports import plots
from hatekeras.reports.document import write_page
from hatekeras.reports.progress import format_duration
from hatekeras.runs.rollout import standing_calibration
from hatekeras.runs.run import Run
from hatekeras.scoring.postprocessor import Postprocessor

_MISTAKES_OF_A_CLASS = 8
_CURVES = {
    "loss": "training loss",
    "validation_macro_f1": "validation macro-F1",
    "validation_attribute_auc": "validation ROC-AUC of the attributes",
}


def write_report(run: Run) -> Path:
    manifest, calibration, history = run.manifest, standing_calibration(run), run.manifest.history
    audit = run.read_audit()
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
        mistakes=_mistakes(run, calibration) if run.is_measured else [],
        decisions=calibration,
        audit=audit,
        is_audit_stale=audit and audit.calibration != (calibration and calibration.checksum),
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


def _mistakes(run: Run, calibration: Calibration | None) -> list[dict[str, Any]]:
    predictions, texts = run.read_predictions("validation"), run.read_mistakes()
    judge = Postprocessor(predictions.task, predictions.threshold, calibration)
    levels = judge.levels_of(predictions)[predictions.labels >= 0, 0]
    predictions = predictions.labelled
    rows = [row for row in worst_rows(predictions) if predictions.ids[row] in texts]
    answers = np.array(predictions.task.classes)[predictions.predicted]
    hate_scores = predictions.hate_scores
    if rule := calibration and calibration.of(None):
        # A wrong label is no mistake where the decision is right.
        rows = [row for row in rows if bool(levels[row]) != predictions.is_hateful[row]]
        answers = np.array(DECISIONS)[levels]
        tempered = temper(predictions.probabilities, rule.temperature)
        hate_scores = tempered[:, predictions.task.hateful_indices].sum(axis=1)
    return [
        {
            "id": predictions.ids[row],
            "label": name,
            "predicted": str(answers[row]),
            "hate_score": hate_scores[row],
            "text": texts[predictions.ids[row]],
        }
        for label, name in enumerate(predictions.task.classes)
        for row in [row for row in rows if predictions.labels[row] == label][:_MISTAKES_OF_A_CLASS]
    ]
