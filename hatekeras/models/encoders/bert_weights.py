"""Copies pretrained weights into our BERT, from safetensors or a TensorFlow checkpoint."""

import logging
import re
from collections.abc import Callable, Iterable
from pathlib import Path

import keras
import numpy as np
import safetensors
import tensorflow as tf
from numpy.typing import NDArray

from hatekeras.errors import HatekerasError, first_line

logger = logging.getLogger(__name__)

# Takes a name as Google writes it, without "bert/". Raises KeyError for an absent one.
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


def load_bert_weights(variables: Iterable[keras.Variable], weights: Path) -> None:
    """Fills those of `variables` that belong to layers named `bert` and `pooler`."""
    try:
        read = _safetensors_reader(weights) if weights.is_file() else _checkpoint_reader(weights)
        for variable in variables:
            if names := _source_names(variable.path):
                _fill(variable, names, read)
    except (safetensors.SafetensorError, tf.errors.OpError, OSError, ValueError) as error:
        raise HatekerasError(
            f"Cannot load the encoder's weights from {weights}: {first_line(error)}. "
            "The file is cut off or is not this BERT's: delete it and download it again."
        ) from error


def _source_names(path: str) -> list[str]:
    match path.split("/"):
        case ["bert", embedding]:
            return [_EMBEDDINGS[embedding]]
        case ["bert", "embedding_norm", leaf]:
            return [f"embeddings/LayerNorm/{leaf}"]
        case ["bert", block, part, leaf]:
            layer = block.replace("block", "layer")
            return [f"encoder/{layer}/{source}/{leaf}" for source in _BLOCK_PARTS[part]]
        case ["pooler", leaf]:
            return [f"pooler/dense/{leaf}"]
    return []


def _fill(variable: keras.Variable, names: list[str], read: Reader) -> None:
    try:
        value = np.concatenate([read(name) for name in names], axis=-1)
    except KeyError as error:
        if not variable.path.startswith("pooler/"):
            raise ValueError(f"it lacks {error.args[0]}") from error
        # Checkpoints saved from a masked language model often have none.
        logger.warning("The encoder has no pretrained %s, so it starts untrained.", variable.path)
        return
    if variable.name == "segment_embedding":
        value = value[0]
    if value.shape != variable.shape:
        raise ValueError(f"{names[0]} has shape {value.shape}, its config says {variable.shape}")
    variable.assign(value.astype(np.float32))


def _checkpoint_reader(prefix: Path) -> Reader:
    checkpoint = tf.train.load_checkpoint(str(prefix))

    def read(name: str) -> NDArray[np.floating]:
        if not checkpoint.has_tensor(f"bert/{name}"):
            raise KeyError(f"bert/{name}")
        try:
            return checkpoint.get_tensor(f"bert/{name}")
        except (IndexError, RuntimeError) as error:  # how the reader reports a short file
            raise ValueError(first_line(error)) from error

    return read


def _safetensors_reader(path: Path) -> Reader:
    file = safetensors.safe_open(path, framework="numpy")
    keys = {_google_name(key): key for key in file.keys()}  # noqa: SIM118

    def read(name: str) -> NDArray[np.floating]:
        value = file.get_tensor(keys[name])
        # PyTorch stores a kernel as (outputs, inputs).
        return value.T if name.endswith("kernel") else value

    return read


def _google_name(key: str) -> str:
    for pattern, replacement in (
        (r"^bert\.", ""),
        (r"\blayer\.(\d+)", r"layer_\1"),
        (r"(?<=_embeddings)\.weight$", ""),
        (r"(?<=LayerNorm\.)weight$", "gamma"),
        (r"(?<=LayerNorm\.)bias$", "beta"),
        (r"weight$", "kernel"),
    ):
        key = re.sub(pattern, replacement, key)
    return key.replace(".", "/")
