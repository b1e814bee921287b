"""Keras LSTMs that support masking and export to a CPU, for the heads and encoders."""

from typing import Any

from keras import layers


def lstm(units: int, name: str, **options: Any) -> layers.LSTM:
    # cuDNN's op would make an export that no CPU can run.
    return _with_masking(layers.LSTM(units, use_cudnn=False, name=name, **options))


def _with_masking(layer: layers.Layer) -> layers.Layer:
    # The layer applies the mask, but without this flag Keras warns that the mask is lost.
    layer.supports_masking = True
    return layer


def both_ways(units: int, name: str, **options: Any) -> layers.Bidirectional:
    """Returns a bidirectional LSTM that outputs `2 * units` values at each step."""
    ahead, behind = (
        lstm(units, way, return_sequences=True, go_backwards=way == "behind", **options)
        for way in ("ahead", "behind")
    )
    layer = layers.Bidirectional(ahead, backward_layer=behind, name=name)
    # `Bidirectional` copies the forward layer, and the copy loses the flag.
    _with_masking(layer.forward_layer)
    return _with_masking(layer)
