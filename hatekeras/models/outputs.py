"""The output layers, which map a head's vector to the log of each class's probability.

Log probabilities keep the loss exact where a probability would round to zero. They are float32
under any dtype policy.
"""

from collections.abc import Callable

from keras import KerasTensor, Model, layers, ops

from hatekeras.layers import ConstraintAdapter, DiverseHeads
from hatekeras.recipes.schema import OutputSettings
from hatekeras.tasks import Task

# This is the name of the layer that scores the attributes, such as toxicity and threat.
ATTRIBUTES = "attributes"
# The layer that scores the classes has one of these names, depending on the output type.
CLASS_LAYERS = ("classes", "adapter", "diverse")


def _softmax_output(settings: OutputSettings, vector: KerasTensor, task: Task) -> KerasTensor:
    return layers.Dense(len(task.classes), "log_softmax", dtype="float32", name="classes")(vector)


def _sigmoid_output(settings: OutputSettings, vector: KerasTensor, task: Task) -> KerasTensor:
    """Uses one unit for two classes, and one-vs-rest for more, as in scikit-learn."""
    logits = layers.Dense(task.sigmoid_units, dtype="float32", name="classes")(vector)
    if task.sigmoid_units == 1:
        logits = ops.concatenate([-logits, logits], axis=-1)
    return ops.log_softmax(ops.log_sigmoid(logits))


def _adapter_output(settings: OutputSettings, vector: KerasTensor, task: Task) -> KerasTensor:
    return ConstraintAdapter(task.answers, settings.strict, dtype="float32", name="adapter")(vector)


def _diverse_output(settings: OutputSettings, vector: KerasTensor, task: Task) -> KerasTensor:
    sizes = (len(task.classes), settings.heads, settings.diversity)
    return DiverseHeads(*sizes, dtype="float32", name="diverse")(vector)


def split_outputs(outputs: KerasTensor | list[KerasTensor]) -> tuple[KerasTensor, KerasTensor]:
    """Returns a network's log probabilities of the classes, and its logits of any attributes."""
    if isinstance(outputs, list | tuple):
        return outputs[0], outputs[1]
    return outputs, ops.zeros((ops.shape(outputs)[0], 0), "float32")


def probabilities_from(outputs: KerasTensor) -> KerasTensor:
    """Turns log probabilities into probabilities. The heads of `DiverseHeads` are averaged."""
    probabilities = ops.exp(outputs)
    return ops.mean(probabilities, axis=1) if len(outputs.shape) == 3 else probabilities


def losses_from(outputs: KerasTensor, targets: KerasTensor, network: Model) -> KerasTensor:
    """Returns each row's loss against `(rows, classes)` targets."""
    if len(outputs.shape) == 3:
        return network.get_layer("diverse").penalty(outputs) - ops.sum(
            targets * ops.mean(outputs, axis=1), axis=-1
        )
    return -ops.sum(targets * outputs, axis=-1)


OUTPUTS: dict[str, Callable[..., KerasTensor]] = {
    "softmax": _softmax_output,
    "sigmoid": _sigmoid_output,
    "adapter": _adapter_output,
    "diverse": _diverse_output,
}
