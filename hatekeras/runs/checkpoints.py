"""Training checkpoints: the trainer state and arrays of one network, written atomically."""

import errno
import hashlib
import json
import logging
import os
import time
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path

import numpy as np
import safetensors
import safetensors.numpy

from hatekeras.errors import HatekerasError, first_line
from hatekeras.files.atomic import explain_write_errors

logger = logging.getLogger(__name__)

DEFAULT_MINUTES = 3.0


@dataclass
class TrainerState:
    """The progress of the training loop, as stored in a checkpoint.

    Attributes:
        step: The train steps taken in this stage.
        loss_sum: The sum of the losses of this epoch's steps so far.
        history: The metrics of each finished epoch.
    """

    stage: int = 0
    step: int = 0
    total_steps: int = 0
    loss_sum: float = 0.0
    seconds: float = 0.0
    best_epoch: int = 0
    history: list[dict[str, float]] = field(default_factory=list)


class Checkpoints:
    """Reads and writes the checkpoint at `path`. With no path, it saves nothing.

    Args:
        events_folder: Where TensorBoard's files go.
        minutes: The time between checkpoints. None for a worker that only reads.
    """

    def __init__(
        self,
        path: Path | None = None,
        events_folder: Path | None = None,
        minutes: float | None = None,
    ) -> None:
        self.events_folder = events_folder
        self._path, self._minutes, self._written_at = path, minutes, time.monotonic()

    @property
    def is_due(self) -> bool:
        waited = time.monotonic() - self._written_at
        return self._minutes is not None and waited >= 60 * self._minutes

    def write(self, state: TrainerState, arrays: Mapping[str, Sequence[np.ndarray]]) -> None:
        if self._path is None or self._minutes is None:
            return
        flat = {
            f"{group}/{index:06}": np.asarray(array)
            for group, listed in arrays.items()
            for index, array in enumerate(listed)
        }
        metadata = {"progress": json.dumps(asdict(state)), "sha256": _digest(flat)}
        partial = self._path.with_suffix(".partial")
        with explain_write_errors(self._path.parent):
            try:
                safetensors.numpy.save_file(flat, partial, metadata)
            except safetensors.SafetensorError as error:
                partial.unlink(missing_ok=True)
                raise OSError(errno.EIO, first_line(error)) from error
            with partial.open("rb") as file:
                os.fsync(file.fileno())
            partial.replace(self._path)
        self._written_at = time.monotonic()

    def read(self) -> tuple[TrainerState, dict[str, list[np.ndarray]]]:
        """Returns the saved trainer state and arrays, or a fresh state without a checkpoint."""
        if self._path is None or not self._path.exists():
            return TrainerState(), {}
        try:
            with safetensors.safe_open(self._path, "numpy") as file:
                flat = {name: file.get_tensor(name) for name in sorted(file.keys())}
                metadata = file.metadata()
            if _digest(flat) != metadata["sha256"]:
                raise ValueError("its checksum is wrong")
            state = TrainerState(**json.loads(metadata["progress"]))
        except (safetensors.SafetensorError, OSError, KeyError, TypeError, ValueError) as error:
            raise HatekerasError(
                f"The checkpoint {self._path} is damaged ({first_line(error)}). Leave out --resume "
                "to start again."
            ) from error
        arrays = defaultdict(list)
        for name, array in flat.items():
            arrays[name.partition("/")[0]].append(array)
        logger.info("Going on from step %s", f"{state.total_steps:,}")
        return state, dict(arrays)


def seconds_trained(path: Path) -> float:
    """Returns the seconds of training up to a checkpoint, or 0 if it cannot be read."""
    try:
        with safetensors.safe_open(path, "numpy") as file:
            return float(json.loads(file.metadata()["progress"])["seconds"])
    except (safetensors.SafetensorError, OSError, KeyError, TypeError, ValueError):
        return 0.0


def _digest(arrays: Mapping[str, np.ndarray]) -> str:
    digest = hashlib.sha256()
    for name in sorted(arrays):
        digest.update(np.ascontiguousarray(arrays[name]).data)
    return digest.hexdigest()
