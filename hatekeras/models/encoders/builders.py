"""Builds the encoder that a recipe names, with its tokenizer."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

import keras

from hatekeras.models.encoders.bert import BertEncoder, initializer
from hatekeras.pretrained.checkpoint import BertCheckpoint, BertConfig
from hatekeras.recipes.schema import BertSettings
from hatekeras.text.wordpiece import WordPieceTokenizer

# Small text files by name, such as a vocabulary. With a recipe, they fix a model's shape.
Assets = Mapping[str, str]


class Encoded(NamedTuple):
    """What every encoder gives a head. A part that the head leaves unused gets no weights."""

    sequence: keras.KerasTensor
    mask: keras.KerasTensor
    pooled: keras.KerasTensor


class Encoder(NamedTuple):
    tokenizer: WordPieceTokenizer
    inputs: dict[str, keras.KerasTensor]
    encoded: Encoded


def bert_assets(checkpoint: BertCheckpoint) -> Assets:
    return {
        "bert.json": checkpoint.config.model_dump_json(indent=2),
        "vocab.txt": "\n".join(checkpoint.vocabulary),
    }


def _build_bert(settings: BertSettings, assets: Assets) -> Encoder:
    config = BertConfig.model_validate_json(assets["bert.json"])
    token_ids = keras.Input((None,), dtype="int32", name="token_ids")
    mask = keras.Input((None,), dtype="bool", name="padding_mask")
    sequence = BertEncoder(
        vocabulary_size=config.vocab_size,
        width=config.hidden_size,
        num_layers=config.num_hidden_layers,
        num_heads=config.num_attention_heads,
        intermediate_width=config.intermediate_size,
        max_length=config.max_position_embeddings,
        dropout=settings.dropout,
        epsilon=config.layer_norm_eps,
        approximate_gelu=config.approximate_gelu,
        name="bert",
    )(token_ids, mask)
    pooler = keras.layers.Dense(
        config.hidden_size, activation="tanh", kernel_initializer=initializer(), name="pooler"
    )
    return Encoder(
        WordPieceTokenizer(assets["vocab.txt"].split("\n"), lowercase=config.lowercase),
        {"token_ids": token_ids, "padding_mask": mask},
        Encoded(sequence, mask, pooler(sequence[:, 0])),
    )


ENCODERS: dict[str, Callable[..., Encoder]] = {"bert": _build_bert}
