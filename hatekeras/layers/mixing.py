"""A learnt mix of an encoder's layers."""

from collections.abc import Sequence
from typing import Any

import keras
from keras import ops

from hatekeras.layers.fusion import Fusion, Shape


@keras.saving.register_keras_serializable(package="hatekeras")
class ScalarMix(Fusion):
    """ELMo's weighted sum of several layers' states (Peters et al. 2018).

    `output = scale * sum(softmax(logits)[k] * x[k] for k)`

    The output starts as the mean of the inputs. A step is masked if it is masked in any input.

    Input shape:
        A list of tensors of one shape, such as `(batch, steps, width)`.

    Output shape:
        That shape.

    Examples:
        >>> states = [keras.ops.array([[[1.0, 2.0]]]), keras.ops.array([[[3.0, 6.0]]])]
        >>> keras.ops.convert_to_numpy(ScalarMix()(states)).tolist()
        [[[2.0, 4.0]]]
    """

    def build(self, input_shape: Sequence[Shape]) -> None:
        super().build(input_shape)
        self.logits = self.add_weight(
            shape=(len(input_shape),), initializer="zeros", autocast=False, name="logits"
        )
        self.scale = self.add_weight(shape=(1,), initializer="ones", autocast=False, name="scale")

    def call(self, inputs: Sequence[Any]) -> Any:
        shares = ops.expand_dims(self.scale * ops.softmax(self.logits), -1)
        return ops.cast(ops.sum(self.stack(inputs) * shares, axis=-2), self.compute_dtype)
