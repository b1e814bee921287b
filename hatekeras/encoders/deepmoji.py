"""DeepMoji's network (Felbo et al. 2017) at any size, and its weights and vocabulary files."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import h5py
import keras
import numpy as np
from keras import layers, ops
from numpy.typing import NDArray

from hatekeras.encoders.base import (
    CountTokens,
    Encoded,
    Encoder,
    PretrainedEncoder,
    token_encoder,
)
from hatekeras.encoders.recurrent import bidirectional_lstm
from hatekeras.errors import HatekerasError, first_line
from hatekeras.files.downloads import fetch
from hatekeras.layers import AttentionPooling1D
from hatekeras.recipes.schema import EncoderSettings
from hatekeras.text.words import FIRST_WORD_ID, DeepMojiSplitter, WordTokenizer

WEIGHTS, VOCABULARY = "deepmoji_weights.hdf5", "vocabulary.json"
LAYERS = ("embedding", "bi_lstm_0", "bi_lstm_1", "attlayer")
_WEIGHTS_URL = f"https://www.dropbox.com/s/xqarafsl6a8f9ny/{WEIGHTS}?dl=1"
_VOCABULARY_URL = f"https://raw.githubusercontent.com/bfelbo/DeepMoji/3edf6bb9/model/{VOCABULARY}"
_VOCABULARY_SHA256 = "951e74fe4661b23e490e79d3a9496bd61d027b14b55dd99dd1ae2c1fc3e25f3e"

Layers = Mapping[str, Sequence[NDArray[np.float32]]]


@dataclass(frozen=True, kw_only=True, eq=False)
class PretrainedDeepMoji(PretrainedEncoder):
    """A pretrained DeepMoji. `layers` has the weights of each of `LAYERS`, in Keras's order."""

    type = "deepmoji"

    layers: Layers
    width: int
    units: int

    def write_assets(self, settings: EncoderSettings, count: CountTokens, assets: Path) -> None:
        stored = {"vocabulary": self.vocabulary, "width": self.width, "units": self.units}
        (assets / "deepmoji.json").write_text(json.dumps(stored))

    @staticmethod
    def build(settings: EncoderSettings, assets: Path) -> Encoder:
        stored = json.loads((assets / "deepmoji.json").read_bytes())
        return deepmoji_encoder(**stored, dropout=settings.dropout)

    def load_weights(self, weights: Sequence[keras.Variable]) -> None:
        remaining = {name: iter(values) for name, values in self.layers.items()}
        for weight in weights:
            if values := remaining.get(weight.path.partition("/")[0]):
                weight.assign(next(values))


def fetch_deepmoji() -> PretrainedDeepMoji:
    weights = fetch(f"deepmoji/{WEIGHTS}", _WEIGHTS_URL, sha256=None)
    vocabulary = fetch(f"deepmoji/{VOCABULARY}", _VOCABULARY_URL, _VOCABULARY_SHA256)
    return open_deepmoji(weights, vocabulary)


def open_deepmoji(weights: Path, vocabulary: Path) -> PretrainedDeepMoji:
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
    return PretrainedDeepMoji(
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


@keras.saving.register_keras_serializable(package="hatekeras")
def keras_2_hard_sigmoid(values: Any) -> Any:
    """The activation of DeepMoji's LSTM gates. Keras 3's `hard_sigmoid` has another slope."""
    return ops.clip(0.2 * values + 0.5, 0.0, 1.0)


def deepmoji_encoder(vocabulary: Sequence[str], width: int, units: int, dropout: float) -> Encoder:
    embedding = layers.Embedding(len(vocabulary), width, name="embedding")
    lstms = [
        bidirectional_lstm(units, f"bi_lstm_{index}", recurrent_activation=keras_2_hard_sigmoid)
        for index in range(2)
    ]
    attention = AttentionPooling1D(name="attlayer")

    def encode(ids: keras.KerasTensor, mask: keras.KerasTensor) -> Encoded:
        states = [layers.SpatialDropout1D(dropout)(ops.tanh(embedding(ids)))]
        for layer in lstms:
            states.insert(0, layer(states[0], mask=mask))
        sequence = ops.concatenate(states, axis=-1)
        return Encoded(sequence, mask, attention(sequence, mask=mask))

    tokenizer = WordTokenizer(vocabulary[FIRST_WORD_ID:], DeepMojiSplitter())
    return token_encoder(tokenizer, encode, [embedding, *lstms, attention])
