"""Converts between transformers' keys, Google's names for BERT's weights, and a run's paths."""

import re
from collections.abc import Iterable, Mapping

import numpy as np

from hatekeras.pretrained.weights import LORA_WEIGHTS, Floats, renamed

_EMBEDDINGS = {
    "token_embeddings": "embeddings/word_embeddings",
    "position_embeddings": "embeddings/position_embeddings",
    "segment_embedding": "embeddings/token_type_embeddings",
}
_BLOCK_PARTS = {
    "query_key_value": ["attention/self/query", "attention/self/key", "attention/self/value"],
    "attention_output": ["attention/output/dense"],
    "attention_norm": ["attention/output/LayerNorm"],
    "intermediate": ["intermediate/dense"],
    "output": ["output/dense"],
    "output_norm": ["output/LayerNorm"],
}
_TO_GOOGLE = (
    (r"\blayer\.(\d+)", r"layer_\1"),
    (r"(?<=_embeddings)\.weight$", ""),
    (r"(?<=LayerNorm\.)weight$", "gamma"),
    (r"(?<=LayerNorm\.)bias$", "beta"),
    (r"weight$", "kernel"),
)


def google_name(key: str, renames: Iterable[tuple[str, str]]) -> str:
    """Converts a safetensors key to the weight's name in Google's checkpoints, without "bert/".

    `renames` are applied first, to turn another architecture's key into BERT's.
    """
    return renamed(key, (*renames, *_TO_GOOGLE))


def google_names(path: str) -> list[str]:
    match path.split("/"):
        case ["bert", embedding]:
            return [_EMBEDDINGS[embedding]]
        case ["bert", "embedding_norm", leaf]:
            return [f"embeddings/LayerNorm/{leaf}"]
        case ["bert", block, part, leaf] if leaf not in LORA_WEIGHTS:
            layer = block.replace("block", "layer")
            return [f"encoder/{layer}/{source}/{leaf}" for source in _BLOCK_PARTS[part]]
        case ["pooler", leaf]:
            return [f"pooler/dense/{leaf}"]
    return []


def with_prefix(name: str) -> str:
    """Adds the "bert/" prefix, which every weight in a file has except the pre-training heads."""
    return name if name.startswith("cls/") else f"bert/{name}"


def hugging_face_weights(
    by_path: Mapping[str, Floats], by_google_name: Mapping[str, Floats]
) -> dict[str, Floats]:
    """Converts weights to transformers' keys and layout."""
    named: dict[str, Floats] = {}
    for path, value in by_path.items():
        names = google_names(path)
        named |= dict(zip(names, np.split(value, len(names), axis=-1), strict=True))
    weights = {}
    for name, value in {**named, **by_google_name}.items():
        key = re.sub(r"(kernel|gamma)$", "weight", name.replace("layer_", "layer/"))
        key = re.sub(r"beta$", "bias", key)
        if key.endswith("_embeddings"):
            key += "/weight"
        key = with_prefix(key).replace("/", ".")
        weights[key] = np.ascontiguousarray(value.T if name.endswith("kernel") else value)
    return weights
