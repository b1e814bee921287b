"""A transformer's arithmetic, in the TensorFlow ops that are fastest on a CPU.

Keras's own layers give the same values. docs/performance.md says what each choice here gains.
"""

import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, NamedTuple, Self

import keras
import tensorflow as tf
from keras import layers

from hatekeras.pretrained.weights import LORA_WEIGHTS

Shape = tuple[int | None, ...]
Gradient = Callable[[tf.Tensor], tf.Tensor]
WithGradient = Callable[[tf.Tensor], tuple[tf.Tensor, Gradient]]


class LowRankDense(layers.Dense):
    """A dense layer with a LoRA update `down @ up` (Hu et al. 2021).

    Keras's `enable_lora` adds the update to the kernel in each step, so its gradient costs as much
    as that of a trainable kernel. The function `dense` below applies the two separately instead.
    """

    def __init__(self, units: int, rank: int, **kwargs: Any) -> None:
        super().__init__(units, **kwargs)
        self.rank = rank

    def build(self, input_shape: Any) -> None:
        super().build(input_shape)
        down, up = LORA_WEIGHTS
        self.down = self.add_weight(
            shape=(input_shape[-1], self.rank), initializer="he_uniform", name=down
        )
        self.up = self.add_weight(shape=(self.rank, self.units), initializer="zeros", name=up)


def initializer() -> keras.initializers.Initializer:
    """Returns a new BERT initializer. A shared one would give each layer the same random values."""
    return keras.initializers.TruncatedNormal(stddev=0.02)


def dense_layer(units: int, lora_rank: int = 0, **options: Any) -> layers.Dense:
    if lora_rank:
        return LowRankDense(units, lora_rank, kernel_initializer=initializer(), **options)
    return layers.Dense(units, kernel_initializer=initializer(), **options)


def train_only_updates(layer: layers.Layer) -> None:
    """Freezes every weight of a built layer but its low-rank updates."""
    for weight in layer.weights:
        weight.trainable = weight.name in LORA_WEIGHTS


def kernel_of(layer: layers.Dense) -> tf.Tensor:
    is_adapted = isinstance(layer, LowRankDense)
    return (
        layer.kernel.value + layer.down.value @ layer.up.value if is_adapted else layer.kernel.value
    )


def dense(layer: layers.Dense, states: tf.Tensor) -> tf.Tensor:
    """Applies a layer with no activation to `(tokens, width)` states."""
    product = tf.matmul(states, tf.cast(layer.kernel.value, states.dtype))
    if isinstance(layer, LowRankDense):
        down, up = (tf.cast(each.value, states.dtype) for each in (layer.down, layer.up))
        product += tf.matmul(tf.matmul(states, down), up)
    if not layer.use_bias:
        return product
    # The extra axis stops TensorFlow from fusing the matmul and the bias into one op, which is
    # about 20% slower on a CPU.
    return tf.squeeze(tf.expand_dims(product, 0) + tf.cast(layer.bias.value, states.dtype), 0)


