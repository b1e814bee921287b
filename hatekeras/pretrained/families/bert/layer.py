"""BERT (Devlin et al. 2019), implemented to skip computation on padding."""

from functools import partial
from typing import Any

import keras
import tensorflow as tf
from keras import layers

from hatekeras.control_flow import branch
from hatekeras.pretrained.families.keras_ops import (
    Packing,
    Shape,
    attention_weights,
    dense,
    dense_layer,
    dropout,
    gelu,
    initializer,
    kernel_of,
    merge_heads,
    normalise,
    record_block,
    split_heads,
    train_only_updates,
)

# `_attend_reassociated` transposes a kernel on each call, so it is faster than ordinary attention
# only for a batch of at least this many tokens.
_MIN_TOKENS_TO_REASSOCIATE = 200


@keras.saving.register_keras_serializable(package="hatekeras")
class BertEncoder(layers.Layer):
    """BERT's embeddings and transformer blocks, for single-segment input.

    A batch's real tokens are packed into one `(tokens, width)` matrix, and are padded to
    `(batch, length)` only for attention. Shapes then depend on the data, so this layer needs
    the TensorFlow backend and does not compile with XLA.

    Args:
        vocabulary_size: The number of token ids.
        width: The size of each token's state.
        num_layers: The number of transformer blocks.
        num_heads: The number of attention heads, which must divide `width`.
        intermediate_width: The size of a block's feed-forward layer.
        max_length: The most tokens in a text.
        dropout: The dropout rate on the states and on the attention weights.
        epsilon: The epsilon of layer normalisation.
        approximate_gelu: Use the tanh GELU of Google's code, not the erf one of transformers.
        lora_rank: The rank of LoRA. If not 0, only the dense layers' low-rank updates are trained.
        padding_id: If given, positions are numbered as in RoBERTa: from `padding_id + 1`, skipping
            any token with this id. Such a token gets position `padding_id`.

    Call arguments:
        token_ids: Integers of shape `(batch, length)`.
        padding_mask: Booleans of shape `(batch, length)`, true at the real tokens.
        first_only: Whether only the state of each text's first token is wanted, which saves most
            of the last block's work.

    Output shape:
        `(batch, length, width)`, with zeros at the padding; `(batch, width)` if `first_only`.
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
        lora_rank: int = 0,
        padding_id: int | None = None,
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
        self.lora_rank = lora_rank
        self.padding_id = padding_id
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
                lora_rank,
                dtype=dtype,
                name=f"block_{index}",
            )
            for index in range(num_layers)
        ]

    def build(self, token_ids_shape: Shape) -> None:
        def add_embeddings(name: str, *rows: int) -> keras.Variable:
            return self.add_weight(shape=(*rows, self.width), initializer=initializer(), name=name)

        self.token_embeddings = add_embeddings("token_embeddings", self.vocabulary_size)
        positions = self.max_length + (0 if self.padding_id is None else self.padding_id + 1)
        self.position_embeddings = add_embeddings("position_embeddings", positions)
        self.segment_embedding = add_embeddings("segment_embedding")
        for layer in (self.norm, *self.blocks):
            layer.build((None, self.width))
        if self.lora_rank:
            train_only_updates(self)

    def call(
        self,
        token_ids: Any,
        padding_mask: Any,
        first_only: bool = False,
        training: bool | None = None,
    ) -> Any:
        packing = Packing.of(tf.cast(padding_mask, tf.bool))
        states = self.embed(tf.gather_nd(token_ids, packing.places), packing)
        states = self.transform(states, packing, first_only, training)
        return states if first_only else packing.pad(states)

    def embed(self, token_ids: Any, packing: Packing) -> Any:
        """Returns the `(tokens, width)` embeddings of the real tokens' ids."""
        positions = packing.places[:, 1]
        if self.padding_id is not None:
            counted = tf.cast(tf.not_equal(token_ids, self.padding_id), tf.int32)
            counts = tf.cumsum(packing.pad(counted[:, None])[..., 0], axis=1)
            positions = tf.gather_nd(counts, packing.places) * counted + self.padding_id
        return (
            tf.gather(self.token_embeddings.value, token_ids)
            + tf.gather(self.position_embeddings.value, positions)
            + self.segment_embedding.value
        )

    def transform(
        self, embeddings: Any, packing: Packing, first_only: bool, training: bool | None
    ) -> Any:
        """Returns the final `(tokens, width)` states, or those of each text's first token."""
        states = tf.cast(normalise(self.norm, embeddings, training), self.compute_dtype)
        states = dropout(self.embedding_dropout, states, training)
        for block in self.blocks:
            is_cut = first_only and block is self.blocks[-1]
            states = block.transform(states, packing, is_cut, training)
            record_block(states, packing)
        return states

    def compute_output_spec(
        self, token_ids: Any, padding_mask: Any, first_only: bool = False, **_: Any
    ) -> keras.KerasTensor:
        leading = token_ids.shape[:1] if first_only else token_ids.shape
        return keras.KerasTensor((*leading, self.width), self.compute_dtype)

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
            "lora_rank": self.lora_rank,
            "padding_id": self.padding_id,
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
        lora_rank: int,
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        self.width = width
        self.num_heads = num_heads
        self.head_width = width // num_heads
        self.approximate_gelu = approximate_gelu
        dtype = self.dtype_policy

        dense = partial(dense_layer, lora_rank=lora_rank, dtype=dtype)

        def norm(name: str) -> layers.LayerNormalization:
            return layers.LayerNormalization(epsilon=epsilon, dtype=dtype, name=name)

        self.query_key_value = dense(3 * width, name="query_key_value")
        self.attention_output = dense(width, name="attention_output")
        self.attention_norm = norm("attention_norm")
        self.intermediate = dense(intermediate_width, name="intermediate")
        self.feed_forward_output = dense(width, name="output")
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

    def transform(
        self, states: Any, packing: Packing, first_only: bool, training: bool | None
    ) -> Any:
        if first_only:
            context = self._attend_from_first_tokens(states, packing, training)
            states = tf.gather(states, packing.rows[:, 0])
        else:
            context = self._attend(states, packing, training)
        update = dropout(self.attention_dropout, dense(self.attention_output, context), training)
        states = normalise(self.attention_norm, update + states, training)
        hidden = dense(self.intermediate, states)
        hidden = gelu(hidden, approximate=self.approximate_gelu, training=training)
        update = dropout(self.output_dropout, dense(self.feed_forward_output, hidden), training)
        return normalise(self.output_norm, update + states, training)

    def _attend(self, states: Any, packing: Packing, training: bool | None) -> Any:
        projected = dense(self.query_key_value, states)
        query, key, value = split_heads(projected, packing, self.num_heads, training)
        scores = tf.matmul(query, key, transpose_b=True)
        context = tf.matmul(
            self._attention_weights(scores, packing.mask[None, :, None], training), value
        )
        return merge_heads(context, packing, self.num_heads, training)

    def _attend_from_first_tokens(
        self, states: Any, packing: Packing, training: bool | None
    ) -> Any:
        if training:
            return self._attend_reassociated(states, packing, training)
        return branch(
            tf.shape(states)[0] < _MIN_TOKENS_TO_REASSOCIATE,
            lambda: tf.gather(self._attend(states, packing, training), packing.rows[:, 0]),
            lambda: self._attend_reassociated(states, packing, training),
        )

    def _attend_reassociated(self, states: Any, packing: Packing, training: bool | None) -> Any:
        """Attends from each text's first token only, without computing keys or values.

        With `K` and `V` as the key and value kernels, a token `x` has the score `q . (x K)`, which
        equals `(K q) . x`. So `K` is applied once to the query, and `V` once to the weighted mean
        of the tokens. The key's bias adds the same amount to every score, so the softmax cancels
        it.
        """
        heads, layer = (3, self.num_heads, self.head_width), self.query_key_value
        kernel = tf.reshape(tf.cast(kernel_of(layer), states.dtype), [self.width, *heads])
        query, key, value = tf.unstack(tf.transpose(kernel, [1, 2, 0, 3]))
        bias = tf.reshape(tf.cast(layer.bias.value, states.dtype), heads)[:, :, None]
        firsts = tf.gather(states, packing.rows[:, 0])
        queries_through_keys = tf.matmul(
            tf.matmul(tf.expand_dims(firsts, 0), query) + bias[0], key, transpose_b=True
        )
        padded = tf.gather(states, packing.rows)
        scores = tf.matmul(tf.transpose(queries_through_keys, [1, 0, 2]), padded, transpose_b=True)
        weights = self._attention_weights(scores, packing.mask[:, None], training)
        # The value's bias is scaled by the sum of the weights, which is not 1 after dropout.
        total = tf.transpose(tf.reduce_sum(weights, -1, keepdims=True), [1, 0, 2])
        context = tf.matmul(tf.transpose(tf.matmul(weights, padded), [1, 0, 2]), value)
        return tf.reshape(tf.transpose(context + total * bias[2], [1, 0, 2]), [-1, self.width])

    def _attention_weights(self, scores: Any, mask: Any, training: bool | None) -> Any:
        weights = attention_weights(scores, mask, self.head_width)
        return dropout(self.weights_dropout, weights, training)
