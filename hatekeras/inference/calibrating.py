"""Calibrates a run on its own held-out rows, or on the user's."""

import logging

from hatekeras.data.alignment import align
from hatekeras.data.corpus import Corpus
from hatekeras.evaluation.calibration import calibrate
from hatekeras.evaluation.decisions import Calibration, Goal
from hatekeras.inference.measuring import is_learnt, select_rows
from hatekeras.inference.opening import open_model
from hatekeras.runs.exports import newest_export_of
from hatekeras.runs.run import Run

logger = logging.getLogger(__name__)

_ROLES = ("calibration", "validation")


def calibrate_run(run: Run, goal: Goal, corpus: Corpus | None, role: str | None) -> Calibration:
    """Stores nothing. With no `corpus`, the run's stored predictions are used."""
    task, data = run.manifest.task, run.manifest.data
    if corpus is None or (role is None and corpus.fingerprint() == data["fingerprint"]):
        stored = run.read_predictions(next(filter(run.has_predictions, _ROLES)))
        probabilities, is_hateful = stored.probabilities, stored.is_hateful
        seen, name = stored.seen, f"{data['name']} {stored.role}"
    else:
        role, rows = select_rows(align(corpus, task), role, _ROLES)
        if role == "test":
            logger.warning("After this, those rows are no longer a fair test of the decisions.")
        probabilities = open_model(newest_export_of(run) or run)._uncalibrated(rows.texts)
        is_hateful, seen = rows.is_hateful, is_learnt(run, rows)
        name = rows.name if role == "all" else f"{rows.name} {role}"
    if seen.any():
        logger.info("Rows left out because the model learnt from their text: %d", seen.sum())
    return calibrate(probabilities[~seen], task.hateful_indices, is_hateful[~seen], goal, name)
