"""Carries out a plan: builds the model, trains it, measures it and stores the run."""

import logging
import tempfile
import time
import uuid
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import keras
import numpy as np
import tensorflow as tf

from hatekeras.data.corpus import ROLES, Corpus
from hatekeras.data.duplicates import key_hashes
from hatekeras.data.splits import assign_folds
from hatekeras.evaluation.metrics import Metrics, compute_metrics
from hatekeras.evaluation.predictions import OUT_OF_FOLD, Predictions
from hatekeras.models.assembly import build_model, write_assets
from hatekeras.models.batching import probabilities_of
from hatekeras.models.encoders.builders import ENCODERS
from hatekeras.models.text_model import TextModel
from hatekeras.runs.costs import installed_versions, spent_since
from hatekeras.runs.manifests import RunManifest
from hatekeras.runs.run import Run
from hatekeras.storage import explain_write_errors
from hatekeras.training.examples import drop_short_texts
from hatekeras.training.loop import Outcome, fit
from hatekeras.training.plan import Plan

logger = logging.getLogger(__name__)


def train(plan: Plan) -> tuple[Run, dict[str, Metrics]]:
    """Returns the stored run, and its metrics by split role."""
    with tempfile.TemporaryDirectory() as assets:
        return _train(plan, Path(assets), tf.distribute.get_strategy())


def _train(
    plan: Plan, assets: Path, strategy: tf.distribute.Strategy
) -> tuple[Run, dict[str, Metrics]]:
    started = time.monotonic()
    with explain_write_errors(assets):
        write_assets(plan.recipe, plan.checkpoint, plan.training_rows.texts, assets)
    first = start_model(plan, assets, strategy)
    training = drop_short_texts(plan.training_rows, first.frontend, plan.recipe.text.min_words)
    validation = plan.corpus.split("validation")
    logger.info(
        "Training %s on %s: %s rows, and %s for validation. Hateful: %s",
        *(plan.name, plan.recipe.encoder.source, f"{len(training):,}", f"{len(validation):,}"),
        ", ".join(first.task.hateful),
    )
    models, outcomes = [], []
    out_of_fold = np.zeros((len(plan.training_rows), len(first.task.classes)), np.float32)
    for fold, (rows, is_held_out) in enumerate(_folds(plan, training)):
        models.append(start_model(plan, assets, strategy, fold) if fold else first)
        outcomes.append(fit(models[-1], rows, validation, plan.recipe.training, strategy))
        if is_held_out.any():
            texts = plan.training_rows.texts[is_held_out]
            out_of_fold[is_held_out] = probabilities_of(models[-1].score, texts)

    model = TextModel.averaging(models) if len(models) > 1 else first
    # Every choice has been made by now, so the test split is scored this once.
    held_out, texts_per_second = _score_held_out(model, plan.corpus, training)
    metrics = {
        split.role: compute_metrics(split, plan.corpus.name, plan.caveats) for split in held_out
    }
    if len(models) > 1:
        held_out.append(
            replace(Predictions.of_split(plan.training_rows, out_of_fold), role=OUT_OF_FOLD)
        )
    cost = spent_since(started) | {
        "parameters": sum(network.count_params() for network in model.networks),
        "texts_per_second": round(texts_per_second, 1),
    }
    run = Run.write(
        plan.workdir,
        _manifest(plan, len(training), outcomes, cost),
        assets=assets,
        weights={name: weight.numpy() for name, weight in model.named_weights.items()},
        predictions=held_out,
        metrics=metrics,
        learnt_from=key_hashes(training.duplicate_keys),
    )
    return run, metrics


def start_model(
    plan: Plan, assets: Path, strategy: tf.distribute.Strategy, fold: int = 0
) -> TextModel:
    """Returns the model with its pretrained encoder, and other weights as the seed draws them."""
    keras.utils.set_random_seed((plan.recipe.training.seed + 1_000_003 * fold) % 2**31)
    with strategy.scope():
        model = build_model(plan.recipe, plan.corpus.task, assets)
    ENCODERS[plan.checkpoint.type].load_weights(plan.checkpoint, model.network.weights)
    return model


def _folds(plan: Plan, training: Corpus) -> Iterator[tuple[Corpus, np.ndarray]]:
    """Yields the rows that each network learns from, and which of the plan's rows it lacks."""
    count, everything = plan.recipe.training.folds, plan.training_rows
    if count == 1:
        yield training, np.zeros(len(everything), bool)
        return
    # Short texts have folds too, so that members with other cleaning score the same rows.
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
    """Returns the predictions for each held-out split, and how many texts a second that took."""
    splits = [corpus.split(role) for role in ROLES[1:] if role in corpus.roles]
    # The first call traces the graph.
    probabilities_of(model.score, [""])
    started = time.monotonic()
    scores = [probabilities_of(model.score, split.texts) for split in splits]
    speed = sum(map(len, splits)) / (time.monotonic() - started)
    seen = set(training.duplicate_keys)
    return [Predictions.of_split(*pair, seen) for pair in zip(splits, scores, strict=True)], speed


def _manifest(plan: Plan, rows: int, outcomes: list[Outcome], cost: dict[str, Any]) -> RunManifest:
    corpus = plan.corpus
    sizes = {role: len(corpus.split(role)) for role in ROLES if role in corpus.roles}
    return RunManifest(
        run_id=uuid.uuid4().hex,
        name=plan.name,
        task=corpus.task,
        caveats=plan.caveats,
        protocol=plan.recipe.data.protocol,
        recipe=plan.recipe,
        stand_ins=plan.stand_ins,
        data={
            "name": corpus.name,
            "citation": corpus.citation,
            "licence": corpus.licence,
            "options": {flag: value for flag, value in vars(plan.options).items() if value},
            "fingerprint": corpus.fingerprint(),
            "rows": sizes | {"train": rows},
        },
        history=tuple(
            {"fold": fold} | record
            for fold, outcome in enumerate(outcomes, start=1)
            for record in outcome.history
        ),
        best_epochs=tuple(outcome.best_epoch for outcome in outcomes),
        cost=cost,
        versions=installed_versions(),
    )
