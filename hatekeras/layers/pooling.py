"""Pooling over padded sequences."""

from typing import Any

import keras
from keras import ops


class MaskedPooling(keras.layers.Layer):
    """The base of layers that pool `(batch, steps, channels)` over steps, and consume the mask."""

    def __init__(self, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.input_spec = keras.InputSpec(ndim=3)

    def compute_mask(self, inputs: Any, mask: Any = None) -> None:
        return None

    def compute_output_shape(self, input_shape: tuple[int | None, ...]) -> tuple[int | None, ...]:
        return (input_shape[0], input_shape[2])


@keras.saving.register_keras_serializable(package="hatekeras")
class MaskedGlobalMaxPooling1D(MaskedPooling):
    """Takes each channel's maximum over the steps that the mask keeps.

    `output[b, c] = max(x[b, t, c] for t where mask[b, t])`, or 0 where no step is kept.

    Input shape:
        `(batch, steps, channels)`, with an optional boolean mask `(batch, steps)`.

    Output shape:
        `(batch, channels)`

    Examples:
        >>> steps = keras.ops.array([[[-3.0], [-2.0], [9.0]]])
        >>> pooled = MaskedGlobalMaxPooling1D()(steps, mask=keras.ops.array([[True, True, False]]))
        >>> keras.ops.convert_to_numpy(pooled).tolist()
        [[-2.0]]
    """

    def call(self, inputs: Any, mask: Any = None) -> Any:
        if mask is None:
            return ops.max(inputs, axis=1)
        mask = ops.expand_dims(mask, -1)
        pooled = ops.max(ops.where(mask, inputs, float("-inf")), axis=1)
        return ops.where(ops.any(mask, axis=1), pooled, 0)


@keras.saving.register_keras_serializable(package="hatekeras")
class MaskedGlobalAveragePooling1D(MaskedPooling):
    """Takes each channel's mean over the steps that the mask keeps.

    `output[b, c] = mean(x[b, t, c] for t where mask[b, t])`, or 0 where no step is kept. There,
    `keras.layers.GlobalAveragePooling1D` gives NaN.

    Input shape:
        `(batch, steps, channels)`, with an optional boolean mask `(batch, steps)`.

    Output shape:
        `(batch, channels)`

    Examples:
        >>> steps = keras.ops.array([[[1.0], [2.0], [9.0]]])
        >>> mask = keras.ops.array([[True, True, False]])
        >>> keras.ops.convert_to_numpy(MaskedGlobalAveragePooling1D()(steps, mask=mask)).tolist()
        [[1.5]]
    """

    def call(self, inputs: Any, mask: Any = None) -> Any:
        if mask is None:
            return ops.mean(inputs, axis=1)
        mask = ops.expand_dims(mask, -1)
        steps = ops.maximum(ops.sum(ops.cast(mask, "int32"), axis=1, keepdims=True), 1)
        # The values are divided before they are summed, as a long sum overflows half precision.
        return ops.sum(ops.where(mask, inputs, 0) / ops.cast(steps, inputs.dtype), axis=1)
