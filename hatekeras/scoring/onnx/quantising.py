"""A network's dense layers: in float32 to see what reaches them, and then in 8 bits.

ONNX Runtime gives all of a layer's inputs one scale. A few of a transformer's are tens of times
the rest, and would leave those only a handful of steps, so they are dealt with apart.
"""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from hatekeras.pretrained.families.onnx_ops import Dense, Graph, exact_dense
from hatekeras.pretrained.weights import Floats

# An input above this quantile is shrunk by this power of its excess, and its weights grow to
# match (SmoothQuant: Xiao et al. 2023).
_USUAL, _SMOOTHING = 0.3, 0.6
# How many of a feed-forward layer's units stay in float32 (LLM.int8: Dettmers et al. 2022).
_EXACT_UNITS = 16


class FloatLayers:
    """Lists the input of each dense layer in `watched`."""

    def __init__(self, graph: Graph) -> None:
        self.graph = graph
        self.watched: list[str] = []

    def embed(self, ids: str, table: Floats) -> str:
        # The table is rounded here too, so that later layers see the inputs that they will get.
        return _rounded_embeddings(self.graph, ids, table)

    def dense(self, states: str, layer: Dense, *, smooth: bool) -> str:
        self.watched.append(states)
        return exact_dense(self.graph, states, layer)

    def attention(self, states: str, projection: Dense, heads: int) -> str:
        parts = self.graph.several(3, "Split", self.dense(states, projection, smooth=True), axis=2)
        return self.graph("MultiHeadAttention", *parts, num_heads=heads)

    def feed_forward(self, states: str, up: Dense, down: Dense, gelu: str) -> str:
        hidden = self.graph(gelu, self.dense(states, up, smooth=True), np.zeros_like(up[1]))
        return self.graph("Add", states, self.dense(hidden, down, smooth=False))

    def gated_feed_forward(self, states: str, up: Dense, down: Dense, gelu: str) -> str:
        hidden = _gated(self.graph, self.dense(states, up, smooth=True), len(down[0]), gelu)
        return self.dense(hidden, down, smooth=False)


