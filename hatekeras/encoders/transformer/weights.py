"""Loads BERT's weights from safetensors or a TensorFlow checkpoint, and converts them back."""

import logging
import re
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path

import keras
import numpy as np
import safetensors
import tensorflow as tf
from numpy.typing import NDArray

from hatekeras.encoders.transformer.families import FAMILIES, Family
from hatekeras.encoders.transformer.ops import LORA_WEIGHTS
from hatekeras.errors import HatekerasError, first_line

logger = logging.getLogger(__name__)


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


def load_bert_weights(
    variables: Iterable[keras.Variable], weights: Path, family: Family = FAMILIES["bert"]
) -> None:
    """Fills those of `variables` that belong to layers named `bert` and `pooler`."""
    try:
        read = open_reader(weights, family)
        for variable in variables:
            if names := _source_names(variable.path):
                _fill(variable, names, read, family)
    except (safetensors.SafetensorError, tf.errors.OpError, OSError, ValueError) as error:
        raise HatekerasError(
            f"Cannot load the encoder's weights from {weights}: {first_line(error)}. "
            "The file is cut off or is not this BERT's: delete it and download it again."
        ) from error


def read_classifier(
    weights: Path, family: Family
) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
    """Returns the kernel and the bias of a sequence classifier's last layer."""
    try:
        read = open_reader(weights, family)
        read("pooler/dense/kernel")
        kernel, bias = read("classifier/kernel"), read("classifier/bias")
        return kernel.astype(np.float32), bias.astype(np.float32)
    except (safetensors.SafetensorError, KeyError, OSError, TypeError) as error:
        raise HatekerasError(
            f"{weights} is cut off, or lacks a classifier's usual head ({first_line(error)}). "
            "Download it again, or use it as --encoder."
        ) from error


def open_reader(weights: Path, family: Family = FAMILIES["bert"]) -> Reader:
    return (
        _safetensors_reader(weights, family) if weights.is_file() else _checkpoint_reader(weights)
    )


def hugging_face_weights(
    variables: Iterable[keras.Variable], others: Mapping[str, NDArray[np.float32]]
) -> dict[str, NDArray[np.float32]]:
    """Converts `variables` and `others` (keyed by Google's names) to transformers' format."""
    named: dict[str, NDArray[np.float32]] = {}
    for variable in variables:
        names = _source_names(variable.path)
        named |= dict(zip(names, np.split(variable.numpy(), len(names), axis=-1), strict=True))
    weights = {}
    for name, value in {**named, **others}.items():
        key = re.sub(r"(kernel|gamma)$", "weight", name.replace("layer_", "layer/"))
        key = re.sub(r"beta$", "bias", key) + "/weight" * key.endswith("_embeddings")
        key = _in_file(key).replace("/", ".")
        weights[key] = np.ascontiguousarray(value.T if name.endswith("kernel") else value)
    return weights


def _in_file(name: str) -> str:
    return name if name.startswith("cls/") else f"bert/{name}"


def _source_names(path: str) -> list[str]:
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


def _fill(variable: keras.Variable, names: list[str], read: Reader, family: Family) -> None:
    if variable.name == "segment_embedding" and not family.has_segments:
        variable.assign(np.zeros(variable.shape, np.float32))
        return
    try:
        value = np.concatenate([read(name) for name in names], axis=-1)
    except KeyError as error:
        if not variable.path.startswith("pooler/"):
            raise ValueError(f"it lacks {error.args[0]}") from error
        # Weights saved from a masked language model often have no pooler.
        if variable.name == "kernel":
            logger.warning("The encoder has no pretrained pooler, so that starts untrained.")
        return
    if variable.name == "segment_embedding":
        value = value[0]
    if variable.name == "position_embeddings":
        value = value[family.unused_positions :]
    if value.shape != variable.shape:
        raise ValueError(f"{names[0]} has shape {value.shape}, its config says {variable.shape}")
    variable.assign(value.astype(np.float32))


def _checkpoint_reader(prefix: Path) -> Reader:
    checkpoint = tf.train.load_checkpoint(str(prefix))

    def read(name: str) -> NDArray[np.floating]:
        stored = _in_file(name).replace("predictions/bias", "predictions/output_bias")
        if not checkpoint.has_tensor(stored):
            raise KeyError(stored)
        try:
            return checkpoint.get_tensor(stored)
        except (IndexError, RuntimeError) as error:  # how the reader reports a short file
            raise ValueError(first_line(error)) from error

    return read


def _safetensors_reader(path: Path, family: Family) -> Reader:
    file = safetensors.safe_open(path, framework="numpy")
    # Where two weights get one name, the classifier's comes last and wins.
    names = sorted(file.keys(), key=lambda key: key.startswith("classifier"))
    keys = {_google_name(key, family): key for key in names}

    def read(name: str) -> NDArray[np.floating]:
        value = file.get_tensor(keys[name])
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
