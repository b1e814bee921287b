"""Early exits as ONNX nodes. `runs/exits.py` describes the method."""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import pairwise

import numpy as np

from hatekeras.pretrained.families.onnx_ops import Graph, exact_dense
from hatekeras.runs.exits import BLEND, Exits, Probe
from hatekeras.scoring.engines import WHOLE_NETWORK
from hatekeras.scoring.onnx.graph import GraphBuilder, Value

# A step adds the nodes of one piece of the network, given its input, and returns its output.
Step = Callable[[str], str]

_ZERO, _ONE = np.zeros((), np.float32), np.ones((), np.float32)


def with_exits(
    graph: GraphBuilder,
    steps: Sequence[Step],
    exits: Exits,
    *,
    head: Step,
    to_scores: Step,
) -> str:
    """Adds a network with its exits, and returns a window's scores.

    Args:
        steps: These add the embeddings and then each block.
        head: Turns the last block's output into scores.
        to_scores: Turns a probe's logits into scores.
    """
    largest_share = graph.cast(graph("Not", graph.flag(WHOLE_NETWORK)), np.float32)

    def stretch(start: int, end: int, states: str, total: Value, remaining: Value) -> list[str]:
        """Runs the steps up to the next exit, which takes its share of what is `remaining`."""
        for step in steps[start:end]:
            states = step(states)
        if end == len(steps):
            scores, share = head(states), remaining
        else:
            logits, share = _probe(graph, exits[end - 1], states, largest_share)
            scores, share = to_scores(logits), graph("Mul", share, remaining)
        total = graph("Add", total, graph("Mul", scores, share))
        return [states, total, graph("Sub", remaining, share)]

    # The branches follow one another. If they were nested, ONNX Runtime would keep a copy of a
    # block's weights for each level.
    ends = [*(depth + 1 for depth in sorted(exits)), len(steps)]
    values = stretch(0, ends[0], graph.input, _ZERO, _ONE)
    for start, end in pairwise(ends):
        goes_on = graph("Greater", values[2], _ZERO)
        values = graph.only_if(goes_on, partial(stretch, start, end), values)
    return values[1]


def _probe(graph: Graph, probe: Probe, states: str, largest_share: str) -> tuple[str, Value]:
    """Returns a probe's logits, and its share of the window's scores."""
    tokens = graph("Relu", exact_dense(graph, states, (probe.token_kernel, probe.token_bias)))
    pools = (graph(name, tokens, axes=[1], keepdims=0) for name in ("ReduceMean", "ReduceMax"))
    pooled = graph("Concat", graph("Gather", tokens, np.array(0), axis=1), *pools, axis=1)
    hidden = exact_dense(graph, pooled, (probe.hidden_kernel, probe.hidden_bias))
    logits = exact_dense(graph, graph("Relu", hidden), (probe.output_kernel, probe.output_bias))
    margin = graph("ReduceMin", graph("Sub", probe.limits, logits), keepdims=0)
    share = graph("Div", margin, np.array(BLEND, np.float32))
    return logits, graph("Clip", share, _ZERO, largest_share)
