"""A pretrained transformer in a folder, in Hugging Face's layout or in Google's."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import keras
from google.protobuf.message import DecodeError
from pydantic import ValidationError

from hatekeras.encoders.base import CountTokens, Encoded, Encoder, PretrainedEncoder, token_encoder
from hatekeras.encoders.transformer.layer import BertEncoder, initializer
from hatekeras.encoders.transformer.weights import load_bert_weights
from hatekeras.errors import HatekerasError, first_line
from hatekeras.pretrained.config import BertConfig
from hatekeras.pretrained.families import FAMILIES, Family, family_of
from hatekeras.pretrained.sources import CONVERT_TO_SAFETENSORS
from hatekeras.pretrained.subwords import END, START, UNKNOWN, Subwords
from hatekeras.pretrained.vocabularies import read_json, read_vocabulary
from hatekeras.pretrained.weights import find_safetensors
from hatekeras.recipes.schema import EncoderSettings
from hatekeras.runs.assets import Assets
from hatekeras.text.added_tokens import WithAddedTokens
from hatekeras.text.subwords import SubwordTokenizer
from hatekeras.text.tokenizers import Tokenizer, WordPieceTokenizer

SPECIAL_TOKENS = ("[CLS]", "[SEP]", "[UNK]")
_GELU_NAMES = {"gelu": False, "gelu_new": True, "gelu_pytorch_tanh": True, "gelu_fast": True}


def layer_of(config: BertConfig, dropout: float, lora_rank: int = 0) -> BertEncoder:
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


def tokenizer_of(config: BertConfig, vocabulary: Sequence[str] | Subwords) -> Tokenizer:
    tokenizer: Tokenizer
    if isinstance(vocabulary, Subwords):
        tokenizer = SubwordTokenizer(vocabulary, config.tokenizer)
    else:
        settings = (config.lowercase, config.strip_accents, config.exact_wordpiece)
        tokenizer = WordPieceTokenizer(vocabulary, *settings, config.tokenizer)
    added = config.tokenizer and config.tokenizer.added_tokens
    return WithAddedTokens(tokenizer, added) if added else tokenizer


@dataclass(frozen=True, kw_only=True, eq=False)
class PretrainedBert(PretrainedEncoder):
    """A transformer of one of `FAMILIES`.

    Attributes:
        weights: A safetensors file, the index of several, or the prefix of a TensorFlow checkpoint.
        subwords: Its tokenizer's pieces, unless that is WordPiece over `vocabulary`.
        is_classifier: Whether it was published with a head for classifying texts.
    """

    type = "bert"

    config: BertConfig
    weights: Path
    subwords: Subwords | None = None
    is_classifier: bool = False

    def write_assets(self, settings: EncoderSettings, count: CountTokens, assets: Path) -> None:
        Assets(assets).write_transformer(self.config, self.subwords or self.vocabulary)

    @staticmethod
    def build(settings: EncoderSettings, assets: Path, lora_rank: int = 0) -> Encoder:
        config = Assets(assets).config
        bert, family = layer_of(config, settings.dropout, lora_rank), FAMILIES[config.model_type]
        pooler = keras.layers.Dense(
            config.hidden_size,
            family.pooler_activation,
            kernel_initializer=initializer(),
            name="pooler",
        )

        def encode(ids: keras.KerasTensor, mask: keras.KerasTensor) -> Encoded:
            return Encoded(bert(ids, mask), mask, pooler(bert(ids, mask, first_only=True)))

        tokenizer = tokenizer_of(config, Assets(assets).vocabulary)
        return token_encoder(tokenizer, encode, [bert, pooler])

    def load_weights(self, weights: Sequence[keras.Variable]) -> None:
        load_bert_weights(weights, self.weights, FAMILIES[self.config.model_type])

    def max_tokens(self, settings: EncoderSettings, wanted: int) -> int:
        return min(wanted, self.config.max_position_embeddings)


def open_bert(folder: Path) -> PretrainedBert:
    """Reads a BERT folder, or the one folder inside it, as Google's older archives have."""
    inner = list(folder.glob("*/bert_config.json"))
    if len(inner) == 1 and not (folder / "vocab.txt").exists():
        folder = inner[0].parent
    weights = _find_weights(folder)
    try:
        is_google = not weights.is_file()
        name = (
            "bert_config.json"
            if is_google and any(folder.glob("bert_config.json"))
            else "config.json"
        )
        settings = read_json(folder / name)
        family = family_of(settings)
        vocabulary = read_vocabulary(folder)
        subwords = vocabulary if isinstance(vocabulary, Subwords) else None
        tokens = vocabulary.pieces if isinstance(vocabulary, Subwords) else tuple(vocabulary)
        config = _read_config(folder, settings, family, tokens, is_google)
        if missing := [
            t for t in ((START, END, UNKNOWN) if subwords else SPECIAL_TOKENS) if t not in tokens
        ]:
            raise ValueError(f"its vocabulary lacks {missing[0]}")
        if len(tokens) > config.vocab_size:
            raise ValueError(f"its vocabulary has more than the model's {config.vocab_size} tokens")
    except (OSError, ValueError, KeyError, TypeError, DecodeError) as error:
        raise HatekerasError(
            f"{folder} is not a usable transformer: {_cause(error)}. "
            "Download it again, or choose another encoder, such as 'minilm'."
        ) from error
    return PretrainedBert(
        config=config,
        weights=weights,
        weight_bytes=config.weight_bytes,
        vocabulary=subwords.words if subwords else tokens,
        subwords=subwords,
        is_classifier="SequenceClassification" in str(settings.get("architectures")),
    )


