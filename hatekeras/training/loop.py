"""The one training loop."""

import logging
import math
import time
from dataclasses import dataclass

import numpy as np
import tensorflow as tf

from hatekeras.data.corpus import Corpus
from hatekeras.errors import HatekerasError
from hatekeras.evaluation.metrics import headline_metrics
from hatekeras.evaluation.predictions import Predictions
from hatekeras.models.batching import probabilities_of
from hatekeras.models.text_model import TextModel
from hatekeras.recipes.schema import TrainingSettings
from hatekeras.reports.progress import StepProgress, format_duration
from hatekeras.training.examples import steps_per_epoch, training_batches
from hatekeras.training.step import make_step

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Outcome:
    """Each epoch's figures, and the epoch that the model was left at with its predictions."""

    history: list[dict[str, float]]
    best_epoch: int
    validation: Predictions


def fit(
    model: TextModel,
    training: Corpus,
    validation: Corpus,
    settings: TrainingSettings,
    strategy: tf.distribute.Strategy,
) -> Outcome:
    """Trains `model`, built in the strategy's scope, and leaves it with its best weights."""
    steps = steps_per_epoch(training, settings)
    step = make_step(model, settings, steps * settings.epochs, strategy)
    dataset = training_batches(training, model.frontend, settings, strategy.num_replicas_in_sync)
    batches = iter(strategy.experimental_distribute_dataset(dataset))

    history: list[dict[str, float]] = []
    with StepProgress(steps, settings.epochs) as progress:
        for epoch in range(1, settings.epochs + 1):
            started = time.monotonic()
            total_loss = 0.0
            for _ in range(steps):
                total_loss += float(step(batches))
                _require_finite(total_loss, epoch, settings)
                progress.advance()
            probabilities = probabilities_of(model.score, validation.texts)
            _require_finite(float(np.sum(probabilities)), epoch, settings)

            predictions = Predictions.of_split(validation, probabilities)
            history.append(_record(epoch, total_loss / steps, predictions, started))
            scores = [record[f"validation_{settings.monitor}"] for record in history]
            best_epoch = 1 + int(np.argmax(scores))
            if best_epoch == epoch:
                best_weights, best_predictions = model.network.get_weights(), predictions
            _log_epoch(history[-1], settings.epochs, is_best=best_epoch == epoch)
            if should_stop(epoch, best_epoch, settings):
                logger.info(
                    "Stopping early: no better %s since epoch %d", settings.monitor, best_epoch
                )
                break

    model.network.set_weights(best_weights)
    return Outcome(history, best_epoch, best_predictions)


def should_stop(epoch: int, best_epoch: int, settings: TrainingSettings) -> bool:
    """Whether patience has run out. Epochs of the warm-up do not count against it."""
    warmup_epochs = int(settings.warmup * settings.epochs)
    return epoch < settings.epochs and epoch - max(best_epoch, warmup_epochs) >= settings.patience


def _require_finite(value: float, epoch: int, settings: TrainingSettings) -> None:
    if not math.isfinite(value):
        raise HatekerasError(
            f"The loss turned NaN in epoch {epoch}, so training stopped and nothing was saved. "
            f"The usual cause is too high a learning rate (now {settings.learning_rate:g}): "
            f"try --set training.learning_rate={min(settings.learning_rate / 10, 2e-5):g}."
        )


def _record(epoch: int, loss: float, predictions: Predictions, started: float) -> dict[str, float]:
    metrics = headline_metrics(predictions)
    return {
        "epoch": epoch,
        "loss": loss,
        "validation_accuracy": metrics["accuracy"],
        "validation_macro_f1": metrics["macro_f1"],
        "seconds": round(time.monotonic() - started, 1),
    }


def _log_epoch(record: dict[str, float], epochs: int, *, is_best: bool) -> None:
    logger.info(
        "Epoch %d/%d: loss %.4f, validation accuracy %.4f, macro-F1 %.4f, %s%s",
        record["epoch"],
        epochs,
        record["loss"],
        record["validation_accuracy"],
        record["validation_macro_f1"],
        format_duration(record["seconds"]),
        " (best so far)" if is_best else "",
    )
