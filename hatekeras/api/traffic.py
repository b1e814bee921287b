"""Sets a threshold from a site's unlabelled comments, for `calibrate --review-budget`."""

import logging
import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from hatekeras.api.load import load
from hatekeras.errors import HatekerasError
from hatekeras.evaluation.calibration.fitting import fit_to_budget
from hatekeras.evaluation.calibration.results import Calibration, Goal
from hatekeras.files.tables.table import DataOptions, FrameSource
from hatekeras.files.tables.unlabelled import open_rows
from hatekeras.review.places import is_store
from hatekeras.runs.run import Run
from hatekeras.runtime import EngineName
from hatekeras.scoring.engines import all_probabilities
from hatekeras.scoring.postprocessor import Postprocessor

logger = logging.getLogger(__name__)


def are_traffic(sources: Sequence[str], options: DataOptions) -> bool:
    """Whether the sources can be read as a site's unlabelled comments.

    They must be the user's own tables, and no flag may name a column of labels in them.
    """
    are_own = (isinstance(s, FrameSource) or Path(s).expanduser().exists() for s in sources)
    has_labels = options.label_column or options.attribute_column or any(map(is_store, sources))
    return all(are_own) and not has_labels


def fit_to_traffic(
    run: Run,
    goal: Goal,
    sources: Sequence[str],
    options: DataOptions,
    attribute: str | None,
    earlier: Calibration | None,
    engine: EngineName,
) -> Calibration:
    texts: list[str] = []
    for source in sources:
        with open_rows(source, options) as given:
            texts += (row.text for row in given.rows if not row.error)
    if not texts:
        raise HatekerasError("--data has no comment to score. Give a file with some.")
    logger.info("No labels could be read, and a review budget needs none.")
    classifier, task = load(run.folder, engine).without_exits(), run.manifest.task
    raw = classifier.outputs(texts, calibrated=False)
    postprocessor = Postprocessor(task, run.manifest.threshold, earlier)
    outputs = postprocessor.outputs(np, all_probabilities(raw), raw["unreadable"], raw["truncated"])
    others = postprocessor.other_levels(postprocessor.levels(np, outputs), attribute)
    temperature = postprocessor.temperature(attribute)
    # Packing a run hides data names of this form, so a private file's name is not shared.
    name = "+".join(re.sub(r"[^\w.-]", "_", Path(source).stem) for source in sources)
    found = fit_to_budget(classifier.column(outputs, attribute), others, goal, name, temperature)
    return found.model_copy(update={"attribute": attribute})
