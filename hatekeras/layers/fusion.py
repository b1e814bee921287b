"""Fixed rules that fuse several classifiers' probabilities."""

import functools
from collections.abc import Sequence
from typing import Any

import keras
from keras import ops

Shape = tuple[int | None, ...]

SMALLEST_PROBABILITY = 1e-7
# `VoteFusion` puts the winner of a tie this far ahead, so that `argmax` picks it. Half-precision
# types need a larger margin, or the cast to them would round it away.
_TIE_MARGIN = {"bfloat16": 2e-2, "float16": 2e-3}


class Fusion(keras.layers.Layer):
    """The base of layers that combine the outputs of an ensemble's members, in `fuse`.

    A single column, as a sigmoid gives, is the probability of the second of two classes. It is
    fused as two classes, and the result is one column again.
    """

    def __init__(self, **kwargs: Any) -> None:
        # Autocast is off because small probabilities underflow in half precision. Only the result
        # is cast to the compute dtype.
        super().__init__(**({"autocast": False} | kwargs))
        self.supports_masking = True

    def build(self, input_shape: Sequence[Shape]) -> None:
        is_list = bool(input_shape) and isinstance(input_shape[0], list | tuple)
        is_batched = is_list and all(len(shape) > 1 for shape in input_shape)
        if not is_batched or len({(len(shape), shape[-1]) for shape in input_shape}) > 1:
            raise ValueError(
                f"{type(self).__name__} takes a list of tensors of one shape, (batch, classes), "
                f"one for each member. Received: input_shape={input_shape}"
            )

    def fuse(self, members: Any) -> Any:
        """Maps `(..., members, classes)` to `(..., classes)`."""
        raise NotImplementedError

    def call(self, inputs: Sequence[Any]) -> Any:
        members = self.stack(inputs)
        if members.shape[-1] == 1:
            fused = self.fuse(ops.concatenate([1 - members, members], axis=-1))[..., 1:]
        else:
            fused = self.fuse(members)
        return ops.cast(fused, self.compute_dtype)

    def stack(self, inputs: Sequence[Any]) -> Any:
        dtype = keras.backend.result_type(self.compute_dtype, "float32")
        return ops.stack([ops.cast(member, dtype) for member in inputs], axis=-2)

    def compute_mask(self, inputs: Any, mask: Sequence[Any] | None = None) -> Any:
        masks = [member for member in mask or () if member is not None]
        return functools.reduce(ops.logical_and, masks) if masks else None

    def compute_output_shape(self, input_shape: Sequence[Shape]) -> Shape:
        return tuple(input_shape[0])


def to_sum_of_one(scores: Any) -> Any:
    """Normalises scores to sum to 1. A row of zeros becomes the uniform distribution."""
    scores = ops.where(ops.any(scores > 0, axis=-1, keepdims=True), scores, 1)
    return scores / ops.sum(scores, axis=-1, keepdims=True)


def decisions(members: Any) -> Any:
    """Returns each member's most likely class, one-hot encoded."""
    return ops.one_hot(ops.argmax(members, axis=-1), members.shape[-1], dtype=members.dtype)


