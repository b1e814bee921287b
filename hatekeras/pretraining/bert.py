"""Continues a BERT's pre-training with masked language modelling and author matching."""

import json
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import keras
import numpy as np
import safetensors.numpy
import tensorflow as tf
from keras import layers

from hatekeras.encoders.transformer.pretrained import PretrainedTransformer, tokenizer_of
from hatekeras.encoders.transformer.weights import open_reader
from hatekeras.errors import HatekerasError
from hatekeras.limits import to_bytes
from hatekeras.models.scorer import TEXT_SPEC
from hatekeras.pretrained.families.bert.names import hugging_face_weights
from hatekeras.pretrained.families.keras_ops import Packing, initializer
from hatekeras.pretrained.families.registry import FAMILIES
from hatekeras.pretraining.job import Job, Outcome
from hatekeras.pretraining.objectives import (
    Inputs,
    PretrainingObjective,
    mean_by_row,
    prediction_metrics,
)
from hatekeras.runs.checkpoints import Checkpoints
from hatekeras.text.cleaning import sanitise
from hatekeras.training.strategies import make_strategy, model_scope

_DROPOUT = 0.1
_SEGMENTS = "embeddings/token_type_embeddings"


class PretrainingBert(keras.Model):
    """BERT with its pre-training heads. A head that the checkpoint lacks starts untrained."""

    def __init__(self, encoder: PretrainedTransformer) -> None:
        super().__init__()
        self._pretrained, config = encoder, encoder.config
        width = config.hidden_size

        def dense(units: int, activation: str | None, name: str) -> layers.Dense:
            return layers.Dense(units, activation, kernel_initializer=initializer(), name=name)

        self.bert = FAMILIES[config.model_type].keras_encoder(config, _DROPOUT)
        self.pooler = dense(width, "tanh", "pooler")
        self.match = dense(2, None, "match")
        self.word_dense = dense(width, "gelu", "word_dense")
        self.word_norm = layers.LayerNormalization(epsilon=config.layer_norm_eps, name="word_norm")
        for layer in (self.bert, self.pooler, self.match, self.word_dense, self.word_norm):
            layer.build((None, width))
        self.word_bias = self.add_weight(shape=(config.vocab_size,), initializer="zeros")
        # This project's BERT layer adds segment 0's token-type embedding to every token. This
        # weight is segment 1's embedding minus segment 0's, and is added to segment 1's tokens.
        self.second_segment = self.add_weight(shape=(width,), initializer="zeros")
        self.built = True

        encoder.load_weights([*self.bert.weights, *self.pooler.weights])
        read = open_reader(encoder.weights, config)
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
        """Returns word logits at the masked `places`, and each row's same-author logits."""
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
        """Saves the model to `folder` in Hugging Face's format."""
        config, first = self._pretrained.config, self.bert.segment_embedding.numpy()
        others = {name: weight.numpy() for name, weight in self._heads.items()}
        others[_SEGMENTS] = np.stack([first, first + self.second_segment.numpy()])
        own = {weight.path: weight.numpy() for weight in (*self.bert.weights, *self.pooler.weights)}
        weights = hugging_face_weights(own, others)
        content = safetensors.numpy.save(weights, {"format": "pt"})
        (folder / "model.safetensors").write_bytes(content)
        (folder / "vocab.txt").write_bytes("\n".join([*self._pretrained.vocabulary, ""]).encode())
        (folder / "tokenizer_config.json").write_text(
            json.dumps({"do_lower_case": config.lowercase, "strip_accents": config.strip_accents})
        )
        settings = config.model_dump(
            exclude={"approximate_gelu", "lowercase", "strip_accents", "exact_wordpiece"}
        )
        activation = "gelu_new" if config.approximate_gelu else "gelu"
        settings |= {"model_type": "bert", "hidden_act": activation, "type_vocab_size": 2}
        (folder / "config.json").write_text(json.dumps(settings, indent=2))


_MAX_TOKENS, _MASKED_SHARE, _UNMASKED = 128, 0.15, -1
_MAX_AUTHOR_DRAWS = 100


