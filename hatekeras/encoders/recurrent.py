"""Keras's LSTMs, as every head and encoder here needs them."""

from typing import Any

from keras import layers


def lstm(units: int, name: str, **options: Any) -> layers.LSTM:
    # cuDNN's op would make an export that no CPU can run.
    return _with_masking(layers.LSTM(units, use_cudnn=False, name=name, **options))


def _with_masking(layer: layers.Layer) -> layers.Layer:
    # It does apply the mask, but unless told so it warns that it does not.
    layer.supports_masking = True
    return layer


def both_ways(units: int, name: str, **options: Any) -> layers.Bidirectional:
    """Returns a layer that gives the `2 * units` states of each step."""
    ahead, behind = (
        lstm(units, way, return_sequences=True, go_backwards=way == "behind", **options)
        for way in ("ahead", "behind")
    )
    layer = layers.Bidirectional(ahead, backward_layer=behind, name=name)
    # It runs a copy of the first.
    _with_masking(layer.forward_layer)
    return _with_masking(layer)
