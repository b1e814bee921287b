"""Trains the probe of one early exit to estimate logits from the token states of windows."""

from collections.abc import Sequence

import keras
import numpy as np
import tensorflow as tf
from numpy.typing import NDArray

from hatekeras.models.exits import probe_logits
from hatekeras.pretrained.weights import Floats
from hatekeras.runs.exits import Probe

_UNITS, _EPOCHS, _BATCH_SIZE = 48, 8, 32
_LEARNING_RATE, _WEIGHT_DECAY = 3e-3, 0.1
# The mean and the spread of each channel are taken from this many windows.
_WINDOWS_FOR_SCALING = 1000
_LEAST_DEVIATION = 1e-3


def train_probe(states: Sequence[np.ndarray], logits: Floats, weights: Floats) -> Probe:
    """Returns a probe whose limits let no window out.

    Args:
        states: A `(tokens, width)` array for each window.
        logits: A row of targets for each window.
        weights: What each output's error is multiplied by.
    """
    rng = np.random.default_rng(0)
    sample, *_ = _batch(states[:_WINDOWS_FOR_SCALING])
    mean, deviation = sample.mean(axis=0), sample.std(axis=0) + _LEAST_DEVIATION
    centre, width, outputs = logits.mean(axis=0), len(mean), logits.shape[1]
    variables = [
        *_dense(width, _UNITS, rng),
        *_dense(3 * _UNITS, _UNITS, rng),
        *_dense(_UNITS, outputs, rng),
    ]
    closed = np.full(outputs, -np.inf, np.float32)
    batches = max(len(states) // _BATCH_SIZE, 1)
    rate = keras.optimizers.schedules.CosineDecay(_LEARNING_RATE, _EPOCHS * batches)
    optimizer = keras.optimizers.AdamW(rate, weight_decay=_WEIGHT_DECAY)
    optimizer.build(variables)

    @tf.function(reduce_retracing=True)
    def step(tokens: tf.Tensor, windows: tf.Tensor, firsts: tf.Tensor, targets: tf.Tensor) -> None:
        with tf.GradientTape() as tape:
            scaled = (tokens - mean) / deviation
            found = probe_logits(Probe._make([*variables, closed]), scaled, windows, firsts)
            loss = tf.reduce_mean(tf.square((found + centre - targets) * weights))
        optimizer.apply(tape.gradient(loss, variables), variables)

    for _ in range(_EPOCHS):
        for rows in np.array_split(rng.permutation(len(states)), batches):
            step(*_batch([states[row] for row in rows]), logits[rows])

    # The scaling of the inputs and the centring of the targets are folded into the weights.
    probe = Probe._make([*(variable.numpy() for variable in variables), closed])
    kernel = probe.token_kernel / deviation[:, None]
    return probe._replace(
        token_kernel=kernel,
        token_bias=probe.token_bias - mean @ kernel,
        output_bias=probe.output_bias + centre,
    )


def estimate(probe: Probe, states: Sequence[np.ndarray]) -> Floats:
    """Returns the probe's logits for each window."""
    starts = range(0, len(states), _BATCH_SIZE)
    batches = (_batch(states[start : start + _BATCH_SIZE]) for start in starts)
    return np.vstack([probe_logits(probe, *batch) for batch in batches])


def _dense(inputs: int, units: int, rng: np.random.Generator) -> list[tf.Variable]:
    kernel = keras.initializers.GlorotUniform(int(rng.integers(2**31)))((inputs, units))
    return [tf.Variable(kernel), tf.Variable(tf.zeros(units))]


def _batch(states: Sequence[np.ndarray]) -> tuple[Floats, NDArray[np.int64], NDArray[np.int64]]:
    """Returns all tokens in one table, each token's window, and each window's first row."""
    lengths = np.array([len(each) for each in states])
    windows = np.repeat(np.arange(len(states)), lengths)
    return np.concatenate(states).astype(np.float32), windows, lengths.cumsum() - lengths