def dropout(layer: layers.Dropout, values: tf.Tensor, training: bool | None) -> tf.Tensor:
    """Applies dropout with 16 random bits per value, which is faster than Keras's 32."""
    if not training or not layer.rate:
        return values
    seed, size = tf.cast(layer.seed_generator.next(), tf.int32), tf.size(values)
    bits = tf.random.stateless_uniform([(size + 1) // 2], seed, None, None, tf.int32)
    draws = tf.reshape(tf.reshape(tf.bitcast(bits, tf.int16), [-1])[:size], tf.shape(values))
    is_kept = draws >= min(round(layer.rate * 2**16), 2**16 - 1) - 2**15
    return values * (tf.cast(is_kept, values.dtype) * (1 / (1 - layer.rate)))


def _with_gradient(function: WithGradient, values: tf.Tensor, training: bool | None) -> tf.Tensor:
    # These custom gradients cannot be saved in a SavedModel, and inference does not need them.
    return tf.custom_gradient(function)(values) if training else function(values)[0]


def gelu(values: tf.Tensor, *, approximate: bool, training: bool | None) -> tf.Tensor:
    def exact(values: tf.Tensor) -> tuple[tf.Tensor, Gradient]:
        # tf.nn.gelu calls erfc, which is several times slower than erf.
        cdf = tf.math.erf(values * math.sqrt(0.5)) * 0.5 + 0.5

        def gradient(upstream: tf.Tensor) -> tf.Tensor:
            density = tf.exp(tf.square(values) * -0.5 - math.log(math.tau) / 2)
            return (density * values + cdf) * upstream

        return cdf * values, gradient

    if approximate:
        return tf.nn.gelu(values, approximate=True)
    return _with_gradient(exact, values, training)


def normalise(
    layer: layers.LayerNormalization, states: tf.Tensor, training: bool | None
) -> tf.Tensor:
    """Applies the layer to `(tokens, width)` states, in float32 whatever their type."""

    def mean(values: tf.Tensor) -> tf.Tensor:
        return tf.reduce_mean(values, axis=-1, keepdims=True)

    def standardise(values: tf.Tensor) -> tuple[tf.Tensor, Gradient]:
        centred = values - mean(values)
        scale = tf.math.rsqrt(mean(tf.square(centred)) + layer.epsilon)
        standard = centred * scale
        return standard, lambda up: (up - mean(up) - standard * mean(up * standard)) * scale

    standard = _with_gradient(standardise, tf.cast(states, tf.float32), training)
    scaled = standard * layer.gamma.value
    return tf.cast(scaled + layer.beta.value if layer.center else scaled, states.dtype)


class Packing(NamedTuple):
    """Indices that map between a padded `(batch, length)` batch and a matrix of its real tokens.

    Attributes:
        mask: `(batch, length)`, true at the real tokens.
        places: `(tokens, 2)`, each real token's index in the batch and position in its text.
        rows: `(batch, length)`, each position's row in the matrix. Padding gets a real token's row.
    """

    mask: tf.Tensor
    places: tf.Tensor
    rows: tf.Tensor

    @classmethod
    def of(cls, mask: tf.Tensor) -> Self:
        counted = tf.cumsum(tf.reshape(tf.cast(mask, tf.int32), [-1]))
        rows = tf.reshape(tf.maximum(counted - 1, 0), tf.shape(mask))
        return cls(mask, tf.cast(tf.where(mask), tf.int32), rows)

    def pad(self, states: tf.Tensor) -> tf.Tensor:
        """Returns `(batch, length, width)` states, with zeros at the padding."""
        return tf.scatter_nd(
            self.places, states, [*tf.unstack(tf.shape(self.mask)), states.shape[-1]]
        )

    def by_head(self, heads: int) -> tuple[tf.Tensor, tf.Tensor]:
        """Returns indices that gather `(tokens, heads)` as `(heads, batch, length)`, and back."""
        head, length = tf.range(heads), tf.shape(self.mask)[1]
        slots = self.places[:, :1] * length + self.places[:, 1:]
        return self.rows * heads + head[:, None, None], slots + head * tf.size(self.mask)


_BLOCK_OUTPUTS: ContextVar[list[tuple[tf.Tensor, Packing]]] = ContextVar("block_outputs")


@contextmanager
def recording_blocks() -> Iterator[list[tuple[tf.Tensor, Packing]]]:
    """Yields a list, to which a transformer that is called inside adds each block's output."""
    token = _BLOCK_OUTPUTS.set([])
    try:
        yield _BLOCK_OUTPUTS.get()
    finally:
        _BLOCK_OUTPUTS.reset(token)


def record_block(states: tf.Tensor, packing: Packing) -> None:
    _BLOCK_OUTPUTS.get([]).append((states, packing))


def _gather_with_inverse(
    values: tf.Tensor,
    forward_indices: tf.Tensor,
    inverse_indices: tf.Tensor,
    width: int,
    training: bool | None,
    keep: tf.Tensor | None = None,
) -> tf.Tensor:
    """Gathers vectors of size `width` at `forward_indices`, to pad and transpose in one copy.

    Args:
        inverse_indices: The indices that undo the gather. They make the gradient a gather too,
            which is correct as long as no gradient reaches the padding.
        keep: If given, a mask that zeroes the gradient at the padding.
    """

    def move(vectors: tf.Tensor, indices: tf.Tensor) -> tf.Tensor:
        return tf.gather(tf.reshape(vectors, [-1, width]), indices)

    def moved(source: tf.Tensor) -> tuple[tf.Tensor, Gradient]:
        def gradient(upstream: tf.Tensor) -> tf.Tensor:
            returned = move(upstream, inverse_indices)
            return tf.reshape(returned if keep is None else returned * keep, tf.shape(source))

        return move(source, forward_indices), gradient

    return _with_gradient(moved, values, training)


def split_heads(
    projected: tf.Tensor, packing: Packing, heads: int, training: bool | None
) -> list[tf.Tensor]:
    """Splits `(tokens, 3 * width)` projections into padded queries, keys and values.

    Each has the shape `(heads, batch, length, width / heads)`.
    """
    forward_indices, inverse_indices = packing.by_head(3 * heads)
    head_width = projected.shape[-1] // (3 * heads)
    return tf.split(
        _gather_with_inverse(projected, forward_indices, inverse_indices, head_width, training), 3
    )


def merge_heads(
    context: tf.Tensor, packing: Packing, heads: int, training: bool | None
) -> tf.Tensor:
    """Packs attention's `(heads, batch, length, width / heads)` output as `(tokens, width)`."""
    inverse_indices, forward_indices = packing.by_head(heads)
    real, head_width = tf.cast(packing.mask, context.dtype)[..., None], context.shape[-1]
    packed = _gather_with_inverse(
        context, forward_indices, inverse_indices, head_width, training, keep=real
    )
    return tf.reshape(packed, [-1, heads * head_width])


def attention_weights(scores: tf.Tensor, mask: tf.Tensor, head_width: int) -> tf.Tensor:
    """Returns the softmax of scaled scores, over the keys where `mask` is true."""
    # This bias is negative enough to give a weight of exactly 0, yet finite in float16.
    bias = tf.cast(tf.where(mask, 0.0, -3e4), scores.dtype)
    return tf.nn.softmax(scores * head_width**-0.5 + bias)
