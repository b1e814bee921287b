"""LSTM layers for the heads and encoders, which support masking and whose exports run on a CPU."""

from typing import Any

from keras import layers


def lstm(units: int, name: str, **options: Any) -> layers.LSTM:
    # cuDNN is turned off because an export with its op could not run on a CPU.
    return _with_masking(layers.LSTM(units, use_cudnn=False, name=name, **options))


def _with_masking(layer: layers.Layer) -> layers.Layer:
    # The layer applies the mask, but without this flag Keras warns that the mask is lost.
    layer.supports_masking = True
    return layer


def bidirectional_lstm(units: int, name: str, **options: Any) -> layers.Bidirectional:
    """Returns a bidirectional LSTM that outputs `2 * units` values at each step."""
    ahead, behind = (
        lstm(units, way, return_sequences=True, go_backwards=way == "behind", **options)
        for way in ("ahead", "behind")
    )
    layer = layers.Bidirectional(ahead, backward_layer=behind, name=name)
    # `Bidirectional` copies the forward layer, and the copy loses the flag.
    _with_masking(layer.forward_layer)
    return _with_masking(layer)
