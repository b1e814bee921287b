"""Evaluates a trained model on the held-out splits, and stores it as a run."""

import tempfile
import time
from collections.abc import Callable, Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from hatekeras.data.corpus import SPLITS, Corpus
from hatekeras.data.duplicates import key_hashes
from hatekeras.data.languages import languages_of
from hatekeras.data.splits import stratified_subset
from hatekeras.evaluation.metrics import compute_metrics, headline_metrics
from hatekeras.evaluation.mistakes import worst_texts
from hatekeras.evaluation.predictions import OUT_OF_FOLD, Predictions, best_threshold
from hatekeras.limits import to_bytes
from hatekeras.models.scorer import outputs_of, probabilities_of
from hatekeras.models.text_model import TextModel
from hatekeras.runs.checkpoints import TrainerState
from hatekeras.runs.costs import Cost, installed_versions
from hatekeras.runs.exits import Exits
from hatekeras.runs.exports import Export
from hatekeras.runs.manifests import Findings, RunManifest, TrainingData
from hatekeras.runs.members import refer_to
from hatekeras.runs.rollout import standing_manifest
from hatekeras.runs.run import Run
from hatekeras.runs.unfinished import UnfinishedRun
from hatekeras.runtime import EngineName
from hatekeras.scoring.classifier import Classifier
from hatekeras.scoring.engines import Outputs, all_probabilities
from hatekeras.scoring.onnx.building import write_onnx
from hatekeras.scoring.onnx.engine import OnnxEngine
from hatekeras.text.scripts import learnt_scripts
from hatekeras.training.adapting import kept_calibration
from hatekeras.training.exits import MOST_TEXTS, fit_exits, floors_of
from hatekeras.training.plan import Plan

# This many training rows are sampled to detect the data's languages and writing systems (scripts).
_ROWS_FOR_SCRIPTS = 2000


class TrainedFolds(NamedTuple):
    """The result of training. Each list has one entry for each fold.

    Attributes:
        rows: The training rows of all folds together.
        held_out: Masks over `plan.training_rows`, of the rows that each fold did not train on.
        states: The final state of the training loop, with its history and best epoch.
        findings: Liblinear's C and most influential n-grams. The list is empty for AdamW.
    """

    rows: Corpus
    models: list[TextModel]
    held_out: list[np.ndarray]
    states: list[TrainerState]
    findings: list[Findings]


def store_run(
    plan: Plan, trained: TrainedFolds, assets: Path, unfinished: UnfinishedRun, started: float
) -> Run:
    """Writes the run's folder. `started` is the `time.monotonic()` at which training began."""
    model = TextModel.averaging(trained.models) if len(trained.models) > 1 else trained.models[0]
    # A LoRA run stores a reference to its published encoder (`plan.base`), so it need not store
    # that encoder's frozen weights.
    weights = {
        name: weight.numpy()
        for name, weight in model.named_weights.items()
        if not plan.base or weight.trainable or weight.path not in model.pretrained
    }
    parameters = sum(network.count_params() for network in model.networks)
    manifest = _manifest(plan, unfinished.run_id, trained, Cost.since(started, parameters, 0))
    score = _scorer(model, manifest, assets, weights)
    # The test split is scored only here, after training, so it cannot influence the model.
    predictions, texts_per_second = _score_held_out(score, plan.corpus, trained.rows)
    # `predictions` has one entry for each held-out split, and the first is the validation split's.
    threshold = tuned_threshold(plan, predictions[0])
    predictions = [replace(each, threshold=threshold) for each in predictions]
    cost = Cost.since(started, parameters, texts_per_second)
    changes: dict[str, Any] = {
        "threshold": threshold,
        "cost": cost,
        "calibration": kept_calibration(plan),
    }
    if len(trained.models) > 1:
        out_of_fold = replace(_out_of_fold(plan.training_rows, trained), threshold=threshold)
        predictions.append(out_of_fold)
        folds = (out_of_fold.take(rows).labelled for rows in trained.held_out)
        changes["fold_metrics"] = tuple(headline_metrics(fold.confusion) for fold in folds)
    manifest = manifest.model_copy(update=changes)
    manifest, exits = _with_exits(manifest, assets, weights, trained.rows)
    served = predictions
    if exits:
        # The metrics are those that users get. The stored predictions stay the whole network's,
        # since calibration and ensembles need those.
        score = _scorer(model, manifest, assets, weights, exits)
        served, _ = _score_held_out(score, plan.corpus, trained.rows)
        served = [replace(each, threshold=threshold) for each in served]
    metrics = {each.split: compute_metrics(each, plan.corpus.name, plan.caveats) for each in served}
    validation = plan.corpus.split("validation")
    validation_texts = dict(zip(validation.ids, validation.texts, strict=True))
    # The run keeps a hash of each training text, so that later evaluations can detect leakage.
    learnt_from = key_hashes(trained.rows.duplicate_keys)
    if plan.parent:
        learnt_from = np.append(learnt_from, plan.parent.read_learnt_from())
    return Run.write(
        plan.workdir,
        manifest,
        assets=assets,
        weights=weights,
        exits=exits,
        predictions=predictions,
        metrics=metrics,
        learnt_from=learnt_from,
        mistakes=worst_texts(predictions[0], validation_texts),
        events=unfinished.events_folder,
    )


