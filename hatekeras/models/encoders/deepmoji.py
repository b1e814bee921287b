"""DeepMoji's network (Felbo et al. 2017), at any size."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import keras
from keras import layers, ops

from hatekeras.layers import AttentionPooling1D
from hatekeras.models.encoders import parts
from hatekeras.models.recurrent import both_ways
from hatekeras.pretrained.deepmoji import DeepMojiCheckpoint
from hatekeras.recipes.schema import EncoderSettings
from hatekeras.text.words import FIRST_WORD_ID, DeepMojiSplitter, WordTokenizer

_SETTINGS = "deepmoji.json"


@keras.saving.register_keras_serializable(package="hatekeras")
def keras_2_hard_sigmoid(values: Any) -> Any:
    """DeepMoji's gates. Keras 3's function of that name has another slope."""
    return ops.clip(0.2 * values + 0.5, 0.0, 1.0)


def deepmoji_encoder(
    vocabulary: Sequence[str], width: int, units: int, dropout: float
) -> parts.Encoder:
    token_ids, mask = parts.ids_input(), parts.mask_input()
    embedding = layers.Embedding(len(vocabulary), width, name="embedding")
    lstms = [
        both_ways(units, f"bi_lstm_{index}", recurrent_activation=keras_2_hard_sigmoid)
        for index in range(2)
    ]
    attention = AttentionPooling1D(name="attlayer")
    states = [layers.SpatialDropout1D(dropout)(ops.tanh(embedding(token_ids)))]
    for layer in lstms:
        states.insert(0, layer(states[0], mask=mask))
    sequence = ops.concatenate(states, axis=-1)
    return parts.Encoder(
        WordTokenizer(vocabulary[FIRST_WORD_ID:], DeepMojiSplitter()),
        {"token_ids": token_ids, "padding_mask": mask},
        parts.Encoded(sequence, mask, attention(sequence, mask=mask)),
        pretrained=[embedding, *lstms, attention],
    )


def _write_assets(
    checkpoint: DeepMojiCheckpoint,
    settings: EncoderSettings,
    count: parts.CountTokens,
    assets: Path,
) -> None:
    stored = {name: getattr(checkpoint, name) for name in ("vocabulary", "width", "units")}
    (assets / _SETTINGS).write_text(json.dumps(stored))


def _build(settings: EncoderSettings, assets: Path) -> parts.Encoder:
    stored = json.loads((assets / _SETTINGS).read_bytes())
    return deepmoji_encoder(**stored, dropout=settings.dropout)


def _load_weights(checkpoint: DeepMojiCheckpoint, weights: Sequence[keras.Variable]) -> None:
    remaining = {name: iter(values) for name, values in checkpoint.layers.items()}
    for weight in weights:
        if values := remaining.get(weight.path.partition("/")[0]):
            weight.assign(next(values))


DEEPMOJI = parts.EncoderBuilder(_write_assets, _build, _load_weights)
