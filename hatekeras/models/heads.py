"""Heads: from an encoder's output to one vector for each text.

Runs store weights under these layer names, so the names never change.
"""

from collections.abc import Callable, Sequence

from keras import KerasTensor, layers

from hatekeras.layers import MaskedConv1D, MaskedGlobalMaxPooling1D
from hatekeras.models.encoders.parts import Encoded
from hatekeras.recipes.schema import (
    CnnHeadSettings,
    LstmHeadSettings,
    PooledHeadSettings,
    TextCnnHeadSettings,
)


def _pooled_head(settings: PooledHeadSettings, encoded: Encoded) -> KerasTensor:
    return _finish(encoded.pooled, settings.dense_units, settings.dropout)


def _cnn_head(settings: CnnHeadSettings, encoded: Encoded) -> KerasTensor:
    features = encoded.sequence
    for index, filters in enumerate(settings.filters):
        convolution = MaskedConv1D(
            filters, settings.kernel_size, activation="relu", name=f"convolution_{index}"
        )
        features = convolution(features, mask=encoded.mask)
    pooled = MaskedGlobalMaxPooling1D()(features, mask=encoded.mask)
    return _finish(pooled, settings.dense_units, settings.dropout)


def _text_cnn_head(settings: TextCnnHeadSettings, encoded: Encoded) -> KerasTensor:
    pooled = []
    for index, size in enumerate(settings.kernel_sizes):
        convolution = MaskedConv1D(
            settings.filters, size, activation="relu", name=f"convolution_{index}"
        )
        features = convolution(encoded.sequence, mask=encoded.mask)
        pooled.append(MaskedGlobalMaxPooling1D()(features, mask=encoded.mask))
    return _finish(layers.Concatenate()(pooled), (), settings.dropout)


def _lstm_head(settings: LstmHeadSettings, encoded: Encoded) -> KerasTensor:
    features = encoded.sequence
    for index, units in enumerate(settings.units):
        # cuDNN's op would make an export that no CPU can run.
        lstm = layers.LSTM(
            units,
            return_sequences=index < len(settings.units) - 1,
            use_cudnn=False,
            name=f"lstm_{index}",
        )
        # Keras's LSTM does apply the mask, but unless told so it warns that it does not.
        lstm.supports_masking = True
        features = lstm(features, mask=encoded.mask)
    return _finish(features, (), settings.dropout)


def _finish(vector: KerasTensor, dense_units: Sequence[int], dropout: float) -> KerasTensor:
    for index, units in enumerate(dense_units):
        vector = layers.Dense(units, activation="relu", name=f"dense_{index}")(vector)
    return layers.Dropout(dropout)(vector)


HEADS: dict[str, Callable[..., KerasTensor]] = {
    "pooled": _pooled_head,
    "cnn": _cnn_head,
    "lstm": _lstm_head,
    "text_cnn": _text_cnn_head,
}
