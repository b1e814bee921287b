"""Carries out a plan: builds the model, trains it, measures it and stores the run."""

import logging
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
import tensorflow as tf

from hatekeras.data.corpus import SPLITS, Corpus
from hatekeras.data.duplicates import key_hashes
from hatekeras.data.languages import languages_of
from hatekeras.data.splits import assign_folds, stratified_subset
from hatekeras.encoders.base import read_list
from hatekeras.encoders.embeddings.learnt import NGRAMS_FILE
from hatekeras.evaluation.metrics import compute_metrics, monitored_metrics
from hatekeras.evaluation.mistakes import worst_texts
from hatekeras.evaluation.predictions import OUT_OF_FOLD, Predictions, best_threshold
from hatekeras.files.atomic import explain_write_errors
from hatekeras.limits import to_bytes
from hatekeras.models.assembly import build_model, write_assets
from hatekeras.models.features import load_names
from hatekeras.models.scorer import probabilities_of, score_batches
from hatekeras.models.text_model import TextModel
from hatekeras.runs.checkpoints import Checkpoints, TrainerState
from hatekeras.runs.costs import Cost, installed_versions
from hatekeras.runs.manifests import Findings, RunManifest, TrainingData
from hatekeras.runs.members import refer_to
from hatekeras.runs.run import Run
from hatekeras.runs.unfinished import UnfinishedRun
from hatekeras.text.scripts import is_unreadable, learnt_scripts
from hatekeras.training.examples import drop_short_texts
from hatekeras.training.liblinear import fit_liblinear
from hatekeras.training.loop import fit
from hatekeras.training.objectives import ClassificationObjective, DistillationObjective
from hatekeras.training.plan import Plan
from hatekeras.training.strategies import building

logger = logging.getLogger(__name__)

_ROWS_FOR_SCRIPTS = 2000


def train(plan: Plan, unfinished: UnfinishedRun, strategy: tf.distribute.Strategy) -> Run | None:
    """Returns the stored run. A worker that is not the chief only trains, and returns None."""
    started = time.monotonic() - unfinished.seconds
    with assets_of(plan) as assets:
        trained = _train_folds(plan, assets, unfinished.checkpoints, strategy)
        if unfinished.minutes is None:
            return None
        return _store(plan, trained, assets, unfinished, started)


def validation_score(plan: Plan, strategy: tf.distribute.Strategy) -> float:
    """Trains, and returns the monitored validation metric. No other split is scored."""
    with assets_of(plan) as assets:
        models = _train_folds(plan, assets, lambda fold: Checkpoints(), strategy).models
        rows = plan.corpus.split("validation")
        probabilities = probabilities_of(TextModel.averaging(models).score, rows.texts)
    predictions = Predictions.of_split(rows, probabilities)
    predictions = replace(predictions, threshold=_threshold(plan, predictions))
    monitor = plan.recipe.training.monitor
    return monitored_metrics(predictions, monitor)[monitor]


def _threshold(plan: Plan, validation: Predictions) -> float | None:
    return best_threshold(validation) if plan.recipe.output.tune_threshold else None


@contextmanager
def assets_of(plan: Plan) -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as folder:
        with explain_write_errors(folder):
            write_assets(plan.recipe, plan.encoder, plan.names, plan.vocabulary_rows, Path(folder))
        yield Path(folder)


class _Trained(NamedTuple):
    rows: Corpus
    models: list[TextModel]
    held_out: list[np.ndarray]
    outcomes: list[TrainerState]
    findings: list[Findings]


def _train_folds(
    plan: Plan,
    assets: Path,
    checkpoints: Callable[[int], Checkpoints],
    strategy: tf.distribute.Strategy,
) -> _Trained:
    recipe, model = plan.recipe, start_model(plan, assets, strategy)
    training = drop_short_texts(plan.learnt_rows, model.preprocessor, recipe.text.min_words)
    validation = plan.corpus.split("validation")
    logger.info(
        "Training %s on %s: %s rows, and %s for validation. Hateful: %s",
        *(plan.name, recipe.encoder.source, f"{len(training):,}", f"{len(validation):,}"),
        ", ".join(model.task.hateful),
    )
    trained = _Trained(training, [], [], [], [])
    for fold, (rows, is_held_out) in enumerate(_folds(plan, training)):
        model = start_model(plan, assets, strategy, fold) if fold else model
        if recipe.training.solver == "liblinear":
            names = read_list(assets / NGRAMS_FILE)
            state, findings = fit_liblinear(model, rows, validation, recipe, names)
            trained.findings.append(findings)
        else:
            objective = (
                DistillationObjective(model, plan.distillation, validation, recipe)
                if plan.distillation
                else ClassificationObjective(model, rows, validation, recipe)
            )
            state = fit(objective, strategy, checkpoints(fold))
        if strategy.num_replicas_in_sync > 1 or recipe.training.precision != "float32":
            # Rebuild in float32 on one device, so that the metrics match the export's.
            weights, model = model.network.get_weights(), build_model(recipe, model.task, assets)
            model.network.set_weights(weights)
        trained.outcomes.append(state)
        trained.models.append(model)
        trained.held_out.append(is_held_out)
    return trained


