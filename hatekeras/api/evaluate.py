"""`hatekeras.evaluate`, which measures a model on labelled data."""

import logging
from dataclasses import replace
from typing import Any

import numpy as np

from hatekeras.api.arguments import Data, Place, data_options, public, sources_in
from hatekeras.api.labelled import labelled_data
from hatekeras.api.load import open_model
from hatekeras.api.locating import find_model
from hatekeras.data.alignment import keeping_classes
from hatekeras.data.corpus import Corpus, sources_of
from hatekeras.data.splits import select_rows
from hatekeras.errors import HatekerasError, quoted
from hatekeras.evaluation.metrics import compute_metrics
from hatekeras.evaluation.predictions import Predictions
from hatekeras.evaluation.results import Metrics
from hatekeras.policy.judge import Comment
from hatekeras.policy.loading import PolicySource, load_policy
from hatekeras.runs.run import Run
from hatekeras.runtime import EngineName
from hatekeras.scoring.engines import all_probabilities

logger = logging.getLogger(__name__)


@public
def evaluate(
    model: Place,
    data: Data,
    *,
    split: str | None = None,
    engine: EngineName | None = None,
    policy: PolicySource = None,
    **reading: Any,
) -> Metrics:
    """Measures a model on labelled data.

    Args:
        model: Anything that `load` takes.
        data: A dataset's name, a table's path, a DataFrame, or a list of them.
        split: The split to measure, or `all`. By default it is `test`. For a new table with no
            splits, it is every row that the model did not learn from.
        engine: `onnx` or `tensorflow`, as in `load`.
        policy: A site's own rules, as in `load`. They change the table of decisions alone.
        **reading: How to read `data`, as in `fit`.

    Returns:
        Accuracy, macro-F1 and the other metrics, with intervals.

    Examples:
        >>> hatekeras.evaluate(run, data=frame).macro_f1
    """
    found = find_model(model, engine)
    classifier = open_model(found, load_policy(policy))
    task, run = found.manifest.task, found.find_run()
    corpus = labelled_data(found.manifest, run, sources_in(data), data_options(reading))
    if split is None and run and run.is_trained_on(corpus):
        split = "test"
    chosen, rows = select_rows(keeping_classes(corpus, task), split)
    if not (rows.class_counts().any() or np.isfinite(rows.attribute_labels).any()):
        raise HatekerasError(
            f"'{rows.name}' labels only {quoted(rows.attributes)}, which the model does not score. "
            "Give data that labels hate."
        )
    if split is None and run:
        rows = without_learnt(run, rows)
    _warn_if_seen(run, rows)

    outputs, decisions = classifier.outputs(rows.texts), None
    if classifier.decides:
        rulings = classifier.rulings(list(map(Comment, rows.texts)), outputs)
        decisions = np.array([ruling.decision for ruling in rulings], object)
    caveats = [*found.manifest.caveats, *rows.caveats]
    if rows.weights is not None:
        caveats.append("The tables' counts are weighted, so only their proportions matter.")
    predictions = replace(
        Predictions.of_split(rows, all_probabilities(outputs)),
        split=chosen,
        answers=np.array([task.classes.index(label) for label in outputs["label"]]),
        threshold=found.manifest.threshold,
        decisions=decisions,
        weights=rows.fair_weights(),
    )
    return compute_metrics(predictions, rows.name, caveats)


def without_learnt(run: Run, rows: Corpus) -> Corpus:
    """Drops the rows that the model trained on, if their source came with no splits of its own.

    A dataset's own test split is kept whole, so that results can be compared with published ones.
    """
    learnt = run.has_learnt(rows.texts) & np.isin(sources_of(rows.ids), rows.unsplit_sources)
    if learnt.all():
        raise HatekerasError(
            f"The model learnt from every text of '{rows.name}', so they cannot test it. Give "
            "other rows, or pass --split all to see how well it remembers these."
        )
    if not learnt.any():
        return rows
    caveats = [f"Rows left out because the model learnt from their text: {learnt.sum():,}."]
    # A run can recognise only its training texts. A table that contains most of those probably
    # contains its validation texts too.
    has_most = 2 * learnt.sum() > run.manifest.data.rows.get("train", 0)
    if has_most and run.is_measured and "train" in rows.splits:
        caveats.append(
            "This looks like the model's training table with changes, so the rows that are left "
            "may include its validation rows, which flatter it. Give the table as it was in "
            "training to measure the test rows alone."
        )
    return replace(rows.take(~learnt), caveats=(*rows.caveats, *caveats))


def _warn_if_seen(run: Run | None, rows: Corpus) -> None:
    seen = run.has_learnt(rows.texts).sum() if run else 0
    if seen:
        logger.warning(
            "The model learnt from %s of these %s texts, so it will look better here than it is.%s",
            f"{seen:,}",
            f"{len(rows):,}",
            " For the rows that it never saw, pass --split test." if "train" in rows.splits else "",
        )
    elif not (run and run.is_measured) and "train" in rows.splits and not rows.unsplit_sources:
        logger.warning("A model that learnt from these rows will look better here than it is.")