@keras.saving.register_keras_serializable(package="hatekeras")
class MeanFusion(Fusion):
    """Averages the members' probabilities: Zhou et al.'s mean, and Mnassri et al.'s soft vote.

    `output[c] = sum(w[m] * p[m][c]) / sum(w[m])`

    Args:
        member_weights: One weight of 0 or more for each member. By default they are equal.

    Input shape:
        A list of one or more `(batch, classes)` tensors. A sigmoid's `(batch, 1)` counts as two
        classes.

    Output shape:
        That of one member.

    Examples:
        >>> members = [keras.ops.array([[1.0, 0.0]]), keras.ops.array([[0.0, 1.0]])]
        >>> keras.ops.convert_to_numpy(MeanFusion([3, 1])(members)).tolist()
        [[0.75, 0.25]]
    """

    def __init__(self, member_weights: Sequence[float] | None = None, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        weights = None if member_weights is None else tuple(map(float, member_weights))
        if weights is not None and not (0 < sum(weights) < float("inf") and min(weights) >= 0):
            raise ValueError(
                "member_weights must be 0 or more, and not all 0, such as [2, 1]. "
                f"Received: member_weights={member_weights}"
            )
        self.member_weights = weights

    def build(self, input_shape: Sequence[Shape]) -> None:
        super().build(input_shape)
        if self.member_weights and len(self.member_weights) != len(input_shape):
            raise ValueError(
                f"member_weights needs one weight for each of the {len(input_shape)} members. "
                f"Received: member_weights={self.member_weights}"
            )

    def fuse(self, members: Any) -> Any:
        if self.member_weights is None:
            return ops.mean(members, axis=-2)
        shares = [[weight / sum(self.member_weights)] for weight in self.member_weights]
        return ops.sum(members * ops.array(shares, dtype=members.dtype), axis=-2)

    def get_config(self) -> dict[str, Any]:
        return {**super().get_config(), "member_weights": self.member_weights}


class _NormalizingFusion(Fusion):
    def __init__(self, normalize: bool = True, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.normalize = normalize

    def get_config(self) -> dict[str, Any]:
        return {**super().get_config(), "normalize": self.normalize}


@keras.saving.register_keras_serializable(package="hatekeras")
class MaxFusion(_NormalizingFusion):
    """Takes each class's highest probability (Zhou et al. 2020; Mnassri et al. 2022).

    `output[c] = max(p[m][c] for m)`, divided by its sum over the classes.

    Args:
        normalize: With `False`, skip the division, as Zhou et al. do. Several classes can then
            pass 0.5 at once.

    Input shape:
        A list of one or more `(batch, classes)` tensors. A sigmoid's `(batch, 1)` counts as two
        classes.

    Output shape:
        That of one member.

    Examples:
        >>> members = [keras.ops.array([[0.75, 0.25]]), keras.ops.array([[0.25, 0.75]])]
        >>> keras.ops.convert_to_numpy(MaxFusion()(members)).tolist()
        [[0.5, 0.5]]
    """

    def fuse(self, members: Any) -> Any:
        highest = ops.max(members, axis=-2)
        return to_sum_of_one(highest) if self.normalize else highest


@keras.saving.register_keras_serializable(package="hatekeras")
class ProductFusion(_NormalizingFusion):
    """Multiplies the members' probabilities (Zhou et al. 2020).

    `output = softmax(sum(log(max(p[m], 1e-7)) for m))`, which is the product divided by its sum,
    except that one member's 0 is not a veto.

    Args:
        normalize: With `False`, give the bare product, as Zhou et al. do. Three members at 0.75
            then give 0.42.

    Input shape:
        A list of one or more `(batch, classes)` tensors. A sigmoid's `(batch, 1)` counts as two
        classes.

    Output shape:
        That of one member.

    Examples:
        >>> members = [keras.ops.array([[0.75, 0.25]]), keras.ops.array([[0.75, 0.25]])]
        >>> print(keras.ops.convert_to_numpy(ProductFusion()(members)).round(4))
        [[0.9 0.1]]
    """

    def fuse(self, members: Any) -> Any:
        if not self.normalize:
            return ops.prod(members, axis=-2)
        return ops.softmax(ops.sum(ops.log(ops.maximum(members, SMALLEST_PROBABILITY)), axis=-2))


@keras.saving.register_keras_serializable(package="hatekeras")
class VoteFusion(Fusion):
    """Gives each class its share of the members' votes (Zhou et al. 2020; Mnassri et al. 2022).

    `output[c] = mean(argmax(p[m]) == c for m)`

    A tie goes to the class with the highest mean probability, and then to the first class. The
    winner is put ahead by 1e-6 (more in half precision), so that `argmax` finds it. Votes have no
    gradient.

    Input shape:
        A list of one or more `(batch, classes)` tensors. A sigmoid's `(batch, 1)` counts as two
        classes.

    Output shape:
        That of one member.

    Examples:
        >>> members = [keras.ops.array([[0.6, 0.4]]), keras.ops.array([[0.1, 0.9]])]
        >>> shares = keras.ops.convert_to_numpy(VoteFusion()(members))
        >>> print(shares.round(4), shares.argmax())
        [[0.5 0.5]] 1
    """

    def fuse(self, members: Any) -> Any:
        votes = ops.sum(decisions(members), axis=-2)
        leads = ops.cast(votes == ops.max(votes, axis=-1, keepdims=True), members.dtype)
        winner = decisions(ops.where(leads > 0, ops.mean(members, axis=-2), -1))
        # The shift moves a little mass from the other tied classes to the winner, so that the
        # output still sums to 1. Without a tie it is 0.
        shift = winner - leads / ops.sum(leads, axis=-1, keepdims=True)
        return votes / members.shape[-2] + _TIE_MARGIN.get(self.compute_dtype, 1e-6) * shift
