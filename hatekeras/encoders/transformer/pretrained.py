"""A pretrained transformer in a folder, in Hugging Face's layout or in Google's."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import keras
from google.protobuf.message import DecodeError
from pydantic import ValidationError

from hatekeras.encoders.base import CountTokens, Encoded, Encoder, PretrainedEncoder, token_encoder
from hatekeras.encoders.transformer.weights import load_transformer_weights
from hatekeras.errors import HatekerasError, first_line
from hatekeras.layers import MaskedGlobalAveragePooling1D
from hatekeras.pretrained.config import TransformerConfig
from hatekeras.pretrained.families.registry import FAMILIES, family_of
from hatekeras.pretrained.sources import CONVERT_TO_SAFETENSORS
from hatekeras.pretrained.subwords import Subwords, special_tokens, tokens_in
from hatekeras.pretrained.vocabularies import read_json, read_vocabulary
from hatekeras.pretrained.weights import find_safetensors
from hatekeras.recipes.schema import EncoderSettings
from hatekeras.runs.assets import Assets
from hatekeras.text.added_tokens import WithAddedTokens
from hatekeras.text.subwords import SubwordTokenizer
from hatekeras.text.tokenizers import Tokenizer, WordPieceTokenizer


def tokenizer_of(config: TransformerConfig, vocabulary: Sequence[str] | Subwords) -> Tokenizer:
    tokenizer: Tokenizer
    if isinstance(vocabulary, Subwords):
        tokenizer = SubwordTokenizer(vocabulary, config.tokenizer)
    else:
        settings = (config.lowercase, config.strip_accents, config.exact_wordpiece)
        tokenizer = WordPieceTokenizer(vocabulary, *settings, config.tokenizer)
    added = config.tokenizer and config.tokenizer.added_tokens
    return WithAddedTokens(tokenizer, added) if added else tokenizer


@dataclass(frozen=True, kw_only=True, eq=False)
class PretrainedTransformer(PretrainedEncoder):
    """A pretrained transformer, of any of the architectures in `FAMILIES`.

    Attributes:
        weights: A safetensors file, the index of several, or the prefix of a TensorFlow checkpoint.
        subwords: Its BPE or unigram vocabulary. It is None for WordPiece, which uses `vocabulary`.
        is_classifier: Whether it was published with a head for classifying texts.
    """

    # A run stores the type "bert" for every architecture, including RoBERTa and ModernBERT.
    type = "bert"

    config: TransformerConfig
    weights: Path
    subwords: Subwords | None = None
    is_classifier: bool = False

    def write_assets(self, settings: EncoderSettings, count: CountTokens, assets: Path) -> None:
        Assets(assets).write_transformer(self.config, self.subwords or self.vocabulary)

    @staticmethod
    def build(settings: EncoderSettings, assets: Path, lora_rank: int = 0) -> Encoder:
        config = Assets(assets).config
        family = FAMILIES[config.model_type]
        layer = family.keras_encoder(config, settings.dropout, lora_rank)
        pooler = family.keras_pooler(config)

        def encode(ids: keras.KerasTensor, mask: keras.KerasTensor) -> Encoded:
            states = layer(ids, mask)
            if config.pools_first_token:
                return Encoded(states, mask, pooler(layer(ids, mask, first_only=True)))
            return Encoded(states, mask, pooler(MaskedGlobalAveragePooling1D()(states, mask=mask)))

        tokenizer = tokenizer_of(config, Assets(assets).vocabulary)
        return token_encoder(tokenizer, encode, [layer, pooler])

    def load_weights(self, weights: Sequence[keras.Variable]) -> None:
        load_transformer_weights(weights, self.weights, self.config)

    def max_tokens(self, settings: EncoderSettings, wanted: int) -> int:
        return min(wanted, self.config.max_position_embeddings)


def open_transformer(folder: Path) -> PretrainedTransformer:
    """Opens a transformer's folder. In Google's older archives, the files are in a subfolder."""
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
        tokens = tokens_in(vocabulary)
        config = family.read_config(settings, folder, vocabulary)
        if is_google:
            # In Google's code, "gelu" is the tanh approximation.
            config = config.model_copy(update={"approximate_gelu": True})
        if missing := [token for token in special_tokens(vocabulary) if token not in tokens]:
            raise ValueError(f"its vocabulary lacks {missing[0]}")
        if len(tokens) > config.vocab_size:
            raise ValueError(f"its vocabulary has more than the model's {config.vocab_size} tokens")
    except (OSError, ValueError, KeyError, TypeError, DecodeError) as error:
        raise HatekerasError(
            f"{folder} is not a usable transformer: {_cause(error)}. "
            "Download it again, or choose another encoder, such as 'minilm'."
        ) from error
    return PretrainedTransformer(
        config=config,
        weights=weights,
        weight_bytes=config.weight_bytes,
        vocabulary=subwords.words if subwords else tokens,
        subwords=subwords,
        is_classifier="SequenceClassification" in str(settings.get("architectures")),
    )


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


def _cause(error: Exception) -> str:
    if isinstance(error, FileNotFoundError):
        return f"it has no {Path(error.filename).name}"
    if isinstance(error, KeyError):
        return f"its settings lack {error}"
    if isinstance(error, ValidationError):
        mistake = error.errors()[0]
        return " ".join(["in its config,", *map(str, mistake["loc"]), mistake["msg"].lower()])
    return first_line(error)
