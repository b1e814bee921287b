"""Keeps a moving average of the weights (EMA), which is less noisy than any one step's weights."""

import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import keras
import numpy as np

from hatekeras.errors import HatekerasError

# An update reads every weight, and one step changes them little, so most steps skip the update.
_STEPS_BETWEEN_UPDATES = 10


class WeightAverage:
    """An exponential moving average of a network's weights. It is off when `steps` is 0.

    Args:
        steps: The time constant: a step's contribution falls to 1/e after this many steps.
        arrays: The average so far, from a checkpoint.
    """

    def __init__(
        self, weights: Sequence[keras.Variable], steps: float, arrays: list[np.ndarray]
    ) -> None:
        self._weights = weights
        self._steps = steps
        self.arrays = arrays

    def update(self, step: int) -> None:
        """Moves the average towards the current weights. `step` counts from 1 in each stage."""
        if not self._steps or step % _STEPS_BETWEEN_UPDATES:
            return
        if not self.arrays:
            self.arrays = values_of(self._weights)
            return
        # The divisor is Adam's bias correction. Without it, the first weights would count too much.
        rate = math.expm1(-_STEPS_BETWEEN_UPDATES / self._steps) / math.expm1(-step / self._steps)
        self.arrays = [
            mean + rate * (weight.numpy() - mean)
            for mean, weight in zip(self.arrays, self._weights, strict=True)
        ]

    @contextmanager
    def in_use(self) -> Iterator[None]:
        """Swaps the averaged weights into the network for the duration of the block."""
        if not self.arrays:
            yield
            return
        current = values_of(self._weights)
        assign(self._weights, self.arrays)
        try:
            yield
        finally:
            assign(self._weights, current)


def values_of(weights: Sequence[keras.Variable]) -> list[np.ndarray]:
    return [weight.numpy() for weight in weights]


def assign(variables: Sequence[keras.Variable], values: Sequence[np.ndarray]) -> None:
    if [tuple(variable.shape) for variable in variables] != [value.shape for value in values]:
        raise HatekerasError(
            "The checkpoint does not fit the model, so the encoder's files have changed since it "
            "was written. Restore them, or leave out --resume to start again."
        )
    for variable, value in zip(variables, values, strict=True):
        variable.assign(value)
