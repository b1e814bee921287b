"""Measures a stored model on labelled rows."""

import logging

from hatekeras.data.corpus import Corpus
from hatekeras.errors import HatekerasError
from hatekeras.evaluation.metrics import Metrics, compute_metrics
from hatekeras.evaluation.predictions import Predictions
from hatekeras.inference.opening import open_model
from hatekeras.runs.exports import Export
from hatekeras.runs.run import Run

logger = logging.getLogger(__name__)


def evaluate_model(found: Export | Run, split: Corpus) -> Metrics:
    """Scores `split` with the model's SavedModel, and returns what `evaluate --json` prints."""
    classes = found.manifest.task.classes
    if classes != split.task.classes:
        raise HatekerasError(
            f"The model's classes are {', '.join(classes)}, and those of '{split.name}' are "
            f"{', '.join(split.task.classes)}. Choose a dataset with the model's classes."
        )
    predictions = Predictions.of_split(split, open_model(found)._probabilities(split.texts))
    if predictions.role == "train":
        logger.warning("A model that learnt from these rows will look better here than it is.")
    return compute_metrics(predictions, split.name, [*found.manifest.caveats, *split.caveats])
