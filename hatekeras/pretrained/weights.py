"""Reads a published transformer's weights from one safetensors file, or from several."""

import re
from collections.abc import Callable, Iterable
from pathlib import Path

import numpy as np
import safetensors
from numpy.typing import NDArray

from hatekeras.pretrained.vocabularies import read_json

SAFETENSORS, SHARD_INDEX = "model.safetensors", "model.safetensors.index.json"
# These are the names of LoRA's two low-rank matrices, which sit beside a dense layer's kernel.
LORA_WEIGHTS = ("lora_down", "lora_up")

Floats = NDArray[np.float32]
# A reader returns the weight of a given name, and raises KeyError if there is none.
Reader = Callable[[str], Floats]


def find_safetensors(folder: Path) -> Path | None:
    return next(filter(Path.is_file, (folder / SAFETENSORS, folder / SHARD_INDEX)), None)


def safetensors_files(path: Path) -> list[Path]:
    """Returns the shards that an index lists, or else `path`. Raises ValueError for a bad index."""
    if path.name != SHARD_INDEX:
        return [path]
    shards = read_json(path).get("weight_map")
    names = sorted(set(map(str, shards.values()))) if isinstance(shards, dict) else []
    if not names or not all(re.fullmatch(r"[\w.-]+\.safetensors", name) for name in names):
        raise ValueError(f"{SHARD_INDEX} does not list safetensors files beside it")
    return [path.with_name(name) for name in names]


def safetensors_reader(path: Path, source_name: Callable[[str], str]) -> Reader:
    """Returns a function that reads a weight by `source_name(key)`, not by its key in the file."""
    opened = [safetensors.safe_open(each, framework="numpy") for each in safetensors_files(path)]
    files = {key: file for file in opened for key in file.keys()}  # noqa: SIM118  (not a dict)
    # RoBERTa's `classifier.dense` and its unused pooler get the same source name. The classifier's
    # keys are sorted last, so that they win.
    names = sorted(files, key=lambda key: key.startswith("classifier"))
    keys = {source_name(key): key for key in names}

    def read(name: str) -> Floats:
        value = files[keys[name]].get_tensor(keys[name]).astype(np.float32, copy=False)
        # PyTorch stores a kernel as (outputs, inputs).
        return value.T if name.endswith("kernel") else value

    return read


def renamed(key: str, renames: Iterable[tuple[str, str]]) -> str:
    """Applies each regex replacement to a weight's key, and then turns its dots into slashes."""
    for pattern, replacement in renames:
        key = re.sub(pattern, replacement, key)
    return key.replace(".", "/")
