"""The heads of `models/heads.py` as ONNX nodes, in float32.

The graph scores one sequence at a time, so there is no padding and no layer needs a mask.
"""

from collections.abc import Sequence
from typing import assert_never

import numpy as np

from hatekeras.pretrained.families.onnx_ops import Graph, OnnxBlocks, dense_weights, exact_dense
from hatekeras.pretrained.weights import Floats, Reader
from hatekeras.recipes.schema import HeadSettings

# Keras stores an LSTM's gates as (input, forget, cell, output), but ONNX expects them as
# (input, output, forget, cell).
_GATE_ORDER = (0, 3, 1, 2)


def reads_first_token_only(head: HeadSettings, encoder: OnnxBlocks) -> bool:
    return head.type == "pooled" and encoder.config.pools_first_token


def head_vector(graph: Graph, head: HeadSettings, encoder: OnnxBlocks, states: str) -> str:
    """Turns the last block's output into the `(1, units)` vector that the output layers take."""
    weight, features = encoder.weight, encoder.sequence(graph, states)
    match head.type:
        case "pooled":
            if not encoder.config.pools_first_token:
                features = graph("ReduceMean", features, axes=[1])
            vector = encoder.pooler(graph, graph("Flatten", features))
            return _dense_layers(graph, weight, vector, head.dense_units)
        case "cnn":
            for index in range(len(head.filters)):
                features = _convolution(graph, weight, features, f"convolution_{index}")
            return _dense_layers(graph, weight, _max_pool(graph, features), head.dense_units)
        case "text_cnn":
            pooled = [
                _max_pool(graph, _convolution(graph, weight, features, f"convolution_{index}"))
                for index in range(len(head.kernel_sizes))
            ]
            return graph("Concat", *pooled, axis=1)
        case "lstm":
            for index in range(len(head.units)):
                features = _lstm(graph, weight, features, f"lstm_{index}", "forward")
            return graph("Gather", features, np.array(-1), axis=1)
        case "attention":
            features = graph(
                "Tanh", exact_dense(graph, features, dense_weights(weight, "transform"))
            )
            ahead = _lstm(graph, weight, features, "bilstm/forward_ahead", "forward")
            behind = _lstm(graph, weight, features, "bilstm/behind", "reverse")
            vector = _attention_pool(graph, weight, graph("Concat", ahead, behind, axis=2))
            return _dense_layers(graph, weight, vector, head.dense_units)
    assert_never(head)


def _dense_layers(graph: Graph, weight: Reader, vector: str, units: Sequence[int]) -> str:
    for index in range(len(units)):
        vector = graph("Relu", exact_dense(graph, vector, dense_weights(weight, f"dense_{index}")))
    return vector


def _convolution(graph: Graph, weight: Reader, features: str, name: str) -> str:
    """Computes `Conv1D(padding="same")` as a dense layer over each token and its neighbours.

    ONNX Runtime's Conv is avoided because its rounding depends on the number of threads, so a text
    would score differently alone and in a batch.
    """
    kernel, bias = dense_weights(weight, name)
    size, _, filters = kernel.shape
    padded = graph("Pad", features, np.array([0, (size - 1) // 2, 0, 0, size // 2, 0]))
    length = graph("Shape", features, start=1, end=2)
    shifted = [
        graph("Slice", padded, start, graph("Add", length, start), np.array([1]))
        for start in np.arange(size)[:, None]
    ]
    spans = graph("Concat", *shifted, axis=2)
    return graph("Relu", exact_dense(graph, spans, (kernel.reshape(-1, filters), bias)))


def _max_pool(graph: Graph, features: str) -> str:
    return graph("ReduceMax", features, axes=[1], keepdims=0)


def _lstm(graph: Graph, weight: Reader, features: str, name: str, direction: str) -> str:
    """Returns the `(1, tokens, units)` outputs, in the tokens' order for either direction."""

    def converted(leaf: str) -> Floats:
        gates = np.split(weight(f"{name}/lstm_cell/{leaf}").T, 4)
        return np.concatenate([gates[index] for index in _GATE_ORDER])[None]

    kernel, recurrent, bias = map(converted, ("kernel", "recurrent_kernel", "bias"))
    # ONNX expects a second bias, for the recurrent kernel. Keras has none, so it is zero.
    biases, units = np.hstack([bias, np.zeros_like(bias)]), recurrent.shape[-1]
    steps = graph("Transpose", features, perm=[1, 0, 2])
    outputs = graph(
        "LSTM", steps, kernel, recurrent, biases, hidden_size=units, direction=direction
    )
    return graph("Reshape", outputs, np.array([1, -1, units]))


def _attention_pool(graph: Graph, weight: Reader, features: str) -> str:
    keys = graph("Tanh", exact_dense(graph, features, dense_weights(weight, "attention")))
    attention = graph("Softmax", graph("MatMul", keys, weight("attention/query")), axis=1)
    return graph("ReduceSum", graph("Mul", features, attention), np.array([1]), keepdims=0)
