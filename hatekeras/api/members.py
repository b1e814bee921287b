"""Opens the models of an ensemble or a comparison, and scores those that have no predictions."""

import logging
from collections.abc import Sequence
from dataclasses import replace

from hatekeras.api.arguments import Place
from hatekeras.api.load import load
from hatekeras.data.alignment import keeping_classes
from hatekeras.data.corpus import SPLITS, Corpus
from hatekeras.data.loading import load_data
from hatekeras.data.readiness import ready_for_training
from hatekeras.errors import HatekerasError, quoted
from hatekeras.evaluation.predictions import Predictions
from hatekeras.files.tables.table import DataOptions
from hatekeras.reports.progress import tracked
from hatekeras.runs.manifests import TrainingData
from hatekeras.runs.members import name_alike
from hatekeras.runs.run import Run
from hatekeras.scoring.engines import all_probabilities

logger = logging.getLogger(__name__)


def known_sources(models: Sequence[Place]) -> Sequence[str]:
    """Returns the data that one of the runs was trained on in this process, such as a DataFrame."""
    return next(filter(None, (getattr(model, "_sources", ()) for model in models)), ())


def with_predictions(
    runs: Sequence[Run], sources: Sequence[str], options: DataOptions
) -> dict[str, Run]:
    """Returns the runs by name, each with predictions for the same held-out rows.

    An imported or packed run has no stored predictions, so it is scored here.

    Args:
        sources: The data with those rows, if it has moved or if no run has data of its own.
    """
    if all(run.is_measured for run in runs):
        return name_alike(runs)
    measured = next((run for run in runs if run.is_measured), None)
    manifest = (measured or runs[0]).manifest
    data, corpus = _shared_rows(measured, runs[0], sources, options)
    task = manifest.task.with_attributes(())
    corpus = keeping_classes(corpus, task)
    data = data.model_copy(update={"is_coarse": corpus.is_coarse})
    return name_alike([run if run.is_measured else _scored(run, corpus, data) for run in runs])


def _shared_rows(
    measured: Run | None, first: Run, sources: Sequence[str], options: DataOptions
) -> tuple[TrainingData, Corpus]:
    if measured is None and not sources:
        raise HatekerasError(
            "None of these models has held-out rows of its own. Name labelled ones with --data."
        )
    if measured is None:
        corpus = load_data(sources, options, "standard", first.manifest.task)
        return TrainingData.of(corpus, sources, options), corpus
    data, manifest = measured.manifest.data, measured.manifest
    remedy = f"Pass the rows that {measured.folder} was trained on, '{data.name}', with --data."
    try:
        corpus = load_data(sources or data.sources, data.options, manifest.protocol, manifest.task)
    except HatekerasError as error:
        raise HatekerasError(
            f"The other members must score the held-out rows of {measured.folder}, which could not "
            f"be read as they were in training. {remedy} If they were a DataFrame, pass it as "
            "data=, or save it as a file."
        ) from error
    corpus = ready_for_training(corpus, needs_classes=False)
    if not measured.is_trained_on(corpus):
        raise HatekerasError(
            f"The rows of '{corpus.name}' are not those of the other runs. {remedy}"
        )
    return data, corpus.renamed(data.name)


def _scored(run: Run, corpus: Corpus, data: TrainingData) -> Run:
    own = run.manifest.task
    if (columns := own.columns_for(corpus.task)) is None:
        raise HatekerasError(
            f"{run.manifest.name} has the classes {quoted(own.classes)}, and the others have "
            f"{quoted(corpus.task.classes)}. Train those on two classes, which --map can join."
        )
    corpus = replace(corpus, task=corpus.task.with_attributes(own.attributes))
    columns += range(len(own.classes), len(own.classes + own.attributes))
    # Score with TensorFlow, since an ensemble's export runs all its members in one SavedModel,
    # and without their early exits.
    classifier, scored = load(run.folder, "tensorflow").without_exits(), {}
    for rows in (corpus.split(split) for split in SPLITS[1:] if split in corpus.splits):
        logger.info("%s scores %s %s rows", run.manifest.name, f"{len(rows):,}", rows.splits[0])
        outputs = classifier.outputs(tracked(rows.texts.tolist()), calibrated=False)
        found = Predictions.of_split(rows, all_probabilities(outputs)[:, columns])
        scored[found.split] = replace(
            found, unreadable=outputs["unreadable"], threshold=run.manifest.threshold
        )
    manifest = run.manifest.model_copy(update={"task": corpus.task, "data": data})
    return replace(run, manifest=manifest, scored=scored)