class Int8Layers:
    """`samples` has `(tokens, inputs)` values for each layer that `FloatLayers` watched."""

    def __init__(self, graph: Graph, samples: Iterable[Floats]) -> None:
        self.graph, self._samples = graph, iter(samples)

    def embed(self, ids: str, table: Floats) -> str:
        return _rounded_embeddings(self.graph, ids, table)

    def dense(self, states: str, layer: Dense, *, smooth: bool) -> str:
        return self._dense(states, layer, next(self._samples), smooth=smooth)

    def attention(self, states: str, projection: Dense, heads: int) -> str:
        graph = self.graph
        states, steps, scales, bias = self._rounded(states, projection, next(self._samples), True)
        values, scale, zero = graph.several(3, "DynamicQuantizeLinear", states)
        return graph("QAttention", values, steps, bias, scale, scales, "", zero, num_heads=heads)

    def feed_forward(self, states: str, up: Dense, down: Dense, gelu: str) -> str:
        graph, inputs, hidden = self.graph, next(self._samples), next(self._samples)
        large, rest = _largest_units(hidden)
        exact = graph(gelu, graph("MatMul", states, up[0][:, large]), up[1][large])
        residual = graph("Add", states, graph("MatMul", exact, down[0][large]))
        units = self._dense(states, (up[0][:, rest], np.zeros_like(up[1][rest])), inputs, True)
        units = graph(gelu, units, up[1][rest])
        update = self._dense(units, (down[0][rest], down[1]), hidden[:, rest], smooth=False)
        return graph("Add", residual, update)

    def gated_feed_forward(self, states: str, up: Dense, down: Dense, gelu: str) -> str:
        graph, inputs, hidden = self.graph, next(self._samples), next(self._samples)
        large, rest = _largest_units(hidden)

        def with_gates(units: NDArray[np.intp]) -> Dense:
            columns = np.concatenate([units, units + hidden.shape[1]])
            return up[0][:, columns], up[1][columns]

        exact = _gated(graph, exact_dense(graph, states, with_gates(large)), len(large), gelu)
        units = _gated(graph, self._dense(states, with_gates(rest), inputs, True), len(rest), gelu)
        update = self._dense_by_token(units, (down[0][rest], down[1]), hidden[:, rest])
        return graph("Add", graph("MatMul", exact, down[0][large]), update)

    def _dense(self, states: str, layer: Dense, sample: Floats, smooth: bool) -> str:
        states, steps, scales, bias = self._rounded(states, layer, sample, smooth)
        return self.graph("DynamicQuantizeMatMul", states, steps, scales, "", bias)

    def _dense_by_token(self, states: str, layer: Dense, sample: Floats) -> str:
        """Rounds each token on its own scale, so that one with large values blurs no other."""
        graph = self.graph
        states, steps, scales, bias = self._rounded(states, layer, sample, smooth=False)
        tops = graph("ReduceMax", graph("Abs", states), axes=[2])
        tops = graph("Add", tops, np.array(1e-6, np.float32))
        product = graph("DynamicQuantizeMatMul", graph("Div", states, tops), steps, scales)
        return graph("Add", graph("Mul", product, tops), bias)

    def _rounded(
        self, states: str, layer: Dense, sample: Floats, smooth: bool
    ) -> tuple[str, NDArray[np.int8], Floats, Floats]:
        """Returns the layer's input, its kernel as steps and scales, and its bias."""
        kernel, bias = layer
        if smooth:
            tops = np.abs(sample).max(axis=0) + 1e-6
            factors = (
                np.maximum(tops / np.quantile(tops, _USUAL), 1, dtype=np.float32) ** _SMOOTHING
            )
            states = self.graph("Mul", states, 1 / factors)
            kernel, sample = kernel * factors[:, None], sample / factors
        steps, scales = quantise_kernel(kernel)
        # Bias correction: rounding the weights shifts the layer's mean output, so the difference
        # is added to the bias.
        return states, steps, scales, bias + sample.mean(axis=0) @ (kernel - steps * scales)


def _largest_units(hidden: Floats) -> list[NDArray[np.intp]]:
    """Returns the units that stay in float32, and the rest, from a sample of their values."""
    order = np.argsort(-np.abs(hidden).max(axis=0), kind="stable")
    return np.split(order, [min(_EXACT_UNITS, len(order) // 2)])


def _gated(graph: Graph, projected: str, count: int, gelu: str) -> str:
    units, gates = graph.several(2, "Split", projected, axis=2)
    return graph("Mul", graph(gelu, units, np.zeros(count, np.float32)), gates)


def _rounded_embeddings(graph: Graph, ids: str, table: Floats) -> str:
    steps, scales = quantise_rows(table)
    rows = graph.cast(graph("Gather", steps, ids), np.float32)
    return graph("Mul", rows, graph("Gather", scales, ids))


def quantise_kernel(kernel: Floats) -> tuple[NDArray[np.int8], Floats]:
    """Returns whole steps, and a scale for each column.

    A processor without VNNI adds each two neighbouring products in 16 bits. An input may be 255, so
    that sum saturates unless the two weights come to 128 at most.
    """
    pairs = np.add.reduceat(kernel, range(0, len(kernel), 2))
    tops = np.maximum(np.abs(kernel).max(axis=0), np.abs(pairs).max(axis=0))
    scales = np.maximum(tops / 127, np.finfo(np.float32).tiny)
    return np.rint(kernel / scales).astype(np.int8), scales


def quantise_rows(table: Floats) -> tuple[NDArray[np.int8], Floats]:
    tops = np.maximum(table.max(axis=1), -table.min(axis=1))[:, None]
    scales = np.maximum(tops / 127, np.finfo(np.float32).tiny)
    steps = table / scales
    return np.rint(steps, out=steps).astype(np.int8), scales
