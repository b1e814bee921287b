"""The interface between a family's ONNX blocks and the engine that quantises them to int8."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any, Generic, Protocol

import numpy as np

from hatekeras.pretrained.config import Config
from hatekeras.pretrained.weights import Floats, Reader

# A dense layer is given as its kernel and its bias.
Dense = tuple[Floats, Floats]


class Graph(Protocol):
    """An ONNX graph being built. Calling it adds a node, and returns the name of its output.

    Each input is either such a name or an array, which becomes a constant.
    """

    def __call__(self, operator: str, *inputs: str | np.ndarray, **attributes: Any) -> str: ...

    def several(
        self, count: int, operator: str, *inputs: str | np.ndarray, **attributes: Any
    ) -> list[str]:
        """Adds a node that has `count` outputs."""

    def cast(self, value: str, dtype: type[np.generic]) -> str: ...


class Layers(Protocol):
    """Adds the layers that have large weights to `graph`, in float32 or quantised to int8."""

    graph: Graph

    def embed(self, ids: str, table: Floats) -> str: ...

    def dense(self, states: str, layer: Dense, *, smooth: bool) -> str:
        """Adds a dense layer. `smooth` turns on SmoothQuant if the layer is quantised.

        Use it after a layer normalisation, whose output has a few very large channels.
        """

    def attention(self, states: str, projection: Dense, heads: int) -> str:
        """Adds self-attention, whose queries, keys and values all come from `projection`."""

    def feed_forward(self, states: str, up: Dense, down: Dense, gelu: str) -> str:
        """Adds a feed-forward block with its residual connection. `gelu` names an ONNX operator."""

    def gated_feed_forward(self, states: str, up: Dense, down: Dense, gelu: str) -> str:
        """Adds a gated feed-forward block (GeGLU), without a residual connection.

        The first half of `up`'s output goes through the GELU, and the second half multiplies it.
        """


@dataclass(frozen=True)
class OnnxBlocks(ABC, Generic[Config]):
    """A transformer as ONNX nodes, for one window with no padding.

    One `(1, tokens, width)` value passes from each block to the next, and nothing else does, so a
    graph can be cut between any two blocks.

    Attributes:
        weight: Reads a weight by its path in the run.
    """

    config: Config
    weight: Reader

    @abstractmethod
    def embeddings(self, layers: Layers, ids: str) -> str: ...

    @abstractmethod
    def block(self, layers: Layers, states: str, index: int, first_only: bool) -> str:
        """Adds one block. With `first_only`, it outputs just the first token: `(1, 1, width)`."""

    def sequence(self, graph: Graph, states: str) -> str:
        """Applies whatever follows the last block, such as a final normalisation."""
        return states

    @abstractmethod
    def pooler(self, graph: Graph, vector: str) -> str:
        """Applies the pooler to a `(1, width)` vector: the first token's state, or the mean."""

    @property
    def gelu(self) -> str:
        """The name of the operator that adds a bias and applies the config's GELU."""
        return "FastGelu" if self.config.approximate_gelu else "BiasGelu"


def dense_weights(weight: Reader, name: str, *, use_bias: bool = True) -> Dense:
    kernel = weight(f"{name}/kernel")
    return kernel, weight(f"{name}/bias") if use_bias else np.zeros(kernel.shape[-1], np.float32)


def exact_dense(graph: Graph, states: str, layer: Dense) -> str:
    """Applies a dense layer in float32."""
    return graph("Add", graph("MatMul", states, layer[0]), layer[1])