def tuned_threshold(plan: Plan, validation: Predictions) -> float | None:
    """Returns the best threshold on the hate score, if the recipe asks to tune one."""
    return best_threshold(validation) if plan.recipe.output.tune_threshold else None


def _with_exits(
    manifest: RunManifest, assets: Path, weights: dict[str, np.ndarray], rows: Corpus
) -> tuple[RunManifest, Exits]:
    """Fits early exits if the recipe asks for them, and records them in the manifest."""
    if not (manifest.recipe and manifest.recipe.training.early_exits):
        return manifest, {}
    floors = floors_of(manifest)
    with tempfile.TemporaryDirectory() as folder:
        run = Run.write(Path(folder), manifest, assets=assets, weights=weights, metrics={})
        exits = fit_exits(run, stratified_subset(rows, MOST_TEXTS).texts.tolist(), floors)
    return manifest.model_copy(update={"exit_floors": floors if exits else None}), exits


def _scorer(
    model: TextModel,
    manifest: RunManifest,
    assets: Path,
    weights: dict[str, np.ndarray],
    exits: Exits | None = None,
) -> Callable[[Iterable[str]], Outputs]:
    """Returns a scoring function on the engine (TensorFlow or ONNX) that will serve the run.

    The two engines' scores differ slightly, and the stored metrics should be those that users get.
    """
    if manifest.engine == "tensorflow":
        # `model.score` was traced before the model's scripts and languages were known, and its
        # graph depends on them. `replace` makes a copy of the model, which is traced afresh.
        model = replace(model, exits=exits)
        model.scripts, model.languages = manifest.scripts, manifest.languages
        return lambda texts: outputs_of(model.score, texts)
    # The ONNX graph is built from a stored run, so write a temporary one.
    with tempfile.TemporaryDirectory() as folder:
        run = Run.write(
            Path(folder), manifest, assets=assets, weights=weights, exits=exits, metrics={}
        )
        export = Path(folder, "onnx")
        export.mkdir()
        write_onnx(run, exported := manifest.for_export(None), export)
        return Classifier(exported, OnnxEngine(Export.open(export))).outputs


def _out_of_fold(rows: Corpus, trained: TrainedFolds) -> Predictions:
    """Scores each training row with the model of the fold that held it out."""
    probabilities = np.zeros((len(rows), len(rows.task.classes + rows.task.attributes)), np.float32)
    for model, is_held_out in zip(trained.models, trained.held_out, strict=True):
        probabilities[is_held_out] = probabilities_of(model.score, rows.texts[is_held_out])
    return replace(Predictions.of_split(rows, probabilities), split=OUT_OF_FOLD)


def _score_held_out(
    score: Callable[[Iterable[str]], Outputs], corpus: Corpus, training: Corpus
) -> tuple[list[Predictions], float]:
    """Returns the predictions for each held-out split, and the speed in texts a second."""
    parts = [corpus.split(split) for split in SPLITS[1:] if split in corpus.splits]
    # The first call traces the graph, which must not count towards the speed.
    score([""])
    started = time.monotonic()
    scored = [score(rows.texts) for rows in parts]
    speed = sum(map(len, parts)) / (time.monotonic() - started)
    seen = set(training.duplicate_keys)
    predictions = []
    for rows, outputs in zip(parts, scored, strict=True):
        of_split = Predictions.of_split(rows, all_probabilities(outputs), seen)
        predictions.append(replace(of_split, unreadable=outputs["unreadable"]))
    return predictions, speed


def _manifest(plan: Plan, run_id: str, trained: TrainedFolds, cost: Cost) -> RunManifest:
    corpus = plan.corpus
    data = TrainingData.of(corpus, plan.sources, plan.options)
    rows = data.rows | {"train": len(trained.rows)}
    teacher = plan.distillation.teacher if plan.distillation else None
    sample = stratified_subset(trained.rows, _ROWS_FOR_SCRIPTS)
    scripts = learnt_scripts([to_bytes(text) for text in sample.texts])
    languages = languages_of(sample.texts)
    start = plan.start.manifest if plan.start else None
    if start:
        # A fine-tuned model supports its starting model's writing systems (scripts) and languages
        # as well as those of the new data. An empty `scripts` means that every script is supported.
        if scripts and start.scripts:
            scripts = tuple(dict.fromkeys([*start.scripts, *scripts]))
        else:
            scripts = ()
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
        teacher=refer_to(teacher, teacher.manifest.name, plan.folder.parent) if teacher else None,
        data=data.model_copy(update={"fingerprint": plan.fingerprint, "rows": rows}),
        inherited_data=plan.parent.manifest.learnt_data if plan.parent else (),
        history=tuple(
            {"fold": fold} | record
            for fold, state in enumerate(trained.states, start=1)
            for record in state.history
        ),
        best_epochs=tuple(state.best_epoch for state in trained.states),
        findings=trained.findings[0] if trained.findings else Findings(),
        cost=cost,
        versions=installed_versions(),
    )


def _engine(plan: Plan) -> EngineName:
    """Returns the engine to serve the run with. A fine-tuned model keeps its starting model's."""
    if not plan.start or plan.distillation or plan.recipe.training.folds > 1:
        return "tensorflow"
    return standing_manifest(plan.start).engine
