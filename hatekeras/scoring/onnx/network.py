"""Builds the ONNX graph of a transformer and its head, from token ids to probabilities.

The batch size is always 1. No work is then spent on padding, and a text's scores never depend on
the other texts in a batch, as they would with dynamic quantisation.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from hatekeras.pretrained.families.onnx_ops import (
    Dense,
    Graph,
    Layers,
    OnnxBlocks,
    dense_weights,
    exact_dense,
)
from hatekeras.pretrained.weights import Floats
from hatekeras.recipes.schema import HeadSettings
from hatekeras.runs.exits import Exits
from hatekeras.scoring.onnx.exits import Step, with_exits
from hatekeras.scoring.onnx.graph import GraphBuilder
from hatekeras.scoring.onnx.heads import head_vector, reads_first_token_only
from hatekeras.scoring.onnx.quantising import FloatLayers, Int8Layers
from hatekeras.scoring.onnx.sessions import INPUT, open_session
from hatekeras.tasks import Task

# A part adds the nodes of one piece of the network, given its input's name, and returns its output.
Part = Callable[[Layers, str], str]


@dataclass(frozen=True)
class Network:
    """The description of a run's network, from which its ONNX graph is built.

    Attributes:
        activation: `softmax` or `sigmoid`, as in the recipe's `output.type`.
        learnt: The classes that the network was trained on. If they are finer than those of `task`,
            their probabilities are summed into those.
    """

    encoder: OnnxBlocks[Any]
    head: HeadSettings
    activation: str
    task: Task
    learnt: Task

    def parts(self) -> list[Part]:
        """Returns the embeddings and the blocks, in order. Each one feeds the next."""
        last = self.encoder.config.num_hidden_layers - 1
        # If the head reads only the first token, the last block need not compute the others.
        first_only = reads_first_token_only(self.head, self.encoder)
        blocks = (
            partial(self.encoder.block, index=index, first_only=first_only and index == last)
            for index in range(last + 1)
        )
        return [self.encoder.embeddings, *blocks]

    def serialised(self, windows: list[list[int]], exits: Exits) -> tuple[bytes, Floats]:
        """Returns the quantised model's bytes, and the float32 scores of `windows`.

        Args:
            windows: The token ids of the inputs on which quantisation is calibrated.
        """
        graph, steps, expected = self._calibrated(windows)
        if exits:
            return graph.serialised(self._outputs_with_exits(graph, steps, exits)), expected
        states = graph.input
        for step in steps:
            states = step(states)
        return graph.serialised(self.outputs(graph, states)), expected

    def serialised_for_probes(self, windows: list[list[int]], depths: Sequence[int]) -> bytes:
        """Returns a model that gives the scores, and then the token states at each of `depths`."""
        graph, steps, _ = self._calibrated(windows)
        states = [graph.input]
        for step in steps:
            states.append(step(states[-1]))
        # The token ids and the embeddings come before the first block's output.
        inputs = {f"depth_{depth}": states[1 + depth] for depth in depths}
        return graph.serialised({"scores": self._scores(graph, states[-1])} | inputs)

    def _calibrated(self, windows: list[list[int]]) -> tuple[GraphBuilder, list[Step], Floats]:
        """Returns an empty graph, the steps that add the quantised parts, and float32 scores."""
        graph = GraphBuilder(INPUT, np.dtype(np.int64), [1, "tokens"])
        steps: list[Step] = []
        samples = [np.array([ids], np.int64) for ids in windows]
        # Parts are run one at a time, so that the whole network is never in memory in float32.
        for part in self.parts():
            samples, activations = _run_in_float32(part, samples)
            steps.append(partial(part, Int8Layers(graph, activations)))
        expected, _ = _run_in_float32(lambda layers, x: self._scores(layers.graph, x), samples)
        return graph, steps, np.vstack(expected)

    def _outputs_with_exits(
        self, graph: GraphBuilder, steps: list[Step], exits: Exits
    ) -> dict[str, str]:
        def split(columns: str) -> list[str]:
            sizes = np.array([len(self.task.classes), len(self.task.attributes)])
            return graph.several(2, "Split", columns, sizes, axis=1)

        def to_scores(logits: str) -> str:
            classes, attributes = split(logits)
            return graph("Concat", graph("Softmax", classes), _sigmoid(graph, attributes), axis=1)

        head = partial(self._scores, graph)
        classes, attributes = split(with_exits(graph, steps, exits, head=head, to_scores=to_scores))
        outputs = {"probabilities": classes, "attributes": attributes}
        return outputs if self.task.attributes else {"probabilities": classes}

    def _scores(self, graph: Graph, states: str) -> str:
        return graph("Concat", *self.outputs(graph, states).values(), axis=1)

    def _layer(self, name: str) -> Dense:
        return dense_weights(self.encoder.weight, name)

    def outputs(self, graph: Graph, states: str) -> dict[str, str]:
        """Adds the head and the output layers after the last block."""
        vector = head_vector(graph, self.head, self.encoder, states)
        outputs = {"probabilities": self._classes(graph, vector)}
        if self.task.attributes:
            logits = exact_dense(graph, vector, self._layer("attributes"))
            outputs["attributes"] = _sigmoid(graph, logits)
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
            "MatMul", probabilities, np.array(self.learnt.aggregation_matrix(self.task), np.float32)
        )


def _sigmoid(graph: Graph, logits: str) -> str:
    return graph("Exp", _log_sigmoid(graph, logits))


def _log_sigmoid(graph: Graph, logits: str) -> str:
    # ONNX Runtime's Sigmoid has an absolute error of about 1e-7, which would distort the smallest
    # scores. Softplus keeps their precision.
    return graph("Neg", graph("Softplus", graph("Neg", logits)))


def _run_in_float32(part: Part, samples: list[np.ndarray]) -> tuple[list[np.ndarray], list[Floats]]:
    """Runs one part of the network on the calibration samples, without quantising its layers.

    Returns:
        The part's output for each sample, and for each of its dense layers the inputs that it got,
        with the tokens of all samples in one array of shape `(tokens, channels)`.
    """
    graph = GraphBuilder("input", samples[0].dtype, [1, "tokens", *samples[0].shape[2:]])
    layers = FloatLayers(graph)
    values = [part(layers, graph.input), *layers.dense_inputs]
    model = graph.serialised({f"output_{index}": value for index, value in enumerate(values)})
    session = open_session(model, threads=1)
    results = [session.run(None, {"input": each}) for each in samples]
    outputs, *activations = zip(*results, strict=True)
    return list(outputs), [np.concatenate(each, axis=1)[0] for each in activations]
