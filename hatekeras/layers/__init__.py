"""Layers for any Keras 3 project. They import nothing but Keras."""

from hatekeras.layers.convolution import MaskedConv1D
from hatekeras.layers.pooling import MaskedGlobalMaxPooling1D

__all__ = ["MaskedConv1D", "MaskedGlobalMaxPooling1D"]
