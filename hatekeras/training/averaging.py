"""A moving average of a network's weights, which is steadier than those of any one step."""

import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import keras
import numpy as np

from hatekeras.errors import HatekerasError

# Weights change little in one step, and each update reads all of them.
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
        self._weights, self._steps, self.arrays = weights, steps, arrays

    def update(self, step: int) -> None:
        """Call it after each step of a stage, counted from 1."""
        if not self._steps or step % _STEPS_BETWEEN_UPDATES:
            return
        if not self.arrays:
            self.arrays = values_of(self._weights)
            return
        # Bias correction, as in Adam, so that the earliest weights are not over-represented.
        share = math.expm1(-_STEPS_BETWEEN_UPDATES / self._steps) / math.expm1(-step / self._steps)
        self.arrays = [
            mean + share * (weight.numpy() - mean)
            for mean, weight in zip(self.arrays, self._weights, strict=True)
        ]

    @contextmanager
    def in_use(self) -> Iterator[None]:
        """Swaps the averaged weights into the network for the duration of the block."""
        if not self.arrays:
            yield
            return
        own = values_of(self._weights)
        assign(self._weights, self.arrays)
        try:
            yield
        finally:
            assign(self._weights, own)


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
