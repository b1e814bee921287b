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
from hatekeras.training.strategies import agree_on, explain_device_errors, require_same_step

logger = logging.getLogger(__name__)


_STEPS_BETWEEN_EVENTS = 10
_TITLES = {
    "macro_f1": "macro-F1",
    "source_macro_f1": "mean macro-F1 of the sources",
    "attribute_auc": "mean ROC-AUC of the attributes",
}


def run_training_loop(
    objective: Objective, strategy: tf.distribute.Strategy, checkpoints: Checkpoints
) -> TrainerState:
    """Trains a network that was built in the strategy's scope, and leaves it at its best epoch.

    It resumes from the checkpoint, if there is one.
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
        self._objective, self._strategy, self._settings = objective, strategy, objective.settings
        self._checkpoints, self._interruptions = checkpoints, interruptions
        self._state, self._restored = checkpoints.read()
        # Frozen weights never change, so no checkpoint or copy holds them.
        self._weights = objective.network.trainable_weights
        self._best = self._restored.pop("best", [])
        self._average = WeightAverage(
            self._weights,
            self._settings.average_epochs * objective.steps_per_epoch,
            self._restored.pop("average", []),
        )
        require_same_step(strategy, self._state.total_steps)
        self._events = EventLog(checkpoints.events_folder, self._state.total_steps)
        self._ticked = time.monotonic()

    def run(self) -> TrainerState:
        state, stages = self._state, stages_of(self._objective)
        if self._restored:
            assign(self._weights, self._restored.pop("weights"))
        while state.stage < len(stages):
            title, weights = stages[state.stage]
            if len(stages) > 1:
                logger.info("Stage %d/%d: %s", state.stage + 1, len(stages), title)
            self._run_stage(TrainStep(self._objective, self._strategy, weights))
            assign(self._weights, self._best)
            state.stage, state.step, self._average.arrays = state.stage + 1, 0, []
        self._checkpoints.write(state, {"weights": values_of(self._weights)})
        return state

    def _run_stage(self, train_step: TrainStep) -> None:
        state, steps = self._state, self._objective.steps_per_epoch
        if self._restored:
            assign(train_step.variables, self._restored.pop("optimizer"))
        with StepProgress(steps, self._settings.epochs, state.step) as shown:
            while state.step < steps * self._settings.epochs:
                for batch in self._objective.batches(len(state.history), state.step % steps):
                    self._count(float(train_step.step(batch, state.total_steps)))
                    self._average.update(state.step)
                    shown.advance()
                    if state.step % steps:
                        self._pause(train_step)
                with self._average.in_use():
                    self._end_epoch()
                epoch = state.step // steps
                best_epoch = epoch - (len(state.history) - state.best_epoch)
                if should_stop(epoch, best_epoch, self._settings):
                    logger.info(
                        "Stopping early: no better %s since epoch %d",
                        *(self._objective.monitor, state.best_epoch),
                    )
                    return
                self._pause(train_step)

    def _count(self, loss: float) -> None:
        state = self._state
        self._require_finite(loss)
        state.step, state.total_steps = state.step + 1, state.total_steps + 1
        state.loss_sum += loss
        if state.total_steps % _STEPS_BETWEEN_EVENTS == 0:
            self._events.write(state.total_steps, {"batch_loss": loss})

    def _tick(self) -> None:
        earlier, self._ticked = self._ticked, time.monotonic()
        self._state.seconds += self._ticked - earlier

    def _pause(self, train_step: TrainStep) -> None:
        """Between two steps: writes a checkpoint if one is due, and stops if asked to."""
        if self._interruptions.pending or self._checkpoints.is_due:
            self._tick()
            arrays = {
                "weights": values_of(self._weights),
                "best": self._best,
                "average": self._average.arrays,
                "optimizer": values_of(train_step.variables),
            }
            self._checkpoints.write(self._state, arrays)
            self._interruptions.obey()

    def _end_epoch(self) -> None:
        state, monitor = self._state, f"validation_{self._objective.monitor}"
        metrics = agree_on(self._strategy, self._objective.validate())
        self._require_finite(sum(metrics.values()))
        self._tick()
        measured = {"loss": state.loss_sum / self._objective.steps_per_epoch}
        measured |= {f"validation_{name}": value for name, value in metrics.items()}
        seconds = state.seconds - sum(record["seconds"] for record in state.history)
        epoch = len(state.history) + 1
        state.history.append({"epoch": epoch, **measured, "seconds": round(seconds, 1)})
        state.loss_sum = 0.0
        state.best_epoch = 1 + int(np.argmax([record[monitor] for record in state.history]))
        if state.best_epoch == epoch:
            self._best = values_of(self._weights)
        self._events.write(state.total_steps, measured)
        logger.info(
            "Epoch %d/%d: loss %.4f, validation %s, %s%s",
            *(state.step // self._objective.steps_per_epoch, self._settings.epochs),
            measured["loss"],
            ", ".join(f"{_TITLES.get(name, name)} {value:.4f}" for name, value in metrics.items()),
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
    """Whether patience has run out. Epochs of the warm-up do not count against it."""
    warmup_epochs = int(settings.warmup * settings.epochs)
    return epoch < settings.epochs and epoch - max(best_epoch, warmup_epochs) >= settings.patience


def stages_of(objective: Objective) -> list[tuple[str, list[keras.Variable]]]:
    """Returns each stage's title and weights.

    Chain-thaw (Felbo et al. 2017) trains the new layers, then each pretrained layer alone from
    the first to the last, then all together. Each stage starts from the best weights so far.
    """
    weights = objective.network.trainable_weights
    everything = ("all layers", weights)
    if not objective.settings.chain_thaw:
        return [everything]
    layers: dict[str, list[keras.Variable]] = defaultdict(list, {"the new layers": []})
    for weight in weights:
        # BERT is one Keras layer, so split it into its embeddings and individual blocks.
        name = re.split(r"/(?!block_)", weight.path)[0]
        layers[name if weight.path in objective.pretrained else "the new layers"].append(weight)
    stages = [stage for stage in layers.items() if stage[1]]
    return [*stages, everything] if len(stages) > 1 else [everything]
