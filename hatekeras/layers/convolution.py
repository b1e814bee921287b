"""Convolution over padded sequences."""

from typing import Any

import keras
from keras import ops


@keras.saving.register_keras_serializable(package="hatekeras")
class MaskedConv1D(keras.layers.Conv1D):
    """A 1D convolution whose result does not depend on the padding.

    `keras.layers.Conv1D` reads padded steps and drops the mask, so a sequence's result changes
    with the batch that it is in. This layer computes `conv(x * mask)` with `"same"` padding and
    a stride of 1, and passes the mask on. A sequence may be shorter than the kernel.

    Args:
        filters: The number of output channels.
        kernel_size: The number of steps that a filter spans.
        **kwargs: Other arguments of `keras.layers.Conv1D`, such as `activation`.

    Input shape:
        `(batch, steps, channels)`, with an optional boolean mask `(batch, steps)`.

    Output shape:
        `(batch, steps, filters)`

    Examples:
        >>> layer = MaskedConv1D(1, 2, kernel_initializer="ones")
        >>> steps = keras.ops.array([[[1.0], [2.0], [9.0]]])
        >>> sums = layer(steps, mask=keras.ops.array([[True, True, False]]))
        >>> keras.ops.convert_to_numpy(sums)[0, :2, 0].tolist()
        [3.0, 2.0]
    """

    def __init__(self, filters: int, kernel_size: int, **kwargs: Any) -> None:
        fixed = {"padding": "same", "data_format": "channels_last"}
        super().__init__(filters, kernel_size, **(fixed | kwargs))
        if (self.padding, self.strides, self.data_format) != ("same", (1,), "channels_last"):
            raise ValueError(
                "The mask fits the output only with padding='same', strides=1 and "
                f"data_format='channels_last'. Received: padding={self.padding!r}, "
                f"strides={self.strides}, data_format={self.data_format!r}"
            )
        self.supports_masking = True

    def call(self, inputs: Any, mask: Any = None) -> Any:
        if mask is not None:
            inputs = ops.where(ops.expand_dims(mask, -1), inputs, 0)
        return super().call(inputs)
