"""Several classifiers in one network, trained to differ."""

from typing import Any

import keras
from keras import ops

# The loss rewards cross-entropy between heads. That is unbounded, so it is clipped at this value.
_MAX_REWARD = 2.0


@keras.saving.register_keras_serializable(package="hatekeras")
class DiverseHeads(keras.layers.Layer):
    """Softmax heads with a negative-correlation loss, after Opitz et al. (2016).

    `output[k] = log_softmax(x W[k] + b[k])`

    In training it adds `-strength * mean(min(cross_entropy(p[j], p[k]), 2) for j != k)` to the
    loss. Give every head the true label, as logits, and average their probabilities to predict.

    Args:
        classes: The number of classes.
        heads: The number of classifiers.
        strength: The weight of the added loss. With 0, the heads are trained independently.

    Input shape:
        `(batch, ..., features)`, with an optional mask.

    Output shape:
        `(batch, ..., heads, classes)` log probabilities.

    Examples:
        >>> layer = DiverseHeads(classes=2, heads=3, strength=1.0)
        >>> tuple(layer(keras.ops.zeros((4, 8)), training=True).shape)
        (4, 3, 2)
        >>> round(float(layer.losses[0]), 3)
        -0.693
    """

    def __init__(self, classes: int, heads: int = 5, strength: float = 0.1, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        if min(classes, heads) < 2 or not strength >= 0:
            raise ValueError(
                "classes and heads must be 2 or more, and strength 0 or more. "
                f"Received: classes={classes}, heads={heads}, strength={strength}"
            )
        self.classes, self.heads, self.strength = classes, heads, strength
        self.dense = keras.layers.Dense(heads * classes, dtype=self.dtype_policy, name="heads")

    def build(self, input_shape: tuple[int | None, ...]) -> None:
        self.dense.build(input_shape)

    def call(self, inputs: Any, mask: Any = None, training: bool | None = None) -> Any:
        logits = ops.stack(ops.split(self.dense(inputs), self.heads, axis=-1), axis=-2)
        logs = ops.log_softmax(logits)
        if training and self.strength:
            penalty = self.penalty(logs)
            kept = ops.ones_like(penalty) if mask is None else ops.cast(mask, "float32")
            self.add_loss(ops.divide_no_nan(ops.sum(penalty * kept), ops.sum(kept)))
        return logs

    def penalty(self, outputs: Any) -> Any:
        """Returns the diversity loss of each row, for use in a custom training loop."""
        logs = ops.cast(outputs, "float32")
        pairs = -ops.matmul(ops.exp(logs), ops.swapaxes(logs, -1, -2))
        rewards = ops.minimum(pairs, _MAX_REWARD) * (1 - ops.eye(self.heads, dtype="float32"))
        return ops.sum(rewards, axis=(-2, -1)) * (-self.strength / (self.heads * (self.heads - 1)))

    def compute_mask(self, inputs: Any, mask: Any = None) -> Any:
        return None if mask is None else ops.stack([mask] * self.heads, axis=-1)

    def compute_output_shape(self, input_shape: tuple[int | None, ...]) -> tuple[int | None, ...]:
        return (*input_shape[:-1], self.heads, self.classes)

    def get_config(self) -> dict[str, Any]:
        own = {"classes": self.classes, "heads": self.heads, "strength": self.strength}
        return {**super().get_config(), **own}
