"""The training loop, shared by classification, distillation and pre-training."""

import logging
import math
import re
import time
from collections import defaultdict

import keras
import numpy as np
import tensorflow as tf

from hatekeras.errors import DivergedError
from hatekeras.recipes.schema import TrainingSettings
from hatekeras.reports.progress import StepProgress, format_duration
from hatekeras.runs.checkpoints import Checkpoints, TrainerState
from hatekeras.training.averaging import WeightAverage, assign, values_of
from hatekeras.training.events import EventLog
from hatekeras.training.interruptions import Interruptions
from hatekeras.training.objectives import Objective
from hatekeras.training.step import TrainStep
from hatekeras.training.strategies import (
    broadcast_metrics,
    explain_device_errors,
    require_same_step,
)

logger = logging.getLogger(__name__)


_STEPS_BETWEEN_EVENTS = 10
_METRIC_TITLES = {
    "macro_f1": "macro-F1",
    "source_macro_f1": "mean macro-F1 of the sources",
    "attribute_auc": "mean ROC-AUC of the attributes",
}


def run_training_loop(
    objective: Objective, strategy: tf.distribute.Strategy, checkpoints: Checkpoints
) -> TrainerState:
    """Trains the objective's network, and leaves it with the weights of its best epoch.

    The network must have been built in the strategy's scope. Training resumes from the checkpoint,
    if there is one.
    """
    with explain_device_errors(), Interruptions() as interruptions:
        return _Loop(objective, strategy, checkpoints, interruptions).run()


