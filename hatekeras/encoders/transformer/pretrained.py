"""A pretrained BERT in a folder, in Hugging Face's layout or in Google's."""

import json
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, Self

import keras
from pydantic import BaseModel, ConfigDict, PositiveInt, ValidationError, model_validator

from hatekeras.encoders.base import (
    CountTokens,
    Encoded,
    Encoder,
    PretrainedEncoder,
    read_list,
    token_encoder,
    write_list,
)
from hatekeras.encoders.transformer.layer import BertEncoder, initializer
from hatekeras.encoders.transformer.weights import load_bert_weights
from hatekeras.errors import HatekerasError, first_line
from hatekeras.recipes.schema import EncoderSettings
from hatekeras.text.tokenizers import WordPieceTokenizer

SPECIAL_TOKENS = ("[CLS]", "[SEP]", "[UNK]")
_GELU_NAMES = {"gelu": False, "gelu_new": True, "gelu_pytorch_tanh": True, "gelu_fast": True}


class BertConfig(BaseModel):
    """The settings needed to rebuild a BERT and its tokenizer. Runs store them."""

    model_config = ConfigDict(frozen=True)

    vocab_size: PositiveInt
    hidden_size: PositiveInt
    num_hidden_layers: PositiveInt
    num_attention_heads: PositiveInt
    intermediate_size: PositiveInt
    max_position_embeddings: PositiveInt
    layer_norm_eps: float = 1e-12
    position_embedding_type: Literal["absolute"] = "absolute"
    approximate_gelu: bool
    lowercase: bool
    # As in transformers, None strips accents where the text is lower-cased.
    strip_accents: bool | None = None

    @model_validator(mode="after")
    def _check_heads(self) -> Self:
        if self.hidden_size % self.num_attention_heads:
            raise ValueError("hidden_size is not a multiple of num_attention_heads")
        return self

    @property
    def weight_bytes(self) -> int:
        """The approximate size of the float32 weight matrices."""
        block_rows = 4 * self.hidden_size + 2 * self.intermediate_size
        rows = self.vocab_size + self.max_position_embeddings + self.num_hidden_layers * block_rows
        return 4 * rows * self.hidden_size

    def layer(self, dropout: float) -> BertEncoder:
        return BertEncoder(
            vocabulary_size=self.vocab_size,
            width=self.hidden_size,
            num_layers=self.num_hidden_layers,
            num_heads=self.num_attention_heads,
            intermediate_width=self.intermediate_size,
            max_length=self.max_position_embeddings,
            dropout=dropout,
            epsilon=self.layer_norm_eps,
            approximate_gelu=self.approximate_gelu,
            name="bert",
        )

    def tokenizer(self, vocabulary: Sequence[str]) -> WordPieceTokenizer:
        return WordPieceTokenizer(vocabulary, self.lowercase, self.strip_accents)


@dataclass(frozen=True, kw_only=True, eq=False)
class PretrainedBert(PretrainedEncoder):
    """`weights` is a `.safetensors` file, or the prefix of a TensorFlow checkpoint."""

    type = "bert"

    config: BertConfig
    weights: Path

    def write_assets(self, settings: EncoderSettings, count: CountTokens, assets: Path) -> None:
        (assets / "bert.json").write_text(self.config.model_dump_json(indent=2))
        write_list(assets / "vocab.txt", self.vocabulary)

    @staticmethod
    def build(settings: EncoderSettings, assets: Path) -> Encoder:
        config = BertConfig.model_validate_json((assets / "bert.json").read_bytes())
        bert = config.layer(settings.dropout)
        pooler = keras.layers.Dense(
            config.hidden_size, activation="tanh", kernel_initializer=initializer(), name="pooler"
        )

        def encode(ids: keras.KerasTensor, mask: keras.KerasTensor) -> Encoded:
            return Encoded(bert(ids, mask), mask, pooler(bert(ids, mask, first_only=True)))

        tokenizer = config.tokenizer(read_list(assets / "vocab.txt"))
        return token_encoder(tokenizer, encode, [bert, pooler])

    def load_weights(self, weights: Sequence[keras.Variable]) -> None:
        load_bert_weights(weights, self.weights)

    def max_tokens(self, settings: EncoderSettings, wanted: int) -> int:
        return min(wanted, self.config.max_position_embeddings)