def is_uncased(vocabulary: Iterable[str]) -> bool:
    """Google's releases do not say whether they are cased, but their vocabularies show it."""
    return not any(re.fullmatch("[A-Z][a-z]*", token) for token in vocabulary)


def _find_weights(folder: Path) -> Path:
    if weights := find_safetensors(folder):
        return weights
    if indexes := list(folder.glob("*.index")):
        # Compare lengths first, so that model.ckpt-1000 comes after model.ckpt-900.
        return max(indexes, key=lambda path: (len(path.name), path.name)).with_suffix("")
    if any(folder.glob("pytorch_model*.bin")):
        raise HatekerasError(f"{folder} has no model.safetensors. {CONVERT_TO_SAFETENSORS}")
    raise HatekerasError(
        f"{folder} holds no encoder. A BERT needs vocab.txt, and either config.json with "
        "model.safetensors, or bert_config.json with bert_model.ckpt.*. An ELMo needs "
        "*options.json and *weights.hdf5, and a TF Hub module saved_model.pb."
    )


def _read_config(
    folder: Path, settings: dict[str, Any], family: Family, tokens: Sequence[str], from_google: bool
) -> BertConfig:
    settings = settings | {
        ours: settings[key] for key, ours in family.settings.items() if key in settings
    }
    activation = str(settings.get("hidden_act", "gelu"))
    if activation not in _GELU_NAMES:
        raise ValueError(f"its activation is {activation!r}, and only GELU is supported")

    tokenizer_config = folder / "tokenizer_config.json"
    tokenizer = read_json(tokenizer_config) if tokenizer_config.exists() else {}
    # RoBERTa's positions start after its padding's id. That is usually 1, which no text gives.
    padding_id = settings.get("pad_token_id", 1) if family.unused_positions else None
    if padding_id == 1 and tokens[1:2] == ("<pad>",):
        padding_id = None
    unused = family.unused_positions if padding_id is None else padding_id + 1
    derived = {
        "padding_id": padding_id,
        "tokenizer": None,
        "lowercase": tokenizer.get("do_lower_case", is_uncased(tokens)),
        "strip_accents": tokenizer.get("strip_accents"),
        # In Google's code, "gelu" is the tanh approximation.
        "approximate_gelu": from_google or _GELU_NAMES[activation],
        "max_position_embeddings": settings["max_position_embeddings"] - unused,
        "exact_wordpiece": settings.get("model_type") == "distilbert",
    }
    return BertConfig.model_validate(settings | derived)


def _cause(error: Exception) -> str:
    if isinstance(error, FileNotFoundError):
        return f"it has no {Path(error.filename).name}"
    if isinstance(error, KeyError):
        return f"its settings lack {error}"
    if isinstance(error, ValidationError):
        mistake = error.errors()[0]
        return " ".join(["in its config,", *map(str, mistake["loc"]), mistake["msg"].lower()])
    return first_line(error)