class _Loop:
    def __init__(
        self,
        objective: Objective,
        strategy: tf.distribute.Strategy,
        checkpoints: Checkpoints,
        interruptions: Interruptions,
    ) -> None:
        self._objective = objective
        self._settings = objective.settings
        self._strategy = strategy
        self._checkpoints = checkpoints
        self._interruptions = interruptions
        # When training resumes, `_restored` has the checkpoint's arrays, such as "weights" and
        # "optimizer". Each entry is popped when it is loaded, so that no later stage reloads it.
        self._state, self._restored = checkpoints.read()
        # Frozen weights never change, so checkpoints and the best epoch's copy leave them out.
        self._weights = objective.network.trainable_weights
        self._best_weights = self._restored.pop("best", [])
        self._average = WeightAverage(
            self._weights,
            self._settings.average_epochs * objective.steps_per_epoch,
            self._restored.pop("average", []),
        )
        require_same_step(strategy, self._state.total_steps)
        self._events = EventLog(checkpoints.events_folder, self._state.total_steps)
        self._timed_until = time.monotonic()

    def run(self) -> TrainerState:
        state, stages = self._state, stages_of(self._objective)
        if self._restored:
            assign(self._weights, self._restored.pop("weights"))
        while state.stage < len(stages):
            title, weights = stages[state.stage]
            if len(stages) > 1:
                logger.info("Stage %d/%d: %s", state.stage + 1, len(stages), title)
            self._run_stage(TrainStep(self._objective, self._strategy, weights))
            assign(self._weights, self._best_weights)
            state.stage += 1
            state.step = 0
            self._average.arrays = []
        self._checkpoints.write(state, {"weights": values_of(self._weights)})
        return state

    def _run_stage(self, train_step: TrainStep) -> None:
        """Runs the epochs of one stage. Training has a single stage unless it uses `chain_thaw`."""
        state, steps_per_epoch = self._state, self._objective.steps_per_epoch
        if self._restored:
            assign(train_step.variables, self._restored.pop("optimizer"))
        with StepProgress(steps_per_epoch, self._settings.epochs, state.step) as progress:
            while state.step < steps_per_epoch * self._settings.epochs:
                first_batch = state.step % steps_per_epoch
                for batch in self._objective.batches(len(state.history), first_batch):
                    self._record_step(float(train_step.step(batch, state.total_steps)))
                    self._average.update(state.step)
                    progress.advance()
                    # A checkpoint after an epoch's last step must wait for validation, or a
                    # resumed run would skip that validation.
                    if state.step % steps_per_epoch:
                        self._checkpoint_if_due(train_step)
                with self._average.in_use():
                    self._end_epoch()
                # Early stopping counts epochs from the start of this stage. `state.best_epoch`
                # counts from the start of training, so it is converted here.
                epoch = state.step // steps_per_epoch
                best_epoch = epoch - (len(state.history) - state.best_epoch)
                if should_stop(epoch, best_epoch, self._settings):
                    logger.info(
                        "Stopping early: no better %s since epoch %d",
                        self._objective.monitor,
                        state.best_epoch,
                    )
                    return
                self._checkpoint_if_due(train_step)

    def _record_step(self, loss: float) -> None:
        state = self._state
        self._require_finite(loss)
        state.step += 1
        state.total_steps += 1
        state.loss_sum += loss
        if state.total_steps % _STEPS_BETWEEN_EVENTS == 0:
            self._events.write(state.total_steps, {"batch_loss": loss})

    def _add_elapsed_time(self) -> None:
        now = time.monotonic()
        self._state.seconds += now - self._timed_until
        self._timed_until = now

    def _checkpoint_if_due(self, train_step: TrainStep) -> None:
        """Writes a checkpoint if one is due. After Ctrl-C or SIGTERM, it writes one and raises."""
        if self._interruptions.pending or self._checkpoints.is_due:
            self._add_elapsed_time()
            arrays = {
                "weights": values_of(self._weights),
                "best": self._best_weights,
                "average": self._average.arrays,
                "optimizer": values_of(train_step.variables),
            }
            self._checkpoints.write(self._state, arrays)
            self._interruptions.raise_if_pending()

    def _end_epoch(self) -> None:
        """Validates, records the epoch's metrics, and copies the weights if they are the best."""
        state, monitor = self._state, f"validation_{self._objective.monitor}"
        metrics = broadcast_metrics(self._strategy, self._objective.validate())
        self._require_finite(sum(metrics.values()))
        self._add_elapsed_time()
        measured = {"loss": state.loss_sum / self._objective.steps_per_epoch}
        measured |= {f"validation_{name}": value for name, value in metrics.items()}
        seconds = state.seconds - sum(record["seconds"] for record in state.history)
        epoch = len(state.history) + 1
        state.history.append({"epoch": epoch, **measured, "seconds": round(seconds, 1)})
        state.loss_sum = 0.0
        state.best_epoch = 1 + int(np.argmax([record[monitor] for record in state.history]))
        if state.best_epoch == epoch:
            self._best_weights = values_of(self._weights)
        self._events.write(state.total_steps, measured)
        titled = (
            f"{_METRIC_TITLES.get(name, name)} {value:.4f}" for name, value in metrics.items()
        )
        logger.info(
            "Epoch %d/%d: loss %.4f, validation %s, %s%s",
            state.step // self._objective.steps_per_epoch,
            self._settings.epochs,
            measured["loss"],
            ", ".join(titled),
            format_duration(seconds),
            " (best so far)" if state.best_epoch == epoch else "",
        )

    def _require_finite(self, value: float) -> None:
        if not math.isfinite(value):
            rate = self._settings.learning_rate
            raise DivergedError(
                f"The loss turned NaN in epoch {len(self._state.history) + 1}, so training "
                "stopped and nothing was saved. The usual cause is too high a learning rate (now "
                f"{rate:g}): try --set training.learning_rate={min(rate / 10, 2e-5):g}."
            )


def should_stop(epoch: int, best_epoch: int, settings: TrainingSettings) -> bool:
    """Whether to stop early. Warm-up epochs do not count towards `settings.patience`."""
    warmup_epochs = int(settings.warmup * settings.epochs)
    return epoch < settings.epochs and epoch - max(best_epoch, warmup_epochs) >= settings.patience


def stages_of(objective: Objective) -> list[tuple[str, list[keras.Variable]]]:
    """Returns the title of each stage of training, and the weights that the stage trains.

    Chain-thaw (Felbo et al. 2017) trains the new layers, then each pretrained layer alone from
    the first to the last, then all together. Each stage starts from the best weights so far.
    """
    weights = objective.network.trainable_weights
    everything = ("all layers", weights)
    if not objective.settings.chain_thaw:
        return [everything]
    # The stages run in the dictionary's order, so the new (randomly initialised) layers are
    # inserted first in order to be trained first.
    layers: dict[str, list[keras.Variable]] = defaultdict(list, {"the new layers": []})
    for weight in weights:
        # A transformer is one Keras layer, so split it into its embeddings and each of its blocks.
        name = re.split(r"/(?!block_)", weight.path)[0]
        layers[name if weight.path in objective.pretrained else "the new layers"].append(weight)
    stages = [(title, group) for title, group in layers.items() if group]
    return [*stages, everything] if len(stages) > 1 else [everything]
