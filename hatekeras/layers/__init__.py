"""Layers for any Keras 3 project. They depend only on Keras."""

from hatekeras.layers.attention import AttentionPooling1D
from hatekeras.layers.constraints import ConstraintAdapter
from hatekeras.layers.convolution import MaskedConv1D
from hatekeras.layers.diversity import DiverseHeads
from hatekeras.layers.fusion import MaxFusion, MeanFusion, ProductFusion, VoteFusion
from hatekeras.layers.mixing import ScalarMix
from hatekeras.layers.pooling import MaskedGlobalAveragePooling1D, MaskedGlobalMaxPooling1D
from hatekeras.layers.stacking import StackingFusion

__all__ = [
    "AttentionPooling1D",
    "ConstraintAdapter",
    "DiverseHeads",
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
