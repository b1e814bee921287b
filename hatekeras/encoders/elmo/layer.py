"""ELMo's bidirectional language model (Peters et al. 2018)."""

from collections.abc import Sequence
from typing import Any

import keras
import tensorflow as tf
from keras import layers, ops

from hatekeras.text.words import NO_CHARACTER, SENTENCE_END, SENTENCE_START, WORD_END, WORD_START

Shape = tuple[int | None, ...]


@keras.saving.register_keras_serializable(package="hatekeras")
class ElmoEncoder(layers.Layer):
    """Returns the states of each of ELMo's layers, for `hatekeras.layers.ScalarMix` to mix.

    Each sequence starts from a zero state, so a text's states do not depend on earlier texts. This
    layer needs the TensorFlow backend.

    Args:
        character_width: The size of a character's embedding.
        characters_per_word: The number of character ids per word.
        filters: The kernel size and filter count of each character convolution.
        activation: The activation after the convolutions' max pooling.
        num_highways: The number of highway layers over a word.
        num_layers: The number of LSTMs in each direction.
        units: The size of an LSTM's cell.
        width: The size of a word's vector, and of an LSTM's projected output.
        cell_clip: The bound on the cell's values.
        projection_clip: The bound on the projected output.
        skip_connections: Whether each LSTM after the first adds its input to its output.

    Call arguments:
        character_ids: Integers of shape `(batch, length, characters_per_word)`.
        padding_mask: Booleans of shape `(batch, length)`. The real words come first.

    Output shape:
        A list of `num_layers + 1` tensors `(batch, length, 2 * width)`, with the forward half
        first. The first tensor has each word's context-free vector twice.
    """

    def __init__(
        self,
        character_width: int,
        characters_per_word: int,
        filters: Sequence[Sequence[int]],
        activation: str,
        num_highways: int,
        num_layers: int,
        units: int,
        width: int,
        cell_clip: float | None = None,
        projection_clip: float | None = None,
        skip_connections: bool = True,
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        self.width = width
        self.characters_per_word = characters_per_word
        self.skip_connections = skip_connections
        self.supports_jit = False
        dtype = self.dtype_policy
        self.words = _CharacterCnn(
            character_width, filters, activation, num_highways, width, dtype=dtype, name="words"
        )
        self.forward, self.backward = (
            [
                _ProjectedLstm(
                    units, cell_clip, projection_clip, dtype=dtype, name=f"{way}_{index}"
                )
                for index in range(num_layers)
            ]
            for way in ("forward", "backward")
        )

    def build(self, character_ids_shape: Shape) -> None:
        self.words.build((None, self.characters_per_word))
        for lstm in (*self.forward, *self.backward):
            lstm.build((None, None, self.width))

    def call(self, character_ids: Any, padding_mask: Any) -> list[Any]:
        return [states[:, 1:-1] for states in self.with_boundaries(character_ids, padding_mask)]

    def with_boundaries(self, character_ids: Any, padding_mask: Any) -> list[Any]:
        """Like `call`, but keeps the start and end tokens' states, so it has two more steps."""
        padding_mask = tf.cast(padding_mask, tf.bool)
        lengths = tf.math.count_nonzero(padding_mask, axis=1, dtype=tf.int32) + 2
        words = self._embed(tf.cast(character_ids, tf.int32), padding_mask, lengths)

        def flip(states: Any) -> Any:
            return tf.reverse_sequence(states, lengths, seq_axis=1)

        outputs = [tf.concat([words, words], -1)]
        ahead, behind = words, flip(words)
        for index, (forward, backward) in enumerate(zip(self.forward, self.backward, strict=True)):
            skips = self.skip_connections and index > 0
            ahead = forward(ahead) + ahead if skips else forward(ahead)
            behind = backward(behind) + behind if skips else backward(behind)
            outputs.append(tf.concat([ahead, flip(behind)], -1))
        return outputs

    def _embed(self, character_ids: Any, padding_mask: Any, lengths: Any) -> Any:
        filling = [NO_CHARACTER] * (self.characters_per_word - 3)
        marks = [[WORD_START, mark, WORD_END, *filling] for mark in (SENTENCE_START, SENTENCE_END)]
        spellings = tf.concat([marks, tf.boolean_mask(character_ids, padding_mask)], axis=0)
        # The character CNN costs more than the LSTMs, so it runs once per distinct word.
        distinct, word_of = tf.raw_ops.UniqueV2(x=spellings, axis=[0])
        counted = tf.cumsum(tf.reshape(tf.cast(padding_mask, tf.int32), [-1]))
        rows = tf.pad(1 + tf.reshape(counted, tf.shape(padding_mask)), [[0, 0], [1, 1]])
        rows = tf.where(tf.range(tf.shape(rows)[1]) == lengths[:, None] - 1, 1, rows)
        distinct = tf.ensure_shape(distinct, [None, self.characters_per_word])
        return tf.gather(self.words(distinct), tf.gather(word_of, rows))

    def compute_output_shape(self, character_ids_shape: Shape) -> list[Shape]:
        return [(*character_ids_shape[:2], 2 * self.width)] * (len(self.forward) + 1)


class _CharacterCnn(layers.Layer):
    """Maps `(words, characters)` ids to `(words, width)` vectors."""

    def __init__(
        self,
        character_width: int,
        filters: Sequence[Sequence[int]],
        activation: str,
        num_highways: int,
        width: int,
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        dtype = self.dtype_policy
        self.channels = sum(count for _, count in filters)
        self.activation = keras.activations.get(activation)
        self.characters = layers.Embedding(
            NO_CHARACTER + 1,
            character_width,
            keras.initializers.RandomUniform(-1, 1),
            dtype=dtype,
            name="characters",
        )
        self.convolutions = [
            layers.Conv1D(count, span, dtype=dtype, name=f"convolution_{index}")
            for index, (span, count) in enumerate(filters)
        ]
        self.gates, self.transforms = (
            [
                layers.Dense(self.channels, function, dtype=dtype, name=f"{part}_{index}")
                for index in range(num_highways)
            ]
            for part, function in (("carry", "sigmoid"), ("transform", "relu"))
        )
        # AllenAI's files have no projection layer if the CNN's output already has `width` channels.
        self.projection = (
            layers.Identity(dtype=dtype)
            if self.channels == width
            else layers.Dense(width, dtype=dtype, name="projection")
        )

    def build(self, input_shape: Shape) -> None:
        self.characters.build(input_shape)
        for convolution in self.convolutions:
            convolution.build((*input_shape, self.characters.output_dim))
        for dense in (*self.gates, *self.transforms, self.projection):
            dense.build((None, self.channels))

    def call(self, spellings: Any) -> Any:
        characters = self.characters(spellings)
        pooled = [ops.max(convolution(characters), axis=1) for convolution in self.convolutions]
        words = self.activation(ops.concatenate(pooled, axis=-1))
        for gate, transform in zip(self.gates, self.transforms, strict=True):
            words += gate(words) * (transform(words) - words)
        return self.projection(words)


class _ProjectedLstm(layers.Layer):
    """An LSTM whose output is projected back to the width of its input."""

    def __init__(
        self, units: int, cell_clip: float | None, projection_clip: float | None, **kwargs: Any
    ) -> None:
        super().__init__(**kwargs)
        self.units = units
        self.cell_clip = cell_clip
        self.projection_clip = projection_clip

    def build(self, input_shape: Shape) -> None:
        self.width = input_shape[-1] or 0
        self.kernel = self.add_weight(shape=(2 * self.width, 4 * self.units), name="kernel")
        self.bias = self.add_weight(shape=(4 * self.units,), initializer="zeros", name="bias")
        self.projection = self.add_weight(shape=(self.units, self.width), name="projection")

    def call(self, inputs: Any) -> Any:
        from_input, from_output = ops.split(self.kernel, 2)
        projection = ops.convert_to_tensor(self.projection)
        # The input projection has no recurrence, so it is computed for all steps at once.
        steps = tf.transpose(ops.matmul(inputs, from_input) + self.bias, [1, 0, 2])

        def advance(state: tuple[Any, Any], step: Any) -> tuple[Any, Any]:
            cell, output = state
            gates = step + output @ from_output
            input_gate, candidate, forget_gate, output_gate = tf.split(gates, 4, axis=-1)
            cell = tf.sigmoid(forget_gate + 1) * cell + tf.sigmoid(input_gate) * tf.tanh(candidate)
            cell = _clip(cell, self.cell_clip)
            return cell, _clip(
                (tf.sigmoid(output_gate) * tf.tanh(cell)) @ projection, self.projection_clip
            )

        batch = tf.shape(inputs)[0]
        start = tuple(tf.zeros([batch, size], inputs.dtype) for size in (self.units, self.width))
        return tf.transpose(tf.scan(advance, steps, start)[1], [1, 0, 2])


def _clip(values: Any, bound: float | None) -> Any:
    return tf.clip_by_value(values, -bound, bound) if bound else values
