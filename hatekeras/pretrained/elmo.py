"""A pretrained ELMo in AllenAI's format: an options file and an HDF5 file of weights."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from pydantic import AliasPath, BaseModel, ConfigDict, Field, PositiveInt, ValidationError

from hatekeras.errors import HatekerasError
from hatekeras.pretrained.checkpoint import Checkpoint


class ElmoConfig(BaseModel):
    """AllenAI's options, under the names of `ElmoEncoder`'s arguments. Runs store it."""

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


@dataclass(frozen=True, kw_only=True)
class ElmoCheckpoint(Checkpoint):
    type = "elmo"

    config: ElmoConfig
    weights: Path


def is_elmo(folder: Path) -> bool:
    return any(folder.glob("*options.json")) or any(folder.glob("*weights.hdf5"))


def open_elmo_folder(folder: Path) -> ElmoCheckpoint:
    options, weights = list(folder.glob("*options.json")), list(folder.glob("*weights.hdf5"))
    if (len(options), len(weights)) != (1, 1):
        raise HatekerasError(
            f"An ELMo's folder needs one *options.json and one *weights.hdf5, and {folder} has "
            f"{len(options)} and {len(weights)}. Give each ELMo a folder with its two files."
        )
    return open_elmo(options[0], weights[0])


def open_elmo(options: Path, weights: Path) -> ElmoCheckpoint:
    try:
        config = ElmoConfig.model_validate_json(options.read_bytes())
    except ValidationError as error:
        mistake = error.errors()[0]
        raise HatekerasError(
            f"{options} is not an ELMo's options file ({'.'.join(map(str, mistake['loc']))} "
            f"{mistake['msg'].lower()}). Delete it and download it again."
        ) from error
    return ElmoCheckpoint(config=config, weights=weights, weight_bytes=weights.stat().st_size)
