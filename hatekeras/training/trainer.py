"""The entry to training: `trained_run` takes a plan to a stored run.

For each fold, it builds the model (starting.py) and runs the training loop (loop.py). Then
storing.py evaluates the model and writes the run.
"""

import logging
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from itertools import compress
from pathlib import Path

import numpy as np
import tensorflow as tf

from hatekeras.data.corpus import Corpus
from hatekeras.data.splits import assign_folds
from hatekeras.encoders.embeddings.learnt import NGRAMS_FILE
from hatekeras.evaluation.predictions import Predictions
from hatekeras.models.assembly import build_model
from hatekeras.models.scorer import probabilities_of
from hatekeras.models.text_model import TextModel
from hatekeras.runs.assets import read_list
from hatekeras.runs.checkpoints import DEFAULT_MINUTES, Checkpoints
from hatekeras.runs.rollout import announce_inherited
from hatekeras.runs.run import Run, find_by_id, is_run
from hatekeras.runs.unfinished import UnfinishedRun, is_unfinished, require_same, unfinished_run
from hatekeras.runtime import StrategyName
from hatekeras.training.adapting import parents_of
from hatekeras.training.liblinear import fit_liblinear
from hatekeras.training.loop import run_training_loop
from hatekeras.training.monitoring import monitor_of, monitored_metrics
from hatekeras.training.objectives import ClassificationObjective, DistillationObjective, Objective
from hatekeras.training.plan import Plan, identity_of
from hatekeras.training.short_texts import drop_short_texts
from hatekeras.training.starting import assets_of, build_initial_model, starting_scores
from hatekeras.training.storing import TrainedFolds, store_run, tuned_threshold
from hatekeras.training.strategies import is_chief, make_strategy
from hatekeras.training.targets import targets_of

logger = logging.getLogger(__name__)

# When fine-tuning data has no labels for an attribute, such as toxicity, the starting model's own
# scores are distilled at this temperature, so that the new model does not forget the attribute.
_UNLABELLED_ATTRIBUTE_TEMPERATURE = 4.0


@contextmanager
def trained_run(
    plan: Plan,
    strategy: StrategyName = "auto",
    *,
    resume: bool = False,
    minutes: float = DEFAULT_MINUTES,
) -> Iterator[Run | None]:
    """Trains a plan and yields the stored run, or None on a worker that is not the chief.

    The run's name stays locked until the block ends, so export the run inside the block.

    Args:
        resume: Whether to continue from the last checkpoint. A finished run is not trained again.
        minutes: The time between checkpoints.
    """
    is_writer = is_chief(strategy)
    if resume and is_run(plan.folder) and not is_unfinished(plan.folder):
        run = Run.open(plan.folder)
        manifest = run.manifest
        stored = identity_of(run.recipe, manifest.task, manifest.data.fingerprint, manifest.inputs)
        require_same(stored, plan.identity, plan.name)
        logger.info("%s has finished training already.", plan.name)
        yield run if is_writer else None
        return
    with unfinished_run(
        plan.folder, plan.identity, resume=resume, minutes=minutes if is_writer else None
    ) as unfinished:
        # An earlier process may have stored the run, and been stopped while it was exporting it.
        if stored_run := find_by_id([plan.folder], unfinished.run_id):
            yield stored_run if is_writer else None
            return
        yield _train_and_store(plan, unfinished, make_strategy(strategy))


def _train_and_store(
    plan: Plan, unfinished: UnfinishedRun, strategy: tf.distribute.Strategy
) -> Run | None:
    """Returns the stored run. A worker that is not the chief only trains, and returns None."""
    # The run's recorded duration includes the time spent before it was resumed.
    started = time.monotonic() - unfinished.seconds
    with assets_of(plan) as assets:
        trained = _train_folds(plan, assets, unfinished.checkpoints, strategy)
        if unfinished.minutes is None:
            return None
        # The new run may overwrite the run that it was fine-tuned or distilled from, if they have
        # the same name. So read that run's manifest before storing the new one.
        parents = parents_of(plan)
        run = store_run(plan, trained, assets, unfinished, started)
    announce_inherited(run, parents)
    return run


def train_unstored(plan: Plan, assets: Path, strategy: tf.distribute.Strategy) -> TextModel:
    """Returns the trained model. It writes no checkpoint and no run, and needs no test split."""
    trained = _train_folds(plan, assets, lambda fold: Checkpoints(), strategy)
    return TextModel.averaging(trained.models)


