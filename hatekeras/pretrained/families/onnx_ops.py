"""The interface between a family's ONNX blocks and the engine that rounds them to 8 bits."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any, Generic, Protocol

import numpy as np

from hatekeras.pretrained.config import Config
from hatekeras.pretrained.weights import Floats, Reader

# A kernel and its bias.
Dense = tuple[Floats, Floats]


class Graph(Protocol):
    """Adds a node, and returns its output's name. An input is such a name, or a constant."""

    def __call__(self, operator: str, *inputs: str | np.ndarray, **attributes: Any) -> str: ...

    def several(
        self, count: int, operator: str, *inputs: str | np.ndarray, **attributes: Any
    ) -> list[str]:
        """Adds a node that has `count` outputs."""

    def cast(self, value: str, dtype: type[np.generic]) -> str: ...


class Layers(Protocol):
    """Adds the layers that have large weights to `graph`, in float32 or in 8 bits."""

    graph: Graph

    def embed(self, ids: str, table: Floats) -> str: ...

    def dense(self, states: str, layer: Dense, *, smooth: bool) -> str:
        """Pass `smooth` for normalised states, since a few of their channels are very large."""

    def attention(self, states: str, projection: Dense, heads: int) -> str:
        """Self-attention, where `projection` gives the queries, the keys and the values."""

    def feed_forward(self, states: str, up: Dense, down: Dense, gelu: str) -> str:
        """Returns `states` plus the two layers' update. `gelu` is an operator's name."""

    def gated_feed_forward(self, states: str, up: Dense, down: Dense, gelu: str) -> str:
        """Returns the update alone. `up` gives the units, and then a gate for each of them."""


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
        """If `first_only`, the output is the first token's state alone, as `(1, 1, width)`."""

    def sequence(self, graph: Graph, states: str) -> str:
        """Turns the last block's output into the encoder's."""
        return states

    @abstractmethod
    def pooler(self, graph: Graph, vector: str) -> str:
        """Applies the pooler to the `(1, width)` first or mean state."""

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
