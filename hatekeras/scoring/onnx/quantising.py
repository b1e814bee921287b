"""Quantises a transformer's dense layers to 8 bits.

Each block is built twice. `FloatLayers` builds it in float32, to record the activations of some
calibration inputs. `Int8Layers` then uses those activations to build the quantised block.

ONNX Runtime quantises a layer's whole input with one scale. A transformer has a few outlier
channels that are tens of times larger than the rest, so the rest would get only a few of the 256
levels. The outliers are therefore either scaled down first, or kept in float32.
"""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from hatekeras.pretrained.families.onnx_ops import Dense, Graph, exact_dense
from hatekeras.pretrained.weights import Floats

# SmoothQuant (Xiao et al. 2023) divides each large input channel by a factor, and multiplies its
# weights by the same factor. Here that is (the channel's peak / a reference peak) ** exponent,
# where the reference is a quantile of all channels' peaks.
_REFERENCE_QUANTILE = 0.3
_SMOOTHING_EXPONENT = 0.6
# In a feed-forward layer, this many hidden units with the largest activations stay in float32, as
# in LLM.int8 (Dettmers et al. 2022).
_OUTLIER_UNITS = 16


class FloatLayers:
    """Builds layers in float32, and lists each dense layer's input in `dense_inputs`."""

    def __init__(self, graph: Graph) -> None:
        self.graph = graph
        self.dense_inputs: list[str] = []

    def embed(self, ids: str, table: Floats) -> str:
        # The embeddings are quantised here too, so that the layers after them are calibrated on
        # the inputs that they will get in the final graph.
        return _quantised_embeddings(self.graph, ids, table)

    def dense(self, states: str, layer: Dense, *, smooth: bool) -> str:
        self.dense_inputs.append(states)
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
    """Builds layers with 8-bit weights. Their inputs are quantised at run time.

    Args:
        samples: The calibration activations of each dense layer, of shape `(tokens, channels)`, in
            the order of `FloatLayers.dense_inputs`.
    """

    def __init__(self, graph: Graph, samples: Iterable[Floats]) -> None:
        self.graph, self._samples = graph, iter(samples)

    def embed(self, ids: str, table: Floats) -> str:
        return _quantised_embeddings(self.graph, ids, table)

    def dense(self, states: str, layer: Dense, *, smooth: bool) -> str:
        return self._dense(states, layer, next(self._samples), smooth=smooth)

    def attention(self, states: str, projection: Dense, heads: int) -> str:
        graph = self.graph
        states, integers, scales, bias = self._quantised(
            states, projection, next(self._samples), True
        )
        values, scale, zero = graph.several(3, "DynamicQuantizeLinear", states)
        return graph("QAttention", values, integers, bias, scale, scales, "", zero, num_heads=heads)

    def feed_forward(self, states: str, up: Dense, down: Dense, gelu: str) -> str:
        graph, inputs, hidden = self.graph, next(self._samples), next(self._samples)
        outliers, rest = _split_outliers(hidden)
        exact = graph(gelu, graph("MatMul", states, up[0][:, outliers]), up[1][outliers])
        residual = graph("Add", states, graph("MatMul", exact, down[0][outliers]))
        units = self._dense(states, (up[0][:, rest], np.zeros_like(up[1][rest])), inputs, True)
        units = graph(gelu, units, up[1][rest])
        update = self._dense(units, (down[0][rest], down[1]), hidden[:, rest], smooth=False)
        return graph("Add", residual, update)

    def gated_feed_forward(self, states: str, up: Dense, down: Dense, gelu: str) -> str:
        graph, inputs, hidden = self.graph, next(self._samples), next(self._samples)
        outliers, rest = _split_outliers(hidden)

        def with_gates(units: NDArray[np.intp]) -> Dense:
            columns = np.concatenate([units, units + hidden.shape[1]])
            return up[0][:, columns], up[1][columns]

        exact = _gated(graph, exact_dense(graph, states, with_gates(outliers)), len(outliers), gelu)
        units = _gated(graph, self._dense(states, with_gates(rest), inputs, True), len(rest), gelu)
        update = self._dense_by_token(units, (down[0][rest], down[1]), hidden[:, rest])
        return graph("Add", graph("MatMul", exact, down[0][outliers]), update)

    def _dense(self, states: str, layer: Dense, sample: Floats, smooth: bool) -> str:
        states, integers, scales, bias = self._quantised(states, layer, sample, smooth)
        return self.graph("DynamicQuantizeMatMul", states, integers, scales, "", bias)

    def _dense_by_token(self, states: str, layer: Dense, sample: Floats) -> str:
        """Quantises each token with its own scale, so an outlier costs others no precision."""
        graph = self.graph
        states, integers, scales, bias = self._quantised(states, layer, sample, smooth=False)
        peaks = graph("ReduceMax", graph("Abs", states), axes=[2])
        peaks = graph("Add", peaks, np.array(1e-6, np.float32))
        product = graph("DynamicQuantizeMatMul", graph("Div", states, peaks), integers, scales)
        return graph("Add", graph("Mul", product, peaks), bias)

    def _quantised(
        self, states: str, layer: Dense, sample: Floats, smooth: bool
    ) -> tuple[str, NDArray[np.int8], Floats, Floats]:
        """Returns the (smoothed) input, the int8 kernel, its scales, and the corrected bias."""
        kernel, bias = layer
        if smooth:
            peaks = np.abs(sample).max(axis=0) + 1e-6
            ratios = peaks / np.quantile(peaks, _REFERENCE_QUANTILE)
            factors = np.maximum(ratios, 1, dtype=np.float32) ** _SMOOTHING_EXPONENT
            states = self.graph("Mul", states, 1 / factors)
            kernel, sample = kernel * factors[:, None], sample / factors
        integers, scales = quantise_kernel(kernel)
        # Bias correction: rounding the weights shifts the layer's mean output, so the difference
        # is added to the bias.
        return states, integers, scales, bias + sample.mean(axis=0) @ (kernel - integers * scales)


