"""Carries out a plan: builds the model, trains it, measures it and stores the run."""

import logging
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from itertools import compress
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import tensorflow as tf

from hatekeras.data.corpus import SPLITS, Corpus
from hatekeras.data.duplicates import key_hashes
from hatekeras.data.languages import languages_of
from hatekeras.data.splits import assign_folds, stratified_subset
from hatekeras.encoders.embeddings.learnt import NGRAMS_FILE
from hatekeras.evaluation.metrics import compute_metrics, headline_metrics
from hatekeras.evaluation.mistakes import worst_texts
from hatekeras.evaluation.predictions import OUT_OF_FOLD, Predictions, best_threshold
from hatekeras.limits import to_bytes
from hatekeras.models.assembly import build_model
from hatekeras.models.scorer import outputs_of, probabilities_of
from hatekeras.models.text_model import TextModel
from hatekeras.runs.assets import read_list
from hatekeras.runs.checkpoints import Checkpoints, TrainerState
from hatekeras.runs.costs import Cost, installed_versions
from hatekeras.runs.exports import Export
from hatekeras.runs.manifests import Findings, RunManifest, TrainingData
from hatekeras.runs.members import refer_to
from hatekeras.runs.rollout import announce_inherited, standing_manifest
from hatekeras.runs.run import Run
from hatekeras.runs.unfinished import UnfinishedRun
from hatekeras.runtime import EngineName
from hatekeras.scoring.classifier import Classifier
from hatekeras.scoring.engines import Outputs, all_probabilities
from hatekeras.scoring.onnx.building import write_onnx
from hatekeras.scoring.onnx.engine import OnnxEngine
from hatekeras.text.scripts import learnt_scripts
from hatekeras.training.adapting import kept_calibration, parents_of
from hatekeras.training.examples import drop_short_texts
from hatekeras.training.liblinear import fit_liblinear
from hatekeras.training.loop import run_training_loop
from hatekeras.training.monitoring import monitor_of, monitored_metrics
from hatekeras.training.objectives import ClassificationObjective, DistillationObjective, Objective
from hatekeras.training.plan import Plan
from hatekeras.training.starting import assets_of, start_model, starting_scores
from hatekeras.training.targets import targets_of

logger = logging.getLogger(__name__)

# For an attribute that the data never labels, and that is to stay as the starting model had it.
_HELD_TEMPERATURE = 4.0

_ROWS_FOR_SCRIPTS = 2000


def train(plan: Plan, unfinished: UnfinishedRun, strategy: tf.distribute.Strategy) -> Run | None:
    """Returns the stored run. A worker that is not the chief only trains, and returns None."""
    started = time.monotonic() - unfinished.seconds
    with assets_of(plan) as assets:
        trained = _train_folds(plan, assets, unfinished.checkpoints, strategy)
        if unfinished.minutes is None:
            return None
        # The new run may take the place of its parent, so that one's thresholds are read first.
        parents = parents_of(plan)
        run = _store(plan, trained, assets, unfinished, started)
    announce_inherited(run, parents)
    return run


def train_unstored(plan: Plan, assets: Path, strategy: tf.distribute.Strategy) -> TextModel:
    """Returns the trained model. It writes no checkpoint and no run, and needs no test split."""
    trained = _train_folds(plan, assets, lambda fold: Checkpoints(), strategy)
    return TextModel.averaging(trained.models)


def validation_score(plan: Plan, strategy: tf.distribute.Strategy) -> float:
    """Trains, and returns the monitored validation metric. No other split is scored."""
    with assets_of(plan) as assets:
        model = train_unstored(plan, assets, strategy)
        rows = plan.corpus.split("validation")
        probabilities = probabilities_of(model.score, rows.texts)
    predictions = Predictions.of_split(rows, probabilities)
    predictions = replace(predictions, threshold=_threshold(plan, predictions))
    monitor = plan.recipe.training.monitor
    return monitored_metrics(predictions, monitor)[monitor_of(rows.task, monitor)]


