"""Fits the n-gram model with Liblinear instead of the training loop."""

import logging
import time
import warnings
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import tensorflow as tf
from numpy.typing import NDArray
from scipy import sparse
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedGroupKFold

from hatekeras.data.corpus import Corpus, class_weights
from hatekeras.evaluation.predictions import Predictions
from hatekeras.models.scorer import score_batches
from hatekeras.models.text_model import TextModel
from hatekeras.recipes.schema import Recipe, TrainingSettings
from hatekeras.runs.checkpoints import TrainerState
from hatekeras.runs.manifests import Findings, InfluentialFeature
from hatekeras.training.monitoring import monitored_metrics
from hatekeras.training.objectives import ClassificationObjective

logger = logging.getLogger(__name__)

# Cross-validation picks one of these values of C, the inverse of the L2 penalty's strength. In a
# tie, the one listed first wins.
_C_VALUES = (0.1, 0.03, 0.3, 0.01, 1.0, 10.0)
_FOLDS = 5
_REPORTED_FEATURES = 50
# A class cannot be fitted if no row has it, or if every row does. It then keeps this bias, which
# gives it a probability of almost 0.
_UNFITTED_BIAS = -30.0


def fit_liblinear(
    model: TextModel,
    rows: Corpus,
    validation: Corpus,
    recipe: Recipe,
    names: Sequence[str],
) -> tuple[TrainerState, Findings]:
    """Fits a logistic regression, and copies its coefficients into the model's network.

    Args:
        names: The n-grams, in the order of their ids.
    """
    settings = recipe.training
    started = time.monotonic()
    features = ngram_features(model, rows.texts, len(names))
    c = _choose_c(features, rows, settings)
    logger.info("Liblinear on %s features, with C=%g from cross-validation", f"{len(names):,}", c)
    weights, bias = _solve(features, rows, c, settings)
    # The network sums its n-grams' embeddings, so an identity kernel turns that sum into logits.
    model.network.set_weights([weights, np.eye(len(bias)), bias])
    metrics = ClassificationObjective(model, rows, validation, recipe).validate()
    record = {f"validation_{name}": value for name, value in metrics.items()}
    history = [{"epoch": 1, **record, "seconds": round(time.monotonic() - started, 1)}]
    findings = Findings(c=c, influential=_influential(features, weights, rows, names))
    return TrainerState(best_epoch=1, history=history), findings


def ngram_features(
    model: TextModel, texts: Sequence[str] | NDArray[Any], count: int
) -> sparse.csr_array:
    """Returns a binary matrix of texts by n-gram ids. The `count` ids start at 1.

    The model's own tokenizer finds the n-grams, so that training and the export see the same ones.
    """

    def find(text: tf.Tensor) -> dict[str, tf.Tensor]:
        ids = model.preprocessor.tokenizer(model.preprocessor.cleaner(text))
        return {"ids": ids.values, "counts": ids.row_lengths()}

    found = list(score_batches(find, texts))
    ids, counts = (np.concatenate([part[name] for part in found]) for name in ("ids", "counts"))
    starts = np.cumsum([0, *counts], dtype=np.int32)
    return sparse.csr_array((np.ones(len(ids)), ids, starts), shape=(len(texts), count + 1))


def _solve(
    features: sparse.csr_array, rows: Corpus, c: float, settings: TrainingSettings
) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """Returns the weights and biases of a one-vs-rest logistic regression."""
    row_weights = class_weights(rows.class_counts(), settings.class_weight_power)[rows.labels]
    # A binary task has one sigmoid unit, which scores the second class. A task with more classes
    # has one unit for each.
    labels = range(len(rows.task.classes))[-rows.task.sigmoid_units :]
    weights = np.zeros((features.shape[1], len(labels)))
    bias = np.full(len(labels), _UNFITTED_BIAS)
    # The dual problem is quicker to solve than the primal, as features far outnumber texts.
    learner = LogisticRegression(C=c, solver="liblinear", dual=True, random_state=settings.seed)
    for column, label in enumerate(labels):
        if 0 < np.sum(rows.labels == label) < len(rows):
            with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
                learner.fit(features, rows.labels == label, row_weights)
            weights[:, column], bias[column] = learner.coef_[0], learner.intercept_[0]
    return weights, bias


def _choose_c(features: sparse.csr_array, rows: Corpus, settings: TrainingSettings) -> float:
    count = min(_FOLDS, rows.class_counts().min(), len(set(rows.group_keys)))
    if count < 2:
        return _C_VALUES[0]
    folds = list(StratifiedGroupKFold(count).split(rows.labels, rows.labels, rows.group_keys))
    blank = Predictions.of_split(rows, np.zeros((len(rows), len(rows.task.classes)), np.float32))

    def cross_validated(c: float) -> float:
        logits = blank.probabilities.copy()
        for training, held_out in folds:
            weights, bias = _solve(features[training], rows.take(training), c, settings)
            logits[held_out, -len(bias) :] = features[held_out] @ weights + bias
        # The monitored metrics use only each row's argmax, so the logits need not be converted to
        # probabilities.
        metrics = monitored_metrics(replace(blank, probabilities=logits), settings.monitor)
        return metrics[settings.monitor]

    return max(_C_VALUES, key=cross_validated)


def _influential(
    features: sparse.csr_array, weights: NDArray[np.float64], rows: Corpus, names: Sequence[str]
) -> list[InfluentialFeature]:
    """Returns the n-grams that affect the predictions most, for the run's report.

    As in MITRE's paper, an n-gram's influence is its standard deviation times its absolute weight.
    """
    frequency = features.mean(axis=0)
    column = np.abs(weights).argmax(axis=1)
    strongest = weights[np.arange(len(weights)), column]
    influence = np.sqrt(np.maximum(frequency * (1 - frequency), 0)) * np.abs(strongest)
    classes = rows.task.classes[-weights.shape[1] :]
    return [
        InfluentialFeature(
            feature=names[index - 1],
            label=classes[column[index]],
            weight=strongest[index],
            influence=influence[index],
        )
        for index in 1 + np.argsort(-influence[1:], kind="stable")[:_REPORTED_FEATURES]
    ]
