"""`hatekeras.evaluate`"""

import logging
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from hatekeras.api.arguments import Data, Place, data_options, public, sources_in
from hatekeras.api.load import open_model
from hatekeras.data.alignment import align
from hatekeras.data.corpus import Corpus, sources_of
from hatekeras.data.loading import load_data
from hatekeras.data.splits import select_rows
from hatekeras.errors import HatekerasError
from hatekeras.evaluation.metrics import Metrics, compute_metrics
from hatekeras.evaluation.predictions import Predictions
from hatekeras.runs.exports import find_model, run_of
from hatekeras.runs.run import Run

logger = logging.getLogger(__name__)


@public
def evaluate(model: Place, data: Data, *, split: str | None = None, **reading: Any) -> Metrics:
    """Measures a model on labelled data.

    Args:
        model: A run or an export.
        data: A dataset's name, a table's path, a DataFrame, or a list of them.
        split: The split to measure, or `all`. By default it is `test`. For a new table with no
            splits, it is every row that the model did not learn from.
        **reading: How to read `data`, as in `fit`.

    Returns:
        Accuracy, macro-F1 and the other metrics, with intervals.

    Example:
        >>> hatekeras.evaluate(run, data=frame).macro_f1
    """
    found = find_model(Path(model))
    task, run = found.manifest.task, run_of(found)
    corpus = load_data(sources_in(data), data_options(reading), found.manifest.protocol, task)
    if split is None and run and run.is_trained_on(corpus):
        split = "test"
    chosen, rows = select_rows(align(corpus, task), split)
    if split is None and run:
        rows = _without_learnt(run, rows)
    _warn_if_seen(run, rows)

    outputs = open_model(found).outputs(rows.texts)
    probabilities, caveats = outputs["probabilities"], [*found.manifest.caveats, *rows.caveats]
    answers = np.array([task.classes.index(label) for label in outputs["label"]])
    if rows.task != task:
        hate_scores = outputs["hate_score"]
        probabilities = np.stack([1 - hate_scores, hate_scores], axis=1)
        answers = np.isin(answers, task.hateful_indices).astype(int)
        if len(task.classes) > 2 and found.manifest.threshold is None:
            answers = (hate_scores > 0.5).astype(int)
            caveats.append("A text counts as predicted hateful when its hate score is over 0.5.")
    predictions = replace(Predictions.of_split(rows, probabilities), split=chosen, answers=answers)
    return compute_metrics(predictions, rows.name, caveats)


def _without_learnt(run: Run, rows: Corpus) -> Corpus:
    """Drops training texts from unsplit sources. A given test split is kept, for comparability."""
    learnt = run.has_learnt(rows.texts) & np.isin(sources_of(rows.ids), rows.unsplit_sources)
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
    seen = run.has_learnt(rows.texts).sum() if run else 0
    if seen:
        logger.warning(
            "The model learnt from %s of these %s texts, so it will look better here than it is.%s",
            *(f"{seen:,}", f"{len(rows):,}"),
            " For the rows that it never saw, pass --split test." if "train" in rows.splits else "",
        )
    elif not run and "train" in rows.splits and not rows.unsplit_sources:
        logger.warning("A model that learnt from these rows will look better here than it is.")
