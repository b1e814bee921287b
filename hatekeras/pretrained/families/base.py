"""The base class that each supported transformer architecture (a family) implements."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, Generic

import numpy as np

from hatekeras.pretrained.config import Config
from hatekeras.pretrained.families.onnx_ops import OnnxBlocks
from hatekeras.pretrained.subwords import Subwords
from hatekeras.pretrained.weights import Floats, Reader

if TYPE_CHECKING:
    import keras


class Family(ABC, Generic[Config]):
    """Converts a published model of one `model_type`, and builds it for each engine.

    A weight has three names. Its *key* is its name in the published safetensors file. Its *source
    name* is that key as the family normalises it, with slashes, and ending in `kernel` for a dense
    layer. Its *path* is its name in a run.

    The ONNX engine runs without TensorFlow, so a family imports its Keras layers only inside the
    methods that return them.
    """

    config_type: type[Config]

    @abstractmethod
    def read_config(
        self, settings: Mapping[str, Any], folder: Path, vocabulary: Sequence[str] | Subwords
    ) -> Config:
        """Converts the `settings` of config.json. Raises ValueError for one that is unsupported."""

    @abstractmethod
    def source_name(self, key: str) -> str:
        """Normalises a key. A classifier's dense layers become `pooler/dense` and `classifier`."""

    @abstractmethod
    def source_names(self, path: str) -> list[str]:
        """Lists the source names that a run's weight is made from: none if it is not pretrained."""

    def read_weight(self, path: str, read: Reader, config: Config) -> Floats:
        """Returns the published value of a run's weight. Raises KeyError if the file lacks it."""
        parts = [read(name) for name in self.source_names(path)]
        return np.concatenate(parts, axis=-1, dtype=np.float32)

    @abstractmethod
    def keras_encoder(self, config: Config, dropout: float, lora_rank: int = 0) -> "keras.Layer":
        """Returns a layer that is called as `BertEncoder` is. Every family names it `bert`."""

    @abstractmethod
    def keras_pooler(self, config: Config) -> "keras.Layer":
        """Returns the layer, named `pooler`, that makes a text's vector for a classifier.

        It takes the first token's state if `config.pools_first_token`, or else the mean state.
        """

    @abstractmethod
    def onnx_blocks(self, config: Config, weight: Reader) -> OnnxBlocks[Config]:
        """Returns the builder of the ONNX graph. `weight` reads a run's weight by its path."""