class MaskedLanguageModelling(PretrainingObjective):
    """The masked language modelling objective, with optional author matching.

    Author matching (`--match`) replaces BERT's next-sentence prediction. Each text is paired with
    its author's description or name. In half of the pairs that is swapped for another author's, and
    the model must tell which pairs match.
    """

    def __init__(self, job: Job, encoder: PretrainedTransformer, network: PretrainingBert) -> None:
        super().__init__(job.texts, job.settings)
        self.network, self._size = network, len(encoder.vocabulary)
        pieces = tokenizer_of(encoder.config, encoder.vocabulary)
        self._tokenize = tf.function(lambda t: pieces(sanitise(t)), [TEXT_SPEC], autograph=False)
        self._start, self._end = pieces.boundaries
        self._mask = encoder.vocabulary.index("[MASK]")
        self._length = min(_MAX_TOKENS, encoder.config.max_position_embeddings)
        self._matches = len(job.texts.training[0]) == 2

    def encode(self, records: Sequence[Any], rng: np.random.Generator) -> tuple[Inputs, Any]:
        records = [list(record) for record in records]
        is_own = np.ones(len(records), np.int32)
        swap_share = 0.5 if self._matches else 0.0
        for row in np.flatnonzero(rng.random(len(records)) < swap_share):
            records[row][1], is_own[row] = self._from_another_author(records[row][1], rng), 0
        columns = (
            tf.constant(list(map(to_bytes, column))) for column in zip(*records, strict=True)
        )
        room = self._length // len(records[0]) - 2
        rows = [
            [[*part[:room], self._end] for part in parts]
            for parts in zip(*(self._tokenize(texts).to_list() for texts in columns), strict=True)
        ]

        def padded(lists: Sequence[list[int]], value: int) -> np.ndarray:
            return keras.utils.pad_sequences(lists, padding="post", value=value)

        ids = padded([sum(parts, [self._start]) for parts in rows], _UNMASKED)
        is_real = ids != _UNMASKED
        is_second = is_real & (np.arange(ids.shape[1]) > [[len(parts[0])] for parts in rows])
        is_word = is_real & (ids != self._start) & (ids != self._end)
        # A token is masked if its random draw is at most `_MASKED_SHARE`. The token with each row's
        # lowest draw is always masked, so that every row has a target.
        draws = np.where(is_word, rng.random(ids.shape), 1)
        chosen = is_word & (draws <= np.maximum(draws.min(axis=1, keepdims=True), _MASKED_SHARE))
        # As in BERT: 80% become [MASK], 10% become a random token and 10% stay unchanged.
        fate = rng.random(ids.shape)
        swapped = rng.integers(self._size, size=ids.shape)
        shown = np.select([fate < 0.8, fate < 0.9], [self._mask, swapped], ids)
        inputs = {
            "token_ids": np.where(chosen, shown, ids.clip(0)).astype(np.int32),
            "padding_mask": is_real,
            "is_second": is_second,
        }
        return inputs, (np.where(chosen, ids, _UNMASKED), is_own)

    def _from_another_author(self, own: str, rng: np.random.Generator) -> str:
        for row in rng.integers(len(self.texts.training), size=_MAX_AUTHOR_DRAWS):
            if (other := self.texts.training[int(row)][1]) != own:
                return str(other)
        raise HatekerasError(
            "Nearly every row of the corpus has the same author, so there is nothing to match. "
            "Add other authors' texts, or leave out --match."
        )

    def measure(self, inputs: Inputs, targets: Any, training: bool) -> dict[str, tf.Tensor]:
        words, is_own = targets
        places = tf.where(words != _UNMASKED)
        word_logits, match_logits = self.network(inputs, places, training=training)
        metrics = prediction_metrics(word_logits, tf.gather_nd(words, places))
        metrics = mean_by_row(metrics, places[:, 0], tf.size(is_own))
        if self._matches:
            # Author matching reuses BERT's next-sentence head, whose class 0 means that the two
            # segments belong together. The target is therefore `1 - is_own`.
            match = prediction_metrics(match_logits, 1 - is_own)
            metrics["log_likelihood"] += match["log_likelihood"]
            metrics["match_accuracy"] = match["accuracy"]
        return metrics


def learn_bert(job: Job, checkpoints: Checkpoints, encoder: PretrainedTransformer) -> Outcome:
    strategy = make_strategy(job.strategy)
    with model_scope(job.settings, strategy):
        network = PretrainingBert(encoder)
    outcome = MaskedLanguageModelling(job, encoder, network).learn(
        strategy, checkpoints, network.write
    )
    return outcome._replace(caveats=encoder.caveats)
