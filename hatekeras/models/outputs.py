"""Outputs: from a head's vector to the log of each class's probability.

Logs keep the loss exact where a probability would round to zero. They are float32 under any
precision.
"""

from collections.abc import Callable

from keras import KerasTensor, layers

from hatekeras.recipes.schema import OutputSettings
from hatekeras.tasks import Task


def _softmax_output(settings: OutputSettings, vector: KerasTensor, task: Task) -> KerasTensor:
    return layers.Dense(len(task.classes), "log_softmax", dtype="float32", name="classes")(vector)


OUTPUTS: dict[str, Callable[..., KerasTensor]] = {"softmax": _softmax_output}
