"""Reads a published transformer's weights under the names that a run gives them."""

import re
from collections.abc import Callable
from pathlib import Path

import numpy as np
import safetensors
from numpy.typing import NDArray

from hatekeras.pretrained.families import Family
from hatekeras.pretrained.vocabularies import read_json

SAFETENSORS, SHARD_INDEX = "model.safetensors", "model.safetensors.index.json"
# The two factors that an adapter keeps beside each kernel.
LORA_WEIGHTS = ("lora_down", "lora_up")

# Reads a weight by Google's name for it, without "bert/". Raises KeyError if it is absent.
Reader = Callable[[str], NDArray[np.floating]]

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


def read_weight(
    path: str, read: Reader, family: Family, positions: int, width: int
) -> NDArray[np.float32]:
    """Raises KeyError if the file lacks it. The run has `positions` position embeddings."""
    if path == "bert/segment_embedding" and not family.has_segments:
        return np.zeros(width, np.float32)
    value = np.concatenate([read(name) for name in source_names(path)], axis=-1, dtype=np.float32)
    if path == "bert/segment_embedding":
        return value[0]
    # A run with a `padding_id` keeps every row, and any other only those that it uses.
    is_cut = path == "bert/position_embeddings" and len(value) != positions
    return value[family.unused_positions :] if is_cut else value


def source_names(path: str) -> list[str]:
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


def find_safetensors(folder: Path) -> Path | None:
    return next(filter(Path.is_file, (folder / SAFETENSORS, folder / SHARD_INDEX)), None)


def safetensors_files(path: Path) -> list[Path]:
    """Returns the shards that an index lists, or else the file itself. Raises ValueError."""
    if path.name != SHARD_INDEX:
        return [path]
    shards = read_json(path).get("weight_map")
    names = sorted(set(map(str, shards.values()))) if isinstance(shards, dict) else []
    if not names or not all(re.fullmatch(r"[\w.-]+\.safetensors", name) for name in names):
        raise ValueError(f"{SHARD_INDEX} does not list safetensors files beside it")
    return [path.with_name(name) for name in names]


def safetensors_reader(path: Path, family: Family) -> Reader:
    opened = [safetensors.safe_open(each, framework="numpy") for each in safetensors_files(path)]
    files = {key: file for file in opened for key in file.keys()}  # noqa: SIM118  (not a dict)
    # Where two weights get one name, the classifier's comes last and wins.
    names = sorted(files, key=lambda key: key.startswith("classifier"))
    keys = {_google_name(key, family): key for key in names}

    def read(name: str) -> NDArray[np.floating]:
        value = files[keys[name]].get_tensor(keys[name])
        # PyTorch stores a kernel as (outputs, inputs).
        return value.T if name.endswith("kernel") else value

    return read


def _google_name(key: str, family: Family) -> str:
    for pattern, replacement in (
        *family.weights,
        (r"\blayer\.(\d+)", r"layer_\1"),
        (r"(?<=_embeddings)\.weight$", ""),
        (r"(?<=LayerNorm\.)weight$", "gamma"),
        (r"(?<=LayerNorm\.)bias$", "beta"),
        (r"weight$", "kernel"),
    ):
        key = re.sub(pattern, replacement, key)
    return key.replace(".", "/")
