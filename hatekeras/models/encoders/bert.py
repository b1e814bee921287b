"""BERT (Devlin et al. 2019), computed without its padding."""

from typing import Any

import keras
import tensorflow as tf
from keras import layers, ops

Shape = tuple[int | None, ...]


@keras.saving.register_keras_serializable(package="hatekeras")
class BertEncoder(layers.Layer):
    """BERT's embeddings and transformer blocks, for single-segment input.

    The real tokens of a batch travel as one `(tokens, width)` matrix, and are spread out to
    `(batch, length)` only for attention. Shapes then depend on the data, so this layer needs
    the TensorFlow backend and does not compile with XLA.

    Args:
        vocabulary_size: The number of token ids.
        width: The size of each token's state.
        num_layers: The number of transformer blocks.
        num_heads: The number of attention heads, which must divide `width`.
        intermediate_width: The size of a block's feed-forward layer.
        max_length: The number of position embeddings.
        dropout: The rate on the states and on the attention weights.
        epsilon: The constant of layer normalisation.
        approximate_gelu: Use the tanh GELU of Google's code, not the erf one of transformers.

    Call arguments:
        token_ids: Integers of shape `(batch, length)`.
        padding_mask: Booleans of shape `(batch, length)`, true at the real tokens.

    Output shape:
        `(batch, length, width)`, with zeros at the padding.
    """

    def __init__(
        self,
        vocabulary_size: int,
        width: int,
        num_layers: int,
        num_heads: int,
        intermediate_width: int,
        max_length: int = 512,
        dropout: float = 0.1,
        epsilon: float = 1e-12,
        approximate_gelu: bool = False,
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        if width % num_heads:
            raise ValueError(
                f"num_heads must divide width. Received: width={width}, num_heads={num_heads}"
            )
        self.vocabulary_size = vocabulary_size
        self.width = width
        self.num_layers = num_layers
        self.num_heads = num_heads
        self.intermediate_width = intermediate_width
        self.max_length = max_length
        self.dropout = dropout
        self.epsilon = epsilon
        self.approximate_gelu = approximate_gelu
        self.supports_jit = False

        dtype = self.dtype_policy
        self.norm = layers.LayerNormalization(epsilon=epsilon, dtype=dtype, name="embedding_norm")
        self.embedding_dropout = layers.Dropout(dropout, dtype=dtype)
        self.blocks = [
            _TransformerBlock(
                width,
                num_heads,
                intermediate_width,
                dropout,
                epsilon,
                approximate_gelu,
                dtype=dtype,
                name=f"block_{index}",
            )
            for index in range(num_layers)
        ]

    def build(self, token_ids_shape: Shape) -> None:
        def add_embeddings(name: str, *rows: int) -> keras.Variable:
            return self.add_weight(shape=(*rows, self.width), initializer=initializer(), name=name)

        self.token_embeddings = add_embeddings("token_embeddings", self.vocabulary_size)
        self.position_embeddings = add_embeddings("position_embeddings", self.max_length)
        self.segment_embedding = add_embeddings("segment_embedding")
        for layer in (self.norm, *self.blocks):
            layer.build((None, self.width))

    def call(self, token_ids: Any, padding_mask: Any, training: bool | None = None) -> Any:
        padding_mask = tf.cast(padding_mask, tf.bool)
        places = tf.cast(tf.where(padding_mask), tf.int32)
        states = (
            tf.gather(self.token_embeddings.value, tf.gather_nd(token_ids, places))
            + tf.gather(self.position_embeddings.value, places[:, 1])
            + self.segment_embedding
        )
        states = self.embedding_dropout(self.norm(states), training=training)
        for block in self.blocks:
            states = block(states, places, padding_mask, training=training)
        return _pad(states, places, padding_mask)

    def compute_output_shape(self, token_ids_shape: Shape) -> Shape:
        return (*token_ids_shape, self.width)

    def get_config(self) -> dict[str, Any]:
        return {
            **super().get_config(),
            "vocabulary_size": self.vocabulary_size,
            "width": self.width,
            "num_layers": self.num_layers,
            "num_heads": self.num_heads,
            "intermediate_width": self.intermediate_width,
            "max_length": self.max_length,
            "dropout": self.dropout,
            "epsilon": self.epsilon,
            "approximate_gelu": self.approximate_gelu,
        }


class _TransformerBlock(layers.Layer):
    """Self-attention and a feed-forward layer over `(tokens, width)` states."""

    def __init__(
        self,
        width: int,
        num_heads: int,
        intermediate_width: int,
        dropout: float,
        epsilon: float,
        approximate_gelu: bool,
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        self.width = width
        self.num_heads = num_heads
        self.approximate_gelu = approximate_gelu
        dtype = self.dtype_policy

        def dense(units: int, name: str) -> layers.Dense:
            return layers.Dense(units, kernel_initializer=initializer(), dtype=dtype, name=name)

        def norm(name: str) -> layers.LayerNormalization:
            return layers.LayerNormalization(epsilon=epsilon, dtype=dtype, name=name)

        self.query_key_value = dense(3 * width, "query_key_value")
        self.attention_output = dense(width, "attention_output")
        self.attention_norm = norm("attention_norm")
        self.intermediate = dense(intermediate_width, "intermediate")
        self.feed_forward_output = dense(width, "output")
        self.output_norm = norm("output_norm")
        self.weights_dropout = layers.Dropout(dropout, dtype=dtype)
        self.attention_dropout = layers.Dropout(dropout, dtype=dtype)
        self.output_dropout = layers.Dropout(dropout, dtype=dtype)

    def build(self, states_shape: Shape) -> None:
        self.query_key_value.build(states_shape)
        self.attention_output.build(states_shape)
        self.attention_norm.build(states_shape)
        self.intermediate.build(states_shape)
        self.feed_forward_output.build((None, self.intermediate.units))
        self.output_norm.build(states_shape)

    def call(
        self, states: Any, places: Any, padding_mask: Any, training: bool | None = None
    ) -> Any:
        attended = self.attention_output(self._attend(states, places, padding_mask, training))
        states = self.attention_norm(states + self.attention_dropout(attended, training=training))
        hidden = ops.gelu(self.intermediate(states), approximate=self.approximate_gelu)
        update = self.output_dropout(self.feed_forward_output(hidden), training=training)
        return self.output_norm(states + update)

    def _attend(self, states: Any, places: Any, padding_mask: Any, training: bool | None) -> Any:
        batch, length = tf.unstack(tf.shape(padding_mask))
        head_width = self.width // self.num_heads
        projected = _pad(self.query_key_value(states), places, padding_mask)
        projected = tf.reshape(projected, [batch, length, 3, self.num_heads, head_width])
        query, key, value = tf.unstack(tf.transpose(projected, [2, 0, 3, 1, 4]))

        # Far enough down to give a weight of exactly 0, and still finite in float16.
        bias = tf.cast(tf.where(padding_mask, 0.0, -3e4), states.dtype)[:, None, None, :]
        weights = tf.nn.softmax(tf.matmul(query, key, transpose_b=True) * head_width**-0.5 + bias)
        context = tf.matmul(self.weights_dropout(weights, training=training), value)
        context = tf.reshape(tf.transpose(context, [0, 2, 1, 3]), [batch, length, self.width])
        return tf.gather_nd(context, places)


def initializer() -> keras.initializers.Initializer:
    """Returns BERT's initializer: a new one each time, because an instance repeats its draws."""
    return keras.initializers.TruncatedNormal(stddev=0.02)


def _pad(states: Any, places: Any, padding_mask: Any) -> Any:
    batch, length = tf.unstack(tf.shape(padding_mask))
    return tf.scatter_nd(places, states, [batch, length, states.shape[-1]])
