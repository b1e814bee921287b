"""Carries out a plan: builds the model, trains it, measures it and stores the run."""

import logging
import os
import platform
import resource
import sys
import time
import uuid
from datetime import UTC, datetime
from typing import Any

import keras
import tensorflow as tf

from hatekeras.data.corpus import Corpus
from hatekeras.data.splits import stratified_subset
from hatekeras.evaluation.metrics import Metrics, compute_metrics
from hatekeras.evaluation.predictions import Predictions
from hatekeras.models.assembly import build_model, make_assets
from hatekeras.models.batching import probabilities_of
from hatekeras.models.encoders.bert_weights import load_bert_weights
from hatekeras.models.encoders.builders import Assets
from hatekeras.models.text_model import TextModel
from hatekeras.runs.manifests import RunManifest
from hatekeras.runs.run import Run
from hatekeras.training.examples import drop_short_texts
from hatekeras.training.loop import fit
from hatekeras.training.plan import Plan
from hatekeras.version import __version__

logger = logging.getLogger(__name__)


def train(plan: Plan) -> tuple[Run, dict[str, Metrics]]:
    """Returns the stored run, and its metrics by split role."""
    started = time.monotonic()
    strategy = tf.distribute.get_strategy()
    model, assets, training = prepare(plan, strategy)
    validation, test = plan.corpus.split("validation"), plan.corpus.split("test")
    logger.info(
        "Training %s on %s: %s rows, and %s for validation. Hateful: %s",
        *(plan.name, plan.recipe.encoder.source, f"{len(training):,}", f"{len(validation):,}"),
        ", ".join(model.task.hateful),
    )
    outcome = fit(model, training, validation, plan.recipe.training, strategy)

    # Every choice has been made by now, so the test split is scored this once.
    held_out = [
        outcome.validation,
        Predictions.of_split(test, probabilities_of(model.score, test.texts)),
    ]
    metrics = {
        split.role: compute_metrics(split, plan.corpus.name, plan.caveats) for split in held_out
    }
    manifest = RunManifest(
        run_id=uuid.uuid4().hex,
        name=plan.name,
        task=model.task,
        caveats=plan.caveats,
        protocol=plan.recipe.data.protocol,
        created=datetime.now(UTC).isoformat(timespec="seconds"),
        recipe=plan.recipe,
        stand_ins=plan.stand_ins,
        data=_describe(plan, train=training, validation=validation, test=test),
        history=tuple(outcome.history),
        best_epoch=outcome.best_epoch,
        cost={
            "seconds": round(time.monotonic() - started, 1),
            "peak_memory_mb": _peak_memory_mb(),
            "cpus": os.cpu_count() or 1,
            "parameters": model.network.count_params(),
        },
        versions={
            "hatekeras": __version__,
            "keras": keras.__version__,
            "tensorflow": tf.__version__,
            "python": platform.python_version(),
        },
    )
    weights = {variable.path: variable.numpy() for variable in model.network.weights}
    run = Run.write(
        plan.workdir,
        manifest,
        assets=assets,
        weights=weights,
        predictions=held_out,
        metrics=metrics,
        learnt_from=training.duplicate_keys,
    )
    return run, metrics


def prepare(plan: Plan, strategy: tf.distribute.Strategy) -> tuple[TextModel, Assets, Corpus]:
    """Returns the model with its pretrained encoder, its assets, and the rows to train on."""
    recipe = plan.recipe
    training = plan.corpus.split("train")
    if recipe.training.limit:
        training = stratified_subset(training, recipe.training.limit)
    assets = make_assets(recipe, plan.checkpoint, training.texts)
    keras.utils.set_random_seed(recipe.training.seed)
    with strategy.scope():
        model = build_model(recipe, plan.corpus.task, assets)
    load_bert_weights(model.network.weights, plan.checkpoint.weights)
    return model, assets, drop_short_texts(training, model.frontend, recipe.text.min_words)


def _describe(plan: Plan, **splits: Corpus) -> dict[str, Any]:
    corpus = plan.corpus
    return {
        "name": corpus.name,
        "citation": corpus.citation,
        "licence": corpus.licence,
        "options": {flag: value for flag, value in vars(plan.options).items() if value},
        "fingerprint": corpus.fingerprint(),
        "rows": {role: len(split) for role, split in splits.items()},
    }


def _peak_memory_mb() -> int:
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return round(peak * (1 if sys.platform == "darwin" else 1024) / 1e6)
