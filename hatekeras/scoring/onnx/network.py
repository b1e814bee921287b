"""A transformer with a pooled head as an ONNX graph, from one window's ids to its probabilities.

With one window a call there is no padding, and no score depends on another text.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
from onnx import TensorProto

from hatekeras.pretrained.config import BertConfig
from hatekeras.pretrained.families import FAMILIES
from hatekeras.recipes.schema import PooledHeadSettings
from hatekeras.scoring.onnx.graph import Graph
from hatekeras.scoring.onnx.quantising import (
    ByteLayers,
    Dense,
    FloatLayers,
    Floats,
    Layers,
    exact_dense,
    quantise_rows,
)
from hatekeras.scoring.onnx.sessions import INPUT, open_session
from hatekeras.tasks import Task

Part = Callable[[Layers, str], str]


@dataclass(frozen=True)
class Network:
    """A run's layers.

    Attributes:
        weight: Reads a weight by its name in the run.
        activation: `softmax` or `sigmoid`, as in the recipe's `output.type`.
        learnt: The network's classes. If finer than the task's, their probabilities are summed.
    """

    weight: Callable[[str], Floats]
    config: BertConfig
    head: PooledHeadSettings
    activation: str
    task: Task
    learnt: Task

    def serialised(self, windows: list[list[int]]) -> tuple[bytes, Floats]:
        """Returns the model, rounded to suit `windows`, and their scores before rounding."""
        graph = Graph(INPUT, np.dtype(np.int64), [1, "tokens"])
        states, samples = graph.input, [np.array([ids], np.int64) for ids in windows]
        parts: list[Part] = [self._embeddings]
        parts += (partial(self._block, index) for index in range(self.config.num_hidden_layers))
        # A part at a time, so that the whole network is never in memory in float32.
        for part in parts:
            samples, seen = _trial(part, samples)
            states = part(ByteLayers(graph, seen), states)
        expected, _ = _trial(self._scores, samples)
        return graph.serialised(self._outputs(graph, states)), np.vstack(expected)

    def _scores(self, layers: Layers, states: str) -> str:
        return layers.graph("Concat", *self._outputs(layers.graph, states).values(), axis=1)

    def _layer(self, name: str) -> Dense:
        return self.weight(f"{name}/kernel"), self.weight(f"{name}/bias")

    def _norm(self, graph: Graph, states: str, name: str) -> str:
        gamma, beta = self.weight(f"{name}/gamma"), self.weight(f"{name}/beta")
        return graph("LayerNormalization", states, gamma, beta, epsilon=self.config.layer_norm_eps)

    def _embeddings(self, layers: Layers, ids: str) -> str:
        graph, (steps, scales) = layers.graph, quantise_rows(self.weight("bert/token_embeddings"))
        tokens = graph("Cast", graph("Gather", steps, ids), to=TensorProto.FLOAT)
        tokens = graph("Mul", tokens, graph("Gather", scales, ids))
        table = self.weight("bert/position_embeddings") + self.weight("bert/segment_embedding")
        if (padding_id := self.config.padding_id) is None:
            positions = graph("Slice", table, np.array([0]), graph("Shape", ids, start=1))
        else:
            # As in RoBERTa, a token with that id is not counted, and has the id as its position.
            is_counted = graph("Not", graph("Equal", ids, np.array(padding_id)))
            counted = graph("Cast", is_counted, to=TensorProto.INT64)
            counts = graph("Mul", graph("CumSum", counted, np.array(1)), counted)
            positions = graph("Gather", table[padding_id:], counts)
        return self._norm(graph, graph("Add", tokens, positions), "bert/embedding_norm")

    def _block(self, index: int, layers: Layers, states: str) -> str:
        graph, name, width = layers.graph, f"bert/block_{index}", self.config.hidden_size
        heads = self.config.num_attention_heads
        kernel, bias = self._layer(f"{name}/query_key_value")
        if index < self.config.num_hidden_layers - 1:
            context = layers.attention(states, (kernel, bias), heads)
        else:
            # The head reads only the first token, so the others give no more than keys and values.
            projected = layers.dense(states, (kernel[:, width:], bias[width:]), smooth=True)
            states = graph("Gather", states, np.array([0]), axis=1)
            query = layers.dense(states, (kernel[:, :width], bias[:width]), smooth=True)
            keys, values = graph.several(2, "Split", projected, axis=2)
            context = graph("MultiHeadAttention", query, keys, values, num_heads=heads)
        update = layers.dense(context, self._layer(f"{name}/attention_output"), smooth=False)
        states = self._norm(graph, graph("Add", states, update), f"{name}/attention_norm")
        up, down = self._layer(f"{name}/intermediate"), self._layer(f"{name}/output")
        gelu = "FastGelu" if self.config.approximate_gelu else "BiasGelu"
        return self._norm(graph, layers.feed_forward(states, up, down, gelu), f"{name}/output_norm")

    def _outputs(self, graph: Graph, states: str) -> dict[str, str]:
        vector = exact_dense(graph, graph("Flatten", states), self._layer("pooler"))
        vector = graph(FAMILIES[self.config.model_type].pooler_activation.title(), vector)
        for index in range(len(self.head.dense_units)):
            vector = graph("Relu", exact_dense(graph, vector, self._layer(f"dense_{index}")))
        outputs = {"probabilities": self._classes(graph, vector)}
        if self.task.attributes:
            logits = exact_dense(graph, vector, self._layer("attributes"))
            outputs["attributes"] = graph("Exp", _log_sigmoid(graph, logits))
        return outputs

    def _classes(self, graph: Graph, vector: str) -> str:
        logits = exact_dense(graph, vector, self._layer("classes"))
        if self.activation == "sigmoid":
            if self.learnt.sigmoid_units == 1:
                logits = graph("Concat", graph("Neg", logits), logits, axis=1)
            logits = _log_sigmoid(graph, logits)
        probabilities = graph("Softmax", logits)
        if self.learnt.classes == self.task.classes:
            return probabilities
        return graph(
            "MatMul", probabilities, np.array(self.learnt.belonging(self.task), np.float32)
        )


def _log_sigmoid(graph: Graph, logits: str) -> str:
    # ONNX Runtime's Sigmoid is good only to 1e-7, which would round the smallest scores.
    return graph("Neg", graph("Softplus", graph("Neg", logits)))


def _trial(part: Part, samples: list[np.ndarray]) -> tuple[list[np.ndarray], list[Floats]]:
    """Runs a part in float32. Returns its outputs, and all that reached each of its layers."""
    graph = Graph("input", samples[0].dtype, [1, "tokens", *samples[0].shape[2:]])
    layers = FloatLayers(graph)
    values = [part(layers, graph.input), *layers.watched]
    model = graph.serialised({f"output_{index}": value for index, value in enumerate(values)})
    session = open_session(model, threads=1)
    outputs, *seen = zip(*(session.run(None, {"input": each}) for each in samples), strict=True)
    return list(outputs), [np.concatenate(each, axis=1)[0] for each in seen]
