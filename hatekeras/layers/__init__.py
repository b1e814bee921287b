"""Layers for any Keras 3 project. They import nothing but Keras."""

from hatekeras.layers.convolution import MaskedConv1D
from hatekeras.layers.fusion import MaxFusion, MeanFusion, ProductFusion, VoteFusion
from hatekeras.layers.mixing import ScalarMix
from hatekeras.layers.pooling import MaskedGlobalAveragePooling1D, MaskedGlobalMaxPooling1D
from hatekeras.layers.stacking import StackingFusion

__all__ = [
    "MaskedConv1D",
    "MaskedGlobalAveragePooling1D",
    "MaskedGlobalMaxPooling1D",
    "MaxFusion",
    "MeanFusion",
    "ProductFusion",
    "ScalarMix",
    "StackingFusion",
    "VoteFusion",
]
