"""What the training loop needs to know of any task."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from typing import Any, NamedTuple

import keras
import tensorflow as tf

from hatekeras.recipes.schema import TrainingSettings


class Batch(NamedTuple):
    """Tensors whose first axis is the rows. Only the first two axes may vary in size."""

    inputs: dict[str, tf.Tensor]
    targets: Any
    weights: tf.Tensor


class Lesson(ABC):
    """A network, the examples that it learns from, and how it is judged.

    Attributes:
        pretrained: The paths of the weights that came from a checkpoint.
        monitor: The figure of `validate` that picks the best epoch. Higher is better.
    """

    network: keras.Model
    settings: TrainingSettings
    steps_per_epoch: int
    monitor: str
    pretrained: frozenset[str] = frozenset()

    @abstractmethod
    def batches(self, epoch: int, first: int) -> Iterator[Batch]:
        """Yields an epoch's batches from number `first`. The seed and the epoch fix them."""

    @abstractmethod
    def losses(self, inputs: dict[str, tf.Tensor], targets: Any) -> tf.Tensor:
        """Runs the network in training mode, and returns each row's loss in float32."""

    @abstractmethod
    def validate(self) -> dict[str, float]:
        """Returns figures on held-out rows."""
