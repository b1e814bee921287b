"""Measures a stored model on labelled rows."""

import logging
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from hatekeras.data.alignment import align
from hatekeras.data.corpus import Corpus, sources_of
from hatekeras.data.duplicates import key_hashes
from hatekeras.errors import HatekerasError
from hatekeras.evaluation.metrics import Metrics, compute_metrics
from hatekeras.evaluation.predictions import Predictions
from hatekeras.inference.opening import open_model
from hatekeras.runs.exports import Export, run_of
from hatekeras.runs.run import Run

logger = logging.getLogger(__name__)


def evaluate_model(found: Export | Run, corpus: Corpus, role: str | None) -> Metrics:
    """Scores one split with the model's SavedModel, and returns what `evaluate --json` prints."""
    task, run = found.manifest.task, run_of(found)
    if role is None and run and corpus.fingerprint() == run.manifest.data["fingerprint"]:
        role = "test"
    chosen, rows = select_rows(align(corpus, task), role)
    if role is None and run:
        rows = _without_learnt(run, rows)
    _warn_if_seen(run, rows)

    outputs = open_model(found)._outputs(rows.texts)
    probabilities, caveats = outputs["probabilities"], [*found.manifest.caveats, *rows.caveats]
    answers = np.array([task.classes.index(label) for label in outputs["label"]])
    if rows.task != task:
        hate_scores = outputs["hate_score"]
        probabilities = np.stack([1 - hate_scores, hate_scores], axis=1)
        answers = np.isin(answers, task.hateful_indices).astype(int)
        if len(task.classes) > 2 and found.manifest.threshold is None:
            answers = (hate_scores > 0.5).astype(int)
            caveats.append("A text counts as predicted hateful when its hate score is over 0.5.")
    predictions = replace(Predictions.of_split(rows, probabilities), role=chosen, answers=answers)
    return compute_metrics(predictions, rows.name, caveats)


def select_rows(
    corpus: Corpus, role: str | None, preferred: Sequence[str] = ("test", "validation")
) -> tuple[str, Corpus]:
    """With no `role`, takes the first `preferred` one, and all of any file with no split."""
    if role not in (None, "all"):
        return role, corpus.split(role)
    is_unsplit = np.isin(sources_of(corpus.ids), corpus.unsplit_sources)
    if role == "all" or is_unsplit.all():
        return "all", corpus
    if not (roles := [role for role in preferred if role in corpus.roles]):
        return preferred[-1], corpus.split(preferred[-1])
    return roles[0], corpus.take(is_unsplit | (corpus.roles == roles[0]))


def is_learnt(run: Run, rows: Corpus) -> NDArray[np.bool_]:
    return np.isin(key_hashes(rows.duplicate_keys), run.read_learnt_from())


def _without_learnt(run: Run, rows: Corpus) -> Corpus:
    """A split that was given as the test stays whole, so that its figures can be compared."""
    learnt = is_learnt(run, rows) & np.isin(sources_of(rows.ids), rows.unsplit_sources)
    if learnt.all():
        raise HatekerasError(
            f"The model learnt from every text of '{rows.name}', so they cannot test it. Give "
            "other rows, or pass --split all to see how well it remembers these."
        )
    if not learnt.any():
        return rows
    caveat = f"Rows left out because the model learnt from their text: {learnt.sum():,}."
    return replace(rows.take(~learnt), caveats=(*rows.caveats, caveat))


def _warn_if_seen(run: Run | None, rows: Corpus) -> None:
    seen = is_learnt(run, rows).sum() if run else 0
    if seen:
        logger.warning(
            "The model learnt from %s of these %s texts, so it will look better here than it is.%s",
            *(f"{seen:,}", f"{len(rows):,}"),
            " For the rows that it never saw, pass --split test." if "train" in rows.roles else "",
        )
    elif not run and "train" in rows.roles and not rows.unsplit_sources:
        logger.warning("A model that learnt from these rows will look better here than it is.")