def _threshold(plan: Plan, validation: Predictions) -> float | None:
    return best_threshold(validation) if plan.recipe.output.tune_threshold else None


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
    training = drop_short_texts(
        plan.learnt_rows, model.preprocessor, recipe.text.min_words, _needed_classes(plan)
    )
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
            state = run_training_loop(_objective(plan, model, rows), strategy, checkpoints(fold))
        if strategy.num_replicas_in_sync > 1 or recipe.training.precision != "float32":
            # Rebuild in float32 on one device, so that the metrics match the export's.
            weights = model.network.get_weights()
            model = build_model(recipe, model.task, assets, recipe.training.lora_rank)
            model.network.set_weights(weights)
        trained.outcomes.append(state)
        trained.models.append(model)
        trained.held_out.append(is_held_out)
    return trained


def _needed_classes(plan: Plan) -> np.ndarray:
    """A new model must see each class. One that is adapted knows those that the data lacks."""
    counts = plan.learnt_rows.class_counts()
    knows_classes = plan.start and not plan.recipe.data.new_classes
    return counts > 0 if knows_classes else np.ones(len(counts), bool)


def _objective(plan: Plan, model: TextModel, rows: Corpus) -> Objective:
    validation, recipe = plan.corpus.split("validation"), plan.recipe
    if plan.distillation:
        return DistillationObjective(model, plan.distillation, validation, recipe)
    held = starting_scores(plan, model, rows)
    targets = targets_of(rows, recipe.training.class_weight_power, held)
    is_held = np.isnan(rows.attribute_labels).all(axis=0)
    temperatures = np.where(is_held, _HELD_TEMPERATURE, 1)
    return ClassificationObjective(model, rows, validation, recipe, targets, temperatures)


def _store(
    plan: Plan, trained: _Trained, assets: Path, unfinished: UnfinishedRun, started: float
) -> Run:
    model = TextModel.averaging(trained.models) if len(trained.models) > 1 else trained.models[0]
    weights = {
        name: weight.numpy()
        for name, weight in model.named_weights.items()
        if not plan.base or weight.trainable or weight.path not in model.pretrained
    }
    parameters = sum(network.count_params() for network in model.networks)
    manifest = _manifest(plan, unfinished.run_id, trained, Cost.since(started, parameters, 0))
    # The test split is scored only here, and no decision depends on it.
    score = _scorer(model, manifest, assets, weights)
    held_out, texts_per_second = _score_held_out(score, plan.corpus, trained.rows)
    threshold = _threshold(plan, held_out[0])
    held_out = [replace(each, threshold=threshold) for each in held_out]
    cost = Cost.since(started, parameters, texts_per_second)
    changes: dict[str, Any] = {
        "threshold": threshold,
        "cost": cost,
        "calibration": kept_calibration(plan),
    }
    if len(trained.models) > 1:
        out_of_fold = replace(_out_of_fold(plan.training_rows, trained), threshold=threshold)
        held_out.append(out_of_fold)
        folds = (out_of_fold.take(rows).labelled for rows in trained.held_out)
        changes["fold_metrics"] = tuple(headline_metrics(fold.confusion) for fold in folds)
    metrics = {
        each.split: compute_metrics(each, plan.corpus.name, plan.caveats) for each in held_out
    }
    validation = plan.corpus.split("validation")
    learnt_from = key_hashes(trained.rows.duplicate_keys)
    if plan.parent:
        learnt_from = np.append(learnt_from, plan.parent.read_learnt_from())
    return Run.write(
        plan.workdir,
        manifest.model_copy(update=changes),
        assets=assets,
        weights=weights,
        predictions=held_out,
        metrics=metrics,
        learnt_from=learnt_from,
        mistakes=worst_texts(held_out[0], dict(zip(validation.ids, validation.texts, strict=True))),
        events=unfinished.events_folder,
    )


