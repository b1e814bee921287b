"""A pretrained ELMo in AllenAI's format: an options file and an HDF5 file of weights."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import h5py
import keras
from pydantic import AliasPath, BaseModel, ConfigDict, Field, PositiveInt, ValidationError

from hatekeras.encoders.base import CountTokens, Encoded, Encoder, PretrainedEncoder, mask_input
from hatekeras.encoders.elmo.layer import ElmoEncoder
from hatekeras.errors import HatekerasError, first_line
from hatekeras.layers import ScalarMix
from hatekeras.recipes.schema import EncoderSettings
from hatekeras.text.words import CharacterTokenizer


class ElmoConfig(BaseModel):
    """AllenAI's options, renamed to match `ElmoEncoder`'s arguments. A run stores them as JSON."""

    model_config = ConfigDict(frozen=True, populate_by_name=True)

    character_width: PositiveInt = Field(validation_alias=AliasPath("char_cnn", "embedding", "dim"))
    characters_per_word: int = Field(
        ge=3, validation_alias=AliasPath("char_cnn", "max_characters_per_token")
    )
    filters: tuple[tuple[PositiveInt, PositiveInt], ...] = Field(
        validation_alias=AliasPath("char_cnn", "filters")
    )
    activation: Literal["relu", "tanh"] = Field(
        validation_alias=AliasPath("char_cnn", "activation")
    )
    num_highways: int = Field(0, validation_alias=AliasPath("char_cnn", "n_highway"))
    num_layers: PositiveInt = Field(1, validation_alias=AliasPath("lstm", "n_layers"))
    units: PositiveInt = Field(validation_alias=AliasPath("lstm", "dim"))
    width: PositiveInt = Field(validation_alias=AliasPath("lstm", "projection_dim"))
    cell_clip: float | None = Field(None, validation_alias=AliasPath("lstm", "cell_clip"))
    projection_clip: float | None = Field(None, validation_alias=AliasPath("lstm", "proj_clip"))
    skip_connections: bool = Field(validation_alias=AliasPath("lstm", "use_skip_connections"))


@dataclass(frozen=True, kw_only=True, eq=False)
class PretrainedElmo(PretrainedEncoder):
    type = "elmo"

    config: ElmoConfig
    weights: Path

    def write_assets(self, settings: EncoderSettings, count: CountTokens, assets: Path) -> None:
        (assets / "elmo.json").write_text(self.config.model_dump_json(indent=2))

    @staticmethod
    def build(settings: EncoderSettings, assets: Path) -> Encoder:
        config = ElmoConfig.model_validate_json((assets / "elmo.json").read_bytes())
        ids = keras.Input((None, config.characters_per_word), dtype="int32", name="character_ids")
        mask, elmo = mask_input(), ElmoEncoder(**config.model_dump(), name="elmo")
        return Encoder(
            CharacterTokenizer(config.characters_per_word),
            {"character_ids": ids, "padding_mask": mask},
            mixed(elmo(ids, mask), mask, settings.dropout),
            pretrained=[elmo],
        )

    def load_weights(self, weights: Sequence[keras.Variable]) -> None:
        try:
            with h5py.File(self.weights, "r") as file:
                for variable in weights:
                    if name := allenai_name(variable.path):
                        value = file[name][...]
                        # AllenAI stores each 1D kernel as a 2D kernel of height 1.
                        variable.assign(value[0] if value.ndim == 4 else value)
        except (OSError, KeyError, ValueError) as error:
            raise HatekerasError(
                f"Cannot load ELMo's weights from {self.weights}: {first_line(error)}. The file is "
                "cut off or does not belong to its options: delete it and download it again."
            ) from error


def is_elmo(folder: Path) -> bool:
    return any(folder.glob("*options.json")) or any(folder.glob("*weights.hdf5"))


def open_elmo_folder(folder: Path) -> PretrainedElmo:
    options, weights = list(folder.glob("*options.json")), list(folder.glob("*weights.hdf5"))
    if (len(options), len(weights)) != (1, 1):
        raise HatekerasError(
            f"An ELMo's folder needs one *options.json and one *weights.hdf5, and {folder} has "
            f"{len(options)} and {len(weights)}. Give each ELMo a folder with its two files."
        )
    return open_elmo(options[0], weights[0])


def open_elmo(options: Path, weights: Path) -> PretrainedElmo:
    try:
        config = ElmoConfig.model_validate_json(options.read_bytes())
    except ValidationError as error:
        mistake = error.errors()[0]
        raise HatekerasError(
            f"{options} is not an ELMo's options file ({'.'.join(map(str, mistake['loc']))} "
            f"{mistake['msg'].lower()}). Delete it and download it again."
        ) from error
    return PretrainedElmo(config=config, weights=weights, weight_bytes=weights.stat().st_size)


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
    """Maps a weight's path to its name in AllenAI's HDF5 file, or to None if it is not ELMo's."""
    path = path.removeprefix("elmo/")
    for ours, theirs in (("kernel", "W"), ("bias", "b"), ("forward", "0"), ("backward", "1")):
        path = path.replace(ours, theirs)
    matches = ((re.fullmatch(ours, path), theirs) for ours, theirs in _ALLENAI_NAMES.items())
    return next((match.expand(theirs) for match, theirs in matches if match), None)


def mixed(states: Sequence[keras.KerasTensor], mask: keras.KerasTensor, dropout: float) -> Encoded:
    sequence = keras.layers.Dropout(dropout)(ScalarMix(name="mix")(states))
    return Encoded.with_mean(sequence, mask)
