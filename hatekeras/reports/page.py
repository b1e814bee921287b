"""Writes a run's report.html as one self-contained file with no JavaScript."""

from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from hatekeras.evaluation.calibration.results import Calibration
from hatekeras.evaluation.calibration.temperature import temper
from hatekeras.evaluation.mistakes import worst_rows
from hatekeras.evaluation.predictions import Predictions
from hatekeras.evaluation.significance import Spread
from hatekeras.policy.decisions import ALLOW, DECISIONS
from hatekeras.reports import plots, summary
from hatekeras.reports.document import write_page
from hatekeras.reports.progress import format_duration
from hatekeras.runs.rollout import standing_calibration
from hatekeras.runs.run import Run
from hatekeras.scoring.postprocessor import Postprocessor

_MISTAKES_PER_CLASS = 8
_CURVES = {
    "loss": "training loss",
    "validation_macro_f1": "validation macro-F1",
    "validation_attribute_auc": "validation ROC-AUC of the attributes",
}


class _Mistakes(NamedTuple):
    """The misclassified texts that the report quotes (`shown`).

    `wrong` counts all the mistakes, and `rows` all the labelled validation rows.
    """

    shown: list[dict[str, Any]]
    wrong: int
    rows: int


def write_report(run: Run) -> Path:
    manifest, calibration, history = run.manifest, standing_calibration(run), run.manifest.history
    audit = run.read_audit()
    test = run.read_predictions("test") if run.is_measured else None
    # Liblinear fits in one step, so it has no learning curve.
    if manifest.recipe and manifest.recipe.training.solver == "liblinear":
        history = ()
    fold_scores = [fold["macro_f1"] for fold in manifest.fold_metrics]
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
        fold_scores=fold_scores,
        over_folds=Spread.of(fold_scores) if fold_scores else None,
        small_test_warning=summary.small_test_warning(test) if test else None,
        goals=summary.goals(calibration),
        outcomes=list(summary.outcomes(test, calibration)) if test else [],
        plots=_score_plots(test.labelled, calibration) if test else {},
        mistakes=_mistakes(run, calibration) if run.is_measured else None,
        decisions=calibration,
        audit=audit,
        is_audit_stale=audit and audit.calibration != (calibration and calibration.checksum),
    )


def _score_plots(test: Predictions, calibration: Calibration | None) -> dict[str, str]:
    if test.is_hateful.all() or not test.is_hateful.any():
        return {}
    versions = {"as trained": test}
    # With more than two classes and no threshold, the label is the argmax, so there is no single
    # hate score at which to draw a line.
    has_cutoff = test.threshold is not None or len(test.task.classes) == 2
    thresholds = {"hateful": test.threshold or 0.5} if has_cutoff else {}
    if of_hate := calibration and calibration.of(None):
        tempered = temper(test.probabilities, of_hate.temperature).astype(np.float32)
        versions["calibrated"] = replace(test, probabilities=tempered)
        pairs = zip(DECISIONS[1:], of_hate.thresholds, strict=True)
        thresholds = {name: score for name, score in pairs if score <= 1}
    curve = plots.precision_recall(test)
    scores = plots.histogram(versions.get("calibrated", test), thresholds)
    return {
        "The hate scores of each true class. The less they overlap, the better.": scores,
        "To catch more hate (recall), it must flag more harmless texts (lower precision).": curve,
        "On the dotted line, a score of 0.8 is right 8 times in 10.": plots.calibration(versions),
    }


def _mistakes(run: Run, calibration: Calibration | None) -> _Mistakes:
    predictions, texts = run.read_predictions("validation"), run.read_mistakes()
    judge = Postprocessor(predictions.task, predictions.threshold, calibration)
    levels = judge.levels_of(predictions)[predictions.labels >= 0, 0]
    predictions = predictions.labelled
    rows = [row for row in worst_rows(predictions) if predictions.ids[row] in texts]
    answers = np.array(predictions.task.classes)[predictions.predicted]
    hate_scores, is_wrong = predictions.hate_scores, predictions.predicted != predictions.labels
    if rule := calibration and calibration.of(None):
        # A calibrated model's mistakes are its wrong decisions (hate that it allows, or harmless
        # text that it reviews or blocks), and not its wrong class labels.
        is_wrong = (levels > ALLOW) != predictions.is_hateful
        rows = [row for row in rows if is_wrong[row]]
        answers = np.array(DECISIONS)[levels]
        tempered = temper(predictions.probabilities, rule.temperature)
        hate_scores = tempered[:, predictions.task.hateful_indices].sum(axis=1)
    shown = [
        {
            "id": predictions.ids[row],
            "label": name,
            "predicted": str(answers[row]),
            "hate_score": hate_scores[row],
            "text": texts[predictions.ids[row]],
        }
        for label, name in enumerate(predictions.task.classes)
        for row in [row for row in rows if predictions.labels[row] == label][:_MISTAKES_PER_CLASS]
    ]
    return _Mistakes(shown, int(is_wrong.sum()), len(is_wrong))
