"""Calibrates a run on its own held-out rows, or on the user's."""

import logging
from contextlib import suppress

from pydantic import TypeAdapter

from hatekeras.data.alignment import align
from hatekeras.data.corpus import Corpus
from hatekeras.data.options import DataOptions
from hatekeras.data.selection import load_data
from hatekeras.errors import HatekerasError
from hatekeras.evaluation.calibration import calibrate
from hatekeras.evaluation.decisions import Calibration, Goal
from hatekeras.evaluation.predictions import Predictions
from hatekeras.inference.measuring import is_learnt, select_rows
from hatekeras.inference.opening import open_model
from hatekeras.runs.exports import newest_export_of
from hatekeras.runs.members import find_member
from hatekeras.runs.run import Run

logger = logging.getLogger(__name__)

_ROLES = ("calibration", "validation")


def calibrate_run(run: Run, goal: Goal, corpus: Corpus | None, role: str | None) -> Calibration:
    """Stores nothing. With no `corpus`, the run's stored predictions are used."""
    task, data = run.manifest.task, run.manifest.data
    rows = run.read_predictions(next(filter(run.has_predictions, _ROLES)))
    name = f"{data['name']} {rows.role}"
    if corpus is None and rows.unreadable is None:
        corpus = _training_data(run, goal)
    if corpus is not None:
        is_own = role is None and corpus.fingerprint() == data["fingerprint"]
        if not is_own or rows.unreadable is None:
            rows = _scored(run, corpus, rows.role if is_own else role)
            name = corpus.name if rows.role == "all" else f"{corpus.name} {rows.role}"

    if rows.seen.any():
        logger.info("Rows left out because the model learnt from their text: %d", rows.seen.sum())
    rows = rows.take(~rows.seen)
    chose_the_model = not set(rows.ids).isdisjoint(run.read_predictions("validation").ids)
    return calibrate(
        rows.probabilities,
        task.hateful_indices,
        rows.is_hateful,
        goal,
        name,
        unreadable=rows.unreadable,
        candidates=_candidates(run) if chose_the_model else 1,
    )


def _scored(run: Run, corpus: Corpus, role: str | None) -> Predictions:
    role, rows = select_rows(align(corpus, run.manifest.task), role, _ROLES)
    if role == "test":
        logger.warning("After this, those rows are no longer a fair test of the decisions.")
    classifier = open_model(newest_export_of(run) or run)
    outputs = classifier._outputs(rows.texts)
    probabilities, seen = classifier._untempered(outputs["probabilities"]), is_learnt(run, rows)
    return Predictions(
        rows.task, role, rows.ids, rows.labels, probabilities, seen, None, outputs["unreadable"]
    )


def _training_data(run: Run, goal: Goal) -> Corpus | None:
    """A run of format 1 does not say which of its rows are unreadable, so they are read again."""
    data = run.manifest.data
    options = TypeAdapter(DataOptions).validate_python(data["options"])
    with suppress(HatekerasError):
        if "-" not in data["sources"]:
            corpus = load_data(data["sources"], options, run.manifest.protocol)
            if corpus.fingerprint() == data["fingerprint"]:
                return corpus
    if goal.review_budget:
        raise HatekerasError(
            f"{run.folder} does not record which of its rows are unreadable, and those count "
            "against a review budget. Pass the rows with --data."
        )
    return None


def _candidates(run: Run) -> int:
    """Counts the models that the validation rows chose among."""
    if ensemble := run.manifest.ensemble:
        return sum(_candidates(find_member(run, member)) for member in ensemble.members)
    return len(run.manifest.history)
