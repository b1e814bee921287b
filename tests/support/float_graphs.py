"""Runs the ONNX engine's graph with no rounding, so that it can be compared closely."""

import numpy as np

from hatekeras.runs.assets import Assets
from hatekeras.scoring.onnx.building import network_of
from hatekeras.scoring.onnx.graph import GraphBuilder
from hatekeras.scoring.onnx.quantising import FloatLayers
from hatekeras.scoring.onnx.sessions import open_session


class _Unrounded(FloatLayers):
    def embed(self, ids, table):
        return self.graph("Gather", table, ids)


def float_probabilities(run, windows):
    """Returns `(windows, classes)` probabilities for lists of token ids."""
    network = network_of(run, Assets(run.checked_assets()))
    graph = GraphBuilder("ids", np.dtype(np.int64), [1, "tokens"])
    states = graph.input
    for part in network.parts():
        states = part(_Unrounded(graph), states)
    session = open_session(graph.serialised(network.outputs(graph, states)), threads=1)
    return np.vstack([session.run(["probabilities"], {"ids": [ids]})[0] for ids in windows])


def float_states(encoder, windows):
    """Returns all the tokens' states from `OnnxBlocks`, and each window's pooled mean state."""
    graph = GraphBuilder("ids", np.dtype(np.int64), [1, "tokens"])
    states = encoder.embeddings(layers := _Unrounded(graph), graph.input)
    for index in range(encoder.config.num_hidden_layers):
        states = encoder.block(layers, states, index, first_only=False)
    states = encoder.sequence(graph, states)
    pooled = encoder.pooler(graph, graph("ReduceMean", states, axes=[1], keepdims=0))
    session = open_session(graph.serialised({"states": states, "pooled": pooled}), threads=1)
    states, pooled = zip(*(session.run(None, {"ids": [ids]}) for ids in windows), strict=True)
    return np.hstack(states)[0], np.vstack(pooled)
