"""The heads, which reduce an encoder's output to one vector for each text.

Stored runs key their weights by these layers' names, so the names must never change.
"""

from collections.abc import Callable, Sequence

from keras import KerasTensor, layers

from hatekeras.encoders.base import Encoded
from hatekeras.encoders.recurrent import bidirectional_lstm, lstm
from hatekeras.layers import AttentionPooling1D, MaskedConv1D, MaskedGlobalMaxPooling1D
from hatekeras.recipes.schema import (
    AttentionHeadSettings,
    CnnHeadSettings,
    LstmHeadSettings,
    PooledHeadSettings,
    TextCnnHeadSettings,
)


def _pooled_head(settings: PooledHeadSettings, encoded: Encoded) -> KerasTensor:
    pooled = layers.Dropout(settings.input_dropout)(encoded.pooled)
    return _dense_and_dropout(pooled, settings.dense_units, settings.dropout)


def _cnn_head(settings: CnnHeadSettings, encoded: Encoded) -> KerasTensor:
    features = encoded.sequence
    for index, filters in enumerate(settings.filters):
        convolution = MaskedConv1D(
            filters, settings.kernel_size, activation="relu", name=f"convolution_{index}"
        )
        features = convolution(features, mask=encoded.mask)
    pooled = MaskedGlobalMaxPooling1D()(features, mask=encoded.mask)
    return _dense_and_dropout(pooled, settings.dense_units, settings.dropout)


def _text_cnn_head(settings: TextCnnHeadSettings, encoded: Encoded) -> KerasTensor:
    pooled = []
    for index, size in enumerate(settings.kernel_sizes):
        convolution = MaskedConv1D(
            settings.filters, size, activation="relu", name=f"convolution_{index}"
        )
        features = convolution(encoded.sequence, mask=encoded.mask)
        pooled.append(MaskedGlobalMaxPooling1D()(features, mask=encoded.mask))
    return _dense_and_dropout(layers.Concatenate()(pooled), (), settings.dropout)


def _lstm_head(settings: LstmHeadSettings, encoded: Encoded) -> KerasTensor:
    features = encoded.sequence
    for index, units in enumerate(settings.units):
        layer = lstm(units, f"lstm_{index}", return_sequences=index < len(settings.units) - 1)
        features = layer(features, mask=encoded.mask)
    return _dense_and_dropout(features, (), settings.dropout)


def _attention_head(settings: AttentionHeadSettings, encoded: Encoded) -> KerasTensor:
    features = layers.SpatialDropout1D(settings.inner_dropout)(encoded.sequence)
    features = layers.Dense(settings.transform_units, "tanh", name="transform")(features)
    features = layers.Dropout(settings.inner_dropout)(features)
    features = bidirectional_lstm(settings.units, "bilstm")(features, mask=encoded.mask)
    pooled = AttentionPooling1D(settings.units, name="attention")(features, mask=encoded.mask)
    return _dense_and_dropout(pooled, settings.dense_units, settings.dropout)


def _dense_and_dropout(
    vector: KerasTensor, dense_units: Sequence[int], dropout: float
) -> KerasTensor:
    for index, units in enumerate(dense_units):
        vector = layers.Dense(units, activation="relu", name=f"dense_{index}")(vector)
    return layers.Dropout(dropout)(vector)


HEADS: dict[str, Callable[..., KerasTensor]] = {
    "pooled": _pooled_head,
    "attention": _attention_head,
    "cnn": _cnn_head,
    "lstm": _lstm_head,
    "text_cnn": _text_cnn_head,
}
