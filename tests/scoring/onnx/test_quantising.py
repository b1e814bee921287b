import numpy as np
import pytest
from scipy.stats import norm

from hatekeras.scoring.onnx.graph import GraphBuilder
from hatekeras.scoring.onnx.quantising import Int8Layers, quantise_kernel
from hatekeras.scoring.onnx.sessions import open_session

RNG = np.random.default_rng(0)


def through(kernel, inputs, smooth):
    graph = GraphBuilder("x", inputs.dtype, list(inputs.shape))
    layer = (kernel, np.zeros(kernel.shape[1], np.float32))
    output = Int8Layers(graph, [inputs]).dense("x", layer, smooth=smooth)
    return open_session(graph.serialised({"y": output}), 1).run(None, {"x": inputs})[0]


@pytest.mark.parametrize("rows", [64, 65])
def test_no_two_neighbouring_weights_can_saturate_16_bits(rows):
    kernel = RNG.choice([-1, -0.99, 0.003, 0.5, 1], (rows, 40)).astype(np.float32)
    steps, scales = quantise_kernel(kernel)
    pairs = np.pad(steps.astype(int), [(0, rows % 2), (0, 0)]).reshape(-1, 2, 40).sum(axis=1)
    assert 255 * np.abs(pairs).max() < 2**15
    assert np.abs(steps * scales - kernel).max() < 1 / 120


def test_the_largest_inputs_and_weights_multiply_rightly_on_this_processor():
    kernel, inputs = np.ones((64, 32), np.float32), np.ones((5, 64), np.float32)
    inputs[0] = 0
    assert through(kernel, inputs, smooth=False) == pytest.approx(inputs @ kernel, abs=0.5)


def test_one_huge_input_does_not_blur_the_others():
    kernel, inputs = (RNG.normal(size=shape).astype(np.float32) for shape in [(64, 32), (50, 64)])
    inputs[:, 7] *= 40
    kernel[7] /= 40
    plain, smooth = (np.abs(through(kernel, inputs, s) - inputs @ kernel).mean() for s in (0, 1))
    assert smooth < plain / 4


def test_a_column_of_zeros_stays_zero():
    steps, scales = quantise_kernel(np.zeros((4, 2), np.float32))
    assert (steps * scales).tolist() == [[0, 0]] * 4


def test_one_huge_token_does_not_blur_the_others_in_a_gated_layer():
    rng = np.random.default_rng(0)
    up, down, inputs = (
        rng.normal(0, 0.3, shape).astype(np.float32) for shape in [(32, 256), (128, 32), (1, 9, 32)]
    )
    inputs[0, 0] *= 8
    units, gates = np.split(inputs[0] @ up, 2, axis=1)
    hidden = (units * norm.cdf(units) * gates).astype(np.float32)
    graph = GraphBuilder("x", inputs.dtype, list(inputs.shape))
    layers = [(kernel, np.zeros(kernel.shape[1], np.float32)) for kernel in (up, down)]
    rounded = Int8Layers(graph, [inputs[0, 1:], hidden[1:]])
    output = rounded.gated_feed_forward("x", *layers, "BiasGelu")
    (found,) = open_session(graph.serialised({"y": output}), 1).run(None, {"x": inputs})[0]
    expected = (hidden @ down)[1:]
    assert np.abs(found[1:] - expected).mean() < np.abs(expected).mean() / 8
