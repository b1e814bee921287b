"""Pooling by learnt attention."""

from typing import Any

import keras
from keras import ops

from hatekeras.layers.pooling import MaskedPooling


@keras.saving.register_keras_serializable(package="hatekeras")
class AttentionPooling1D(MaskedPooling):
    """Takes an attention-weighted mean of the unmasked steps, or 0 if all steps are masked.

    `output = sum(softmax(score)[t] * x[t] for t)`, where `score[t] = query . tanh(x[t] K + b)`
    (Bahdanau et al. 2015), or `query . x[t]` with no `units` (Felbo et al. 2017).

    Args:
        units: The output width of the projection `K`, or None for no projection.

    Input shape:
        `(batch, steps, channels)`, with an optional boolean mask `(batch, steps)`.

    Output shape:
        `(batch, channels)`

    Examples:
        >>> steps = keras.ops.array([[[2.0], [9.0]], [[2.0], [9.0]]])
        >>> mask = keras.ops.array([[True, False], [False, False]])
        >>> keras.ops.convert_to_numpy(AttentionPooling1D(4)(steps, mask=mask)).tolist()
        [[2.0], [0.0]]
    """

    def __init__(self, units: int | None = None, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        if units is not None and units < 1:
            raise ValueError(f"units must be None, or 1 or more. Received: units={units}")
        self.units = units

    def build(self, input_shape: tuple[int | None, ...]) -> None:
        if self.units:
            self.kernel = self.add_weight(shape=(input_shape[2], self.units), name="kernel")
            self.bias = self.add_weight(shape=(self.units,), initializer="zeros", name="bias")
        width = self.units or input_shape[2]
        self.query = self.add_weight(shape=(width, 1), initializer="random_uniform", name="query")

    def call(self, inputs: Any, mask: Any = None) -> Any:
        kept = True if mask is None else ops.expand_dims(mask, -1)
        inputs = ops.where(kept, inputs, 0)
        keys = ops.tanh(ops.matmul(inputs, self.kernel) + self.bias) if self.units else inputs
        # Masked steps get a large negative score instead of -inf, so that a fully masked row gives
        # zeros and not NaN.
        scores = ops.where(kept, ops.matmul(keys, self.query), -3e4)
        weights = ops.exp(scores - ops.stop_gradient(ops.max(scores, axis=1, keepdims=True)))
        return ops.sum(inputs * (weights / ops.sum(weights, axis=1, keepdims=True)), axis=1)

    def get_config(self) -> dict[str, Any]:
        return {**super().get_config(), "units": self.units}
