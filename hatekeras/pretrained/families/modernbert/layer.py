"""ModernBERT as Keras layers, which skip computation on padding."""

from collections.abc import Mapping
from functools import partial
from typing import Any

import keras
import tensorflow as tf
from keras import layers

from hatekeras.pretrained.families import keras_ops
from hatekeras.pretrained.families.keras_ops import Packing, Shape, dense, dense_layer, normalise
from hatekeras.pretrained.families.modernbert.config import ModernBertConfig


@keras.saving.register_keras_serializable(package="hatekeras")
class ModernBertEncoder(layers.Layer):
    """ModernBERT's embeddings and transformer blocks. It is called as `BertEncoder` is.

    Args:
        settings: The fields of a `ModernBertConfig`.
        dropout: The dropout rate on the output of attention. The other states have none.
        lora_rank: The rank of LoRA. If not 0, only the dense layers' low-rank updates are trained.
    """

    def __init__(
        self, settings: Mapping[str, Any], dropout: float = 0.1, lora_rank: int = 0, **kwargs: Any
    ) -> None:
        super().__init__(**kwargs)
        self.settings = config = ModernBertConfig.model_validate(settings)
        self.dropout, self.lora_rank = dropout, lora_rank
        self.width, self.supports_jit = config.hidden_size, False

        dtype = self.dtype_policy
        self.embedding_norm = _norm(config, dtype, "embedding_norm")
        self.blocks = [
            _Block(config, index, dropout, lora_rank, dtype=dtype, name=f"block_{index}")
            for index in range(config.num_hidden_layers)
        ]
        self.final_norm = _norm(config, dtype, "final_norm")

    def build(self, token_ids_shape: Shape) -> None:
        self.token_embeddings = self.add_weight(
            shape=(self.settings.vocab_size, self.width),
            initializer=keras_ops.initializer(),
            autocast=False,
            name="token_embeddings",
        )
        for layer in (self.embedding_norm, *self.blocks, self.final_norm):
            layer.build((None, self.width))
        if self.lora_rank:
            keras_ops.train_only_updates(self)

    def call(
        self,
        token_ids: Any,
        padding_mask: Any,
        first_only: bool = False,
        training: bool | None = None,
    ) -> Any:
        packing = Packing.of(tf.cast(padding_mask, tf.bool))
        embeddings = tf.gather(self.token_embeddings.value, tf.gather_nd(token_ids, packing.places))
        # The residual stream grows too large for float16, so it is float32 under any dtype policy.
        states = normalise(self.embedding_norm, tf.cast(embeddings, tf.float32), training)
        for block in self.blocks:
            states = block.transform(states, packing, training)
            keras_ops.record_block(states, packing)
        states = tf.cast(normalise(self.final_norm, states, training), self.compute_dtype)
        return tf.gather(states, packing.rows[:, 0]) if first_only else packing.pad(states)

    def compute_output_spec(
        self, token_ids: Any, padding_mask: Any, first_only: bool = False, **_: Any
    ) -> keras.KerasTensor:
        leading = token_ids.shape[:1] if first_only else token_ids.shape
        return keras.KerasTensor((*leading, self.width), self.compute_dtype)

    def get_config(self) -> dict[str, Any]:
        own = {"dropout": self.dropout, "lora_rank": self.lora_rank}
        return {**super().get_config(), **own, "settings": self.settings.model_dump(mode="json")}


