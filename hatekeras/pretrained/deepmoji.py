"""DeepMoji's two files: its vocabulary, and its weights as Keras 2 saved them."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import h5py
import numpy as np
from numpy.typing import NDArray

from hatekeras.downloads import fetch
from hatekeras.errors import HatekerasError, first_line
from hatekeras.pretrained.checkpoint import Checkpoint

WEIGHTS, VOCABULARY = "deepmoji_weights.hdf5", "vocabulary.json"
LAYERS = ("embedding", "bi_lstm_0", "bi_lstm_1", "attlayer")
_WEIGHTS_URL = f"https://www.dropbox.com/s/xqarafsl6a8f9ny/{WEIGHTS}?dl=1"
_VOCABULARY_URL = f"https://raw.githubusercontent.com/bfelbo/DeepMoji/3edf6bb9/model/{VOCABULARY}"
_VOCABULARY_SHA256 = "951e74fe4661b23e490e79d3a9496bd61d027b14b55dd99dd1ae2c1fc3e25f3e"

Layers = Mapping[str, Sequence[NDArray[np.float32]]]


@dataclass(frozen=True, kw_only=True, eq=False)
class DeepMojiCheckpoint(Checkpoint):
    """`layers` holds the weights of each of `LAYERS`, in Keras's order."""

    type = "deepmoji"

    layers: Layers
    width: int
    units: int


def fetch_deepmoji() -> DeepMojiCheckpoint:
    weights = fetch(f"deepmoji/{WEIGHTS}", _WEIGHTS_URL, sha256=None)
    vocabulary = fetch(f"deepmoji/{VOCABULARY}", _VOCABULARY_URL, _VOCABULARY_SHA256)
    return open_deepmoji(weights, vocabulary)


def open_deepmoji(weights: Path, vocabulary: Path) -> DeepMojiCheckpoint:
    try:
        ids = json.loads(vocabulary.read_bytes())
        with h5py.File(weights, "r") as file:
            layers = {
                name: [file[name][weight][...] for weight in file[name].attrs["weight_names"]]
                for name in LAYERS
            }
        (rows, width), units = layers["embedding"][0].shape, len(layers["bi_lstm_0"][1])
        if sorted(ids.values()) != list(range(rows)):
            raise ValueError(f"{vocabulary.name} does not number the {rows:,} words of the weights")
        lstms = (
            [(size, 4 * units), (units, 4 * units), (4 * units,)] for size in (width, 2 * units)
        )
        expected = [(rows, width), *(shape for lstm in lstms for shape in lstm * 2)]
        shapes = [weight.shape for listed in layers.values() for weight in listed]
        if shapes != [*expected, (4 * units + width, 1)]:
            raise ValueError("its layers have other shapes")
    except (AttributeError, LookupError, OSError, TypeError, ValueError) as error:
        raise HatekerasError(
            f"{weights} and {vocabulary} are not DeepMoji's files ({first_line(error)}). Delete "
            "them and download them again, or make your own with 'hatekeras pretrain emoji'."
        ) from error
    return DeepMojiCheckpoint(
        layers=layers,
        width=width,
        units=units,
        vocabulary=tuple(sorted(ids, key=ids.__getitem__)),
        weight_bytes=weights.stat().st_size,
    )


def write_deepmoji(folder: Path, vocabulary: Sequence[str], layers: Layers) -> None:
    (folder / VOCABULARY).write_text(json.dumps({word: at for at, word in enumerate(vocabulary)}))
    with h5py.File(folder / WEIGHTS, "w") as file:
        file.attrs["layer_names"] = np.array(list(layers), "S")
        for name, weights in layers.items():
            named = {f"weight_{index}": weight for index, weight in enumerate(weights)}
            file.create_group(name).update(named)
            file[name].attrs["weight_names"] = np.array(list(named), "S")
