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
