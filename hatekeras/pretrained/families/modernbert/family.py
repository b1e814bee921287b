"""Converts ModernBERT's config and weights."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from hatekeras.pretrained.config import is_approximate_gelu
from hatekeras.pretrained.families.base import Family
from hatekeras.pretrained.families.modernbert.config import ModernBertConfig
from hatekeras.pretrained.families.modernbert.graph import ModernBertBlocks
from hatekeras.pretrained.subwords import Subwords
from hatekeras.pretrained.tokenizer_settings import pretraining_settings
from hatekeras.pretrained.weights import LORA_WEIGHTS, Reader, renamed

if TYPE_CHECKING:
    import keras

_RENAMES = (
    (r"^model\.", ""),
    (r"^embeddings\.tok_embeddings\.weight", "bert.token_embeddings"),
    (r"^embeddings\.norm", "bert.embedding_norm"),
    (r"^final_norm", "bert.final_norm"),
    (r"^layers\.(\d+)", r"bert.block_\1"),
    ("attn_norm", "attention_norm"),
    (r"attn\.Wqkv", "query_key_value"),
    (r"attn\.Wo", "attention_output"),
    ("mlp_norm", "feed_forward_norm"),
    (r"mlp\.Wi", "intermediate"),
    (r"mlp\.Wo", "output"),
    (r"^head\.", "pooler."),
    (r"(?<=norm\.)weight$", "gamma"),
    (r"weight$", "kernel"),
)
_UNSUPPORTED = ("attention_bias", "mlp_bias", "norm_bias", "rope_scaling")
_THETAS = {"full_attention": "global_rope_theta", "sliding_attention": "local_rope_theta"}


class ModernBert(Family[ModernBertConfig]):
    """Reads a published ModernBERT. A weight's source name is the same as its path in a run."""

    config_type = ModernBertConfig

    def read_config(
        self, settings: Mapping[str, Any], folder: Path, vocabulary: Sequence[str] | Subwords
    ) -> ModernBertConfig:
        if key := next(filter(settings.get, _UNSUPPORTED), None):
            raise ValueError(f"its {key} is {settings[key]!r}, which is not supported")
        if not isinstance(vocabulary, Subwords) or vocabulary.kind != "bpe":
            raise ValueError("its tokenizer is not ModernBERT's byte-level BPE")
        derived = {
            "layer_norm_eps": settings.get("norm_eps", 1e-5),
            # The published config says "absolute", which transformers ignores.
            "position_embedding_type": "rotary",
            "approximate_gelu": is_approximate_gelu(settings.get("hidden_activation", "gelu")),
            "lowercase": False,
            "tokenizer": pretraining_settings(folder, vocabulary),
            "layer_types": settings.get("layer_types") or _layer_types(settings),
        }
        if "sliding_window" in settings:
            derived["local_attention"] = 2 * settings["sliding_window"]
        return ModernBertConfig.model_validate({**settings, **derived, **_rope_thetas(settings)})

    def source_name(self, key: str) -> str:
        return renamed(key, _RENAMES)

    def source_names(self, path: str) -> list[str]:
        is_published = path.startswith(("bert/", "pooler/")) and not path.endswith(LORA_WEIGHTS)
        return [path] if is_published else []

    def keras_encoder(
        self, config: ModernBertConfig, dropout: float, lora_rank: int = 0
    ) -> "keras.Layer":
        from hatekeras.pretrained.families.modernbert.layer import ModernBertEncoder

        return ModernBertEncoder(
            config.model_dump(exclude={"tokenizer"}), dropout, lora_rank, name="bert"
        )

    def keras_pooler(self, config: ModernBertConfig) -> "keras.Layer":
        from hatekeras.pretrained.families.modernbert.layer import ModernBertPooler

        return ModernBertPooler(config, name="pooler")

    def onnx_blocks(self, config: ModernBertConfig, weight: Reader) -> ModernBertBlocks:
        return ModernBertBlocks(config, weight)


def _layer_types(settings: Mapping[str, Any]) -> list[str]:
    """Derives `layer_types` for a config from transformers 4, which saves only their period."""
    if (period := settings.get("global_attn_every_n_layers", 3)) < 1:
        raise ValueError(f"its global_attn_every_n_layers is {period!r}")
    blocks = range(settings["num_hidden_layers"])
    return ["sliding_attention" if index % period else "full_attention" for index in blocks]


def _rope_thetas(settings: Mapping[str, Any]) -> dict[str, float]:
    """Reads the two RoPE thetas from `rope_parameters`, where transformers 5 saves them."""
    thetas = {}
    for layer_type, key in _THETAS.items():
        parameters = dict(dict(settings.get("rope_parameters") or {}).get(layer_type) or {})
        if (rope_type := parameters.get("rope_type", "default")) != "default":
            raise ValueError(f"its rope_type is {rope_type!r}, which is not supported")
        if "rope_theta" in parameters:
            thetas[key] = parameters["rope_theta"]
    return thetas
