"""A learnt rule that fuses several classifiers' probabilities."""

from collections.abc import Sequence
from typing import Any

import keras
from keras import ops

from hatekeras.layers.fusion import Fusion, Shape, decisions, to_sum_of_one

_CHOICES = {"features": ("probabilities", "decisions", "both"), "link": ("softmax", "linear")}


@keras.saving.register_keras_serializable(package="hatekeras")
class StackingFusion(Fusion):
    """A linear meta-learner over the members' outputs (Mnassri et al. 2022; MITRE 2019).

    `output = link(sum(f(p[m]) @ kernel[m] for m) + bias)`

    `kernel` has the shape `(members, features, classes)`, and is initialised to weight all members
    equally. Fit it on rows that no member was trained on.

    Args:
        features: What `f` takes from each member: its `"probabilities"`, its one-hot `"decisions"`,
            or `"both"`.
        link: `"softmax"` makes this logistic regression. `"linear"` suits weights from least
            squares on one-hot targets: scores are clipped at 0 and divided by their sum.
        kernel_regularizer: A penalty on `kernel`, for training with `fit`.

    Input shape:
        A list of one or more `(batch, classes)` tensors. A sigmoid's `(batch, 1)` counts as two
        classes.

    Output shape:
        That of one member.

    Examples:
        >>> members = [keras.ops.array([[0.9, 0.1]]), keras.ops.array([[0.25, 0.75]])]
        >>> layer = StackingFusion(link="linear")
        >>> layer.build([(None, 2), (None, 2)])
        >>> _ = layer.kernel.assign([[[0, 0], [0, 0]], [[1, 0], [0, 1]]])  # second member alone
        >>> keras.ops.convert_to_numpy(layer(members)).tolist()
        [[0.25, 0.75]]
    """

    def __init__(
        self,
        features: str = "probabilities",
        link: str = "softmax",
        kernel_regularizer: Any = None,
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        for name, value in (("features", features), ("link", link)):
            if value not in _CHOICES[name]:
                raise ValueError(f"{name} must be one of {_CHOICES[name]}. Received: {value!r}")
        self.features = features
        self.link = link
        self.kernel_regularizer = keras.regularizers.get(kernel_regularizer)

    def build(self, input_shape: Sequence[Shape]) -> None:
        super().build(input_shape)
        members, classes = len(input_shape), max(input_shape[0][-1] or 0, 2)
        kinds = 2 if self.features == "both" else 1

        def equal_weights(shape: Shape, dtype: Any = None) -> Any:
            identities = ops.tile(ops.eye(classes, dtype=dtype)[None], (members, kinds, 1))
            return identities / (members * kinds)

        self.kernel = self.add_weight(
            shape=(members, kinds * classes, classes),
            initializer=equal_weights,
            regularizer=self.kernel_regularizer,
            autocast=False,
            name="kernel",
        )
        self.bias = self.add_weight(
            shape=(classes,), initializer="zeros", autocast=False, name="bias"
        )

    def member_features(self, members: Any) -> Any:
        """Maps `(..., members, classes)` to the `(..., members, features)` that `kernel` weighs."""
        parts = {"probabilities": members, "decisions": decisions(members)}
        return parts.get(self.features, ops.concatenate(list(parts.values()), axis=-1))

    def fuse(self, members: Any) -> Any:
        weighted = ops.expand_dims(self.member_features(members), -1) * self.kernel
        scores = ops.sum(weighted, axis=(-3, -2)) + self.bias
        return ops.softmax(scores) if self.link == "softmax" else to_sum_of_one(ops.relu(scores))

    def get_config(self) -> dict[str, Any]:
        return {
            **super().get_config(),
            "features": self.features,
            "link": self.link,
            "kernel_regularizer": keras.regularizers.serialize(self.kernel_regularizer),
        }