def _split_outliers(hidden: Floats) -> list[NDArray[np.intp]]:
    """Returns the indices of the outlier units, which stay in float32, and those of the rest."""
    order = np.argsort(-np.abs(hidden).max(axis=0), kind="stable")
    return np.split(order, [min(_OUTLIER_UNITS, len(order) // 2)])


def _gated(graph: Graph, projected: str, count: int, gelu: str) -> str:
    units, gates = graph.several(2, "Split", projected, axis=2)
    return graph("Mul", graph(gelu, units, np.zeros(count, np.float32)), gates)


def _quantised_embeddings(graph: Graph, ids: str, table: Floats) -> str:
    integers, scales = quantise_rows(table)
    rows = graph.cast(graph("Gather", integers, ids), np.float32)
    return graph("Mul", rows, graph("Gather", scales, ids))


def quantise_kernel(kernel: Floats) -> tuple[NDArray[np.int8], Floats]:
    """Returns the kernel as int8, and a scale for each column.

    A CPU without the VNNI instructions adds the products of two neighbouring weights in 16 bits.
    An input can be 255, so that sum saturates if the two weights add up to more than 128. Each
    scale therefore also covers the sums of the pairs.
    """
    pairs = np.add.reduceat(kernel, range(0, len(kernel), 2))
    peaks = np.maximum(np.abs(kernel).max(axis=0), np.abs(pairs).max(axis=0))
    scales = np.maximum(peaks / 127, np.finfo(np.float32).tiny)
    return np.rint(kernel / scales).astype(np.int8), scales


def quantise_rows(table: Floats) -> tuple[NDArray[np.int8], Floats]:
    """Returns an embedding table as int8, and a scale for each row."""
    peaks = np.maximum(table.max(axis=1), -table.min(axis=1))[:, None]
    scales = np.maximum(peaks / 127, np.finfo(np.float32).tiny)
    integers = table / scales
    return np.rint(integers, out=integers).astype(np.int8), scales
