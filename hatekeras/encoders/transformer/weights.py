"""Loads BERT's weights from safetensors or a TensorFlow checkpoint, and converts them back."""

import logging
import re
from collections.abc import Iterable, Mapping
from pathlib import Path

import keras
import numpy as np
import safetensors
import tensorflow as tf
from numpy.typing import NDArray

from hatekeras.errors import HatekerasError, first_line
from hatekeras.pretrained.families import FAMILIES, Family
from hatekeras.pretrained.weights import (
    Reader,
    read_weight,
    safetensors_reader,
    source_names,
)

logger = logging.getLogger(__name__)


def load_bert_weights(
    variables: Iterable[keras.Variable], weights: Path, family: Family = FAMILIES["bert"]
) -> None:
    """Fills those of `variables` that belong to layers named `bert` and `pooler`."""
    try:
        read = open_reader(weights, family)
        for variable in variables:
            if source_names(variable.path):
                _fill(variable, read, family)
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
    except (safetensors.SafetensorError, KeyError, OSError, TypeError, ValueError) as error:
        raise HatekerasError(
            f"{weights} is cut off, or lacks a classifier's usual head ({first_line(error)}). "
            "Download it again, or use it as --encoder."
        ) from error


def open_reader(weights: Path, family: Family = FAMILIES["bert"]) -> Reader:
    return safetensors_reader(weights, family) if weights.is_file() else _checkpoint_reader(weights)


def hugging_face_weights(
    variables: Iterable[keras.Variable], others: Mapping[str, NDArray[np.float32]]
) -> dict[str, NDArray[np.float32]]:
    """Converts `variables` and `others` (keyed by Google's names) to transformers' format."""
    named: dict[str, NDArray[np.float32]] = {}
    for variable in variables:
        names = source_names(variable.path)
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


def _fill(variable: keras.Variable, read: Reader, family: Family) -> None:
    try:
        value = read_weight(variable.path, read, family, variable.shape[0], variable.shape[-1])
    except KeyError as error:
        if not variable.path.startswith("pooler/"):
            raise ValueError(f"it lacks {error.args[0]}") from error
        # Weights saved from a masked language model often have no pooler.
        if variable.name == "kernel":
            logger.warning("The encoder has no pretrained pooler, so that starts untrained.")
        return
    if value.shape != variable.shape:
        name = source_names(variable.path)[0]
        raise ValueError(f"{name} has shape {value.shape}, its config says {variable.shape}")
    variable.assign(value)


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