def _store(
    plan: Plan, trained: _Trained, assets: Path, unfinished: UnfinishedRun, started: float
) -> Run:
    model = TextModel.averaging(trained.models) if len(trained.models) > 1 else trained.models[0]
    # The test split is scored only here, and no decision depends on it.
    held_out, texts_per_second = _score_held_out(model, plan.corpus, trained.rows)
    threshold = _threshold(plan, held_out[0])
    parameters = sum(network.count_params() for network in model.networks)
    cost = Cost.since(started, parameters, texts_per_second)
    manifest = _manifest(plan, unfinished.run_id, trained, threshold, cost)
    held_out = [
        replace(
            each, threshold=threshold, unreadable=_unreadable(plan.corpus, each.split, manifest)
        )
        for each in held_out
    ]
    metrics = {
        each.split: compute_metrics(each, plan.corpus.name, plan.caveats) for each in held_out
    }
    if len(trained.models) > 1:
        held_out.append(_out_of_fold(plan.training_rows, trained))
    validation = plan.corpus.split("validation")
    learnt_from = key_hashes(trained.rows.duplicate_keys)
    if plan.distillation:
        learnt_from = np.append(learnt_from, plan.distillation.teacher.read_learnt_from())
    return Run.write(
        plan.workdir,
        manifest,
        assets=assets,
        weights={name: weight.numpy() for name, weight in model.named_weights.items()},
        predictions=held_out,
        metrics=metrics,
        learnt_from=learnt_from,
        mistakes=worst_texts(held_out[0], dict(zip(validation.ids, validation.texts, strict=True))),
        events=unfinished.events_folder,
    )


def _unreadable(corpus: Corpus, split: str, manifest: RunManifest) -> np.ndarray:
    texts, scripts = corpus.split(split).texts, manifest.scripts
    found = score_batches(lambda text: {"flags": is_unreadable(text, scripts)}, texts)
    return np.concatenate([batch["flags"] for batch in found])


def _out_of_fold(rows: Corpus, trained: _Trained) -> Predictions:
    probabilities = np.zeros((len(rows), len(rows.task.classes)), np.float32)
    for model, is_held_out in zip(trained.models, trained.held_out, strict=True):
        probabilities[is_held_out] = probabilities_of(model.score, rows.texts[is_held_out])
    return replace(Predictions.of_split(rows, probabilities), split=OUT_OF_FOLD)


def start_model(
    plan: Plan, assets: Path, strategy: tf.distribute.Strategy, fold: int = 0
) -> TextModel:
    """Builds the model and loads its pretrained weights. The seed initialises the rest."""
    with building(plan.recipe.training, strategy, fold):
        model = build_model(plan.recipe, plan.corpus.task, assets)
    plan.encoder.load_weights(model.network.weights)
    if plan.names:
        load_names(plan.names, model.network)
    return model


def _folds(plan: Plan, training: Corpus) -> Iterator[tuple[Corpus, np.ndarray]]:
    """Yields each fold's training rows, and a held-out mask over `plan.training_rows`."""
    count, everything = plan.recipe.training.folds, plan.training_rows
    if count == 1:
        yield training, np.zeros(len(everything), bool)
        return
    # Dropped short texts get folds too, so that members with different cleaning share folds.
    numbers = assign_folds(everything, count)
    for fold in range(count):
        logger.info("Fold %d/%d", fold + 1, count)
        held_out = set(everything.ids[numbers == fold])
        yield (
            training.take(np.array([row not in held_out for row in training.ids])),
            numbers == fold,
        )
    logger.info("The model that is measured and exported is the mean of the %d folds.", count)


def _score_held_out(
    model: TextModel, corpus: Corpus, training: Corpus
) -> tuple[list[Predictions], float]:
    """Returns the predictions for each held-out split, and the speed in texts a second."""
    parts = [corpus.split(split) for split in SPLITS[1:] if split in corpus.splits]
    # The first call traces the graph.
    probabilities_of(model.score, [""])
    started = time.monotonic()
    scores = [probabilities_of(model.score, rows.texts) for rows in parts]
    speed = sum(map(len, parts)) / (time.monotonic() - started)
    seen = set(training.duplicate_keys)
    return [Predictions.of_split(*pair, seen) for pair in zip(parts, scores, strict=True)], speed


def _manifest(
    plan: Plan, run_id: str, trained: _Trained, threshold: float | None, cost: Cost
) -> RunManifest:
    corpus, outcomes = plan.corpus, trained.outcomes
    sizes = {split: len(corpus.split(split)) for split in SPLITS if split in corpus.splits}
    teacher = plan.distillation.teacher if plan.distillation else None
    sample = stratified_subset(trained.rows, _ROWS_FOR_SCRIPTS)
    return RunManifest(
        run_id=run_id,
        name=plan.name,
        task=corpus.task,
        caveats=plan.caveats,
        protocol=plan.recipe.data.protocol,
        scripts=learnt_scripts([to_bytes(text) for text in sample.texts]),
        languages=languages_of(sample.texts),
        threshold=threshold,
        recipe=plan.recipe,
        inputs=plan.inputs,
        stand_ins=(*plan.stand_ins, *(teacher.manifest.stand_ins if teacher else ())),
        is_demonstration=plan.is_demonstration,
        teacher=teacher and refer_to(teacher, teacher.manifest.name, plan.folder.parent),
        data=TrainingData(
            name=corpus.name,
            citation=corpus.citation,
            licence=corpus.licence,
            sources=plan.sources,
            options=plan.options,
            fingerprint=corpus.fingerprint(),
            rows=sizes | {"train": len(trained.rows)},
        ),
        history=tuple(
            {"fold": fold} | record
            for fold, outcome in enumerate(outcomes, start=1)
            for record in outcome.history
        ),
        best_epochs=tuple(outcome.best_epoch for outcome in outcomes),
        findings=next(iter(trained.findings), Findings()),
        cost=cost,
        versions=installed_versions(),
    )
