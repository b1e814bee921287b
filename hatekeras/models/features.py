"""Extra features that are concatenated to the head's output: @-mentioned names and n-grams."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import keras
import numpy as np
from keras import layers, ops

from hatekeras.encoders.base import CountTokens, masked_sum
from hatekeras.encoders.embeddings.vectors import PretrainedVectors
from hatekeras.layers import AttentionPooling1D
from hatekeras.recipes.schema import FeatureSettings
from hatekeras.runs.assets import read_list, write_list
from hatekeras.text.counting import commonest
from hatekeras.text.names import NamePieces
from hatekeras.text.ngrams import NgramSplitter, NgramTokenizer
from hatekeras.text.tokenizers import Tokenizer

_NAMES = "names.json"
_GRAM_LENGTHS = {"unigrams": 1, "bigrams": 2}


class Feature(NamedTuple):
    tokenizer: Tokenizer
    ids: keras.KerasTensor
    vector: keras.KerasTensor


def write_feature_assets(
    settings: FeatureSettings,
    names: PretrainedVectors | None,
    count: CountTokens,
    assets: Path,
) -> None:
    if names:
        stored = {"pieces": names.vocabulary, "width": names.vectors.shape[1]}
        (assets / _NAMES).write_text(json.dumps(stored))
    for kind, length in _GRAM_LENGTHS.items():
        if most := getattr(settings, kind):
            write_list(assets / f"{kind}.txt", commonest(count(NgramSplitter([length])), most))


def build_features(settings: FeatureSettings, assets: Path) -> Iterator[Feature]:
    if settings.names:
        yield _names(settings, **json.loads((assets / _NAMES).read_bytes()))
    for kind, length in _GRAM_LENGTHS.items():
        if getattr(settings, kind):
            tokenizer = NgramTokenizer(read_list(assets / f"{kind}.txt"), NgramSplitter([length]))
            yield _indicators(tokenizer, kind, settings.units)


def load_names(names: PretrainedVectors, network: keras.Model) -> None:
    network.get_layer("name_pieces").embeddings.assign(np.pad(names.vectors, [(1, 0), (0, 0)]))


def _names(settings: FeatureSettings, pieces: list[str], width: int) -> Feature:
    tokenizer, ids = NamePieces(pieces), keras.Input((None,), dtype="int32", name="name_ids")
    embedding = layers.Embedding(tokenizer.size, width, trainable=False, name="name_pieces")
    vectors = layers.Dropout(settings.names_dropout)(embedding(ids))
    if settings.names_units:
        vectors = layers.Dense(settings.names_units, "tanh", name="name_transform")(vectors)
    attention = AttentionPooling1D(settings.units, name="name_attention")
    return Feature(tokenizer, ids, attention(vectors, mask=ids > 0))


def _indicators(tokenizer: NgramTokenizer, kind: str, units: int) -> Feature:
    """Computes a dense layer over a multi-hot vector of n-grams, as a sum of embedding rows."""
    ids = keras.Input((None,), dtype="int32", name=f"{kind}_ids")
    embedding = layers.Embedding(tokenizer.size, units, name=kind)
    # The embedding of the padding id serves as the bias.
    bias = embedding(ops.zeros_like(ids[:, 0]))
    return Feature(tokenizer, ids, ops.relu(masked_sum(embedding(ids), ids > 0) + bias))