class ModernBertPooler(layers.Layer):
    """The dense layer and the normalisation that come before ModernBERT's classifier."""

    def __init__(self, config: ModernBertConfig, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.dense = dense_layer(
            config.hidden_size,
            activation=config.classifier_activation,
            use_bias=config.classifier_bias,
            dtype=self.dtype_policy,
            name="dense",
        )
        self.norm = _norm(config, self.dtype_policy, "norm")

    def build(self, input_shape: Shape) -> None:
        self.dense.build(input_shape)
        self.norm.build(input_shape)

    def call(self, inputs: Any) -> Any:
        return self.norm(self.dense(inputs))


class _Block(layers.Layer):
    """Self-attention and a gated feed-forward layer, each of which normalises its input."""

    def __init__(
        self, config: ModernBertConfig, index: int, dropout: float, lora_rank: int, **kwargs: Any
    ) -> None:
        super().__init__(**kwargs)
        self.settings, self.index = config, index
        width, dtype = config.hidden_size, self.dtype_policy
        linear = partial(dense_layer, lora_rank=lora_rank, use_bias=False, dtype=dtype)
        # The first block's input is the embeddings, which are normalised already.
        self.attention_norm = _norm(config, dtype, "attention_norm") if index else None
        self.query_key_value = linear(3 * width, name="query_key_value")
        self.attention_output = linear(width, name="attention_output")
        self.attention_dropout = layers.Dropout(dropout, dtype=dtype)
        self.feed_forward_norm = _norm(config, dtype, "feed_forward_norm")
        self.intermediate = linear(2 * config.intermediate_size, name="intermediate")
        self.feed_forward_output = linear(width, name="output")

    def build(self, states_shape: Shape) -> None:
        if self.attention_norm is not None:
            self.attention_norm.build(states_shape)
        self.query_key_value.build(states_shape)
        self.attention_output.build(states_shape)
        self.feed_forward_norm.build(states_shape)
        self.intermediate.build(states_shape)
        self.feed_forward_output.build((None, self.settings.intermediate_size))

    def transform(self, states: Any, packing: Packing, training: bool | None) -> Any:
        """Adds the attention and feed-forward outputs to `(tokens, width)` states, in float32."""
        context = self._attend(
            self._input(self.attention_norm, states, training), packing, training
        )
        update = dense(self.attention_output, context)
        states += tf.cast(keras_ops.dropout(self.attention_dropout, update, training), tf.float32)
        projected = dense(self.intermediate, self._input(self.feed_forward_norm, states, training))
        units, gates = tf.split(projected, 2, axis=1)
        units = keras_ops.gelu(units, approximate=self.settings.approximate_gelu, training=training)
        return states + tf.cast(dense(self.feed_forward_output, units * gates), tf.float32)

    def _input(self, norm: layers.Layer | None, states: Any, training: bool | None) -> Any:
        normalised = states if norm is None else normalise(norm, states, training)
        return tf.cast(normalised, self.compute_dtype)

    def _attend(self, states: Any, packing: Packing, training: bool | None) -> Any:
        config, heads = self.settings, self.settings.num_attention_heads
        projected = dense(self.query_key_value, states)
        query, key, value = keras_ops.split_heads(projected, packing, heads, training)
        positions = tf.range(tf.shape(packing.mask)[1])
        angles = tf.cast(positions, tf.float32)[:, None] * config.rotary_frequencies(self.index)
        cos, sin = tf.cast(tf.cos(angles), states.dtype), tf.cast(tf.sin(angles), states.dtype)
        scores = tf.matmul(_rotate(query, cos, sin), _rotate(key, cos, sin), transpose_b=True)
        mask = packing.mask[None, :, None]
        if (radius := config.attention_radius(self.index)) is not None:
            mask &= tf.abs(positions[:, None] - positions) <= radius
        weights = keras_ops.attention_weights(scores, mask, config.head_width)
        return keras_ops.merge_heads(tf.matmul(weights, value), packing, heads, training)


def _rotate(vectors: Any, cos: Any, sin: Any) -> Any:
    """Applies rotary positions (Su et al. 2021), pairing a head's first half with its second."""
    first, second = tf.split(vectors, 2, axis=-1)
    return tf.concat([first * cos - second * sin, second * cos + first * sin], axis=-1)


def _norm(config: ModernBertConfig, dtype: Any, name: str) -> layers.LayerNormalization:
    epsilon = config.layer_norm_eps
    return layers.LayerNormalization(epsilon=epsilon, center=False, dtype=dtype, name=name)
