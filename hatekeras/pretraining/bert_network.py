"""BERT with its two pre-training heads, read from a checkpoint and written as Hugging Face's."""

import json
from contextlib import suppress
from pathlib import Path
from typing import Any

import keras
import numpy as np
import safetensors.numpy
import tensorflow as tf
from keras import layers

from hatekeras.models.encoders.bert import initializer
from hatekeras.models.encoders.bert_builder import bert_layer
from hatekeras.models.encoders.bert_ops import Packing
from hatekeras.models.encoders.bert_weights import (
    hugging_face_weights,
    load_bert_weights,
    open_reader,
)
from hatekeras.pretrained.bert import BertCheckpoint

_DROPOUT = 0.1
_SEGMENTS = "embeddings/token_type_embeddings"


class PretrainingBert(keras.Model):
    """Heads that the checkpoint lacks start untrained."""

    def __init__(self, checkpoint: BertCheckpoint) -> None:
        super().__init__()
        self._checkpoint, config = checkpoint, checkpoint.config
        width = config.hidden_size

        def dense(units: int, activation: str | None, name: str) -> layers.Dense:
            return layers.Dense(units, activation, kernel_initializer=initializer(), name=name)

        self.bert = bert_layer(config, _DROPOUT)
        self.pooler = dense(width, "tanh", "pooler")
        self.match = dense(2, None, "match")
        self.word_dense = dense(width, "gelu", "word_dense")
        self.word_norm = layers.LayerNormalization(epsilon=config.layer_norm_eps, name="word_norm")
        for layer in (self.bert, self.pooler, self.match, self.word_dense, self.word_norm):
            layer.build((None, width))
        self.word_bias = self.add_weight(shape=(config.vocab_size,), initializer="zeros")
        # What the second segment's embedding adds to the first's.
        self.second_segment = self.add_weight(shape=(width,), initializer="zeros")
        self.built = True

        load_bert_weights([*self.bert.weights, *self.pooler.weights], checkpoint.weights)
        read = open_reader(checkpoint.weights)
        self.second_segment.assign(read(_SEGMENTS)[-1] - read(_SEGMENTS)[0])
        for name, weight in self._heads.items():
            with suppress(KeyError):
                weight.assign(read(name))

    @property
    def _heads(self) -> dict[str, keras.Variable]:
        return {
            "cls/predictions/transform/dense/kernel": self.word_dense.kernel,
            "cls/predictions/transform/dense/bias": self.word_dense.bias,
            "cls/predictions/transform/LayerNorm/gamma": self.word_norm.gamma,
            "cls/predictions/transform/LayerNorm/beta": self.word_norm.beta,
            "cls/predictions/bias": self.word_bias,
            "cls/seq_relationship/kernel": self.match.kernel,
            "cls/seq_relationship/bias": self.match.bias,
        }

    def call(self, inputs: Any, places: Any, training: bool | None = None) -> Any:
        """Returns logits of the words at `places`, and of each row's match."""
        packing = Packing.of(inputs["padding_mask"])
        ids, is_second = (
            tf.gather_nd(inputs[name], packing.places) for name in ("token_ids", "is_second")
        )
        second = tf.cast(is_second, tf.float32)[:, None] * self.second_segment.value
        states = self.bert.transform(
            self.bert.embed(ids, packing) + second, packing, False, training
        )
        hidden = tf.gather(states, tf.gather_nd(packing.rows, places))
        hidden = tf.cast(self.word_norm(self.word_dense(hidden)), tf.float32)
        words = tf.matmul(hidden, self.bert.token_embeddings.value, transpose_b=True)
        firsts = tf.gather(states, packing.rows[:, 0])
        return words + self.word_bias.value, self.match(self.pooler(firsts))

    def write(self, folder: Path) -> None:
        config, first = self._checkpoint.config, self.bert.segment_embedding.numpy()
        others = {name: weight.numpy() for name, weight in self._heads.items()}
        others[_SEGMENTS] = np.stack([first, first + self.second_segment.numpy()])
        weights = hugging_face_weights([*self.bert.weights, *self.pooler.weights], others)
        content = safetensors.numpy.save(weights, {"format": "pt"})
        (folder / "model.safetensors").write_bytes(content)
        (folder / "vocab.txt").write_bytes("\n".join([*self._checkpoint.vocabulary, ""]).encode())
        (folder / "tokenizer_config.json").write_text(
            json.dumps({"do_lower_case": config.lowercase, "strip_accents": config.strip_accents})
        )
        settings = config.model_dump(exclude={"approximate_gelu", "lowercase", "strip_accents"})
        activation = "gelu_new" if config.approximate_gelu else "gelu"
        settings |= {"model_type": "bert", "hidden_act": activation, "type_vocab_size": 2}
        (folder / "config.json").write_text(json.dumps(settings, indent=2))
