"""Builds our own BERT from a checkpoint."""

from collections.abc import Sequence
from pathlib import Path

import keras

from hatekeras.models.encoders import parts
from hatekeras.models.encoders.bert import BertEncoder, initializer
from hatekeras.models.encoders.bert_weights import load_bert_weights
from hatekeras.pretrained.bert import BertCheckpoint, BertConfig
from hatekeras.recipes.schema import EncoderSettings
from hatekeras.text.wordpiece import WordPieceTokenizer


def bert_layer(config: BertConfig, dropout: float) -> BertEncoder:
    return BertEncoder(
        vocabulary_size=config.vocab_size,
        width=config.hidden_size,
        num_layers=config.num_hidden_layers,
        num_heads=config.num_attention_heads,
        intermediate_width=config.intermediate_size,
        max_length=config.max_position_embeddings,
        dropout=dropout,
        epsilon=config.layer_norm_eps,
        approximate_gelu=config.approximate_gelu,
        name="bert",
    )


def bert_tokenizer(config: BertConfig, vocabulary: Sequence[str]) -> WordPieceTokenizer:
    return WordPieceTokenizer(
        vocabulary, lowercase=config.lowercase, strip_accents=config.strip_accents
    )


def _write_assets(
    checkpoint: BertCheckpoint, settings: EncoderSettings, count: parts.CountTokens, assets: Path
) -> None:
    (assets / "bert.json").write_text(checkpoint.config.model_dump_json(indent=2))
    parts.write_list(assets / "vocab.txt", checkpoint.vocabulary)


def _build(settings: EncoderSettings, assets: Path) -> parts.Encoder:
    config = BertConfig.model_validate_json((assets / "bert.json").read_bytes())
    token_ids, mask = parts.ids_input(), parts.mask_input()
    bert = bert_layer(config, settings.dropout)
    sequence = bert(token_ids, mask)
    pooler = keras.layers.Dense(
        config.hidden_size, activation="tanh", kernel_initializer=initializer(), name="pooler"
    )
    return parts.Encoder(
        bert_tokenizer(config, parts.read_list(assets / "vocab.txt")),
        {"token_ids": token_ids, "padding_mask": mask},
        parts.Encoded(sequence, mask, pooler(bert(token_ids, mask, first_only=True))),
        pretrained=[bert, pooler],
    )


BERT = parts.EncoderBuilder(
    _write_assets,
    _build,
    lambda checkpoint, weights: load_bert_weights(weights, checkpoint.weights),
)
