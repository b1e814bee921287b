"""The one training loop."""

import logging
import math
import time
from collections.abc import Sequence

import keras
import numpy as np
import tensorflow as tf

from hatekeras.errors import DivergedError, HatekerasError
from hatekeras.recipes.schema import TrainingSettings
from hatekeras.reports.progress import StepProgress, format_duration
from hatekeras.runs.checkpoints import Checkpoints, Progress
from hatekeras.training.averaging import WeightAverage
from hatekeras.training.events import EventLog
from hatekeras.training.interruptions import Interruptions
from hatekeras.training.lesson import Lesson
from hatekeras.training.step import Stepper
from hatekeras.training.strategies import agree_on, explain_device_errors, require_same_step
from hatekeras.training.thawing import stages_of

logger = logging.getLogger(__name__)

_STEPS_BETWEEN_EVENTS = 10
_TITLES = {"macro_f1": "macro-F1", "source_macro_f1": "mean macro-F1 of the sources"}


def fit(lesson: Lesson, strategy: tf.distribute.Strategy, checkpoints: Checkpoints) -> Progress:
    """Trains a network that was built in the strategy's scope, and leaves it at its best epoch.

    It goes on from the checkpoint, if there is one.
    """
    with explain_device_errors(), Interruptions() as interruptions:
        return _Loop(lesson, strategy, checkpoints, interruptions).run()


class _Loop:
    def __init__(
        self,
        lesson: Lesson,
        strategy: tf.distribute.Strategy,
        checkpoints: Checkpoints,
        interruptions: Interruptions,
    ) -> None:
        self._lesson, self._strategy, self._settings = lesson, strategy, lesson.settings
        self._checkpoints, self._interruptions = checkpoints, interruptions
        self._progress, self._restored = checkpoints.read()
        self._best = self._restored.pop("best", [])
        self._average = WeightAverage(
            lesson.network,
            self._settings.average_epochs * lesson.steps_per_epoch,
            self._restored.pop("average", []),
        )
        require_same_step(strategy, self._progress.total_steps)
        self._events = EventLog(checkpoints.events_folder, self._progress.total_steps)
        self._ticked = time.monotonic()

    def run(self) -> Progress:
        network, progress = self._lesson.network, self._progress
        stages = stages_of(self._lesson)
        if self._restored:
            _assign(network.weights, self._restored.pop("weights"))
        while progress.stage < len(stages):
            title, weights = stages[progress.stage]
            if len(stages) > 1:
                logger.info("Stage %d/%d: %s", progress.stage + 1, len(stages), title)
            self._run_stage(Stepper(self._lesson, self._strategy, weights))
            network.set_weights(self._best)
            progress.stage, progress.step, self._average.arrays = progress.stage + 1, 0, []
        self._checkpoints.write(progress, {"weights": network.get_weights()})
        return progress

    def _run_stage(self, stepper: Stepper) -> None:
        progress, steps = self._progress, self._lesson.steps_per_epoch
        if self._restored:
            _assign(stepper.variables, self._restored.pop("optimizer"))
        with StepProgress(steps, self._settings.epochs, progress.step) as shown:
            while progress.step < steps * self._settings.epochs:
                for batch in self._lesson.batches(len(progress.history), progress.step % steps):
                    self._count(float(stepper.step(batch, progress.total_steps)))
                    self._average.update(progress.step)
                    shown.advance()
                    if progress.step % steps:
                        self._pause(stepper)
                with self._average.in_use():
                    self._end_epoch()
                epoch = progress.step // steps
                best_epoch = epoch - (len(progress.history) - progress.best_epoch)
                if should_stop(epoch, best_epoch, self._settings):
                    logger.info(
                        "Stopping early: no better %s since epoch %d",
                        *(self._lesson.monitor, progress.best_epoch),
                    )
                    return
                self._pause(stepper)

    def _count(self, loss: float) -> None:
        progress = self._progress
        self._require_finite(loss)
        progress.step, progress.total_steps = progress.step + 1, progress.total_steps + 1
        progress.loss_sum += loss
        if progress.total_steps % _STEPS_BETWEEN_EVENTS == 0:
            self._events.write(progress.total_steps, {"batch_loss": loss})

    def _tick(self) -> None:
        earlier, self._ticked = self._ticked, time.monotonic()
        self._progress.seconds += self._ticked - earlier

    def _pause(self, stepper: Stepper) -> None:
        """Between two steps: writes a checkpoint if one is due, and stops if asked to."""
        if self._interruptions.pending or self._checkpoints.is_due:
            self._tick()
            arrays = {
                "weights": self._lesson.network.get_weights(),
                "best": self._best,
                "average": self._average.arrays,
                "optimizer": [variable.numpy() for variable in stepper.variables],
            }
            self._checkpoints.write(self._progress, arrays)
            self._interruptions.obey()

    def _end_epoch(self) -> None:
        progress, monitor = self._progress, f"validation_{self._lesson.monitor}"
        figures = agree_on(self._strategy, self._lesson.validate())
        self._require_finite(sum(figures.values()))
        self._tick()
        measured = {"loss": progress.loss_sum / self._lesson.steps_per_epoch}
        measured |= {f"validation_{name}": value for name, value in figures.items()}
        seconds = progress.seconds - sum(record["seconds"] for record in progress.history)
        epoch = len(progress.history) + 1
        progress.history.append({"epoch": epoch, **measured, "seconds": round(seconds, 1)})
        progress.loss_sum = 0.0
        progress.best_epoch = 1 + int(np.argmax([record[monitor] for record in progress.history]))
        if progress.best_epoch == epoch:
            self._best = self._lesson.network.get_weights()
        self._events.write(progress.total_steps, measured)
        logger.info(
            "Epoch %d/%d: loss %.4f, validation %s, %s%s",
            *(progress.step // self._lesson.steps_per_epoch, self._settings.epochs),
            measured["loss"],
            ", ".join(f"{_TITLES.get(name, name)} {value:.4f}" for name, value in figures.items()),
            format_duration(seconds),
            " (best so far)" if progress.best_epoch == epoch else "",
        )

    def _require_finite(self, value: float) -> None:
        if not math.isfinite(value):
            rate = self._settings.learning_rate
            raise DivergedError(
                f"The loss turned NaN in epoch {len(self._progress.history) + 1}, so training "
                "stopped and nothing was saved. The usual cause is too high a learning rate (now "
                f"{rate:g}): try --set training.learning_rate={min(rate / 10, 2e-5):g}."
            )


def should_stop(epoch: int, best_epoch: int, settings: TrainingSettings) -> bool:
    """Whether patience has run out. Epochs of the warm-up do not count against it."""
    warmup_epochs = int(settings.warmup * settings.epochs)
    return epoch < settings.epochs and epoch - max(best_epoch, warmup_epochs) >= settings.patience


def _assign(variables: Sequence[keras.Variable], values: Sequence[np.ndarray]) -> None:
    if [tuple(variable.shape) for variable in variables] != [value.shape for value in values]:
        raise HatekerasError(
            "The checkpoint does not fit the model, so the encoder's files have changed since it "
            "was written. Restore them, or leave out --resume to start again."
        )
    for variable, value in zip(variables, values, strict=True):
        variable.assign(value)
