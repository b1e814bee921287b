"""Loads a transformer's weights from safetensors, or from one of Google's BERT checkpoints."""

import logging
from collections.abc import Iterable
from pathlib import Path

import keras
import safetensors
import tensorflow as tf

from hatekeras.errors import HatekerasError, first_line
from hatekeras.pretrained.config import TransformerConfig
from hatekeras.pretrained.families.bert.names import with_prefix
from hatekeras.pretrained.families.registry import FAMILIES
from hatekeras.pretrained.weights import Floats, Reader, safetensors_reader

logger = logging.getLogger(__name__)


def load_transformer_weights(
    variables: Iterable[keras.Variable], weights: Path, config: TransformerConfig
) -> None:
    """Loads the pretrained values into the variables of the layers named `bert` and `pooler`."""
    try:
        read = open_reader(weights, config)
        for variable in variables:
            _fill(variable, read, config)
    except (safetensors.SafetensorError, tf.errors.OpError, OSError, ValueError) as error:
        raise HatekerasError(
            f"Cannot load the encoder's weights from {weights}: {first_line(error)}. "
            "The file is cut off or is not this model's: delete it and download it again."
        ) from error


def read_classifier(weights: Path, config: TransformerConfig) -> tuple[Floats, Floats]:
    """Returns the kernel and the bias of a sequence classifier's last layer."""
    try:
        read = open_reader(weights, config)
        read("pooler/dense/kernel")
        return read("classifier/kernel"), read("classifier/bias")
    except (safetensors.SafetensorError, KeyError, OSError, TypeError, ValueError) as error:
        raise HatekerasError(
            f"{weights} is cut off, or lacks a classifier's usual head ({first_line(error)}). "
            "Download it again, or use it as --encoder."
        ) from error


def open_reader(weights: Path, config: TransformerConfig) -> Reader:
    """Returns a function that reads a weight by its source name, which `Family` defines."""
    if not weights.is_file():
        return _checkpoint_reader(weights)
    return safetensors_reader(weights, FAMILIES[config.model_type].source_name)


def _fill(variable: keras.Variable, read: Reader, config: TransformerConfig) -> None:
    family = FAMILIES[config.model_type]
    if not (names := family.source_names(variable.path)):
        return
    try:
        value = family.read_weight(variable.path, read, config)
    except KeyError as error:
        if not variable.path.startswith("pooler/"):
            raise ValueError(f"it lacks {error.args[0]}") from error
        # Weights saved from a masked language model often have no pooler.
        if variable.name == "kernel":
            logger.warning("The encoder has no pretrained pooler, so that starts untrained.")
        return
    if value.shape != variable.shape:
        raise ValueError(f"{names[0]} has shape {value.shape}, its config says {variable.shape}")
    variable.assign(value)


def _checkpoint_reader(prefix: Path) -> Reader:
    checkpoint = tf.train.load_checkpoint(str(prefix))

    def read(name: str) -> Floats:
        stored = with_prefix(name).replace("predictions/bias", "predictions/output_bias")
        if not checkpoint.has_tensor(stored):
            raise KeyError(stored)
        try:
            return checkpoint.get_tensor(stored)
        except (IndexError, RuntimeError) as error:  # A truncated file raises these.
            raise ValueError(first_line(error)) from error

    return read