def validation_score(plan: Plan, strategy: tf.distribute.Strategy) -> float:
    """Trains the plan, and returns the validation metric that hyperparameter tuning maximises."""
    with assets_of(plan) as assets:
        model = train_unstored(plan, assets, strategy)
        rows = plan.corpus.split("validation")
        probabilities = probabilities_of(model.score, rows.texts)
    predictions = Predictions.of_split(rows, probabilities)
    predictions = replace(predictions, threshold=tuned_threshold(plan, predictions))
    monitor = plan.recipe.training.monitor
    return monitored_metrics(predictions, monitor)[monitor_of(rows.task, monitor)]


def _train_folds(
    plan: Plan,
    assets: Path,
    checkpoints: Callable[[int], Checkpoints],
    strategy: tf.distribute.Strategy,
) -> TrainedFolds:
    """Trains one model for each cross-validation fold. Most recipes have a single fold."""
    recipe = plan.recipe
    model = build_initial_model(plan, assets, strategy)
    training = drop_short_texts(
        plan.learnt_rows, model.preprocessor, recipe.text.min_words, _needed_classes(plan)
    )
    validation = plan.corpus.split("validation")
    logger.info(
        "Training %s on %s: %s rows, and %s for validation. Hateful: %s",
        plan.name,
        recipe.encoder.source,
        f"{len(training):,}",
        f"{len(validation):,}",
        ", ".join(model.task.hateful),
    )
    trained = TrainedFolds(training, models=[], held_out=[], states=[], findings=[])
    for fold, (rows, is_held_out) in enumerate(_folds(plan, training)):
        if fold > 0:
            model = build_initial_model(plan, assets, strategy, fold)
        if recipe.training.solver == "liblinear":
            names = read_list(assets / NGRAMS_FILE)
            state, findings = fit_liblinear(model, rows, validation, recipe, names)
            trained.findings.append(findings)
        else:
            state = run_training_loop(_objective(plan, model, rows), strategy, checkpoints(fold))
        if strategy.num_replicas_in_sync > 1 or recipe.training.precision != "float32":
            # Rebuild in float32 on one device, so that the metrics match the export's.
            weights = model.network.get_weights()
            model = build_model(recipe, model.task, assets, recipe.training.lora_rank)
            model.network.set_weights(weights)
        trained.states.append(state)
        trained.models.append(model)
        trained.held_out.append(is_held_out)
    return trained


def _needed_classes(plan: Plan) -> np.ndarray:
    """Returns a mask of the classes that must have training rows.

    A new model needs every class. A fine-tuned model already knows those that the data lacks.
    """
    counts = plan.learnt_rows.class_counts()
    knows_classes = plan.start and not plan.recipe.data.new_classes
    return counts > 0 if knows_classes else np.ones(len(counts), bool)


def _objective(plan: Plan, model: TextModel, rows: Corpus) -> Objective:
    validation, recipe = plan.corpus.split("validation"), plan.recipe
    if plan.distillation:
        return DistillationObjective(model, plan.distillation, validation, recipe)
    scores = starting_scores(plan, model, rows)
    targets = targets_of(rows, recipe.training.class_weight_power, scores)
    is_unlabelled = np.isnan(rows.attribute_labels).all(axis=0)
    temperatures = np.where(is_unlabelled, _UNLABELLED_ATTRIBUTE_TEMPERATURE, 1)
    return ClassificationObjective(model, rows, validation, recipe, targets, temperatures)


def _folds(plan: Plan, training: Corpus) -> Iterator[tuple[Corpus, np.ndarray]]:
    """Yields each fold's training rows, and a mask of the `plan.training_rows` it holds out."""
    count, everything = plan.recipe.training.folds, plan.training_rows
    if count == 1:
        yield training, np.zeros(len(everything), bool)
        return
    # Folds are assigned over all rows, including those dropped as too short after cleaning. An
    # ensemble's members clean texts differently, and this still gives them the same folds.
    fold_of_row = assign_folds(everything, count)
    for fold in range(count):
        logger.info("Fold %d/%d", fold + 1, count)
        # Folds can be split by author, and two authors may post the same text. To prevent leakage,
        # drop every training row whose text is in the held-out fold.
        held_out = set(compress(everything.duplicate_keys, fold_of_row == fold))
        is_training = np.array([key not in held_out for key in training.duplicate_keys])
        yield training.take(is_training), fold_of_row == fold
    logger.info("The model that is measured and exported is the mean of the %d folds.", count)
