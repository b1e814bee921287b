"""Converts BERT, DistilBERT, RoBERTa and XLM-R, which differ mostly in their weights' names."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from hatekeras.pretrained.config import is_approximate_gelu
from hatekeras.pretrained.families.base import Family
from hatekeras.pretrained.families.bert.config import BertConfig
from hatekeras.pretrained.families.bert.graph import BertBlocks
from hatekeras.pretrained.families.bert.names import google_name, google_names
from hatekeras.pretrained.subwords import Subwords, tokens_in
from hatekeras.pretrained.vocabularies import is_uncased, read_json
from hatekeras.pretrained.weights import Floats, Reader

if TYPE_CHECKING:
    import keras


@dataclass(frozen=True)
class Bert(Family[BertConfig]):
    """Reads one `model_type` as a BERT. Its source names are those of Google's checkpoints.

    Attributes:
        settings: Maps this model's keys in config.json to BERT's, where they differ.
        renames: Regex replacements, applied in order, that turn a weight's key into BERT's.
        unused_positions: How many position embeddings come before that of the first token.
        pooler_activation: The activation of the dense layer between the first token and a
            classifier.
    """

    config_type = BertConfig

    settings: Mapping[str, str] = field(default_factory=dict)
    renames: tuple[tuple[str, str], ...] = ((r"^bert\.", ""),)
    unused_positions: int = 0
    pooler_activation: str = "tanh"
    has_segments: bool = True

    def read_config(
        self, settings: Mapping[str, Any], folder: Path, vocabulary: Sequence[str] | Subwords
    ) -> BertConfig:
        aliased = {ours: settings[key] for key, ours in self.settings.items() if key in settings}
        settings, tokens = {**settings, **aliased}, tokens_in(vocabulary)
        approximate_gelu = is_approximate_gelu(settings.get("hidden_act", "gelu"))
        tokenizer_config = folder / "tokenizer_config.json"
        tokenizer = read_json(tokenizer_config) if tokenizer_config.exists() else {}
        # RoBERTa numbers its positions from `pad_token_id + 1`, and skips padding tokens. The usual
        # one, `<pad>` at 1, never comes from a text, so a fixed offset is enough for it.
        padding_id = settings.get("pad_token_id", 1) if self.unused_positions else None
        if padding_id == 1 and tokens[1:2] == ("<pad>",):
            padding_id = None
        unused = self.unused_positions if padding_id is None else padding_id + 1
        derived = {
            "padding_id": padding_id,
            "tokenizer": None,
            "lowercase": tokenizer.get("do_lower_case", is_uncased(tokens)),
            "strip_accents": tokenizer.get("strip_accents"),
            "approximate_gelu": approximate_gelu,
            "max_position_embeddings": settings["max_position_embeddings"] - unused,
            "exact_wordpiece": settings.get("model_type") == "distilbert",
        }
        return BertConfig.model_validate(settings | derived)

    def source_name(self, key: str) -> str:
        return google_name(key, self.renames)

    def source_names(self, path: str) -> list[str]:
        return google_names(path)

    def read_weight(self, path: str, read: Reader, config: BertConfig) -> Floats:
        if path == "bert/segment_embedding" and not self.has_segments:
            return np.zeros(config.hidden_size, np.float32)
        value = super().read_weight(path, read, config)
        if path == "bert/segment_embedding":
            return value[0]
        # Drop RoBERTa's unused first position embeddings, unless a `padding_id` needs every row.
        is_cut = path == "bert/position_embeddings" and len(value) != config.position_rows
        return value[self.unused_positions :] if is_cut else value

    def keras_encoder(
        self, config: BertConfig, dropout: float, lora_rank: int = 0
    ) -> "keras.Layer":
        from hatekeras.pretrained.families.bert.layer import BertEncoder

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
            lora_rank=lora_rank,
            padding_id=config.padding_id,
            name="bert",
        )

    def keras_pooler(self, config: BertConfig) -> "keras.Layer":
        from hatekeras.pretrained.families.keras_ops import dense_layer

        return dense_layer(config.hidden_size, activation=self.pooler_activation, name="pooler")

    def onnx_blocks(self, config: BertConfig, weight: Reader) -> BertBlocks:
        return BertBlocks(config, weight, self.pooler_activation)


BERT = Bert()
ROBERTA = Bert(
    renames=(
        (r"^roberta\.", ""),
        # RoBERTa's classifier does not use the pooler, but starts with a layer just like it.
        (r"^classifier\.dense", "pooler.dense"),
        (r"^classifier\.out_proj", "classifier"),
    ),
    unused_positions=2,
)
DISTILBERT = Bert(
    settings={
        "dim": "hidden_size",
        "hidden_dim": "intermediate_size",
        "n_layers": "num_hidden_layers",
        "n_heads": "num_attention_heads",
        "activation": "hidden_act",
    },
    renames=(
        (r"^distilbert\.", ""),
        (r"^transformer\.", "encoder."),
        ("q_lin", "self.query"),
        ("k_lin", "self.key"),
        ("v_lin", "self.value"),
        ("out_lin", "output.dense"),
        ("sa_layer_norm", "attention.output.LayerNorm"),
        (r"ffn\.lin1", "intermediate.dense"),
        (r"ffn\.lin2", "output.dense"),
        ("output_layer_norm", "output.LayerNorm"),
        ("^pre_classifier", "pooler.dense"),
    ),
    pooler_activation="relu",
    has_segments=False,
)
