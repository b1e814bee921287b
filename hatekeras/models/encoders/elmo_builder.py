"""Builds ELMo from AllenAI's files."""

import re
from collections.abc import Sequence
from pathlib import Path

import h5py
import keras

from hatekeras.errors import HatekerasError, first_line
from hatekeras.layers import ScalarMix
from hatekeras.models.encoders import parts
from hatekeras.models.encoders.elmo import ElmoEncoder
from hatekeras.pretrained.elmo import ElmoCheckpoint, ElmoConfig
from hatekeras.recipes.schema import EncoderSettings
from hatekeras.text.words import CharacterTokenizer

_CELL = r"RNN_\1/RNN/MultiRNNCell/Cell\2/LSTMCell"
_ALLENAI_NAMES = {
    r"words/characters/embeddings": "char_embed",
    r"words/convolution_(\d+)/([Wb])": r"CNN/\2_cnn_\1",
    r"words/(carry|transform)_(\d+)/([Wb])": r"CNN_high_\2/\3_\1",
    r"words/projection/([Wb])": r"CNN_proj/\1_proj",
    r"(\d)_(\d+)/W": f"{_CELL}/W_0",
    r"(\d)_(\d+)/b": f"{_CELL}/B",
    r"(\d)_(\d+)/projection": f"{_CELL}/W_P_0",
}


def allenai_name(path: str) -> str | None:
    """Returns the HDF5 name of a weight of the layer `elmo`, and None for any other weight."""
    path = path.removeprefix("elmo/")
    for ours, theirs in (("kernel", "W"), ("bias", "b"), ("forward", "0"), ("backward", "1")):
        path = path.replace(ours, theirs)
    matches = ((re.fullmatch(ours, path), theirs) for ours, theirs in _ALLENAI_NAMES.items())
    return next((match.expand(theirs) for match, theirs in matches if match), None)


def mixed(
    states: Sequence[keras.KerasTensor], mask: keras.KerasTensor, dropout: float
) -> parts.Encoded:
    sequence = keras.layers.Dropout(dropout)(ScalarMix(name="mix")(states))
    return parts.Encoded.with_mean(sequence, mask)


def _write_assets(
    checkpoint: ElmoCheckpoint, settings: EncoderSettings, count: parts.CountTokens, assets: Path
) -> None:
    (assets / "elmo.json").write_text(checkpoint.config.model_dump_json(indent=2))


def _build(settings: EncoderSettings, assets: Path) -> parts.Encoder:
    config = ElmoConfig.model_validate_json((assets / "elmo.json").read_bytes())
    ids = keras.Input((None, config.characters_per_word), dtype="int32", name="character_ids")
    mask = parts.mask_input()
    elmo = ElmoEncoder(**config.model_dump(), name="elmo")
    return parts.Encoder(
        CharacterTokenizer(config.characters_per_word),
        {"character_ids": ids, "padding_mask": mask},
        mixed(elmo(ids, mask), mask, settings.dropout),
        pretrained=[elmo],
    )


def _load_weights(checkpoint: ElmoCheckpoint, weights: Sequence[keras.Variable]) -> None:
    try:
        with h5py.File(checkpoint.weights, "r") as file:
            for variable in weights:
                if name := allenai_name(variable.path):
                    value = file[name][...]
                    # A filter is stored as one row of a 2D convolution's.
                    variable.assign(value[0] if value.ndim == 4 else value)
    except (OSError, KeyError, ValueError) as error:
        raise HatekerasError(
            f"Cannot load ELMo's weights from {checkpoint.weights}: {first_line(error)}. The file "
            "is cut off or does not belong to its options: delete it and download it again."
        ) from error


ELMO = parts.EncoderBuilder(_write_assets, _build, _load_weights)