def open_bert(folder: Path) -> PretrainedBert:
    """Reads a BERT folder, or the one folder inside it, as Google's older archives have."""
    inner = list(folder.glob("*/bert_config.json"))
    if len(inner) == 1 and not (folder / "vocab.txt").exists():
        folder = inner[0].parent
    weights = _find_weights(folder)
    try:
        # Not splitlines(), which would treat some one-character tokens as line ends.
        vocabulary = (folder / "vocab.txt").read_text("utf-8-sig").removesuffix("\n").split("\n")
        config = _read_config(folder, vocabulary, from_google=weights.suffix != ".safetensors")
        if missing := [token for token in SPECIAL_TOKENS if token not in vocabulary]:
            raise ValueError(f"vocab.txt lacks {missing[0]}")
        if len(vocabulary) > config.vocab_size:
            raise ValueError(f"vocab.txt has more than the model's {config.vocab_size} tokens")
    except (OSError, ValueError) as error:
        raise HatekerasError(
            f"{folder} is not a usable BERT: {_cause(error)}. "
            "Download it again, or choose another encoder, such as 'minilm'."
        ) from error
    tokens, size = tuple(vocabulary), config.weight_bytes
    return PretrainedBert(config=config, weights=weights, weight_bytes=size, vocabulary=tokens)


def is_uncased(vocabulary: Iterable[str]) -> bool:
    """Google's releases do not say whether they are cased, but their vocabularies show it."""
    return not any(re.fullmatch("[A-Z][a-z]*", token) for token in vocabulary)


def _find_weights(folder: Path) -> Path:
    if (folder / "model.safetensors").is_file():
        return folder / "model.safetensors"
    if indexes := list(folder.glob("*.index")):
        # Compare lengths first, so that model.ckpt-1000 comes after model.ckpt-900.
        return max(indexes, key=lambda path: (len(path.name), path.name)).with_suffix("")
    raise HatekerasError(
        f"{folder} holds no encoder. A BERT needs vocab.txt, and either config.json with "
        "model.safetensors, or bert_config.json with bert_model.ckpt.*. An ELMo needs "
        "*options.json and *weights.hdf5, and a TF Hub module saved_model.pb."
    )


def _read_config(folder: Path, vocabulary: list[str], *, from_google: bool) -> BertConfig:
    google_config = folder / "bert_config.json"
    use_google = from_google and google_config.exists()
    settings = _read_json(google_config if use_google else folder / "config.json")
    if settings.get("model_type", "bert") != "bert":
        raise ValueError(f"its model_type is {settings['model_type']!r}")
    activation = str(settings.get("hidden_act", "gelu"))
    if activation not in _GELU_NAMES:
        raise ValueError(f"its activation is {activation!r}, and only GELU is supported")

    tokenizer_config = folder / "tokenizer_config.json"
    tokenizer = _read_json(tokenizer_config) if tokenizer_config.exists() else {}
    derived = {
        "lowercase": tokenizer.get("do_lower_case", is_uncased(vocabulary)),
        "strip_accents": tokenizer.get("strip_accents"),
        # In Google's code, "gelu" is the tanh approximation.
        "approximate_gelu": from_google or _GELU_NAMES[activation],
    }
    return BertConfig.model_validate(settings | derived)


def _read_json(path: Path) -> dict[str, Any]:
    try:
        return dict(json.loads(path.read_bytes()))
    except (TypeError, ValueError) as error:
        raise ValueError(f"{path.name} is not a JSON object") from error


def _cause(error: Exception) -> str:
    if isinstance(error, FileNotFoundError):
        return f"it has no {Path(error.filename).name}"
    if isinstance(error, ValidationError):
        mistake = error.errors()[0]
        return " ".join(["in its config,", *map(str, mistake["loc"]), mistake["msg"].lower()])
    return first_line(error)