def _scorer(
    model: TextModel, manifest: RunManifest, assets: Path, weights: dict[str, np.ndarray]
) -> Callable[[Iterable[str]], Outputs]:
    """Scores with the engine that will serve the run, so that its metrics and thresholds hold."""
    if manifest.engine == "tensorflow":
        # A copy is traced anew, with the scripts and languages that the run has learnt.
        model = replace(model)
        model.scripts, model.languages = manifest.scripts, manifest.languages
        return lambda texts: outputs_of(model.score, texts)
    with tempfile.TemporaryDirectory() as folder:
        run = Run.write(Path(folder), manifest, assets=assets, weights=weights, metrics={})
        (export := Path(folder, "onnx")).mkdir()
        write_onnx(run, manifest.for_export(None), export)
        return Classifier(manifest, OnnxEngine(Export.open(export))).outputs


def _out_of_fold(rows: Corpus, trained: _Trained) -> Predictions:
    probabilities = np.zeros((len(rows), len(rows.task.classes + rows.task.attributes)), np.float32)
    for model, is_held_out in zip(trained.models, trained.held_out, strict=True):
        probabilities[is_held_out] = probabilities_of(model.score, rows.texts[is_held_out])
    return replace(Predictions.of_split(rows, probabilities), split=OUT_OF_FOLD)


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
        # Go by the text, since a held-out text may also be in a group of another fold.
        held_out = set(compress(everything.duplicate_keys, numbers == fold))
        is_learnt = np.array([key not in held_out for key in training.duplicate_keys])
        yield training.take(is_learnt), numbers == fold
    logger.info("The model that is measured and exported is the mean of the %d folds.", count)


def _score_held_out(
    score: Callable[[Iterable[str]], Outputs], corpus: Corpus, training: Corpus
) -> tuple[list[Predictions], float]:
    """Returns the predictions for each held-out split, and the speed in texts a second."""
    parts = [corpus.split(split) for split in SPLITS[1:] if split in corpus.splits]
    # The first call traces the graph.
    score([""])
    started = time.monotonic()
    scored = [score(rows.texts) for rows in parts]
    speed = sum(map(len, parts)) / (time.monotonic() - started)
    seen = set(training.duplicate_keys)
    return [
        replace(
            Predictions.of_split(rows, all_probabilities(each), seen), unreadable=each["unreadable"]
        )
        for rows, each in zip(parts, scored, strict=True)
    ], speed


def _manifest(plan: Plan, run_id: str, trained: _Trained, cost: Cost) -> RunManifest:
    corpus, outcomes = plan.corpus, trained.outcomes
    data = TrainingData.of(corpus, plan.sources, plan.options)
    rows = data.rows | {"train": len(trained.rows)}
    teacher = plan.distillation.teacher if plan.distillation else None
    sample = stratified_subset(trained.rows, _ROWS_FOR_SCRIPTS)
    scripts = learnt_scripts([to_bytes(text) for text in sample.texts])
    languages, start = languages_of(sample.texts), plan.start and plan.start.manifest
    if start:
        # With no scripts, nothing is unreadable.
        scripts = scripts and start.scripts and tuple(dict.fromkeys([*start.scripts, *scripts]))
        languages = tuple(dict.fromkeys([*languages, *start.languages]))
    return RunManifest(
        run_id=run_id,
        origin="distilled" if teacher else "adapted" if start else "trained",
        started_from=start.name if start else None,
        base=plan.base,
        name=plan.name,
        task=corpus.task,
        caveats=plan.caveats,
        protocol=plan.recipe.data.protocol,
        scripts=scripts,
        languages=languages,
        detects_language=plan.recipe.text.detect_language,
        engine=_engine(plan),
        recipe=plan.recipe,
        inputs=plan.inputs,
        stand_ins=(*plan.stand_ins, *(plan.parent.manifest.stand_ins if plan.parent else ())),
        is_demonstration=plan.is_demonstration,
        teacher=teacher and refer_to(teacher, teacher.manifest.name, plan.folder.parent),
        data=data.model_copy(update={"fingerprint": plan.fingerprint, "rows": rows}),
        inherited_data=plan.parent.manifest.learnt_data if plan.parent else (),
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


def _engine(plan: Plan) -> EngineName:
    """An adapted model keeps the engine of the one that it started from."""
    if not plan.start or plan.distillation or plan.recipe.training.folds > 1:
        return "tensorflow"
    return standing_manifest(plan.start).engine
